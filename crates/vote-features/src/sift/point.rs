//! Where an interest point is: in the picture, and in its octave.

use serde::{Deserialize, Serialize};

/// An interest point's own coordinate system, in pixels of the picture that was given.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Rightwards from the centre of the top left pixel.
    pub x: f32,
    /// Downwards from the centre of the top left pixel.
    pub y: f32,
    /// The sigma of the blur at which the point stands out; half of OpenCV's `size`.
    pub scale: f32,
    /// The direction of the dominant gradient, in radians from 0 to 2 pi, clockwise on screen.
    pub angle: f32,
}

impl Frame {
    /// The angle in degrees, above -180 and up to 180.
    pub fn degrees(&self) -> f32 {
        180.0 - (180.0 - self.angle.to_degrees()).rem_euclid(360.0)
    }
}

/// An interest point, in the pixels of its octave.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extremum {
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) sigma: f32,
    pub(super) strength: f32,
    pub(super) octave: u8,
    pub(super) layer: u8,
}

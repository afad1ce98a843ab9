//! A known object in a photo.

use serde::{Deserialize, Serialize};
use vote_core::{GrayImage, Picture};
use vote_features::Homography;

use crate::label::Label;
use crate::polygon::Polygon;

/// A known object in a photo. Positions are pixels of the photo.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detection {
    /// The object.
    pub label: Label,
    /// How sure the detection is, from 0 to 1. It ranks, but is no probability.
    pub score: f64,
    /// How many points of the reference were matched in their places.
    pub inliers: usize,
    /// How far those are from where the `pose` puts them, as a root mean square. It is 0 from a recipe.
    pub alignment_error: f64,
    /// The reference's top left, top right, bottom right and bottom left.
    pub corners: [[f64; 2]; 4],
    /// Around the object itself, without any margin or background of its reference; clockwise on screen.
    pub outline: Vec<[f64; 2]>,
    /// Where the middle of the reference is.
    pub center: [f64; 2],
    /// Pixels of the photo for each pixel of the reference, at the centre.
    pub scale: f64,
    /// How far the object is turned, in degrees clockwise on screen, from -180 to 180.
    pub angle: f64,
    /// From pixels of the reference to pixels of the photo.
    pub pose: Homography,
    /// Whether it is a mirror image. Its angle is then that of the object's up, as for any other.
    pub mirrored: bool,
    /// The ids of other objects that have the same picture, and so are as likely.
    pub twins: Vec<String>,
}

impl Detection {
    /// The object as `photo` shows it, but upright and face on, at about the photo's resolution.
    pub fn crop(&self, photo: &Picture) -> Picture {
        let to_reference = self.pose.inverse().unwrap_or(self.pose);
        let [low, high] = Polygon(self.outline.clone()).mapped(&to_reference).bounds();
        let span = [high[0] - low[0], high[1] - low[1]];
        // An object may reach far outside its photo.
        let most = 2.0 * photo.gray.width().max(photo.gray.height()) as f64;
        let scale = self.scale.min(most / span[0].max(span[1]));
        let [width, height] = span.map(|side| ((side * scale).round() as usize).max(1));
        let rectify = |plane: &GrayImage| {
            let shrink = [
                plane.width() as f64 / photo.gray.width() as f64,
                plane.height() as f64 / photo.gray.height() as f64,
            ];
            GrayImage::from_fn(width, height, |x, y| {
                let share = [(x as f64 + 0.5) / width as f64, (y as f64 + 0.5) / height as f64];
                let seen = self.pose.apply([0, 1].map(|axis| low[axis] + share[axis] * span[axis]));
                let [x, y] = [0, 1].map(|axis| ((seen[axis] + 0.5) * shrink[axis] - 0.5) as f32);
                (plane.sample(x, y) + 0.5) as u8
            })
        };
        Picture {
            gray: rectify(&photo.gray),
            chroma: photo.chroma.as_ref().map(|planes| planes.each_ref().map(rectify)),
            alpha: None,
        }
    }

    /// The detection of a reference of `size` at `pose`.
    pub(crate) fn under(
        pose: Homography,
        size: [u32; 2],
        label: Label,
        score: f64,
        inliers: usize,
    ) -> Self {
        let middle = size.map(|side| f64::from(side) / 2.0 - 0.5);
        let [[a, b], [c, d]] = pose.jacobian(middle);
        let mirrored = a * d < b * c;
        let [a, c] = if mirrored { [-a, -c] } else { [a, c] };
        let frame = Polygon::around_pixels(size);
        Self {
            label,
            score,
            inliers,
            alignment_error: 0.0,
            corners: std::array::from_fn(|corner| pose.apply(frame.0[corner])),
            outline: frame.mapped(&pose).0,
            center: pose.apply(middle),
            scale: (a * d - b * c).sqrt(),
            angle: (c - b).atan2(a + d).to_degrees() + 0.0,
            pose,
            mirrored,
            twins: Vec::new(),
        }
    }
}

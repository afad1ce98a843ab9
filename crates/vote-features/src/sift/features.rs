use std::f32::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use super::descriptor::{self, Descriptor};
use super::point::Frame;

/// The features of one picture, strongest first. The lists have equal lengths.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Features {
    /// Where each feature is. A point with two dominant directions gives two features.
    pub frames: Vec<Frame>,
    /// What ranks each feature; see [`SiftParams::scale_bias`](super::SiftParams::scale_bias).
    pub strengths: Vec<f32>,
    /// What each feature looks like.
    #[serde(with = "vote_core::raw")]
    pub descriptors: Vec<Descriptor>,
}

impl Features {
    /// The features of the mirror image of a picture that is `width` pixels wide.
    pub fn mirrored(&self, width: usize) -> Self {
        let frame = |frame: &Frame| Frame {
            x: width as f32 - 1.0 - frame.x,
            angle: (PI - frame.angle).rem_euclid(TAU),
            ..*frame
        };
        Self {
            frames: self.frames.iter().map(frame).collect(),
            strengths: self.strengths.clone(),
            descriptors: self.descriptors.iter().map(descriptor::mirrored).collect(),
        }
    }
}

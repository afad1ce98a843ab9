use serde::{Deserialize, Serialize};

/// The settings of [`Sift`](super::Sift).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SiftParams {
    /// How many of the strongest features to keep.
    pub max_features: usize,
    /// The most pixels in the first octave, which sets the time and memory taken. A picture is
    /// doubled in width and height if that fits, and otherwise resampled to this many.
    pub max_pixels: usize,
    /// The faintest point kept, in the units of OpenCV's `contrastThreshold`. It is low by default
    /// so that dim photos have points too; `max_features` does the choosing.
    pub contrast: f32,
    /// The largest ratio of a point's two curvatures. Beyond it, the point lies along an edge.
    pub edge_ratio: f32,
    /// A point's strength is its contrast times its scale to this power. Above 0, larger points
    /// are favoured, which survive blur and distance.
    pub scale_bias: f32,
    /// How descriptors are normalised.
    pub descriptor: DescriptorKind,
}

impl Default for SiftParams {
    fn default() -> Self {
        Self {
            max_features: 1500,
            max_pixels: 8_000_000,
            contrast: 0.005,
            edge_ratio: 10.0,
            scale_bias: 0.0,
            descriptor: DescriptorKind::RootSift,
        }
    }
}

/// How a gradient histogram becomes a descriptor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DescriptorKind {
    /// Clipped and scaled to unit length.
    Sift,
    /// The square root of SIFT scaled to unit sum, which matches better under Euclidean distance.
    RootSift,
}

//! Lowe's interest points and descriptors, in the order that they are computed.

mod corners;
mod descriptor;
mod extrema;
mod orientation;
mod scale_space;

use std::f32::consts::{PI, TAU};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::{GrayImage, ParamError, check_range};

use extrema::Extremum;
use scale_space::{Octave, ScaleSpace};

/// The length of a descriptor: 4 x 4 cells of 8 directions.
pub const DESCRIPTOR_LEN: usize = 128;

/// What the picture looks like around a point. It has unit length.
pub type Descriptor = [f32; DESCRIPTOR_LEN];

/// Finds interest points and describes them.
///
/// The buffers of [`extract`](Self::extract) are kept for later calls: a set for each call that has
/// run at once, of about 30 bytes for each pixel of the first octave. See [`Sift::release_workspaces`].
#[derive(Debug, Clone)]
pub struct Sift {
    params: SiftParams,
}

/// The settings of [`Sift`].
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

/// The features of one picture, strongest first. The lists have equal lengths.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Features {
    /// Where each feature is. A point with two dominant directions gives two features.
    pub frames: Vec<Frame>,
    /// What ranks each feature; see [`SiftParams::scale_bias`].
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

/// The scale spaces that no call is using.
fn idle_workspaces() -> MutexGuard<'static, Vec<ScaleSpace>> {
    static IDLE: Mutex<Vec<ScaleSpace>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sift {
    /// Checks the settings.
    pub fn new(params: SiftParams) -> Result<Self, ParamError> {
        check_range("max_features", params.max_features, 1..=10_000_000)?;
        check_range("max_pixels", params.max_pixels, 1024..=250_000_000)?;
        check_range("contrast", params.contrast, 1e-4..=1.0)?;
        check_range("edge_ratio", params.edge_ratio, 1.5..=1000.0)?;
        check_range("scale_bias", params.scale_bias, 0.0..=2.0)?;
        Ok(Self { params })
    }

    /// The strongest features of `image`. A blank or tiny image has none.
    pub fn extract(&self, image: &GrayImage) -> Features {
        self.extract_at(image, |octave| extrema::find(octave, &self.params))
    }

    /// The same, but at Harris corners, each with the scale at which the Laplacian peaks there.
    pub fn corners(&self, image: &GrayImage) -> Features {
        let (mut products, mut sums) = Default::default();
        self.extract_at(image, |octave| {
            corners::find(octave, &self.params, &mut products, &mut sums)
        })
    }

    /// Frees the buffers that finished calls have left, on any thread, and returns how many sets.
    pub fn release_workspaces() -> usize {
        std::mem::take(&mut *idle_workspaces()).len()
    }

    fn extract_at(
        &self,
        image: &GrayImage,
        mut find: impl FnMut(&Octave) -> Vec<Extremum>,
    ) -> Features {
        let mut space = idle_workspaces().pop().unwrap_or_default();
        let mut points = Vec::new();
        space.build(image, self.params.max_pixels, |octave| points.extend(find(octave)));
        let features = self.describe_strongest(&space, points);
        idle_workspaces().push(space);
        features
    }

    fn describe_strongest(&self, space: &ScaleSpace, mut points: Vec<Extremum>) -> Features {
        const TASK: usize = 64;
        // Points stay in the order that they were found in, which is the order of memory.
        keep_strongest(&mut points, self.params.max_features);
        let describe = |points: &[Extremum]| {
            let mut described = Vec::with_capacity(2 * points.len());
            for (i, point) in points.iter().enumerate() {
                if let Some(next) = points.get(i + 1) {
                    descriptor::prefetch(space.plane_of(next), next);
                }
                let plane = space.plane_of(point);
                described.extend(orientation::dominant(plane, point).map(|angle| {
                    let descriptor =
                        descriptor::describe(plane, point, angle, self.params.descriptor);
                    (point.strength, space.frame_of(point, angle), descriptor)
                }));
            }
            described
        };
        let described: Vec<Vec<_>> = points.par_chunks(TASK).map(describe).collect();

        let mut ranked: Vec<_> =
            described.iter().flatten().map(|feature| (feature.0, feature)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(self.params.max_features);
        Features {
            strengths: ranked.iter().map(|&(strength, _)| strength).collect(),
            frames: ranked.iter().map(|(_, feature)| feature.1).collect(),
            descriptors: ranked.iter().map(|(_, feature)| feature.2).collect(),
        }
    }
}

/// Drops the points that are weaker than the `count` strongest, and leaves the rest in their order.
fn keep_strongest(points: &mut Vec<Extremum>, count: usize) {
    if points.len() > count {
        let mut strengths: Vec<f32> = points.iter().map(|point| point.strength).collect();
        let weakest = *strengths.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a)).1;
        points.retain(|point| point.strength >= weakest);
    }
}

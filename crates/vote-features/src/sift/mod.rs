//! Lowe's interest points and descriptors, in the order that they are computed.

mod blur;
mod corners;
mod descriptor;
mod extrema;
mod orientation;
mod resample;
mod scale_space;
mod shades;

use std::f32::consts::{PI, TAU};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Zeroable;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::{GrayImage, ParamError, check_range};

use descriptor::Describer;
use extrema::Extremum;
use scale_space::{Octave, ScaleSpace};

/// The length of a descriptor: 4 x 4 cells of 8 directions.
pub const DESCRIPTOR_LEN: usize = 128;

/// What the picture looks like around a point. It has unit length.
pub type Descriptor = [f32; DESCRIPTOR_LEN];

/// Finds interest points and describes them.
///
/// The buffers of [`extract`](Self::extract) are kept for later calls: a set for each call that has
/// run at once, of about 15 bytes for each pixel of the first octave. See [`Sift::release_workspaces`].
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
        self.extract_at(image, |octave, least| extrema::find(octave, &self.params, least))
    }

    /// The same, but at Harris corners, each with the scale at which the Laplacian peaks there.
    pub fn corners(&self, image: &GrayImage) -> Features {
        let (mut products, mut sums) = Default::default();
        self.extract_at(image, |octave, _| {
            corners::find(octave, &self.params, &mut products, &mut sums)
        })
    }

    /// Frees the buffers that finished calls have left, on any thread, and returns how many sets.
    pub fn release_workspaces() -> usize {
        std::mem::take(&mut *idle_workspaces()).len()
    }

    /// `find` is given each octave, and the strength that its points need in order to be kept.
    fn extract_at(
        &self,
        image: &GrayImage,
        mut find: impl FnMut(&Octave, f32) -> Vec<Extremum>,
    ) -> Features {
        let mut space = idle_workspaces().pop().unwrap_or_default();
        let (mut points, mut least_strength) = (Vec::new(), 0.0);
        space.build(image, self.params.max_pixels, |octave| {
            points.extend(find(octave, least_strength));
            least_strength = keep_strongest(&mut points, self.params.max_features);
        });
        let features = self.describe(&space, &points);
        idle_workspaces().push(space);
        features
    }

    /// Work goes in the order of `points`, which is the order of memory.
    fn describe(&self, space: &ScaleSpace, points: &[Extremum]) -> Features {
        const TASK: usize = 64;
        let orient = |points: &[Extremum]| {
            let mut angles = Vec::with_capacity(2 * points.len());
            for (i, point) in points.iter().enumerate() {
                if let Some(next) = points.get(i + 1) {
                    space.prefetch(next, orientation::RADIUS);
                }
                let dominant = orientation::dominant(space.plane_of(point), point);
                angles.extend(dominant.map(|angle| (*point, angle)));
            }
            angles
        };
        let oriented = points.par_chunks(TASK).map(orient).collect::<Vec<_>>().concat();

        // The bits of a positive float sort as it does.
        let mut ranked: Vec<u64> = (0..)
            .zip(&oriented)
            .map(|(at, (point, _))| u64::from(!point.strength.to_bits()) << 32 | at)
            .collect();
        ranked.sort_unstable();
        ranked.truncate(self.params.max_features);
        let kept = || ranked.iter().map(|&key| key as u32 as usize);

        let mut descriptors = vec![[0.0; DESCRIPTOR_LEN]; ranked.len()];
        let mut slots: Vec<Option<&mut Descriptor>> = oriented.iter().map(|_| None).collect();
        kept().zip(&mut descriptors).for_each(|(at, slot)| slots[at] = Some(slot));
        let mut work: Vec<_> = oriented
            .iter()
            .zip(slots)
            .filter_map(|(feature, slot)| Some((feature, slot?)))
            .collect();
        work.par_chunks_mut(TASK).for_each(|work| {
            let mut describer = Describer::zeroed();
            for i in 0..work.len() {
                if let Some(((next, _), _)) = work.get(i + 1) {
                    space.prefetch(next, descriptor::RADIUS);
                }
                let (point, angle) = work[i].0;
                *work[i].1 = describer.describe(
                    space.plane_of(point),
                    point,
                    *angle,
                    self.params.descriptor,
                );
            }
        });
        Features {
            strengths: kept().map(|at| oriented[at].0.strength).collect(),
            frames: kept().map(|at| space.frame_of(&oriented[at].0, oriented[at].1)).collect(),
            descriptors,
        }
    }
}

/// Drops the points that are weaker than the `count` strongest, and leaves the rest in their order.
/// It returns the strength that a newcomer would need.
fn keep_strongest(points: &mut Vec<Extremum>, count: usize) -> f32 {
    if points.len() < count {
        return 0.0;
    }
    let mut strengths: Vec<f32> = points.iter().map(|point| point.strength).collect();
    let weakest = *strengths.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a)).1;
    points.retain(|point| point.strength >= weakest);
    weakest
}

//! Lowe's interest points and descriptors, in the order that they are computed.

mod blur;
mod corners;
mod descriptor;
mod extrema;
mod features;
mod orientation;
mod params;
mod point;
mod resample;
mod scale_space;
mod shades;

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Zeroable;
use rayon::prelude::*;
use vote_core::{GrayImage, ParamError, check_range};

use descriptor::Describer;
pub use descriptor::{DESCRIPTOR_LEN, Descriptor};
pub use features::Features;
pub use params::{DescriptorKind, SiftParams};
use point::Extremum;
pub use point::Frame;
use scale_space::{Octave, ScaleSpace};

/// Finds interest points and describes them.
///
/// The buffers of [`extract`](Self::extract) are kept for later calls: a set for each call that has
/// run at once, of about 15 bytes for each pixel of the first octave. See [`Sift::release_workspaces`].
#[derive(Debug, Clone)]
pub struct Sift {
    params: SiftParams,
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

        let mut ranked: Vec<u64> = (0..)
            .zip(&oriented)
            .map(|(at, (point, _))| strongest_first(point.strength, at))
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

/// A key to sort by, with `at` in its low half. The bits of a positive float sort as it does.
#[inline(always)]
fn strongest_first(strength: f32, at: u64) -> u64 {
    u64::from(!strength.to_bits()) << 32 | at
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

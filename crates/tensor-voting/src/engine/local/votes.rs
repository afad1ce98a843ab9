//! Oriented votes between patches. A surface casts stick votes and a curve plate votes, from the
//! voter's foot on its patch. A vote fades with the receiver's height above that patch, measured
//! against the patch's own scatter, so faces do not blur into each other at an edge.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::clutter::Clutter;
use super::eigenvector;
use super::patch::{Patch, REACH_SQUARED};
use crate::engine::tuned::eigen::{Symmetric, decompose};
use crate::engine::tuned::lanes::{add_outer, add_scaled, by_lane, dot, each, each_vector, splat};
use crate::engine::tuned::search::{Group, Heard, LUMP};
use crate::engine::tuned::{Decomposed, LANES, TASK, Tree};

/// A patch listens further until its axis would be this sure, in radians; but only up to this
/// multiple of its sigma, and this weight.
const WANTED: f32 = 0.03;
const MAX_WIDENING: f32 = 1.6;
const MAX_WEIGHT: f32 = 64.0;
/// The errors, in radians, under which an axis needs only one pass, and none.
const SETTLED: f32 = 0.02;
const FOREGONE: f32 = 0.01;
/// The share of a flat patch's weight that its support would come to.
const AGREEING_SHARE: f32 = 0.7;
/// A vote falls to 1/e at a squared height of this many times the voter's scatter, plus this least
/// scatter; or where the squared sine between the two normals is the inverse of `CREASING`.
const TOLERANCE: f32 = 6.0;
const LEAST_SCATTER: f32 = 0.002;
const CREASING: f32 = 10.0;
/// The squared length, in sigmas, of a chord that turns a vote half as far as its circle would.
const EASING: f32 = 0.2;
/// The roughness at which a patch votes with half its weight.
const HALF_TRUSTED: f32 = 0.1;
/// Among clutter, the support that a real point has within its unit reach.
const LEAST_SUPPORT: f32 = 0.9;

/// The tensors after one or more `passes`. Their supports count the voters that agree, on an area of
/// the `typical` scale. Among `clutter`, points with too few of those become strays.
pub(super) fn cast(
    tree: &Tree,
    patches: &mut [Patch],
    passes: usize,
    typical: f32,
    clutter: Option<&Clutter>,
    stage: &Stage,
) -> Result<Vec<Decomposed>, Cancelled> {
    let power = tree.dimension as i32 - 1;
    let least_support = clutter.map_or(0.0, |clutter| {
        LEAST_SUPPORT * (REACH_SQUARED.sqrt() * typical / clutter.unit_reach).powi(power)
    });
    let mut received = vec![[0.0; 12]; patches.len()];
    for pass in 1..=passes {
        let is_last = pass == passes;
        received.par_chunks_mut(TASK).enumerate().try_for_each(|(task, out)| {
            dispatch!(vote_core::simd::level(), simd => gather(simd, tree, patches, task * TASK, is_last, out));
            stage.advance(out.len())
        })?;
        patches.par_iter_mut().zip(&mut received).for_each(|(patch, tensor)| {
            if is_last {
                let per_area = (typical / patch.voting_sigma()).clamp(1e-6, 1e6).powi(power);
                tensor[..3].iter_mut().for_each(|value| *value *= per_area);
                patch.is_stray |= tensor[0] < least_support;
            } else if !patch.is_settled() && tensor[0] > 0.0 {
                patch.is_curve =
                    tree.dimension == 3 && tensor[1] - tensor[2] > tensor[0] - tensor[1];
                patch.axis = eigenvector(tensor, if patch.is_curve { 2 } else { 0 });
            }
        });
    }
    Ok(received)
}

impl Patch {
    /// Whether it has no use for votes before the last pass.
    fn is_settled(&self) -> bool {
        self.doubt() < SETTLED.powi(2) || self.is_stray || self.is_formless()
    }

    /// A patch that is in doubt listens further.
    fn voting_sigma(&self) -> f32 {
        let widening = (self.doubt() / WANTED.powi(2)).min(MAX_WEIGHT / self.weight);
        if self.is_stray || self.is_formless() {
            self.sigma
        } else {
            self.sigma * widening.sqrt().clamp(1.0, MAX_WIDENING)
        }
    }

    /// Its tensor, if it is so flat that every vote would repeat what it knows.
    #[inline]
    fn foregone(&self, dimension: usize) -> Option<Decomposed> {
        if self.is_stray || self.is_curve || self.doubt() > FOREGONE.powi(2) {
            return None;
        }
        // Two tangents, as Duff and others (2017) find them.
        let [x, y, z] = self.axis;
        let sign = 1f32.copysign(z);
        let (a, support) = (-1.0 / (sign + z), AGREEING_SHARE * self.weight);
        Some(match dimension {
            2 => [support, 0.0, 0.0, x, y, 0.0, -y, x, 0.0, 0.0, 0.0, 1.0],
            _ => [
                support,
                0.0,
                0.0,
                x,
                y,
                z,
                1.0 + sign * x * x * a,
                sign * x * y * a,
                -sign * x,
                x * y * a,
                sign + y * y * a,
                -y,
            ],
        })
    }
}

/// Sums the votes at the points from `first` on.
#[simd]
fn gather<S: Simd>(
    simd: S,
    tree: &Tree,
    patches: &[Patch],
    first: usize,
    is_last: bool,
    out: &mut [Decomposed],
) {
    let mut room = Vec::new();
    for (start, out) in (first..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let own = &patches[start..][..out.len()];
        if !is_last && own.iter().all(Patch::is_settled) {
            continue;
        }
        let foregone = |patch: &Patch| patch.foregone(tree.dimension);
        let mut known = own.iter().zip(&mut *out);
        if known.try_for_each(|(patch, out)| foregone(patch).map(|tensor| *out = tensor)).is_some()
        {
            continue;
        }
        let group = Group::new(simd, &tree.sites[start..][..out.len()], start / LANES);
        let sigma = each(simd, own, Patch::voting_sigma);
        let squared = sigma * sigma;
        let heard = group.listen(tree, squared * REACH_SQUARED, squared * (LUMP * LUMP), &mut room);
        let sum = sum_votes(&group, own, squared, heard, tree, patches);
        let voted = by_lane(decompose(simd, sum, tree.dimension == 2));
        for ((out, patch), voted) in out.iter_mut().zip(own).zip(voted) {
            *out = foregone(patch).unwrap_or(voted);
        }
    }
}

#[inline(always)]
fn sum_votes<S: Simd>(
    group: &Group<S>,
    own: &[Patch],
    squared_sigma: f32x8<S>,
    heard: &[Heard],
    tree: &Tree,
    patches: &[Patch],
) -> Symmetric<S> {
    let simd = group.simd;
    let zero = f32x8::splat(simd, 0.0);
    let own_lift = each_vector(simd, own, |patch| patch.lift);
    let own_axis = each_vector(simd, own, |patch| patch.axis);
    let creasing = each(simd, own, |p| if p.is_curve || p.is_stray { 0.0 } else { CREASING });
    let per_reach = (zero - 1.0 / REACH_SQUARED) / squared_sigma;
    let easing = squared_sigma * EASING;
    let (mut sum, mut identity) = ([zero; 6], zero);
    // The weight of all voters, of those on whose patch the point lies, and of the votes as cast.
    let (mut offered, mut agreeing, mut cast) = (zero, zero, zero);
    for heard in heard {
        let voter = &patches[heard.voter as usize];
        if voter.is_stray {
            continue;
        }
        let offset = group.minus(&tree.sites[heard.voter as usize]);
        let nearness = dot(&offset, &offset).mul_add(per_reach, 1.0).max(0.0);
        let count = heard.count * f32::from(voter.mass) * (1.0 / 255.0);
        let weight = (nearness * nearness) * (nearness * nearness) * count;
        offered += weight;

        let axis = splat(simd, voter.axis);
        let from_foot = add_scaled(&offset, &splat(simd, voter.lift), zero + 1.0);
        let along = dot(&axis, &from_foot);
        let squared_height = match voter.is_curve {
            true => (dot(&from_foot, &from_foot) - along * along).max(0.0),
            false => along * along,
        };
        let strictness =
            1.0 / (TOLERANCE * (voter.scatter + LEAST_SCATTER) * voter.sigma * voter.sigma);
        let weight = weight * fading(squared_height * strictness);
        agreeing += weight;

        // The osculating circle mirrors the axis in the chord's bisector.
        let chord = add_scaled(&from_foot, &own_lift, zero - 1.0);
        let ahead = dot(&axis, &chord);
        let turn = (ahead + ahead) / (dot(&chord, &chord) + easing);
        let weight = weight * (HALF_TRUSTED / (HALF_TRUSTED + voter.roughness));
        if voter.is_curve {
            let tangent = add_scaled(&axis, &add_scaled(&chord, &axis, -ahead), turn);
            identity = dot(&tangent, &tangent).mul_add(weight, identity);
            add_outer(&mut sum, &tangent, -weight);
            cast += weight;
        } else {
            let cosine = dot(&axis, &own_axis);
            let weight = weight * fading(creasing - creasing * cosine * cosine);
            add_outer(&mut sum, &add_scaled(&axis, &chord, -turn), weight);
            cast += weight;
        }
    }
    for diagonal in &mut sum[..3] {
        *diagonal += identity;
    }
    let agreement = agreeing / offered.max(1e-20);
    let scale = agreeing / cast.max(1e-20) * agreement;
    for entry in &mut sum {
        *entry *= scale;
    }
    sum
}

/// Close to exp(-x), and quicker. It stops short of zero, so that any vote gives a direction.
#[inline(always)]
fn fading<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let root = x.mul_add(-1.0 / 8.0, 1.0).max(0.25);
    let fourth = (root * root) * (root * root);
    fourth * fourth
}

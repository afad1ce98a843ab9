//! Oriented votes between patches. A surface casts stick votes and a curve plate votes, from the
//! voter's foot on its patch. A vote fades with the receiver's height above that patch, measured
//! against the patch's own scatter, so faces do not blur into each other at an edge.

use fearless_simd::{dispatch, f32x8, prelude::*};
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::scale_selection::{FULL_MASS, Patch, REACH_SQUARED, Scales};
use super::vectorised::lanes::*;
use super::vectorised::{Decomposed, Group, Heard, LUMP, SiteTree, decompose};
use crate::parallel::{self, RUN};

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
/// The least that `fading` takes the eighth power of.
const LEAST_ROOT: f32 = 0.25;

/// The tensors after one or more `passes`. Their supports count the voters that agree, on an area of
/// the typical scale.
pub(super) fn vote(
    tree: &SiteTree,
    scales: &mut Scales,
    passes: usize,
    stage: &Stage,
) -> Result<Vec<Decomposed>, Cancelled> {
    let (typical, patches) = (scales.typical, &mut scales.patches);
    let power = tree.dimension as i32 - 1;
    let mut received = Decomposed::zeros(patches.len());
    for pass in 1..=passes {
        let is_last = pass == passes;
        parallel::in_runs(&mut received, stage, |first, out| {
            dispatch!(vote_core::simd::level(), simd => gather(simd, tree, patches, first, is_last, out));
        })?;
        let learn = |(patch, tensor): (&mut Patch, &mut Decomposed)| {
            let [largest, middle, least] = tensor.values;
            if is_last {
                let per_area = (typical / patch.voting_sigma()).clamp(1e-6, 1e6).powi(power);
                tensor.values.iter_mut().for_each(|value| *value *= per_area);
            } else if !patch.is_settled() && largest > 0.0 {
                patch.is_curve = tree.dimension == 3 && middle - least > largest - middle;
                patch.axis = tensor.vectors[if patch.is_curve { 2 } else { 0 }];
            }
        };
        let runs = patches.chunks_mut(RUN).zip(received.chunks_mut(RUN));
        parallel::map(runs, |(patches, tensors)| patches.iter_mut().zip(tensors).for_each(learn));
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
        if self.is_stray || self.is_formless() {
            return self.sigma;
        }
        let widening = (self.doubt() / WANTED.powi(2)).min(MAX_WEIGHT / self.weight);
        self.sigma * widening.sqrt().clamp(1.0, MAX_WIDENING)
    }

    /// Its tensor, if it is so flat that every vote would repeat what it knows.
    #[inline]
    fn foregone(&self, dimension: usize) -> Option<Decomposed> {
        if self.is_stray || self.is_curve || self.doubt() > FOREGONE.powi(2) {
            return None;
        }
        let values = [AGREEING_SHARE * self.weight, 0.0, 0.0];
        Some(Decomposed { values, vectors: with_tangents(self.axis, dimension) })
    }
}

/// A normal and two tangents, as Duff and others (2017) find them.
#[inline]
fn with_tangents([x, y, z]: [f32; 3], dimension: usize) -> [[f32; 3]; 3] {
    if dimension == 2 {
        return [[x, y, 0.0], [-y, x, 0.0], [0.0, 0.0, 1.0]];
    }
    let sign = 1f32.copysign(z);
    let a = -1.0 / (sign + z);
    let first = [1.0 + sign * x * x * a, sign * x * y * a, -sign * x];
    [[x, y, z], first, [x * y * a, sign + y * y * a, -y]]
}

/// Sums the votes at the points from `first` on.
#[inline(always)]
fn gather<S: Simd>(
    simd: S,
    tree: &SiteTree,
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
        let mut known = 0;
        while let Some(tensor) = own.get(known).and_then(foregone) {
            (out[known], known) = (tensor, known + 1);
        }
        if known == own.len() {
            continue;
        }
        let group = Group::new(simd, &tree.sites, start);
        let sigma = each(simd, own, Patch::voting_sigma);
        let squared = sigma * sigma;
        let heard = group.listen(tree, squared * REACH_SQUARED, squared * (LUMP * LUMP), &mut room);
        let sum = sum_votes(&group, own, squared, heard, tree, patches);
        let voted = decompose(sum, tree.dimension);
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
    tree: &SiteTree,
    patches: &[Patch],
) -> Symmetric<S> {
    let simd = group.simd;
    let zero = f32x8::splat(simd, 0.0);
    let own_lift = each_vector(simd, own, |patch| patch.lift);
    let own_axis = each_vector(simd, own, |patch| patch.axis);
    let creasing = each(simd, own, |p| if p.is_curve || p.is_stray { 0.0 } else { CREASING });
    let per_reach = (zero - 1.0 / REACH_SQUARED) / squared_sigma;
    let easing = squared_sigma * EASING;
    let (mut sum, mut identity) = (Symmetric::zero(simd), zero);
    // The weight of all voters, of those on whose patch the point lies, and of the votes as cast.
    let (mut offered, mut agreeing, mut cast) = (zero, zero, zero);
    for heard in heard {
        let voter = &patches[heard.voter as usize];
        if voter.is_stray {
            continue;
        }
        let offset = group.minus(&tree.sites[heard.voter as usize]);
        let nearness = dot(&offset, &offset).mul_add(per_reach, 1.0).max(0.0);
        let count = heard.count * f32::from(voter.mass) * (1.0 / f32::from(FULL_MASS));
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
    let agreement = agreeing / offered.max(1e-20);
    sum.plus_identity(identity).scaled(agreeing / cast.max(1e-20) * agreement)
}

/// Close to exp(-x), and quicker. It stops short of zero, so that any vote gives a direction.
#[inline(always)]
fn fading<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let root = x.mul_add(-1.0 / 8.0, 1.0).max(LEAST_ROOT);
    let fourth = (root * root) * (root * root);
    fourth * fourth
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;
    use vote_core::linear::{Matrix, add_outer, dot, minus, normalized, plus_scaled, scaled};

    use super::{AGREEING_SHARE, CREASING, EASING, HALF_TRUSTED, LEAST_SCATTER, TOLERANCE};
    use super::{Decomposed, Patch, REACH_SQUARED, SiteTree, dispatch, gather};
    use crate::engine::vectorised::plain;

    fn plain_votes(tree: &SiteTree, patches: &[Patch], point: usize) -> Matrix<3> {
        let wide = |vector: [f32; 3]| vector.map(f64::from);
        let fading = |x: f64| (1.0 - x / 8.0).max(0.25).powi(8);
        let (own, mut sum) = (patches[point], [[0.0; 3]; 3]);
        let squared_sigma = own.voting_sigma().powi(2);
        let (mut offered, mut agreeing, mut cast) = (0.0, 0.0, 0.0);
        for (offset, voter) in
            plain::offsets(tree, point).zip(patches).filter(|one| !one.1.is_stray)
        {
            let nearness = plain::nearness(offset, REACH_SQUARED * squared_sigma);
            let mut weight = nearness.powi(4) * f64::from(voter.mass) / 255.0;
            offered += weight;

            let (axis, from_foot) = (wide(voter.axis), plus_scaled(offset, wide(voter.lift), 1.0));
            let along = dot(axis, from_foot).powi(2);
            let height = if voter.is_curve { dot(from_foot, from_foot) - along } else { along };
            let allowed = TOLERANCE * (voter.scatter + LEAST_SCATTER) * voter.sigma.powi(2);
            weight *= fading(height / f64::from(allowed));
            agreeing += weight;

            weight *= f64::from(HALF_TRUSTED / (HALF_TRUSTED + voter.roughness));
            let chord = minus(from_foot, wide(own.lift));
            let ahead = dot(axis, chord);
            let turn = 2.0 * ahead / (dot(chord, chord) + f64::from(EASING * squared_sigma));
            if voter.is_curve {
                let tangent = plus_scaled(axis, plus_scaled(chord, axis, -ahead), turn);
                (0..3).for_each(|i| sum[i][i] += weight * dot(tangent, tangent));
                add_outer(&mut sum, tangent, -weight);
            } else {
                if !own.is_curve && !own.is_stray {
                    weight *=
                        fading(f64::from(CREASING) * (1.0 - dot(axis, wide(own.axis)).powi(2)));
                }
                add_outer(&mut sum, plus_scaled(axis, chord, -turn), weight);
            }
            cast += weight;
        }
        sum.map(|row| scaled(row, agreeing * agreeing / (cast * offered)))
    }

    #[test]
    fn votes_equal_the_plain_twin_unless_they_are_foregone() {
        let mut stream = Stream::new(0, 0);
        for (tree, copies) in plain::sheets() {
            let dimension = tree.dimension;
            // One whole leaf, and some single points.
            let is_flat = |point: usize| (16..24).contains(&point) || point % 50 == 49;
            let mut patch = |point: usize| {
                let mut shaken = |size: f64| {
                    [0, 1, 2].map(|axis| f64::from(axis < dimension) * size * stream.normal())
                };
                let (mut axis, lift) = (shaken(0.3), shaken(0.1));
                axis[dimension - 1] += 1.0;
                Patch {
                    axis: normalized(axis).map(|part| part as f32),
                    lift: lift.map(|part| part as f32),
                    sigma: stream.uniform(0.9, 1.2) as f32,
                    spacing: 1.0,
                    scatter: stream.uniform(0.02, 0.1) as f32,
                    roughness: if is_flat(point) { 1e-4 } else { stream.uniform(0.01, 0.5) as f32 },
                    is_curve: dimension == 3 && point % 7 == 3 && !is_flat(point),
                    weight: 20.0,
                    mass: 100 + stream.below(156) as u8,
                    is_sparse: false,
                    is_stray: point % 11 == 4 && !is_flat(point),
                }
            };
            let patches: Vec<Patch> = (0..tree.sites.len() / copies)
                .flat_map(|point| vec![patch(point); copies])
                .collect();
            let mut fast = Decomposed::zeros(patches.len());
            dispatch!(vote_core::simd::level(), simd => gather(simd, &tree, &patches, 0, true, &mut fast));
            for (point, fast) in fast.iter().enumerate() {
                let mut expected = [[0.0; 3]; 3];
                if is_flat(point / copies) {
                    let support = f64::from(AGREEING_SHARE) * 20.0;
                    add_outer(&mut expected, patches[point].axis.map(f64::from), support);
                } else {
                    expected = plain_votes(&tree, &patches, point);
                }
                assert!(plain::error(fast, expected) < 1e-3, "{point}: {fast:?} {expected:?}");
            }
        }
    }
}

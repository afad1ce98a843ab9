//! The votes of `general.rs`, with a receiver in each lane.

use fearless_simd::{f32x8, prelude::*};

use crate::engine::decay::{ARC, BENDING, EASING, FADING, REACH_SQUARED};
use crate::engine::vectorised::lanes::*;
use crate::engine::vectorised::{Decomposed, Group, Heard, Site, SiteTree, decompose};

/// A tensor split into a stick, a plate and a ball.
#[derive(Debug, Clone, Copy)]
pub(super) struct StickPlateBall {
    pub(super) stick: f32,
    pub(super) normal: [f32; 3],
    pub(super) plate: f32,
    pub(super) tangent: [f32; 3],
    pub(super) ball: f32,
}

impl StickPlateBall {
    pub(super) fn new(tensor: &Decomposed, scale: f32, dimension: usize) -> Self {
        let Decomposed { values, vectors: [normal, _, tangent] } = *tensor;
        let ball = values[dimension - 1];
        let (stick, plate) = ((values[0] - values[1]) * scale, (values[1] - ball) * scale);
        Self { stick, normal, plate, tangent, ball: ball * scale }
    }
}

/// Writes the sum of the votes of `tree` at the `receivers` from `first` on into `out`, each at its sigma.
/// Voters within `lump` sigmas of each other may vote as one.
#[inline(always)]
pub(super) fn gather<S: Simd>(
    simd: S,
    tree: &SiteTree,
    voters: Option<&[StickPlateBall]>,
    (receivers, sigmas): (&[Site], &[f32]),
    lump: f32,
    first: usize,
    out: &mut [Decomposed],
) {
    let mut room = Vec::new();
    for (start, out) in (first..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let group = Group::new(simd, receivers, start);
        let sigma = each(simd, &sigmas[start..][..out.len()], |&sigma| sigma);
        let squared = sigma * sigma;
        let heard =
            group.listen(tree, squared * REACH_SQUARED as f32, squared * (lump * lump), &mut room);
        let sum = sum_votes(&group, sigma, heard, voters);
        out.copy_from_slice(&decompose(sum, tree.dimension)[..out.len()]);
    }
}

#[inline(always)]
fn sum_votes<S: Simd>(
    group: &Group<S>,
    sigma: f32x8<S>,
    heard: &[Heard],
    voters: Option<&[StickPlateBall]>,
) -> Symmetric<S> {
    let simd = group.simd;
    let zero = f32x8::splat(simd, 0.0);
    let (mut sum, mut identity) = (Symmetric::zero(simd), zero);
    let per_sigma = (zero + 1.0) / sigma;
    for &Heard { site, voter, count } in heard {
        // Another lane's voter may be so far from this one that its powers would overflow.
        let mut offset = scaled(&group.minus(&site), per_sigma);
        for part in &mut offset {
            *part = part.max(-4.0).min(4.0);
        }
        let length = dot(&offset, &offset);
        let in_reach = length.simd_gt(1e-12) & length.simd_le(REACH_SQUARED as f32);
        let inverse = in_reach.select((zero + 1.0) / length, zero);
        let decayed = in_reach.select(exp_minus(length) * count, zero);
        let Some(voter) = voters.map(|voters| &voters[voter as usize]) else {
            identity += decayed;
            add_outer(&mut sum, &offset, -decayed * inverse);
            continue;
        };

        identity = decayed.mul_add(voter.ball + voter.plate, identity);
        add_outer(&mut sum, &offset, decayed * inverse * -voter.ball);

        let turn = (zero - 2.0) / (length + EASING as f32);
        let normal = splat(simd, voter.normal);
        let height = dot(&normal, &offset);
        let turned = add_scaled(&normal, &offset, height * turn);
        let strength = stick_decay(length, height * height * inverse, inverse);
        add_outer(&mut sum, &turned, in_reach.select(strength * (voter.stick * count), zero));

        // A plate's normals are all that is across its tangent. The one towards the receiver turns.
        let tangent = splat(simd, voter.tangent);
        let across = add_scaled(&offset, &tangent, -dot(&tangent, &offset));
        let height = dot(&across, &across);
        let weight = (zero + voter.plate) / height.max(1e-20);
        let turned = add_scaled(&across, &offset, height * turn);
        let strength = stick_decay(length, height * inverse, inverse);
        add_outer(&mut sum, &tangent, decayed * -voter.plate);
        add_outer(&mut sum, &across, -decayed * weight);
        add_outer(&mut sum, &turned, in_reach.select(strength * weight * count, zero));
    }
    sum.plus_identity(identity)
}

/// [`decay::stick`](crate::engine::decay::stick).
#[inline(always)]
fn stick_decay<S: Simd>(length: f32x8<S>, sine_squared: f32x8<S>, inverse: f32x8<S>) -> f32x8<S> {
    let arc =
        sine_squared.mul_add(sine_squared.mul_add(ARC[1] as f32, ARC[0] as f32), 1.0) * length;
    exp_minus((sine_squared * inverse).mul_add(4.0 * BENDING as f32, arc))
        * sine_squared.mul_add(-FADING as f32, 0.5 * FADING as f32).max(0.0).min(1.0)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::engine::vectorised::{LUMP, plain};

    #[test]
    fn a_lump_votes_as_its_points_would_one_by_one() {
        let tree = plain::lumped_sheet(3);
        let (normal, tangent) = ([0.0, 0.6, 0.8], [1.0, 0.0, 0.0]);
        let voter = StickPlateBall { stick: 1.0, normal, plate: 0.7, tangent, ball: 0.4 };
        let (sigmas, oriented) = (vec![1.8; tree.sites.len()], vec![voter; tree.sites.len()]);
        for voters in [None, Some(&oriented[..])] {
            let [lumped, apart] = [LUMP, 0.0].map(|lump| {
                let (receivers, mut out) = ((&tree.sites[..], &sigmas[..]), Decomposed::zeros(sigmas.len()));
                dispatch!(vote_core::simd::level(), simd => gather(simd, &tree, voters, receivers, lump, 0, &mut out));
                out.into_iter().flat_map(|tensor| tensor.values)
            });
            assert!(lumped.zip(apart).all(|(a, b)| (a - b).abs() < 1e-3));
        }
    }
}

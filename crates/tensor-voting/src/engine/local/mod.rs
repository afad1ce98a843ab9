//! Voting in two and three dimensions, where each point has a scale of its own.
//!
//! 1. `spacing` finds each point's nearest neighbours.
//! 2. `clutter` sets aside strays that fill the scene.
//! 3. `patch` grows a neighbourhood around each point until it shows a surface or a curve.
//! 4. `isolation` takes points that are far from the rest, and on neither, for strays too.
//! 5. `votes` lets the patches vote.
//! 6. `orient` makes the normals agree.

mod clutter;
mod growth;
mod isolation;
mod orient;
mod patch;
mod spacing;
mod terrain;
mod votes;

use rayon::prelude::*;
use vote_core::{Progress, Rows};

use super::distinct::Distinct;
use super::field::Voted;
use super::tuned::{Frame, Tree, tensors_at};
use super::{VotingError, VotingParams};
use patch::Patch;

pub(super) fn vote(
    points: Rows,
    distinct: &Distinct,
    params: &VotingParams,
    progress: Progress,
) -> Result<Voted, VotingError> {
    let count = distinct.rows.len();
    let passes = params.oriented_passes;
    let has_ball_votes = params.sigma.is_some() || passes == 0;
    let stage = progress.stage("voting", count * (3 + usize::from(has_ball_votes) + passes))?;
    let frame = Frame::around(points, distinct.rows.iter().map(|&row| row as usize));
    let mut tree = Tree::new(points, &distinct.rows, frame);

    let (spacings, neighbours) = spacing::measure(&tree, &stage)?;
    let clutter = clutter::find(points, &tree, &spacings, &stage)?;
    let masses = clutter.as_ref().map(|clutter| &clutter.masses[..]);
    let sparse = isolation::sparse_spacing(&spacings, masses);
    let mut patches = patch::grow(&tree, &spacings, sparse, clutter.as_ref(), &stage)?;
    drop(spacings);
    isolation::mark(&tree, &neighbours, sparse, &mut patches);
    let typical =
        quantile(count, 0.5, |point| (!patches[point].is_stray).then_some(patches[point].sigma))
            .unwrap_or(1.0);
    // A stray only listens, and not so far that it would hear what it has no part in.
    for patch in patches.iter_mut().filter(|patch| patch.is_stray) {
        patch.sigma = patch.sigma.min(3.0 * typical);
    }

    let mut received = if has_ball_votes {
        let given = params.sigma.map(|sigma| frame.length(sigma));
        let sigmas: Vec<f32> = patches.iter().map(|patch| given.unwrap_or(patch.sigma)).collect();
        tree.vote(&sigmas, passes, &stage)?
    } else {
        votes::cast(&tree, &mut patches, passes, typical, clutter.as_ref(), &stage)?
    };
    tree.drop_nodes();
    orient::orient(&tree, &neighbours, &patches, &mut received, &stage)?;
    drop(neighbours);

    let salient: Vec<bool> = patches.par_iter().map(|patch| !patch.is_stray).collect();
    let (sigmas, levels) = match params.sigma {
        Some(sigma) => (vec![sigma], vec![0; count]),
        None => octaves(&patches, typical, frame.unit),
    };
    let mut places = tree.places(points.len());
    drop((tree, patches));
    distinct.share_with_copies(&mut places);
    let tensors = tensors_at(&places, &received, points.width());
    Ok(Voted::spread(tensors, sigmas, &salient, &levels, &places))
}

/// The `value` that `share` are below, in a sample of those of `count` points that have one.
fn quantile(count: usize, share: f32, value: impl Fn(usize) -> Option<f32>) -> Option<f32> {
    // An odd step does not keep to one corner of the leaves.
    let mut values: Vec<f32> = (0..count).step_by((count / 50_000) | 1).filter_map(value).collect();
    let rank = (share * values.len() as f32) as usize;
    (rank < values.len()).then(|| *values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The scales that are in use, by whole octaves from the `typical` one, and which each patch is nearest.
fn octaves(patches: &[Patch], typical: f32, unit: f64) -> (Vec<f64>, Vec<u8>) {
    const TYPICAL: usize = 64;
    let octave = |patch: &Patch| ((patch.sigma / typical).log2() + TYPICAL as f32 + 0.5) as u8;
    let mut levels: Vec<u8> = patches.par_iter().map(octave).collect();
    let mut is_used = [false; 256];
    levels.iter().for_each(|&octave| is_used[usize::from(octave)] = true);
    let others = (0..256).filter(|&octave| is_used[octave] && octave != TYPICAL);
    let used: Vec<usize> = [TYPICAL].into_iter().chain(others).collect();
    let mut level_of = [0; 256];
    used.iter().enumerate().for_each(|(level, &octave)| level_of[octave] = level as u8);
    levels.iter_mut().for_each(|level| *level = level_of[usize::from(*level)]);
    let sigma =
        |&octave: &usize| f64::from(typical) * unit * (octave as f64 - TYPICAL as f64).exp2();
    (used.iter().map(sigma).collect(), levels)
}

#[inline]
fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Eigenvector number `rank` of a decomposed tensor.
#[inline]
fn eigenvector(tensor: &[f32; 12], rank: usize) -> [f32; 3] {
    tensor.as_chunks().0[1 + rank]
}

//! Voting in two and three dimensions: scales are selected, votes are cast, and normals are oriented.

use vote_core::progress::Stage;
use vote_core::{Progress, Rows};

use super::checks::VotingError;
use super::scale_selection::{Patch, Scales};
use super::tensors::Tensors;
use super::vectorised::{Centring, Decomposed, SiteTree};
use super::voted::{Voted, by_row};
use super::{ball_voting, orientation, patch_voting, support};
use crate::distinct::Distinct;
use crate::parallel;

pub(super) fn by_patches(
    points: Rows,
    distinct: &Distinct,
    passes: usize,
    viewpoint: Option<&[f64]>,
    progress: Progress,
) -> Result<Voted, VotingError> {
    // Strays are always judged after the same number of passes.
    let votes_twice = passes != support::PASSES;
    let extra_passes = if votes_twice { support::PASSES } else { 0 };
    let stage = progress
        .stage("voting", distinct.firsts.len() * (Scales::PASSES + extra_passes + passes))?;
    let tree = SiteTree::new(points, &distinct.firsts, Centring::around(points, &distinct.firsts));
    let mut scales = Scales::select(points, &tree, viewpoint, &stage)?;
    if votes_twice {
        support::vote_and_judge(&tree, &mut scales, &stage)?;
    }
    let received = patch_voting::vote(&tree, &mut scales, passes, &stage)?;
    if !votes_twice {
        support::judge(&tree, &mut scales, &received);
    }
    finish(distinct, tree, scales, None, received, &stage)
}

/// Even at a given `sigma`, patches tell the strays and guide the orienting.
pub(super) fn by_balls(
    points: Rows,
    distinct: &Distinct,
    sigma: Option<f64>,
    passes: usize,
    viewpoint: Option<&[f64]>,
    progress: Progress,
) -> Result<Voted, VotingError> {
    let stage = progress
        .stage("voting", distinct.firsts.len() * (Scales::PASSES + support::PASSES + 1 + passes))?;
    let tree = SiteTree::new(points, &distinct.firsts, Centring::around(points, &distinct.firsts));
    let mut scales = Scales::select(points, &tree, viewpoint, &stage)?;
    support::vote_and_judge(&tree, &mut scales, &stage)?;
    let given = sigma.map(|sigma| tree.centring.length(sigma));
    let sigmas: Vec<f32> = scales.patches.iter().map(|own| given.unwrap_or(own.sigma)).collect();
    let received = ball_voting::vote(&tree, &sigmas, passes, &stage)?;
    drop(sigmas);
    finish(distinct, tree, scales, sigma, received, &stage)
}

/// Orients the normals, and puts all in the order of the rows. Each part is freed once it has served.
fn finish(
    distinct: &Distinct,
    mut tree: SiteTree,
    Scales { adjacent, mut patches, typical, .. }: Scales,
    given: Option<f64>,
    mut received: Vec<Decomposed>,
    stage: &Stage,
) -> Result<Voted, VotingError> {
    orientation::orient(&mut tree, &adjacent, &mut patches, &mut received, stage)?;
    drop(adjacent);

    let salient = parallel::tabulate(patches.len(), |point| !patches[point].is_stray);
    let (sigmas, levels) = match given {
        Some(sigma) => (vec![sigma], vec![0; patches.len()]),
        None => octaves(&patches, typical, tree.centring.unit),
    };
    let (dimension, mut places) = (tree.dimension, tree.places(distinct.kinds.len()));
    drop((tree, patches));
    // Each copy takes the place of its first row.
    for (row, &kind) in distinct.kinds.iter().enumerate() {
        places[row] = places[distinct.firsts.get(kind as usize).map_or(row, |&row| row as usize)];
    }
    let (salient, levels) = (by_row(&salient, &places), by_row(&levels, &places));
    let tensors = Tensors::of_decomposed(&received, &places, dimension);
    Ok(Voted { points: Vec::new(), tensors, sigmas, salient, levels })
}

/// The scales that are in use, by whole octaves from the `typical` one, and which each patch is nearest.
fn octaves(patches: &[Patch], typical: f32, unit: f64) -> (Vec<f64>, Vec<u8>) {
    const TYPICAL: usize = 64;
    let octave = |patch: &Patch| ((patch.sigma / typical).log2() + TYPICAL as f32 + 0.5) as u8;
    let mut levels = parallel::tabulate(patches.len(), |point| octave(&patches[point]));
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

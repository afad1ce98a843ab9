//! Each point's nearest neighbours, and its spacing: the mean distance to them.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use crate::engine::tuned::search::{Group, NEIGHBOURS};
use crate::engine::tuned::{LANES, TASK, Tree};

pub(super) type Neighbours = [u32; NEIGHBOURS];

pub(super) fn measure(
    tree: &Tree,
    stage: &Stage,
) -> Result<(Vec<f32>, Vec<Neighbours>), Cancelled> {
    let mut spacings = vec![0.0; tree.sites.len()];
    let mut neighbours = vec![[0; NEIGHBOURS]; tree.sites.len()];
    let tasks = spacings.par_chunks_mut(TASK).zip(neighbours.par_chunks_mut(TASK));
    tasks.enumerate().try_for_each(|(task, (spacings, neighbours))| {
        dispatch!(vote_core::simd::level(), simd => measure_run(simd, tree, task * TASK, spacings, neighbours));
        stage.advance(spacings.len())
    })?;
    Ok((spacings, neighbours))
}

#[simd]
fn measure_run<S: Simd>(
    simd: S,
    tree: &Tree,
    first: usize,
    spacings: &mut [f32],
    neighbours: &mut [Neighbours],
) {
    let runs = spacings.chunks_mut(LANES).zip(neighbours.chunks_mut(LANES));
    for (start, (spacings, neighbours)) in (first..).step_by(LANES).zip(runs) {
        let group = Group::new(simd, &tree.sites[start..][..spacings.len()], start / LANES);
        let (distances, points) = group.nearest(tree);
        let zero = f32x8::splat(simd, 0.0);
        let (mut sum, mut count) = (zero, zero);
        for (rank, (squared, points)) in distances.into_iter().zip(points).enumerate() {
            let is_found = squared.simd_lt(f32::INFINITY);
            sum += is_found.select(squared.sqrt(), zero);
            count += is_found.select(zero + 1.0, zero);
            for (own, point) in neighbours.iter_mut().zip(points.to_array()) {
                own[rank] = point as u32;
            }
        }
        let mean = (sum / count.max(1.0)).max(1e-15).min(1e15);
        spacings.copy_from_slice(&mean.to_array()[..spacings.len()]);
    }
}

//! Each point's nearest neighbours, and its spacing: the mean distance to them.

use fearless_simd::{dispatch, f32x8, prelude::*};
use vote_core::Cancelled;
use vote_core::progress::Stage;

use crate::engine::vectorised::{Group, LANES, NEIGHBOURS, SiteTree};
use crate::parallel::{self, RUN};

/// About how many points a quantile is taken from.
const SAMPLE: usize = 50_000;

/// A point's nearest neighbours, nearest first.
pub(crate) type Adjacent = [u32; NEIGHBOURS];

/// The `value` of a sample of those of `count` points that have one.
pub(crate) fn sample(count: usize, value: impl Fn(usize) -> Option<f32>) -> Vec<f32> {
    // An odd step does not keep to one corner of the leaves.
    (0..count).step_by((count / SAMPLE) | 1).filter_map(value).collect()
}

pub(super) fn measure(
    tree: &SiteTree,
    stage: &Stage,
) -> Result<(Vec<f32>, Vec<Adjacent>), Cancelled> {
    let mut spacings = vec![0.0; tree.sites.len()];
    let mut neighbours = vec![[0; NEIGHBOURS]; tree.sites.len()];
    let runs = spacings.chunks_mut(RUN).zip(neighbours.chunks_mut(RUN));
    parallel::try_map(runs.enumerate(), |(run, (spacings, neighbours))| {
        dispatch!(vote_core::simd::level(), simd => measure_run(simd, tree, run * RUN, spacings, neighbours));
        stage.advance(spacings.len())
    })?;
    Ok((spacings, neighbours))
}

#[inline(always)]
fn measure_run<S: Simd>(
    simd: S,
    tree: &SiteTree,
    first: usize,
    spacings: &mut [f32],
    neighbours: &mut [Adjacent],
) {
    let runs = spacings.chunks_mut(LANES).zip(neighbours.chunks_mut(LANES));
    for (start, (spacings, neighbours)) in (first..).step_by(LANES).zip(runs) {
        let group = Group::new(simd, &tree.sites, start);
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

#[cfg(test)]
mod tests {
    use vote_core::Progress;
    use vote_core::linear::length;

    use super::*;
    use crate::engine::vectorised::plain;

    #[test]
    fn neighbours_and_spacings_are_those_of_a_scan() {
        for tree in [2, 3].map(plain::sheet) {
            let stage = Progress::default().stage("", 0).unwrap();
            let (spacings, adjacent) = measure(&tree, &stage).unwrap();
            for (point, site) in tree.sites.iter().enumerate() {
                let mut all: Vec<_> = plain::offsets(&tree, point).map(length).zip(0..).collect();
                all.sort_by(|a, b| a.0.total_cmp(&b.0));
                let (distances, nearest): (Vec<f64>, Vec<u32>) =
                    all[1..=NEIGHBOURS].iter().copied().unzip();
                assert_eq!(adjacent[point], nearest[..]);
                let mean = distances.iter().sum::<f64>() / NEIGHBOURS as f64;
                assert!((f64::from(spacings[point]) - mean).abs() < 1e-5);
                let searched = tree.nearest(site, NEIGHBOURS + 1);
                assert!(searched[1..].iter().map(|&other| other as u32).eq(nearest));
            }
        }
    }
}

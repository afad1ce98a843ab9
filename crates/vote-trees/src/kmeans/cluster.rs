//! Flat k-means: the step that divides one node.

use bytemuck::Zeroable;
use rayon::prelude::*;
use vote_core::{Rows, Stream};

use super::{KMeansParams, Metric};

/// At most `k` centres for `rows`: the best of several random starts on a random sample.
pub(super) fn fit<M: Metric>(
    rows: Rows<M::Value>,
    k: usize,
    params: &KMeansParams,
    stream: &mut Stream,
) -> Vec<M::Value> {
    let sample = rows.gather(stream.sample(rows.len(), params.sample_size));
    let sample = Rows::new(&sample, rows.width()).expect("whole rows were gathered");
    let runs = (0..params.starts).map(|_| {
        let centers = sample.gather(stream.sample(sample.len(), k));
        lloyd::<M>(sample, centers, params.iterations)
    });
    runs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is at least one start").0
}

/// Moves `centers` to the middles of their clusters. Also returns the total distance to them.
fn lloyd<M: Metric>(
    rows: Rows<M::Value>,
    mut centers: Vec<M::Value>,
    iterations: usize,
) -> (Vec<M::Value>, f64) {
    let mut members = vec![Vec::new(); centers.len() / rows.width()];
    let mut cost = f64::INFINITY;
    for _ in 0..iterations {
        members.iter_mut().for_each(Vec::clear);
        let mut total = 0.0;
        for (row, key) in nearest_keys::<M>(rows.values(), rows.width(), &centers).enumerate() {
            members[key as u8 as usize].push(row);
            total += bytemuck::cast::<u32, M::Distance>((key >> 8) as u32).into();
        }
        if total >= cost {
            break;
        }
        cost = total;
        for (center, members) in centers.chunks_exact_mut(rows.width()).zip(&members) {
            if !members.is_empty() {
                M::center(members.iter().map(|&row| rows.row(row)), center);
            }
        }
    }
    (centers, cost)
}

/// The number of the centre nearest to each row; the first, if several are.
pub(super) fn assign<M: Metric>(rows: Rows<M::Value>, centers: &[M::Value]) -> Vec<u8> {
    let mut clusters = vec![0; rows.len()];
    let blocks = rows.values().par_chunks(BLOCK * rows.width());
    clusters.par_chunks_mut(BLOCK).zip(blocks).for_each(|(clusters, block)| {
        for (cluster, key) in
            clusters.iter_mut().zip(nearest_keys::<M>(block, rows.width(), centers))
        {
            *cluster = key as u8;
        }
    });
    clusters
}

/// Rows compared with all centres while they are in the cache.
const BLOCK: usize = 1024;

/// For each row, the bits of its least distance above the number of that centre in the low byte.
fn nearest_keys<M: Metric>(
    rows: &[M::Value],
    width: usize,
    centers: &[M::Value],
) -> impl Iterator<Item = u64> {
    rows.chunks(BLOCK * width).flat_map(move |block| {
        let mut distances = vec![M::Distance::zeroed(); block.len() / width];
        // Distances are not negative, so their bits sort as signed numbers too, which vectorises.
        let mut least = vec![i32::MAX; distances.len()];
        let mut nearest = vec![0i32; distances.len()];
        for (number, center) in (0..).zip(centers.chunks_exact(width)) {
            M::distances(center, block, &mut distances);
            let distances: &[i32] = bytemuck::cast_slice(&distances);
            for ((least, nearest), &distance) in least.iter_mut().zip(&mut nearest).zip(distances) {
                *nearest = if distance < *least { number } else { *nearest };
                *least = distance.min(*least);
            }
        }
        least.into_iter().zip(nearest).map(|(least, nearest)| (least as u64) << 8 | nearest as u64)
    })
}

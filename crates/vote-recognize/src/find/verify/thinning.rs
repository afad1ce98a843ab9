//! Many proposals end in one pose, and many figures roughly fit one place. Only the best few go on, so
//! the later stages cost little more for a thousand figures than for ten.

use std::f32::consts::TAU;

use rustc_hash::FxHashMap;

use super::edges::Aligned;
use crate::figure::{Figure, Vector};

/// Two poses are at one place if their centres and sizes differ by less than this share of the size.
const SAME_PLACE: f32 = 0.2;
/// Two of one figure are the same within this share, and so many radians.
const SAME_POSE: [f32; 2] = [0.08, 0.15];
/// A pose goes on unless so many at its place are better, or one is better by this share of the edges.
const MOST_AT_A_PLACE: usize = 12;
const FAR_BETTER: f32 = 0.35;

/// Without the poses that repeat a better one, or that are far behind at their place.
pub(crate) fn best_at_each_place(mut all: Vec<Aligned>, figures: &[&Figure]) -> Vec<Aligned> {
    all.sort_by(|a, b| b.share.total_cmp(&a.share));
    let mut kept: Vec<Aligned> = Vec::new();
    let mut grid: FxHashMap<[i32; 3], Vec<usize>> = FxHashMap::default();
    for own in all {
        let (center, size) = (own.pose.center, own.pose.size());
        let near = grid.get(&cell(center, size)).into_iter().flatten().map(|&at| &kept[at]);
        let mut better = near.filter(|other| apart(&own, other) <= SAME_PLACE).enumerate();
        let is_beaten = better.any(|(rank, other)| {
            let is_far_behind = other.share > own.share + FAR_BETTER || rank + 1 >= MOST_AT_A_PLACE;
            is_far_behind || are_the_same(&own, other, figures[own.figure])
        });
        if is_beaten {
            continue;
        }
        // It goes into every cell that a pose at its place could have.
        let reach = SAME_PLACE / (1.0 - SAME_PLACE) * size;
        for corner in 0..8 {
            let beside = |bit: usize| if corner >> bit & 1 == 0 { -reach } else { reach };
            let list = grid
                .entry(cell([center[0] + beside(0), center[1] + beside(1)], size + beside(2)))
                .or_default();
            list.extend((list.last() != Some(&kept.len())).then_some(kept.len()));
        }
        kept.push(own);
    }
    kept
}

/// A cell is as wide as the least size of its octave.
fn cell(center: Vector, size: f32) -> [i32; 3] {
    let octave = size.log2().floor();
    let [x, y] = center.map(|at| (at / octave.exp2()).floor() as i32);
    [x, y, octave as i32]
}

/// How far their centres or their sizes differ, as a share of the size of `own`.
fn apart(own: &Aligned, other: &Aligned) -> f32 {
    let ([x, y], [u, v], size) = (own.pose.center, other.pose.center, own.pose.size());
    (x - u).abs().max((y - v).abs()).max((size - other.pose.size()).abs()) / size
}

fn are_the_same(own: &Aligned, other: &Aligned, figure: &Figure) -> bool {
    let period = TAU / figure.symmetry as f32;
    let turn =
        || (own.pose.angle() - other.pose.angle() + period / 2.0).rem_euclid(period) - period / 2.0;
    own.figure == other.figure && apart(own, other) < SAME_POSE[0] && turn().abs() < SAME_POSE[1]
}

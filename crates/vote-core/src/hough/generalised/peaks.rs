//! From the cells with many votes to a few placements.

use super::layout::{CELL, TILE};
use super::stack::{DEPTH, Tile};
use super::template::Template;
use crate::accumulator::sliced::VOTERS;

/// A peak takes in the hits within so many cells of it, at its own angle and the next.
const NEAR: u8 = 1;
/// The most peaks of one template: as many as fit in a tile, and a few angles at one place.
const PEAKS_A_TILE: usize = 14;
const PEAKS_A_PLACE: usize = 4;

/// Where a [`Template`] got many votes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The position of the template among those that were sought.
    pub template: usize,
    /// The position of the size among the template's.
    pub size: usize,
    /// The position of the level among the picture's.
    pub level: usize,
    /// Where the template's centre is, in pixels of that level.
    pub center: [f64; 2],
    /// How far it is turned from the x axis towards the y axis, in radians.
    pub angle: f64,
    /// How many of its [`EDGES`](Template::EDGES) have one of the picture's near.
    pub votes: usize,
}

/// A cell that passed its bar.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hit {
    pub(super) tile: u8,
    pub(super) cell: [u8; 2],
    pub(super) size: u8,
    pub(super) angle: u8,
    pub(super) votes: u8,
}

/// The best hit of a cluster, and the sums of the cells and the angles of those that tie with it.
struct Peak {
    best: Hit,
    ties: f64,
    offsets: [f64; 3],
}

/// The highest few of each tile, among the `hits` of `template`, which has this `number`.
pub(super) fn peaks(
    hits: &[Hit],
    number: usize,
    template: &Template,
    tiles: &[Tile],
) -> Vec<Placement> {
    let mut of_tiles: [Vec<Peak>; DEPTH] = Default::default();
    for hit in by_falling_votes(hits) {
        let peaks = &mut of_tiles[usize::from(hit.tile)];
        if peaks.len() == PEAKS_A_TILE && peaks[PEAKS_A_TILE - 1].best.votes > hit.votes {
            continue;
        }
        let (mut here, mut is_taken) = (0, false);
        for peak in peaks.iter_mut() {
            let Peak { best, .. } = *peak;
            if (0..2).any(|axis| best.cell[axis].abs_diff(hit.cell[axis]) > NEAR) {
                continue;
            }
            here += 1;
            let half = template.angles() as i32 / 2;
            let turn =
                (i32::from(hit.angle) - i32::from(best.angle) + half).rem_euclid(2 * half) - half;
            if turn.abs() <= 1 && best.size.abs_diff(hit.size) <= 1 {
                if hit.votes == best.votes {
                    let shift =
                        |axis: usize| i32::from(hit.cell[axis]) - i32::from(best.cell[axis]);
                    peak.offsets
                        .iter_mut()
                        .zip([shift(0), shift(1), turn])
                        .for_each(|(sum, by)| *sum += f64::from(by));
                    peak.ties += 1.0;
                }
                is_taken = true;
                break;
            }
        }
        if !is_taken && here < PEAKS_A_PLACE && peaks.len() < PEAKS_A_TILE {
            peaks.push(Peak { best: hit, ties: 1.0, offsets: [0.0; 3] });
        }
    }
    let placement = |Peak { best, ties, offsets }: &Peak| {
        let Tile { level, place } = tiles[usize::from(best.tile)];
        let cell = |axis: usize| {
            (place[axis] * TILE[axis]) as f64 + f64::from(best.cell[axis]) + offsets[axis] / ties
        };
        Placement {
            template: number,
            size: best.size.into(),
            level,
            center: [0, 1].map(|axis| CELL as f64 * cell(axis)),
            angle: template.angle(f64::from(best.angle) + offsets[2] / ties),
            votes: best.votes.into(),
        }
    };
    of_tiles.iter().flatten().map(placement).collect()
}

/// A counting sort.
fn by_falling_votes(hits: &[Hit]) -> Vec<Hit> {
    let mut starts = [0; VOTERS + 2];
    hits.iter().for_each(|hit| starts[VOTERS + 1 - usize::from(hit.votes)] += 1);
    (1..starts.len()).for_each(|lacking| starts[lacking] += starts[lacking - 1]);
    let mut sorted = hits.to_vec();
    for &hit in hits {
        let start = &mut starts[VOTERS - usize::from(hit.votes)];
        sorted[*start] = hit;
        *start += 1;
    }
    sorted
}

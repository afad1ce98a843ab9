//! Eight tiles that are voted in together, one in each bit.

use fearless_simd::{Simd, dispatch};

use super::layout::{CELL, DIRECTION, DIRECTIONS, MARGIN, PLANE, STRIDE, TILE, position};
use super::peaks::{Hit, Placement};
use super::template::Template;
use crate::accumulator::sliced::{Numbers, Sliced, VOTERS, set_numbers};

pub(super) const DEPTH: usize = 8;
/// Edges are counted in blocks of this many cells a side, and three by three of those are about a template.
const BLOCK: usize = 4;
const BLOCKS: [usize; 2] = [TILE[0] / BLOCK + 2, TILE[1] / BLOCK + 2];

/// The more edges there are, the more votes chance gives, so the bar rises with them. The lowest lets
/// a third of a shape be hidden, and the highest lets a whole one pass in any clutter.
const EMPTY_BAR: f32 = 13.0;
const BAR_AN_EDGE: f32 = 0.07;
const BARS: [f32; 2] = [17.0, 24.0];
/// A later level has fewer cells for chance to fill, so its bar is lower.
const RELIEF_A_LEVEL: f32 = 0.7;
const MAX_RELIEF: f32 = 4.0;
/// A cell with fewer edges in those blocks gets a bar that it cannot pass.
const MIN_EDGES: u32 = 12;
const NEVER: u8 = VOTERS as u8;

/// An edge of a picture.
#[derive(Debug, Clone, Copy)]
pub(super) struct Voter {
    pub(super) at: [u16; 2],
    pub(super) direction: u8,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Tile {
    pub(super) level: usize,
    /// Its column and row among the tiles of that.
    pub(super) place: [usize; 2],
}

pub(super) struct Stack<'a> {
    tiles: &'a [Tile],
    /// Whether there is an edge of about each direction, about at each pixel.
    planes: Vec<u8>,
    /// For each row of blocks, the votes that a cell must have more than, and the tiles in which any can.
    bars: [(Numbers, u8); TILE[1] / BLOCK],
}

impl<'a> Stack<'a> {
    /// For templates of at most this `reach`.
    pub(super) fn new<'b, Voters: Iterator<Item = &'b Voter>>(
        tiles: &'a [Tile],
        reach: usize,
        voters_around: impl Fn(Tile) -> Voters,
    ) -> Self {
        let mut planes = vec![0; DIRECTIONS * DIRECTION];
        let mut bars = [([[u8::MAX; TILE[0]]; 5], 0); TILE[1] / BLOCK];
        // An edge also votes for the pixels next to it.
        let (reach, margin) = ((reach + 1).max(CELL * BLOCK), CELL * MARGIN);
        for (bit, &tile) in tiles.iter().enumerate() {
            let mut counts = [[0u16; BLOCKS[0]]; BLOCKS[1]];
            for voter in voters_around(tile) {
                let [x, y] = [0, 1].map(|axis| {
                    let start = CELL * TILE[axis] * tile.place[axis];
                    (usize::from(voter.at[axis]) + reach).wrapping_sub(start)
                });
                if x < CELL * TILE[0] + 2 * reach && y < CELL * TILE[1] + 2 * reach {
                    let pixel = [x + margin - reach, y + margin - reach];
                    planes[position(voter.direction.into(), pixel)] |= 1 << bit;
                    let [column, row] =
                        pixel.map(|at| (at / (CELL * BLOCK)).wrapping_sub(MARGIN / BLOCK - 1));
                    if let Some(count) = counts.get_mut(row).and_then(|row| row.get_mut(column)) {
                        *count = count.saturating_add(1);
                    }
                }
            }
            for ((bars, sought), rows) in bars.iter_mut().zip(counts.windows(3)) {
                let edges = |block: usize| {
                    rows.iter()
                        .flat_map(|row| &row[block..block + 3])
                        .map(|&count| u32::from(count))
                        .sum()
                };
                let of_blocks: [u8; TILE[0] / BLOCK] =
                    std::array::from_fn(|block| bar(edges(block), tile.level));
                set_numbers(bars, bit, &std::array::from_fn(|cell| of_blocks[cell / BLOCK]));
                *sought |= u8::from(of_blocks.iter().any(|&bar| bar < NEVER)) << bit;
            }
        }
        dispatch!(crate::simd::level(), _simd => widen(&mut planes));
        Self { tiles, planes, bars }
    }

    /// Adds to `hits` the cells that pass their bar, for `template`, which has this `number`.
    pub(super) fn vote(
        &self,
        number: usize,
        template: &Template,
        is_sought: &dyn Fn(&Placement) -> bool,
        hits: &mut Vec<Hit>,
    ) {
        let mut trials = Vec::new();
        for (size, angles) in template.starts.iter().enumerate() {
            for (step, starts) in angles.iter().enumerate().take(template.tried) {
                let (mut tiles, mut bit) = (0u32, 0);
                for alike in self.tiles.chunk_by(|a, b| a.level == b.level) {
                    let (level, angle) = (alike[0].level, template.angle(step as f64));
                    let pose = Placement {
                        template: number,
                        size,
                        level,
                        angle,
                        center: [0.0; 2],
                        votes: 0,
                    };
                    tiles |= (u32::from(is_sought(&pose)) * ((1 << alike.len()) - 1)) << bit;
                    bit += alike.len();
                }
                trials.extend((tiles != 0).then_some(Trial {
                    starts,
                    tiles: tiles as u8,
                    size: size as u8,
                    angle: step as u8,
                }));
            }
        }
        dispatch!(crate::simd::level(), simd => self.count(simd, &trials, hits));
    }

    /// Row by row, since the edges around one row fit in the nearest cache.
    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, trials: &[Trial], hits: &mut Vec<Hit>) {
        for row in 0..TILE[1] {
            let (bars, has_edges) = &self.bars[row / BLOCK];
            let votes = &self.planes[row * STRIDE..][..DIRECTIONS * DIRECTION - TILE[1] * STRIDE];
            for &Trial { starts, tiles, size, angle } in
                trials.iter().filter(|trial| trial.tiles & has_edges != 0)
            {
                Sliced::count(simd, votes, starts).for_each_above(
                    simd,
                    bars,
                    tiles & has_edges,
                    |column, tile, votes| {
                        hits.push(Hit {
                            cell: [column as u8, row as u8],
                            tile: tile as u8,
                            votes,
                            size,
                            angle,
                        });
                    },
                );
            }
        }
    }
}

/// A size and an angle of a template, and a bit for each tile that it is sought in.
struct Trial<'a> {
    starts: &'a [u32; VOTERS],
    tiles: u8,
    size: u8,
    angle: u8,
}

/// The votes that a cell must beat, with so many `edges` in the blocks around it.
fn bar(edges: u32, level: usize) -> u8 {
    if edges < MIN_EDGES {
        return NEVER;
    }
    let relief = (RELIEF_A_LEVEL * level as f32).min(MAX_RELIEF);
    ((EMPTY_BAR + BAR_AN_EDGE * edges as f32).min(BARS[1]) - relief).max(BARS[0]) as u8
}

/// Sets each bit's neighbours, in place and in direction. That allows for the size of the cells.
#[inline(always)]
fn widen(planes: &mut [u8]) {
    let mut wide = vec![0; planes.len()];
    for (planes, wide) in planes.chunks_exact_mut(DIRECTION).zip(wide.chunks_exact_mut(DIRECTION)) {
        for (pair, wide) in planes.chunks_exact(2 * PLANE).zip(wide.chunks_exact_mut(2 * PLANE)) {
            widen_between(pair, 1, wide);
        }
        widen_between(wide, STRIDE, planes);
    }
    wide.copy_from_slice(planes);
    for (direction, planes) in planes.chunks_exact_mut(DIRECTION).enumerate() {
        let beside =
            |step: usize| &wide[(direction + step) % DIRECTIONS * DIRECTION..][..DIRECTION];
        let both = beside(1).iter().zip(beside(DIRECTIONS - 1));
        planes.iter_mut().zip(both).for_each(|(own, (next, last))| *own |= next | last);
    }
}

/// Along one axis. The first half of `pair` has the even pixels, the second the odd, and cells are `step` apart.
#[inline(always)]
fn widen_between(pair: &[u8], step: usize, wide: &mut [u8]) {
    let (even, odd) = pair.split_at(pair.len() / 2);
    let (wide_even, wide_odd) = wide.split_at_mut(even.len());
    for ((wide_even, wide_odd), (even, odd)) in
        wide_even.iter_mut().zip(&mut *wide_odd).zip(even.iter().zip(odd))
    {
        (*wide_even, *wide_odd) = (even | odd, even | odd);
    }
    wide_even[step..].iter_mut().zip(odd).for_each(|(wide, before)| *wide |= before);
    wide_odd.iter_mut().zip(&even[step..]).for_each(|(wide, after)| *wide |= after);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn widening_sets_just_the_neighbours_in_place_and_direction() {
        let mut stream = Stream::new(0, 0);
        for _ in 0..8 {
            let (direction, x, y) =
                (stream.below(DIRECTIONS), 2 + stream.below(150), 2 + stream.below(80));
            let (mut fast, mut plain) =
                (vec![0; DIRECTIONS * DIRECTION], vec![0; DIRECTIONS * DIRECTION]);
            fast[position(direction, [x, y])] = 4;
            widen(&mut fast);
            for near in 0..27 {
                let turned = (direction + DIRECTIONS - 1 + near / 9) % DIRECTIONS;
                plain[position(turned, [x - 1 + near % 3, y - 1 + near / 3 % 3])] = 4;
            }
            assert!(fast == plain, "{direction}, {x}, {y}");
        }
    }
}

//! The edges of a picture, sorted into tiles. Those with too few edges around them cost nothing.

use super::layout::{CELL, TILE, direction_of};
use super::peaks::{Placement, peaks};
use super::stack::{DEPTH, Stack, Tile, Voter};
use super::template::Template;
use crate::hough::Token;
use crate::{ParamError, check_range};

/// A tile needs so many edges in it and in its neighbours, and a few of them in itself.
const MIN_VOTERS: usize = 24;
const MIN_OWN: usize = 3;
/// The farthest that an edge may be from the origin, in pixels.
const MAX_PLACE: f64 = 65_000.0;

/// The edges that vote for [`Template`]s.
#[derive(Debug)]
pub struct Electorate {
    /// For each level, the edges of each tile, row after row, and the tiles in a row.
    levels: Vec<(Vec<Vec<Voter>>, usize)>,
    tiles: Vec<Tile>,
}

impl Electorate {
    /// Each of `levels` is the edges of a picture at one size, about a pixel apart, in its own pixels
    /// from 0 to 65,000; the largest first. Those with no direction are passed over, and weights are not used.
    pub fn new<Level: IntoIterator<Item = Token<2>>>(
        levels: impl IntoIterator<Item = Level>,
    ) -> Result<Self, ParamError> {
        let mut electorate = Self { levels: Vec::new(), tiles: Vec::new() };
        for tokens in levels {
            let mut voters = Vec::new();
            for token in tokens {
                let Some(normal) = token.direction() else { continue };
                for along in token.at {
                    check_range("an edge's place", along, -0.5..=MAX_PLACE)?;
                }
                let at = token.at.map(|along| (along + 0.5) as u16);
                voters.push(Voter { at, direction: direction_of(normal) as u8 });
            }
            electorate.add_level(&voters);
        }
        Ok(electorate)
    }

    fn add_level(&mut self, voters: &[Voter]) {
        let tile_of =
            |voter: &Voter| [0, 1].map(|axis| usize::from(voter.at[axis]) / (CELL * TILE[axis]));
        let last = voters.iter().map(tile_of).fold([0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
        let columns = last[0] + 1;
        let mut lists = vec![Vec::new(); columns * (last[1] + 1)];
        for (voter, [column, row]) in voters.iter().zip(voters.iter().map(tile_of)) {
            lists[row * columns + column].push(*voter);
        }
        let (level, count) = (self.levels.len(), lists.len());
        self.levels.push((lists, columns));
        for at in 0..count {
            let tile = Tile { level, place: [at % columns, at / columns] };
            let has_some = self.levels[level].0[at].len() >= MIN_OWN;
            if has_some && self.around(tile).map(<[Voter]>::len).sum::<usize>() >= MIN_VOTERS {
                self.tiles.push(tile);
            }
        }
    }

    /// The edges of `tile` and of its neighbours.
    fn around(&self, Tile { level, place: [column, row] }: Tile) -> impl Iterator<Item = &[Voter]> {
        let (lists, columns) = &self.levels[level];
        let rows = lists.chunks(*columns).take(row + 2).skip(row.saturating_sub(1));
        rows.flat_map(move |row| &row[column.saturating_sub(1)..(column + 2).min(row.len())])
            .map(Vec::as_slice)
    }

    /// The peaks of the votes for each of `templates`, the highest first.
    pub fn vote(&self, templates: &[&Template]) -> Vec<Placement> {
        let mut all = Vec::new();
        for part in 0..self.parts() {
            self.vote_in_part(part, templates, &|_| true, &mut |peaks| all.extend(peaks));
        }
        all.sort_by_key(|placement: &Placement| std::cmp::Reverse(placement.votes));
        all
    }

    /// The number of parts that the voting is done in, which threads can share out.
    pub fn parts(&self) -> usize {
        self.tiles.len().div_ceil(DEPTH)
    }

    /// Votes in one of the [`parts`](Self::parts), and calls `visit` with the peaks of each template
    /// there. It tries only what `is_sought`, which is given placements that have no centre yet.
    pub fn vote_in_part(
        &self,
        part: usize,
        templates: &[&Template],
        is_sought: &dyn Fn(&Placement) -> bool,
        visit: &mut dyn FnMut(&[Placement]),
    ) {
        let Some(tiles) = self.tiles.chunks(DEPTH).nth(part) else { return };
        let reach = templates.iter().map(|template| template.reach).max().unwrap_or(0);
        let stack = Stack::new(tiles, reach, |tile| self.around(tile).flatten());
        let mut hits = Vec::new();
        for (number, template) in templates.iter().enumerate() {
            hits.clear();
            stack.vote(number, template, is_sought, &mut hits);
            visit(&peaks(&hits, number, template, tiles));
        }
    }
}

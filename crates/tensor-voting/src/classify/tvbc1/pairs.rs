//! Section 2.1: finding closest pairs of data points.

use std::num::NonZero;

use serde::{Deserialize, Serialize};
use vote_core::progress::Stage;
use vote_core::{Cancelled, Progress, Rows, distance};

use crate::classify::points::single;
use crate::distinct::Distinct;
use crate::neighbours::Neighbours;

/// How points of two classes are paired. None builds the matrix of all distances.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pairing {
    /// The shortest pair first, then the shortest of those left, and so on.
    #[default]
    ShortestFirst,
    /// As section 2.1 is written: each point of the first class in turn takes the nearest that is left.
    RowOrder,
    /// The extension in section 2.1: each point of the first class pairs with this many nearest.
    Nearest(NonZero<usize>),
}

impl Pairing {
    /// Positions in `first` and in `second`.
    pub(super) fn pairs(
        self,
        first: Rows,
        second: Rows,
        progress: Progress,
    ) -> Result<Vec<[usize; 2]>, Cancelled> {
        let stage = progress.stage("pairing", first.len().min(second.len()))?;
        match self {
            Self::ShortestFirst => {
                shortest_first([Unpaired::new(first), Unpaired::new(second)], &stage)
            }
            Self::RowOrder => {
                let mut second = Unpaired::new(second);
                let pair = |(point, row): (usize, &[f64])| {
                    let (_, kind) = second.nearest(&single(row))?;
                    Some(stage.advance(1).map(|()| [point, second.take(kind)]))
                };
                first.iter().enumerate().map_while(pair).collect()
            }
            Self::Nearest(k) => {
                let search = Neighbours::new(second);
                let pairs = |(point, row)| {
                    search.nearest(row, k).into_iter().map(move |(_, to)| [point, to as usize])
                };
                Ok(first.iter().enumerate().flat_map(pairs).collect())
            }
        }
    }
}

/// Two points that are each other's nearest would be paired sooner or later, so they can be paired
/// now. Following nearest neighbours from any point leads to two such, in O(M) scans in all.
fn shortest_first(mut sides: [Unpaired; 2], stage: &Stage) -> Result<Vec<[usize; 2]>, Cancelled> {
    // Kinds of point of the two sides in turn, each with its distance from the one before.
    let (mut chain, mut pairs) = (Vec::<(f32, usize)>::new(), Vec::new());
    while let (Some(&start), Some(_)) = (sides[0].kinds.first(), sides[1].kinds.first()) {
        let Some(&(reached_in, last)) = chain.last() else {
            chain.push((f32::INFINITY, start));
            continue;
        };
        let side = (chain.len() - 1) % 2;
        let query = sides[side].point(last).to_vec();
        match sides[1 - side].nearest(&query) {
            Some(next) if next.0 < reached_in || chain.len() == 1 => chain.push(next),
            _ => {
                let before = chain[chain.len() - 2].1;
                chain.truncate(chain.len() - 2);
                let pair = if side == 0 { [last, before] } else { [before, last] };
                pairs.push([sides[0].take(pair[0]), sides[1].take(pair[1])]);
                stage.advance(1)?;
            }
        }
    }
    pairs.sort_unstable();
    Ok(pairs)
}

/// The points of one class that are still free, kept together so that they can be scanned. Copies of
/// a point are of one kind, which is scanned once.
struct Unpaired {
    width: usize,
    values: Vec<f32>,
    kinds: Vec<usize>,
    /// Where each kind now is.
    places: Vec<usize>,
    /// The free points of each kind, the first last.
    points: Vec<Vec<usize>>,
    distances: Vec<f32>,
}

impl Unpaired {
    fn new(rows: Rows) -> Self {
        let distinct = Distinct::of(rows);
        let kinds: Vec<usize> = (0..distinct.firsts.len()).collect();
        let mut points = vec![Vec::new(); kinds.len()];
        (0..rows.len()).rev().for_each(|point| points[distinct.kinds[point] as usize].push(point));
        let values = single(&distinct.gather(rows));
        let (width, places) = (rows.width(), kinds.clone());
        Self { width, values, kinds, places, points, distances: Vec::new() }
    }

    fn point(&self, kind: usize) -> &[f32] {
        &self.values[self.places[kind] * self.width..][..self.width]
    }

    fn nearest(&mut self, query: &[f32]) -> Option<(f32, usize)> {
        self.distances.resize(self.kinds.len(), 0.0);
        distance::squared_euclidean(query, &self.values, &mut self.distances);
        let least = self.distances.iter().map(|distance| distance.to_bits()).min()?;
        let place = self.distances.iter().position(|distance| distance.to_bits() == least)?;
        Some((self.distances[place], self.kinds[place]))
    }

    /// Removes a point of `kind`, and returns its position among the rows.
    fn take(&mut self, kind: usize) -> usize {
        let point = self.points[kind].pop().expect("a kind is scanned only while it has points");
        if self.points[kind].is_empty() {
            let (place, last) = (self.places[kind], self.kinds.len() - 1);
            self.values.copy_within(last * self.width.., place * self.width);
            self.values.truncate(last * self.width);
            self.places[self.kinds[last]] = place;
            self.kinds.swap_remove(place);
        }
        point
    }
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;
    use crate::vector::squared_distance;

    #[test]
    fn the_chain_pairs_as_sorting_all_distances_does() {
        let mut stream = Stream::new(0, 0);
        let mut class = |size, shift| {
            (0..size).map(|_| [shift + stream.normal(), stream.normal()]).collect::<Vec<_>>()
        };
        let (first, second) = (class(40, 0.0), class(55, 2.0));
        let mut all: Vec<[usize; 2]> = (0..40 * 55).map(|i| [i / 55, i % 55]).collect();
        let length = |&[a, b]: &[usize; 2]| squared_distance(&first[a], &second[b]);
        all.sort_by(|p, q| length(p).total_cmp(&length(q)));
        let mut greedy: Vec<[usize; 2]> = Vec::new();
        for pair in all {
            if greedy.iter().all(|taken| taken[0] != pair[0] && taken[1] != pair[1]) {
                greedy.push(pair);
            }
        }
        greedy.sort_unstable();
        assert_eq!(
            Pairing::ShortestFirst.pairs((&first).into(), (&second).into(), Progress::default()),
            Ok(greedy)
        );
    }
}

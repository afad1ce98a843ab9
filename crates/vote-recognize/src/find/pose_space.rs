//! The sparse accumulator for poses. Unlike the general one it remembers who voted for each cell, so
//! lone votes, which are most, are censored before any peak is sought.

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const ANGLE_CELLS: i64 = 12;

/// From the highest bits down: x, y, octave and angle, each made positive.
type Cell = u64;
const SHIFTS: [u32; 3] = [40, 16, 4];
/// A centre this many cells from the photo is no object's.
const REACH: f64 = (1 << 22) as f64;

#[derive(Clone, Copy)]
struct Tally {
    votes: f32,
    /// Its latest place among the links.
    last: u32,
}

const NOBODY: u32 = u32::MAX;

pub(super) struct PoseSpace {
    tallies: FxHashMap<Cell, Tally>,
    /// A voter, and the link of the one before it in the same cell.
    links: Vec<[u32; 2]>,
    voters: usize,
}

impl PoseSpace {
    pub(super) fn for_voters(voters: usize) -> Self {
        let cells = 16 * voters;
        let tallies = FxHashMap::with_capacity_and_hasher(cells, Default::default());
        Self { tallies, links: Vec::with_capacity(cells), voters }
    }

    /// Votes for the two nearest cells along each of x, y and the angle, which are in cells.
    pub(super) fn vote_around(
        &mut self,
        voter: usize,
        [x, y, angle]: [f64; 3],
        octave: f64,
        weight: f32,
    ) {
        let is_plausible =
            x.abs() < REACH && y.abs() < REACH && octave.abs() < 1000.0 && angle.is_finite();
        if !is_plausible {
            return;
        }
        let [x, y] = [x, y].map(|at| (at - 0.5 + 2.0 * REACH) as u64);
        let corner = x << SHIFTS[0] | y << SHIFTS[1] | ((octave + 1024.0) as u64) << SHIFTS[2];
        let angle = (angle - 0.5).floor() as i64;
        for angle in [angle, angle + 1].map(|angle| angle.rem_euclid(ANGLE_CELLS) as u64) {
            for step in [0, 1 << SHIFTS[1], 1 << SHIFTS[0], 1 << SHIFTS[0] | 1 << SHIFTS[1]] {
                let tally = self
                    .tallies
                    .entry(corner + step + angle)
                    .or_insert(Tally { votes: 0.0, last: NOBODY });
                self.links.push([voter as u32, tally.last]);
                *tally = Tally { votes: tally.votes + weight, last: self.links.len() as u32 - 1 };
            }
        }
    }

    /// The voters of each peak of at least `min_votes`, the highest first. Each voter goes to its
    /// highest, and a peak that is left with one is dropped.
    pub(super) fn peaks(&self, min_votes: f32) -> Vec<Vec<usize>> {
        let is_shared = |tally: &Tally| self.links[tally.last as usize][1] != NOBODY;
        let cells =
            self.tallies.iter().filter(|(_, tally)| tally.votes >= min_votes && is_shared(tally));
        let mut cells: Vec<(&Cell, &Tally)> = cells.collect();
        cells.sort_unstable_by(|a, b| b.1.votes.total_cmp(&a.1.votes).then(a.0.cmp(b.0)));

        let (mut is_taken, mut flooded) = (vec![false; self.voters], FxHashSet::default());
        let mut peaks = Vec::new();
        for (&cell, tally) in cells {
            let is_open = self.voters_of(tally).filter(|&voter| !is_taken[voter]).nth(1).is_some();
            if is_open && self.is_summit(cell, tally.votes, &mut flooded) {
                let mut voters: Vec<usize> =
                    self.voters_of(tally).filter(|&voter| !is_taken[voter]).collect();
                voters.reverse();
                voters.iter().for_each(|&voter| is_taken[voter] = true);
                peaks.push(voters);
            }
        }
        peaks
    }

    fn voters_of(&self, tally: &Tally) -> impl Iterator<Item = usize> {
        let link = |at: u32| self.links.get(at as usize);
        std::iter::successors(link(tally.last), move |&&[_, before]| link(before))
            .map(|&[voter, _]| voter as usize)
    }

    /// Whether nothing higher touches the plateau of `cell`, which must be the first of it to be asked about.
    fn is_summit(&self, cell: Cell, votes: f32, flooded: &mut FxHashSet<Cell>) -> bool {
        let votes_in = |cell: Cell| self.tallies.get(&cell).map_or(0.0, |tally| tally.votes);
        if flooded.contains(&cell) || neighbours(cell).any(|other| votes_in(other) > votes) {
            return false;
        }
        let (mut frontier, mut is_summit) = (vec![cell], true);
        flooded.insert(cell);
        while let Some(member) = frontier.pop() {
            for other in neighbours(member) {
                let theirs = votes_in(other);
                is_summit &= theirs <= votes;
                if theirs == votes && flooded.insert(other) {
                    frontier.push(other);
                }
            }
        }
        is_summit
    }
}

/// The cells of its octave that touch `cell`, corners included.
#[inline]
fn neighbours(cell: Cell) -> impl Iterator<Item = Cell> {
    let angle = cell % (1 << SHIFTS[2]);
    (1..27).map(move |steps: usize| {
        let [across, down, turn] =
            [steps % 3, steps / 3 % 3, steps / 9].map(|step| [0i64, -1, 1][step]);
        let place = (cell - angle).wrapping_add_signed((across << SHIFTS[0]) + (down << SHIFTS[1]));
        place + (angle as i64 + turn).rem_euclid(ANGLE_CELLS) as u64
    })
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;
    use vote_core::accumulator::{Accumulator, Axis, Sparse};

    use super::*;

    #[test]
    fn its_highest_peak_is_the_general_accumulators() {
        for seed in 0..20 {
            let mut stream = Stream::new(seed, 0);
            let unit = Axis::unbounded(1.0).unwrap();
            let mut plain = Sparse::new([unit, unit, Axis::wrapping(0.0, 12.0, 12).unwrap()]);
            let votes: Vec<[f64; 3]> = (0..60)
                .map(|_| [3.0, 3.0, 12.0].map(|reach| stream.uniform(-reach, reach)))
                .collect();
            let mut fast = PoseSpace::for_voters(votes.len());
            for (voter, &vote) in votes.iter().enumerate() {
                let weight = stream.uniform(1.0, 3.0) as f32;
                plain.vote_around(vote, weight);
                fast.vote_around(voter, vote, -1.0, weight);
            }
            let cell = plain.peaks(4.0)[0].cell;
            let expected: Vec<usize> =
                (0..votes.len()).filter(|&voter| plain.reaches(votes[voter], cell)).collect();
            assert_eq!(fast.peaks(4.0)[0], expected);
        }
    }
}

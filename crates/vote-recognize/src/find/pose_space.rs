//! The sparse accumulator for poses. Unlike the general one it remembers who voted where, and it keeps
//! all the angles of a place together, so that a vote or a summit takes few lookups.

use rustc_hash::FxHashMap;

pub(super) const ANGLE_CELLS: usize = 12;

/// From the highest bits down: x, y and the octave, each made positive.
type Place = u64;
const ACROSS: Place = 1 << 40;
const DOWN: Place = 1 << 16;
/// From a vote's top left place to each of its four.
const BLOCK: [Place; 4] = [0, DOWN, ACROSS, ACROSS + DOWN];
/// A centre this many cells from the photo is no object's.
const REACH: f32 = (1 << 22) as f32;

struct Tally {
    votes: [f32; ANGLE_CELLS],
    /// The latest of the links whose top left place this is.
    last: u32,
}

/// A vote, and the one before it that has the same top left place.
struct Link {
    voter: u32,
    first_angle: u32,
    before: u32,
}

const NOBODY: u32 = u32::MAX;

pub(super) struct PoseSpace {
    tallies: FxHashMap<Place, Tally>,
    links: Vec<Link>,
    voters: usize,
}

impl PoseSpace {
    pub(super) fn for_voters(voters: usize) -> Self {
        let tallies =
            FxHashMap::with_capacity_and_hasher((8 * voters).min(400), Default::default());
        Self { tallies, links: Vec::with_capacity(2 * voters), voters }
    }

    /// Votes for the two nearest cells along each of x, y and the angle, which are in cells. The
    /// angle is within a turn of 0.
    pub(super) fn vote_around(
        &mut self,
        voter: usize,
        [x, y, angle]: [f32; 3],
        octave: u8,
        weight: f32,
    ) {
        if !(x.abs() < REACH && y.abs() < REACH) {
            return;
        }
        let [x, y] = [x, y].map(|at| (f64::from(at) - 0.5 + 2.0 * f64::from(REACH)) as u32);
        let corner = u64::from(x) * ACROSS + u64::from(y) * DOWN + u64::from(octave);
        let first_angle = (angle - 0.5 + (2 * ANGLE_CELLS) as f32) as u32 % ANGLE_CELLS as u32;
        for step in BLOCK {
            let tally = self
                .tallies
                .entry(corner + step)
                .or_insert(Tally { votes: [0.0; ANGLE_CELLS], last: NOBODY });
            tally.votes[first_angle as usize] += weight;
            tally.votes[next(first_angle as usize)] += weight;
            if step == 0 {
                self.links.push(Link { voter: voter as u32, first_angle, before: tally.last });
                tally.last = self.links.len() as u32 - 1;
            }
        }
    }

    /// The voters of each peak of at least `min_votes`, the highest first. Each voter goes to its
    /// highest, and a peak that is left with one is dropped.
    pub(super) fn peaks(&self, min_votes: f32) -> Vec<Vec<usize>> {
        let mut summits = Vec::new();
        for (&place, tally) in &self.tallies {
            let mut angles = tally.summits(min_votes);
            while angles != 0 {
                let angle = angles.trailing_zeros() as usize;
                angles &= angles - 1;
                if self.is_above_neighbours(place, angle, tally.votes[angle]) {
                    summits.push((tally.votes[angle], place, angle));
                }
            }
        }
        summits.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));

        let mut is_taken = vec![false; self.voters];
        let mut peaks = Vec::new();
        for (_, place, angle) in summits {
            let mut voters: Vec<usize> =
                self.voters_of(place, angle).filter(|&voter| !is_taken[voter]).collect();
            if voters.len() > 1 {
                voters.sort_unstable();
                voters.iter().for_each(|&voter| is_taken[voter] = true);
                peaks.push(voters);
            }
        }
        peaks
    }

    fn voters_of(&self, place: Place, angle: usize) -> impl Iterator<Item = usize> {
        let link = |at: u32| self.links.get(at as usize);
        let corners = BLOCK.into_iter().filter_map(move |step| self.tallies.get(&(place - step)));
        let links = corners.flat_map(move |corner| {
            std::iter::successors(link(corner.last), move |one| link(one.before))
        });
        let reaches = move |link: &&Link| {
            [link.first_angle as usize, next(link.first_angle as usize)].contains(&angle)
        };
        links.filter(reaches).map(|link| link.voter as usize)
    }

    /// Whether no cell at the eight places around is higher. Of two that are equal, the first wins.
    fn is_above_neighbours(&self, place: Place, angle: usize, votes: f32) -> bool {
        let passes = |other: Place| {
            let Some(tally) = self.tallies.get(&other) else { return true };
            let theirs =
                tally.votes[previous(angle)].max(tally.votes[angle]).max(tally.votes[next(angle)]);
            theirs < votes || theirs == votes && place < other
        };
        [DOWN, ACROSS, ACROSS - DOWN, ACROSS + DOWN]
            .into_iter()
            .all(|step| passes(place - step) && passes(place + step))
    }
}

impl Tally {
    /// A bit for each angle that has `min_votes`, and no fewer than the angles beside it.
    fn summits(&self, min_votes: f32) -> u32 {
        let is_summit = |angle: usize| {
            self.votes[angle]
                >= self.votes[previous(angle)].max(self.votes[next(angle)]).max(min_votes)
        };
        (0..ANGLE_CELLS).fold(0, |bits, angle| bits | u32::from(is_summit(angle)) << angle)
    }
}

fn next(angle: usize) -> usize {
    (angle + 1) % ANGLE_CELLS
}

fn previous(angle: usize) -> usize {
    (angle + ANGLE_CELLS - 1) % ANGLE_CELLS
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
                fast.vote_around(voter, vote.map(|at| at as f32), 1, weight);
            }
            let cell = plain.peaks(4.0)[0].cell;
            let expected: Vec<usize> =
                (0..votes.len()).filter(|&voter| plain.reaches(votes[voter], cell)).collect();
            assert_eq!(fast.peaks(4.0)[0], expected);
        }
    }
}

use std::f32::consts::TAU;

use rustc_hash::FxHashMap;

use super::bits::set_bits;

const ANGLE_CELLS: usize = 12;
/// A centre this many cells from the origin is dropped, so that the rest fit in a key.
const REACH: f32 = (1 << 22) as f32;
/// Most grids stay small, however many vote.
const MAX_RESERVED_PLACES: usize = 400;

/// From the highest bits down: x, y and the octave, each made positive.
type PlaceKey = u64;
const ACROSS: PlaceKey = 1 << 40;
const DOWN: PlaceKey = 1 << 16;
/// From a vote's top left place to each of its four.
const BLOCK: [PlaceKey; 4] = [0, DOWN, ACROSS, ACROSS + DOWN];
const NO_LINK: u32 = u32::MAX;

/// A sparse accumulator for poses in a plane: a centre, a scale and an angle (chapter 11.3.2).
///
/// A cell spans an octave of scale and 30 degrees, and its side grows with the scale. Unlike
/// [`Sparse`](super::Sparse) it remembers who voted where, and it keeps all the angles of a place
/// together, so that a vote or a peak takes few lookups.
///
/// ```
/// use vote_core::accumulator::PoseGrid;
///
/// let mut poses = PoseGrid::new(25.0, 3);
/// poses.vote_around([200.0, 100.0], 1.5, 0.1, 1.0);
/// poses.vote_around([900.0, 100.0], 1.5, 0.1, 1.0);
/// poses.vote_around([204.0, 97.0], 1.6, -0.1, 1.0);
/// assert_eq!(poses.peaks(2.0), [[0, 2]]);
/// ```
#[derive(Debug, Clone)]
pub struct PoseGrid {
    cell: f32,
    places: FxHashMap<PlaceKey, Angles>,
    links: Vec<VoteLink>,
    voters: u32,
}

/// The cells of one place and octave.
#[derive(Debug, Clone)]
struct Angles {
    votes: [f32; ANGLE_CELLS],
    /// The latest of the links whose top left place this is.
    last: u32,
}

/// A vote, and the one before it that has the same top left place.
#[derive(Debug, Clone)]
struct VoteLink {
    voter: u32,
    first_angle: u32,
    before: u32,
}

impl PoseGrid {
    /// An empty grid whose cells are `cell` wide at a scale of 1, with room for about `voters`.
    pub fn new(cell: f32, voters: usize) -> Self {
        let places = (2 * BLOCK.len() * voters).min(MAX_RESERVED_PLACES);
        let places = FxHashMap::with_capacity_and_hasher(places, Default::default());
        Self { cell, places, links: Vec::with_capacity(2 * voters), voters: 0 }
    }

    /// Adds all of `weight` to the two nearest cells on each axis. The angle is in radians.
    /// A vote for what is no pose, such as NaN, is dropped.
    pub fn vote_around(&mut self, center: [f32; 2], scale: f32, angle: f32, weight: f32) {
        if scale > 0.0 && scale.is_finite() && angle.is_finite() {
            let (below, first_angle) = (octave(scale), angle_cell_before(angle));
            for octave in [below, below + 1] {
                self.vote_in_octave(center, octave, first_angle, weight);
            }
        }
        self.voters += 1;
    }

    fn vote_in_octave(&mut self, center: [f32; 2], octave: u8, first_angle: u32, weight: f32) {
        let cell = self.cell * least_scale_in(octave);
        let [x, y] = center.map(|at| at / cell);
        if !(x.abs() < REACH && y.abs() < REACH) {
            return;
        }
        let [x, y] = [x, y].map(|at| (f64::from(at) - 0.5 + 2.0 * f64::from(REACH)) as u32);
        let corner = u64::from(x) * ACROSS + u64::from(y) * DOWN + u64::from(octave);
        for step in BLOCK {
            let empty = Angles { votes: [0.0; ANGLE_CELLS], last: NO_LINK };
            let angles = self.places.entry(corner + step).or_insert(empty);
            angles.votes[first_angle as usize] += weight;
            angles.votes[next(first_angle as usize)] += weight;
            if step == 0 {
                self.links.push(VoteLink { voter: self.voters, first_angle, before: angles.last });
                angles.last = self.links.len() as u32 - 1;
            }
        }
    }

    /// The voters of each peak of at least `min_votes`, the highest first. Voters are numbered from 0
    /// as they voted. Each goes to its highest peak, and a peak that is left with one is dropped.
    pub fn peaks(&self, min_votes: f32) -> Vec<Vec<usize>> {
        let mut summits = Vec::new();
        for (&place, angles) in &self.places {
            for angle in set_bits(angles.summits(min_votes).into()) {
                if self.is_above_neighbours(place, angle, angles.votes[angle]) {
                    summits.push((angles.votes[angle], place, angle));
                }
            }
        }
        summits.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));

        let mut is_taken = vec![false; self.voters as usize];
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

    fn voters_of(&self, place: PlaceKey, angle: usize) -> impl Iterator<Item = usize> {
        let link = |at: u32| self.links.get(at as usize);
        let corners = BLOCK.into_iter().filter_map(move |step| self.places.get(&(place - step)));
        let links = corners.flat_map(move |corner| {
            std::iter::successors(link(corner.last), move |one| link(one.before))
        });
        let reaches = move |link: &&VoteLink| {
            [link.first_angle as usize, next(link.first_angle as usize)].contains(&angle)
        };
        links.filter(reaches).map(|link| link.voter as usize)
    }

    /// Whether no cell at the eight places around is higher. Of two that are equal, the first wins.
    fn is_above_neighbours(&self, place: PlaceKey, angle: usize, votes: f32) -> bool {
        let passes = |other: PlaceKey| {
            let Some(angles) = self.places.get(&other) else { return true };
            let theirs = angles.votes[previous(angle)]
                .max(angles.votes[angle])
                .max(angles.votes[next(angle)]);
            theirs < votes || theirs == votes && place < other
        };
        [DOWN, ACROSS, ACROSS - DOWN, ACROSS + DOWN]
            .into_iter()
            .all(|step| passes(place - step) && passes(place + step))
    }
}

impl Angles {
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

/// The first of the two cells nearest to `angle`.
fn angle_cell_before(angle: f32) -> u32 {
    let turns = if angle < -TAU { angle.rem_euclid(TAU) } else { angle } / TAU;
    // Made positive, so that the cast rounds down.
    (turns * ANGLE_CELLS as f32 - 0.5 + (2 * ANGLE_CELLS) as f32) as u32 % ANGLE_CELLS as u32
}

/// The lowest bit of a float's exponent.
const EXPONENT: u32 = f32::MANTISSA_DIGITS - 1;

/// The whole part of the binary logarithm, plus 127.
fn octave(scale: f32) -> u8 {
    (scale.to_bits() >> EXPONENT) as u8
}

fn least_scale_in(octave: u8) -> f32 {
    f32::from_bits(u32::from(octave) << EXPONENT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::accumulator::{Accumulator, Axis, Sparse};

    #[test]
    fn its_highest_peak_is_the_general_accumulators() {
        for seed in 0..20 {
            let mut stream = Stream::new(seed, 0);
            // Each scale is between 1 and 2, so each vote goes to both octaves.
            let mut plain = [5.0, 10.0].map(|cell| {
                let side = Axis::unbounded(cell).unwrap();
                Sparse::new([side, side, Axis::wrapping(0.0, TAU.into(), ANGLE_CELLS).unwrap()])
            });
            let votes: Vec<[f64; 3]> = (0..60)
                .map(|_| [15.0, 15.0, 12.0].map(|reach| stream.uniform(-reach, reach)))
                .collect();
            let mut fast = PoseGrid::new(5.0, votes.len());
            for &vote in &votes {
                let [scale, weight] = [2.0, 3.0].map(|most| stream.uniform(1.0, most) as f32);
                plain.iter_mut().for_each(|octave| octave.vote_around(vote, weight));
                let [x, y, angle] = vote.map(|at| at as f32);
                fast.vote_around([x, y], scale, angle, weight);
            }
            let highest = plain.iter().map(|octave| (octave, octave.peaks(1.0)[0]));
            let (octave, peak) = highest.max_by(|a, b| a.1.votes.total_cmp(&b.1.votes)).unwrap();
            let expected: Vec<usize> =
                (0..votes.len()).filter(|&voter| octave.reaches(votes[voter], peak.cell)).collect();
            assert_eq!(fast.peaks(4.0)[0], expected);
        }
    }

    #[test]
    fn a_vote_for_no_pose_is_dropped_and_keeps_its_number() {
        let mut poses = PoseGrid::new(1.0, 0);
        let nan = f32::NAN;
        let spoilt = [(nan, 1.0, 0.0), (0.0, nan, 0.0), (0.0, -1.0, 0.0), (0.0, 1.0, nan)];
        for (x, scale, angle) in spoilt.into_iter().chain([(0.0, 1.0, 0.0); 2]) {
            poses.vote_around([x, 0.0], scale, angle, 1.0);
        }
        assert_eq!(poses.peaks(0.5), [[4, 5]]);
    }
}

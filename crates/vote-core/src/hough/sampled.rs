//! Voting with small samples of tokens, each of which fixes one shape. It works for any shape.

use rustc_hash::FxHashMap;

use super::pool::Pool;
use super::{Scene, Shape, Token, Tokens};
use crate::accumulator::{Accumulator, Axis, Cell, Dense, Sparse};
use crate::linear::dot;
use crate::{ParamError, Stream};

/// Cells across the radius of a scene. Refitting does the rest, so they can be coarse.
const CELLS: f64 = 25.0;

/// The best `count` peaks, each as one of the shapes that voted for it. `tokens` are in a pool's order.
pub(super) fn peaks<S: Shape<N>, const N: usize>(
    tokens: &[Token<N>],
    scene: &Scene<N>,
    count: usize,
    stream: &mut Stream,
) -> Vec<S> {
    let mut ballot = Ballot::new(scene.radius / CELLS);
    for (shape, weight) in votes::<S, N>(tokens, (40 * tokens.len()).clamp(4000, 20_000), stream) {
        ballot.vote(shape, scene, weight);
    }
    ballot.peaks(count)
}

/// A sparse accumulator that remembers, for each cell, the shape with the heaviest vote in it.
pub(super) struct Ballot<S> {
    totals: Sparse<4>,
    voters: FxHashMap<Cell<4>, (S, f32)>,
}

impl<S> Ballot<S> {
    pub(super) fn new(cell_size: f64) -> Self {
        let axis = Axis::unbounded(cell_size).expect("scenes and pixels have a size");
        Self { totals: Sparse::new([axis; 4]), voters: FxHashMap::default() }
    }

    pub(super) fn vote<const N: usize>(&mut self, shape: S, scene: &Scene<N>, weight: f32)
    where
        S: Shape<N>,
    {
        let Some(cell) = self.totals.cell_of(shape.key(scene)) else { return };
        self.totals.add(cell, weight);
        if self.voters.get(&cell).is_none_or(|(_, heaviest)| weight > *heaviest) {
            self.voters.insert(cell, (shape, weight));
        }
    }

    /// A shape for each peak, the best first.
    pub(super) fn all_peaks(self) -> Vec<S> {
        self.above(0.0).collect()
    }

    /// The same for the best `count` peaks.
    fn peaks(self, count: usize) -> Vec<S> {
        // Only the best few cells are worth comparing with their 80 neighbours.
        let mut totals: Vec<f32> = self.totals.occupied().map(|(_, votes)| votes).collect();
        totals.sort_unstable_by(|a, b| b.total_cmp(a));
        let floor = totals
            .get(20 * count)
            .filter(|&&floor| floor < totals[count])
            .map_or(0.0, |floor| floor.next_up());
        self.above(floor).take(count).collect()
    }

    fn above(mut self, floor: f32) -> impl Iterator<Item = S> {
        let peaks = self.totals.peaks(floor).into_iter();
        peaks.filter_map(move |peak| Some(self.voters.remove(&peak.cell)?.0))
    }
}

/// The accumulator that samples of `tokens` fill, summed down to the first two numbers of
/// [`Shape::key`]: centres for circles and spheres, and directions for planes.
pub fn sampled_votes<S: Shape<N>, const N: usize>(
    tokens: &Tokens<N>,
    cells: usize,
    seed: u64,
) -> Result<Dense<2>, ParamError> {
    let list = Pool::new(tokens.voters()).free().into_owned();
    let scene =
        Scene::of(&list).unwrap_or(Scene { center: [0.0; N], radius: 1.0, least_bend: 0.0 });
    let mut accumulator =
        Dense::new([Axis::bounded(-1.5 * scene.radius, 1.5 * scene.radius, cells)?; 2])?;
    for (shape, weight) in votes::<S, N>(&list, 300_000, &mut Stream::new(seed, 0)) {
        let [first, second, ..] = shape.key(&scene);
        accumulator.vote_soft([first, second], weight);
    }
    Ok(accumulator)
}

fn votes<S: Shape<N>, const N: usize>(
    tokens: &[Token<N>],
    draws: usize,
    stream: &mut Stream,
) -> impl Iterator<Item = (S, f32)> {
    let heaviest = tokens.iter().map(|token| token.weight).fold(0.0, f64::max);
    let mut sample = Vec::with_capacity(S::SAMPLE);
    (0..if tokens.len() < S::SAMPLE { 0 } else { draws }).filter_map(move |draw| {
        // Tokens close together are likelier to share a shape, and those far apart fix it better.
        let window = (tokens.len() >> [0, 0, 2, 4, 6][draw % 5]).max(48).min(tokens.len());
        let start = stream.below(tokens.len() - window + 1);
        sample.clear();
        sample.extend((0..S::SAMPLE).map(|_| tokens[start + stream.below(window)]));
        let from_normals = if draw % 4 > 0 { S::through_oriented(&sample) } else { None };
        let oriented = from_normals.is_some();
        let shape = from_normals.or_else(|| S::fit(&sample))?;
        let contradicts = |token: &Token<N>| {
            token.normal.is_some_and(|own| dot(own, shape.offset(token.at).1).abs() < 0.8)
        };
        // A little dither keeps equal totals from forming plateaus.
        let weight = (sample[0].weight / heaviest) as f32 * (1.0 + draw as f32 * 1e-8);
        let witnesses = if oriented { 2 } else { S::SAMPLE };
        (!sample.iter().take(witnesses).any(contradicts)).then_some((shape, weight))
    })
}

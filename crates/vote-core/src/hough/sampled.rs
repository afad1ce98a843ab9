//! Voting with small samples of tokens, each of which fixes one shape. It works for any shape.

use rustc_hash::FxHashMap;

use super::pool::Pool;
use super::{Scene, Shape, Token, Tokens};
use crate::accumulator::{Accumulator, Axis, Dense, Sparse};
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
    let mut accumulator =
        Sparse::new([Axis::unbounded(scene.radius / CELLS).expect("a scene has a size"); 4]);
    let mut first_voters = FxHashMap::default();
    for (shape, weight) in votes::<S, N>(tokens, (40 * tokens.len()).clamp(4000, 20_000), stream) {
        if let Some(cell) = accumulator.cell_of(shape.key(scene)) {
            accumulator.add(cell, weight);
            first_voters.entry(cell).or_insert(shape);
        }
    }
    // Only the best few cells are worth comparing with their 80 neighbours.
    let mut totals: Vec<f32> = accumulator.occupied().map(|(_, votes)| votes).collect();
    totals.sort_unstable_by(|a, b| b.total_cmp(a));
    let floor = totals
        .get(20 * count)
        .filter(|&&floor| floor < totals[count])
        .map_or(0.0, |floor| floor.next_up());
    accumulator
        .peaks(floor)
        .into_iter()
        .take(count)
        .filter_map(|peak| first_voters.remove(&peak.cell))
        .collect()
}

/// The accumulator that samples of `tokens` fill, summed down to the first two numbers of
/// [`Shape::key`]: centres for circles and spheres, and directions for planes.
pub fn sampled_votes<S: Shape<N>, const N: usize>(
    tokens: &Tokens<N>,
    cells: usize,
    seed: u64,
) -> Result<Dense<2>, ParamError> {
    let list = Pool::new(tokens.voters()).free();
    let scene = Scene::of(&list).unwrap_or(Scene { center: [0.0; N], radius: 1.0 });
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
        let oriented = if draw % 4 > 0 { S::through_oriented(&sample) } else { None };
        let shape = oriented.or_else(|| S::fit(&sample))?;
        let contradicts = |token: &Token<N>| {
            token
                .normal
                .is_some_and(|own| super::linear::dot(own, shape.offset(token.at).1).abs() < 0.8)
        };
        // A little dither keeps equal totals from forming plateaus.
        let weight = (sample[0].weight / heaviest) as f32 * (1.0 + draw as f32 * 1e-8);
        (!sample.iter().take(2).any(contradicts)).then_some((shape, weight))
    })
}

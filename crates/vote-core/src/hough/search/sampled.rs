//! Voting with small samples of tokens, each of which fixes one shape. It works for any shape.

use super::tuned::Tuned;
use crate::Stream;
use crate::accumulator::exemplars::Exemplars;
use crate::hough::chart::Chart;
use crate::hough::{Scene, Token};
use crate::linear::dot;

/// Cells across the radius of a scene. Refitting does the rest, so they can be coarse.
const CELLS: f64 = 25.0;
/// The samples of one round: so many for each token, within these bounds.
const DRAWS_A_TOKEN: usize = 40;
const DRAWS: [usize; 2] = [4000, 20_000];
/// Tokens close together are likelier to share a shape, and those far apart fix it better. So samples
/// come in turn from all the tokens halved so many times, but from no fewer than these.
const HALVINGS: [u32; 5] = [0, 0, 2, 4, 6];
const LEAST_WINDOW: usize = 48;
/// Normals can be rough, so one sample in so many does without them.
const BARE_EVERY: usize = 4;
/// 37 degrees: a token whose normal is further off contradicts the shape of its sample.
const MIN_COSINE: f64 = 0.8;
/// Each vote is heavier than the last by this, which keeps equal totals from forming plateaus.
const DITHER: f32 = 1e-8;

/// The best `count` peaks, each as one of the shapes that voted for it. `tokens` are in a pool's order.
pub(super) fn peaks<S: Tuned<N>, const N: usize>(
    tokens: &[Token<N>],
    scene: &Scene<N>,
    count: usize,
    stream: &mut Stream,
    chart: Option<&Chart<N>>,
) -> Vec<S> {
    let mut totals = Exemplars::new(scene.radius / CELLS);
    let draws = (DRAWS_A_TOKEN * tokens.len()).clamp(DRAWS[0], DRAWS[1]);
    for (shape, weight) in votes::<S, N>(tokens, draws, stream) {
        chart.inspect(|chart| shape.show_vote(chart, weight));
        totals.vote(shape.key(scene), shape, weight);
    }
    totals.best(count).collect()
}

fn votes<S: Tuned<N>, const N: usize>(
    tokens: &[Token<N>],
    draws: usize,
    stream: &mut Stream,
) -> impl Iterator<Item = (S, f32)> {
    let heaviest = tokens.iter().map(|token| token.weight).fold(0.0, f64::max);
    let mut sample = Vec::with_capacity(S::SAMPLE);
    (0..if tokens.len() < S::SAMPLE { 0 } else { draws }).filter_map(move |draw| {
        let window =
            (tokens.len() >> HALVINGS[draw % HALVINGS.len()]).max(LEAST_WINDOW).min(tokens.len());
        let start = stream.below(tokens.len() - window + 1);
        sample.clear();
        sample.extend((0..S::SAMPLE).map(|_| tokens[start + stream.below(window)]));
        let weight = (sample[0].weight / heaviest) as f32 * (1.0 + draw as f32 * DITHER);
        Some((through_sample(&sample, draw)?, weight))
    })
}

/// The shape that `sample`, the one with the number `draw`, fixes, unless its own normals contradict it.
pub(in crate::hough) fn through_sample<S: Tuned<N>, const N: usize>(
    sample: &[Token<N>],
    draw: usize,
) -> Option<S> {
    let is_bare = draw.is_multiple_of(BARE_EVERY);
    let from_normals = if is_bare { None } else { S::through_oriented(sample) };
    let witnesses = if from_normals.is_some() { 2 } else { S::SAMPLE };
    let shape = from_normals.or_else(|| S::fit(sample))?;
    let contradicts = |token: &Token<N>| {
        token.normal.is_some_and(|own| dot(own, shape.offset(token.at).1).abs() < MIN_COSINE)
    };
    (!sample.iter().take(witnesses).any(contradicts)).then_some(shape)
}

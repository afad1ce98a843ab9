//! Where a shape with ends begins and ends: at the ends of its run of points.

use crate::hough::{Shape, Token};
use crate::linear::{dot, length, minus, normalized, plus_scaled};

/// A stretch belongs to a run if it is at least this share as dense as the run's middle.
const SPARSEST: f64 = 0.25;
/// That middle is without one token in so many at each end.
const TRIMMED_ONE_IN: usize = 8;
/// Among points that fall at random, one run in 400 has a gap of so many steps more than its usual
/// widest.
const RARE_GAP: f64 = 6.0;
/// Each round can double the length. They go on while a run gains more than one token in so many.
const MAX_ROUNDS: usize = 16;
const GROWTH_ONE_IN: usize = 50;

/// A shape that is drawn out between two ends.
pub(super) trait Elongated<const N: usize>: Shape<N> {
    fn ends(&self) -> [[f64; N]; 2];

    fn with_ends(&self, ends: [[f64; N]; 2]) -> Self;

    /// A gap that is bridged however close the tokens are.
    fn least_gap(&self) -> f64 {
        0.0
    }
}

/// Looks beyond both ends, and fits the run that is there, until it grows no more.
pub(super) fn grown<S: Elongated<N>, const N: usize>(
    mut shape: S,
    support: impl Fn(&S) -> Vec<Token<N>>,
) -> Option<S> {
    let mut count = 0;
    for _ in 0..MAX_ROUNDS {
        let [start, end] = shape.ends();
        let (along, span) = (normalized(minus(end, start)), length(minus(end, start)));
        let further = (span / 2.0).max(2.0 * shape.least_gap());
        let place = |token: Token<N>| (dot(minus(token.at, start), along), token);
        let mut placed: Vec<_> =
            support(&prolonged(&shape, further)).into_iter().map(place).collect();
        placed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let is_old = |(place, _): &&(f64, Token<N>)| (0.0..=span).contains(place);
        let old: Vec<f64> = placed.iter().filter(is_old).map(|(place, _)| *place).collect();
        let spacing = spacing(&old)?;
        let gap = (spacing * (RARE_GAP + (old.len() as f64).ln())).max(shape.least_gap());
        let runs = placed.chunk_by(|a, b| b.0 - a.0 <= gap);
        let run = runs.max_by_key(|run| run.iter().filter(is_old).count())?;
        let run: Vec<_> = densest(run, SPARSEST / spacing).iter().map(|one| one.1).collect();
        if run.len() <= S::SAMPLE {
            return None;
        }
        shape = S::fit(&run)?;
        if run.len() <= count.max(old.len()) + count / GROWTH_ONE_IN {
            break;
        }
        count = run.len();
    }
    Some(shape)
}

pub(super) fn prolonged<S: Elongated<N>, const N: usize>(shape: &S, further: f64) -> S {
    let [start, end] = shape.ends();
    let along = normalized(minus(end, start));
    shape.with_ends([plus_scaled(start, along, -further), plus_scaled(end, along, further)])
}

/// The ends of `tokens` on the line through `center` in the direction `along`.
pub(super) fn extremes<const N: usize>(
    tokens: &[Token<N>],
    center: [f64; N],
    along: [f64; N],
) -> [[f64; N]; 2] {
    let places = tokens.iter().map(|token| dot(minus(token.at, center), along));
    [places.clone().fold(f64::MAX, f64::min), places.fold(f64::MIN, f64::max)]
        .map(|place| plus_scaled(center, along, place))
}

/// The mean step between the middle ones of `places`, which ascend.
fn spacing(places: &[f64]) -> Option<f64> {
    let trimmed = places.len() / TRIMMED_ONE_IN;
    let middle = &places[trimmed..places.len() - trimmed];
    let spacing = (middle.last()? - middle.first()?) / (middle.len() - 1) as f64;
    spacing.is_normal().then_some(spacing)
}

/// The stretch in which the tokens most exceed `density` times its length, by Kadane's
/// algorithm.
fn densest<T>(placed: &[(f64, T)], density: f64) -> &[(f64, T)] {
    let (mut best, mut most) = (0..0, 0.0);
    let (mut first, mut excess) = (0, 0.0);
    for (last, (place, _)) in placed.iter().enumerate() {
        excess -= density * (place - placed[last.saturating_sub(1)].0);
        if excess <= 0.0 {
            (first, excess) = (last, 0.0);
        }
        excess += 1.0;
        if excess > most {
            (best, most) = (first..last + 1, excess);
        }
    }
    &placed[best]
}

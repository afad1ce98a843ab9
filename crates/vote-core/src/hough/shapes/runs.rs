//! Where a shape with ends begins and ends: at the ends of its run of tokens.

use crate::hough::edges::{CAP_COSINE, INLIER_COSINE};
use crate::hough::search::Among;
use crate::hough::{Shape, Token};
use crate::linear::{dot, length, minus, normalized, plus_scaled};

/// A stretch belongs to a run if it is at least this share as dense as the run's middle.
const SPARSEST: f64 = 0.25;
/// That middle is without one token in so many at each end.
const TRIMMED_ONE_IN: usize = 8;
/// In pixels: the gap that a wide crossing stroke leaves among edges, and how much of each end is
/// rounded off by smoothing.
const WIDEST_GAP: f64 = 20.0;
const ROUNDED_OFF: f64 = 1.0;
/// In pixels: how far past its run a stroke's cap is sought, and how far a cap lies beyond the end. A
/// short stub past a crossing has no edges along it, but it has a cap.
const CAP_REACH: f64 = 10.0;
const CAP_DEPTH: f64 = 1.5;
/// In pixels: how much of a side turns into a corner before it is rounded off.
const CORNER: f64 = 1.5;
/// In pixels: a gap that is always bridged. A wider one is if it is under this share of the piece
/// beside it.
const NARROW_GAP: f64 = 5.0;
const GAP_SHARE: f64 = 0.45;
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
    among: Among,
) -> Option<S> {
    let (mut count, mut caps) = (0, Vec::new());
    for _ in 0..MAX_ROUNDS {
        let [start, end] = shape.ends();
        let (along, span) = (normalized(minus(end, start)), length(minus(end, start)));
        let (gap, slack) = match among {
            Among::Edges { pixel } => (WIDEST_GAP * pixel, CORNER * pixel),
            Among::Points => (shape.least_gap(), 0.0),
        };
        let further = (span / 2.0).max(2.0 * gap);
        let agreement = |token: &Token<N>| match (among, token.normal) {
            (Among::Edges { .. }, Some(normal)) => dot(normal, shape.offset(token.at).1).abs(),
            _ => 1.0,
        };
        let mut tokens = support(&prolonged(&shape, [further; 2]));
        caps = tokens.extract_if(.., |token| agreement(token) < CAP_COSINE).collect();
        let place = |token: Token<N>| (dot(minus(token.at, start), along), token);
        let mut placed: Vec<_> = tokens.into_iter().map(place).collect();
        placed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let is_old = |(place, _): &&(f64, Token<N>)| (0.0..=span).contains(place);
        let old: Vec<f64> = placed.iter().filter(is_old).map(|(place, _)| *place).collect();
        let spacing = spacing(&old)?;
        let gaps = match among {
            Among::Edges { pixel } => [NARROW_GAP * pixel, gap],
            Among::Points => [(spacing * (RARE_GAP + (old.len() as f64).ln())).max(gap); 2],
        };
        let runs = runs(&placed, gaps).into_iter();
        let run = runs.max_by_key(|run| run.iter().filter(is_old).count())?;
        // The edges of another stroke can lead across it, but a run does not end on them. Its own bend
        // away only at a corner.
        let counts = |token: &Token<N>| agreement(token) >= INLIER_COSINE;
        let core = densest(run, SPARSEST / spacing, counts);

        let kept = core.first()?.0 - slack..=core.last()?.0 + slack;
        let run: Vec<_> = run.iter().filter(|one| kept.contains(&one.0)).map(|one| one.1).collect();
        if run.len() <= S::SAMPLE {
            return None;
        }
        shape = S::fit(&run)?;
        if run.len() <= count.max(old.len()) + count / GROWTH_ONE_IN {
            break;
        }
        count = run.len();
    }
    let Among::Edges { pixel } = among else { return Some(shape) };
    let [start, end] = shape.ends();
    Some(prolonged(&shape, [[end, start], [start, end]].map(|way| overhang(way, &caps, pixel))))
}

/// How far a stroke goes on past the `end` of its edges: up to the first of `caps`, if that is near.
fn overhang<const N: usize>([start, end]: [[f64; N]; 2], caps: &[Token<N>], pixel: f64) -> f64 {
    let along = normalized(minus(end, start));
    let distances = caps.iter().map(|cap| dot(minus(cap.at, end), along) / pixel);
    let ahead = distances.filter(|distance| (-ROUNDED_OFF..CAP_REACH).contains(distance));
    let to_cap = ahead.reduce(f64::min).map_or(0.0, |distance| distance - CAP_DEPTH);
    pixel * to_cap.max(ROUNDED_OFF)
}

fn prolonged<S: Elongated<N>, const N: usize>(shape: &S, [before, after]: [f64; 2]) -> S {
    let [start, end] = shape.ends();
    let along = normalized(minus(end, start));
    shape.with_ends([plus_scaled(start, along, -before), plus_scaled(end, along, after)])
}

/// `placed`, cut at its gaps. A `narrow` one is always bridged, and a `wide` one beside a long piece.
/// That joins a line across another, and leaves dashes apart.
fn runs<T>(placed: &[(f64, T)], [narrow, wide]: [f64; 2]) -> Vec<&[(f64, T)]> {
    let span = |piece: &[(f64, T)]| piece[piece.len() - 1].0 - piece[0].0;
    let pieces: Vec<_> = placed.chunk_by(|a, b| b.0 - a.0 <= narrow).collect();
    let is_bridged = |a: &&[(f64, T)], b: &&[(f64, T)]| {
        b[0].0 - a[a.len() - 1].0 <= wide.min(GAP_SHARE * span(a).max(span(b)))
    };
    let mut rest = placed;
    let joined = |pieces: &[&[_]]| rest.split_off(..pieces.iter().map(|piece| piece.len()).sum());
    pieces.chunk_by(is_bridged).filter_map(joined).collect()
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

/// The stretch in which the tokens that count most exceed `density` times its length, by Kadane's
/// algorithm.
fn densest<T>(placed: &[(f64, T)], density: f64, counts: impl Fn(&T) -> bool) -> &[(f64, T)] {
    let (mut best, mut most) = (0..0, 0.0);
    let (mut first, mut excess) = (0, 0.0);
    for (last, (place, token)) in placed.iter().enumerate() {
        excess -= density * (place - placed[last.saturating_sub(1)].0);
        if excess <= 0.0 {
            (first, excess) = (last, 0.0);
        }
        excess += f64::from(counts(token));
        if excess > most {
            (best, most) = (first..last + 1, excess);
        }
    }
    &placed[best]
}

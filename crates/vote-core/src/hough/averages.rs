//! Shares, weights, samples and means of tokens.

use std::iter::StepBy;

use super::Token;
use crate::linear::{minus, plus_scaled};

/// The share of `whole` that `part` is; NaN of nothing.
pub(super) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// Tukey's biweight: the say of a token at `offset`, which falls from 1 to 0 at `reach`.
#[inline(always)]
pub(super) fn biweight(offset: f64, reach: f64) -> f64 {
    (1.0 - (offset / reach).powi(2)).max(0.0).powi(2)
}

/// At most `count` of `items`, evenly spread.
pub(super) fn thinned<I: ExactSizeIterator>(
    items: impl IntoIterator<IntoIter = I>,
    count: usize,
) -> StepBy<I> {
    let items = items.into_iter();
    let step = items.len().div_ceil(count).max(1);
    items.step_by(step)
}

/// The weighted mean of `value` over `tokens`.
pub(super) fn mean<const N: usize, const M: usize>(
    tokens: &[Token<N>],
    value: impl Fn(&Token<N>) -> [f64; M],
) -> [f64; M] {
    let (mut sum, mut total) = ([0.0; M], 0.0);
    for token in tokens {
        sum = plus_scaled(sum, value(token), token.weight);
        total += token.weight;
    }
    sum.map(|sum| sum / total)
}

/// Summed from the first token, so that map coordinates lose no digits.
pub(super) fn centroid<const N: usize>(tokens: &[Token<N>]) -> Option<[f64; N]> {
    let origin = tokens.first()?.at;
    Some(plus_scaled(origin, mean(tokens, |token| minus(token.at, origin)), 1.0))
}

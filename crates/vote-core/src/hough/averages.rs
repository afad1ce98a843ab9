//! Shares, samples and means of tokens.

use super::Token;
use crate::linear::{minus, plus_scaled};

/// The share of `whole` that `part` is; NaN of nothing.
pub(super) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// An integer that sorts as `size` does, if that is not negative.
#[inline(always)]
pub(super) fn sort_key(size: f64) -> u64 {
    size.to_bits()
}

/// At most `count` of `items`, evenly spread.
pub(super) fn thinned<T>(items: &[T], count: usize) -> impl ExactSizeIterator<Item = &T> + Clone {
    items.iter().step_by(items.len().div_ceil(count).max(1))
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

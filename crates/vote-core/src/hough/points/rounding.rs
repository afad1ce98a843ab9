//! Coordinates that were rounded. Their points lie in rows and layers, which are no shapes.

use crate::hough::Token;
use crate::hough::averages::share;

/// A coordinate with fewer values than this tells nothing of a grid.
const MIN_VALUES: usize = 8;
/// If this share of the points have a value in common with another, the rest may be off the grid.
const ON_GRID: f64 = 0.8;

/// The step of the grid that more than half of the coordinates are on; about 0 if there is none. One
/// coordinate alone may have steps because the shapes do, as the treads of stairs.
pub(super) fn grid_step<const N: usize>(tokens: &[Token<N>]) -> f64 {
    let least_difference = |axis: usize| {
        let mut values: Vec<f64> = tokens.iter().map(|token| token.at[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        let shared = || values.chunk_by(|a, b| a == b).filter(|same| same.len() > 1);
        if share(shared().map(<[f64]>::len).sum(), values.len()) > ON_GRID {
            values = shared().map(|same| same[0]).collect();
        }
        values.dedup();
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
        if values.len() < MIN_VALUES { 0.0 } else { steps.fold(f64::MAX, f64::min) }
    };
    let mut steps: [f64; N] = std::array::from_fn(least_difference);
    steps.sort_unstable_by(f64::total_cmp);
    steps.get(N.saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

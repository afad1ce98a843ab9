//! Points as slices, of any one length.

use std::iter::Sum;
use std::ops::{Add, Mul};

use vote_core::Rows;
use vote_core::quantile::median;

/// The most points that a centre is taken from.
const CENTRE_SAMPLE: usize = 101;

/// `values`, which were put together from whole points, as those points.
pub(crate) fn as_points(values: &[f64], width: usize) -> Rows<'_> {
    Rows::new(values, width).expect("whole points were gathered")
}

/// Some of `points`, and their median on each axis. One wild point would drag a mean away, and cost
/// the rest their digits.
pub(crate) fn sample_and_centre<'a>(
    points: impl ExactSizeIterator<Item = &'a [f64]>,
    width: usize,
) -> (Vec<&'a [f64]>, Vec<f64>) {
    let step = points.len() / CENTRE_SAMPLE + 1;
    let sample: Vec<&[f64]> = points.step_by(step).collect();
    let middle = |axis| median(&mut sample.iter().map(|at| at[axis]).collect::<Vec<f64>>());
    let centre = (0..width).map(|axis| middle(axis).unwrap_or(0.0)).collect();
    (sample, centre)
}

#[inline]
pub(crate) fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T> + Sum>(
    a: &[T],
    b: &[T],
) -> T {
    sum_in_lanes(a, b, |a, b| a * b)
}

#[inline]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_in_lanes(a, b, |a, b| (a - b) * (a - b))
}

/// One running sum would make each addition wait for the last.
#[inline(always)]
fn sum_in_lanes<T: Copy + Default + Add<Output = T> + Sum>(
    a: &[T],
    b: &[T],
    term: impl Fn(T, T) -> T,
) -> T {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    if a.is_empty() {
        return rest;
    }
    let mut sums = [T::default(); 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    let [p, q, r, s] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (p + r) + (q + s) + rest
}

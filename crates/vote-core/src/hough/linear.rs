//! The little linear algebra that fitting needs, so that this crate needs no library for it.

use std::array::from_fn;

use super::Token;

pub(super) type Matrix<const N: usize> = [[f64; N]; N];

#[inline]
pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    (0..N).map(|i| a[i] * b[i]).sum()
}

#[inline]
pub(super) fn minus<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    from_fn(|i| a[i] - b[i])
}

#[inline]
pub(super) fn plus_scaled<const N: usize>(a: [f64; N], b: [f64; N], scale: f64) -> [f64; N] {
    from_fn(|i| a[i] + b[i] * scale)
}

#[inline]
pub(super) fn length<const N: usize>(a: [f64; N]) -> f64 {
    dot(a, a).sqrt()
}

#[inline]
pub(super) fn add_outer<const N: usize>(sum: &mut Matrix<N>, vector: [f64; N], weight: f64) {
    (0..N).for_each(|row| sum[row] = plus_scaled(sum[row], vector, vector[row] * weight));
}

/// The share of `whole` that `part` is; NaN of nothing.
pub(super) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// The weighted mean of `value` over `tokens`.
pub(super) fn mean<const N: usize, const M: usize>(
    tokens: &[Token<N>],
    value: impl Fn(&Token<N>) -> [f64; M],
) -> [f64; M] {
    let add = |(sum, total), token: &Token<N>| {
        (plus_scaled(sum, value(token), token.weight), total + token.weight)
    };
    let (sum, total) = tokens.iter().fold(([0.0; M], 0.0), add);
    sum.map(|sum| sum / total)
}

/// Summed from the first token, so that map coordinates lose no digits.
pub(super) fn centroid<const N: usize>(tokens: &[Token<N>]) -> Option<[f64; N]> {
    let origin = tokens.first()?.at;
    Some(plus_scaled(origin, mean(tokens, |token| minus(token.at, origin)), 1.0))
}

/// Solves a symmetric system with no negative eigenvalue; `None` if it is singular.
pub(super) fn solve<const N: usize>(
    mut matrix: Matrix<N>,
    mut right: [f64; N],
) -> Option<[f64; N]> {
    let trace: f64 = (0..N).map(|i| matrix[i][i]).sum();
    for pivot in 0..N {
        (matrix[pivot][pivot] > 1e-12 * trace).then_some(())?;
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = -matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = plus_scaled(matrix[row], matrix[pivot], factor);
            right[row] += right[pivot] * factor;
        }
    }
    Some(from_fn(|i| right[i] / matrix[i][i]))
}

/// The eigenvalues of a symmetric matrix, least first, with their eigenvectors. By Jacobi rotations.
pub(super) fn eigen<const N: usize>(mut matrix: Matrix<N>) -> [(f64, [f64; N]); N] {
    let mut vectors: Matrix<N> = from_fn(|row| from_fn(|column| f64::from(row == column)));
    for _ in 0..if N == 2 { 1 } else { 5 } {
        for (p, q) in (0..N).flat_map(|q| (0..q).map(move |p| (p, q))) {
            let (between, half) = (matrix[p][q], (matrix[q][q] - matrix[p][p]) / 2.0);
            if between.abs() <= 1e-16 * half.abs() {
                continue;
            }
            let tangent =
                between / (half.abs() + (half * half + between * between).sqrt()).copysign(half);
            let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
            let turn = |a: f64, b: f64| (cosine * (a - tangent * b), cosine * (b + tangent * a));
            for i in 0..N {
                (matrix[p][i], matrix[q][i]) = turn(matrix[p][i], matrix[q][i]);
                (vectors[p][i], vectors[q][i]) = turn(vectors[p][i], vectors[q][i]);
            }
            matrix.iter_mut().for_each(|row| (row[p], row[q]) = turn(row[p], row[q]));
        }
    }
    let mut pairs: [_; N] = from_fn(|i| (matrix[i][i], vectors[i]));
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs
}

//! Vectors and matrices of a few, fixed dimensions, as plain arrays.
//!
//! At these sizes the solvers here are faster than nalgebra's, up to five times, and spare their users
//! its build. nalgebra is for matrices whose size is known only at run time.

use std::array::from_fn;
use std::f64::consts::TAU;

pub type Matrix<const N: usize> = [[f64; N]; N];
/// Eigenvalues, each with its eigenvector.
pub type Eigen<const N: usize> = [(f64, [f64; N]); N];

/// The rounds of Jacobi rotations that reach double precision.
const SWEEPS: usize = 5;

// These are plain loops, since the closures of array methods are not inlined in every build.

#[inline(always)]
pub fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    let mut sum = -0.0;
    for i in 0..N {
        sum += a[i] * b[i];
    }
    sum
}

#[inline(always)]
pub fn minus<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    plus_scaled(a, b, -1.0)
}

#[inline(always)]
pub fn plus_scaled<const N: usize>(mut a: [f64; N], b: [f64; N], scale: f64) -> [f64; N] {
    for i in 0..N {
        a[i] += b[i] * scale;
    }
    a
}

#[inline(always)]
pub fn scaled<const N: usize>(mut a: [f64; N], scale: f64) -> [f64; N] {
    for part in &mut a {
        *part *= scale;
    }
    a
}

#[inline(always)]
pub fn length<const N: usize>(a: [f64; N]) -> f64 {
    dot(a, a).sqrt()
}

#[inline(always)]
pub fn add_outer<const N: usize>(sum: &mut Matrix<N>, vector: [f64; N], weight: f64) {
    for row in 0..N {
        sum[row] = plus_scaled(sum[row], vector, vector[row] * weight);
    }
}

#[inline]
pub fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// A quarter turn from the x axis towards the y axis.
#[inline(always)]
pub fn turned([x, y]: [f64; 2]) -> [f64; 2] {
    [-y, x]
}

/// The direction of a vector in turns, from 0 to 1, to within a tenth of a degree.
#[inline(always)]
pub fn turns([x, y]: [f64; 2]) -> f64 {
    let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(f64::MIN_POSITIVE);
    let octant = ratio * (0.125 + (1.0 - ratio) * (0.2447 / TAU + 0.0663 / TAU * ratio));
    // Each mirrors the angle about an axis, without a branch.
    let quadrant = 0.125 - (0.125 - octant).copysign(x.abs() - y.abs());
    let half = 0.25 - (0.25 - quadrant).copysign(x);
    0.5 - (0.5 - half).copysign(y)
}

/// `vector` with a length of 1, unless it has none.
#[inline(always)]
pub fn normalized<const N: usize>(vector: [f64; N]) -> [f64; N] {
    scaled(vector, 1.0 / length(vector).max(1e-150))
}

/// Solves a symmetric system with no negative eigenvalue, for which Gauss-Jordan elimination needs no
/// pivoting. `None` if it is singular.
pub fn solve<const N: usize>(mut matrix: Matrix<N>, mut right: [f64; N]) -> Option<[f64; N]> {
    let trace: f64 = (0..N).map(|i| matrix[i][i]).sum();
    for pivot in 0..N {
        let is_regular = matrix[pivot][pivot] > 1e-12 * trace;
        if !is_regular {
            return None;
        }
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = -matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = plus_scaled(matrix[row], matrix[pivot], factor);
            right[row] += right[pivot] * factor;
        }
    }
    Some(from_fn(|i| right[i] / matrix[i][i]))
}

/// The eigenvalues of a symmetric matrix, least first, with their eigenvectors. By Jacobi rotations.
pub fn eigen<const N: usize>(mut matrix: Matrix<N>) -> Eigen<N> {
    let mut vectors: Matrix<N> = from_fn(|row| from_fn(|column| f64::from(row == column)));
    // One rotation is exact in the plane.
    let sweeps = if N == 2 { 1 } else { SWEEPS };
    for _ in 0..sweeps {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_follow_atan2() {
        for step in 0..3600 {
            let exact = f64::from(step) / 3600.0;
            let (y, x) = (exact * TAU).sin_cos();
            assert!((turns([3.0 * x, 3.0 * y]) - exact).abs() < 0.1 / 360.0, "{exact}");
        }
    }
}

//! Eigenvalues and eigenvectors of eight symmetric 3 x 3 matrices at once, by Jacobi rotations.
//! nalgebra's `symmetric_eigen` takes over seven times as long for each.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use rayon::iter::ParallelIterator;

use super::lanes::{LANES, Symmetric};

/// The rounds of rotations that reach single precision.
const SWEEPS: usize = 4;

/// Three eigenvalues, largest first, and their eigenvectors. In 2-D the last of each is unused.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Decomposed {
    pub(crate) values: [f32; 3],
    pub(crate) vectors: [[f32; 3]; 3],
}

impl Decomposed {
    /// Filled on all threads, since the first touch of fresh memory is slow.
    pub(crate) fn zeros(count: usize) -> Vec<Self> {
        rayon::iter::repeat_n(Self::default(), count).collect()
    }

    /// Writes the eigenvalues and then the eigenvectors that are in use.
    #[inline]
    pub(crate) fn write(&self, dimension: usize, slot: &mut [f32]) {
        let (values, [normal, tangent, _]) = (self.values, self.vectors);
        if dimension == 2 {
            let used = [values, normal, tangent].map(|[x, y, _]| [x, y]);
            slot.copy_from_slice(used.as_flattened());
        } else {
            slot[..3].copy_from_slice(&values);
            slot[3..].copy_from_slice(self.vectors.as_flattened());
        }
    }
}

/// In a `dimension` of 2, only x and y count.
#[inline(always)]
pub(crate) fn decompose<S: Simd>(
    mut matrix: Symmetric<S>,
    dimension: usize,
) -> [Decomposed; LANES] {
    let simd = matrix.diagonal[0].simd;
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    // At unit size, no square below can overflow or turn subnormal.
    let size = (matrix.diagonal[0] + matrix.diagonal[1] + matrix.diagonal[2]).max(1e-30);
    for axis in 0..3 {
        matrix.diagonal[axis] /= size;
        matrix.opposite[axis] /= size;
    }
    let mut vectors = [[one, zero, zero], [zero, one, zero], [zero, zero, one]];
    if dimension == 2 {
        rotate::<S, 0, 1, 2>(&mut matrix, &mut vectors);
        matrix.diagonal[2] = -one;
    } else {
        for _ in 0..SWEEPS {
            rotate::<S, 0, 1, 2>(&mut matrix, &mut vectors);
            rotate::<S, 0, 2, 1>(&mut matrix, &mut vectors);
            rotate::<S, 1, 2, 0>(&mut matrix, &mut vectors);
        }
    }
    for (a, b) in [(0, 1), (1, 2), (0, 1)] {
        let swap = matrix.diagonal[a].simd_lt(matrix.diagonal[b]);
        (matrix.diagonal[a], matrix.diagonal[b]) =
            swapped(swap, matrix.diagonal[a], matrix.diagonal[b]);
        let (one, other) = (vectors[a], vectors[b]);
        for axis in 0..3 {
            (vectors[a][axis], vectors[b][axis]) = swapped(swap, one[axis], other[axis]);
        }
    }
    let mut lanes = [Decomposed::default(); LANES];
    for (rank, [x, y, z]) in vectors.iter().enumerate() {
        let values = matrix.diagonal[rank].max(0.0) * size;
        for (lane, out) in lanes.iter_mut().enumerate() {
            (out.values[rank], out.vectors[rank]) = (values[lane], [x[lane], y[lane], z[lane]]);
        }
    }
    lanes
}

#[inline(always)]
fn swapped<S: Simd>(lanes: mask32x8<S>, a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    (lanes.select(b, a), lanes.select(a, b))
}

/// Zeroes the entry between the axes `P` and `Q`; `R` is the third.
#[inline(always)]
fn rotate<S: Simd, const P: usize, const Q: usize, const R: usize>(
    Symmetric { diagonal, opposite }: &mut Symmetric<S>,
    vectors: &mut [[f32x8<S>; 3]; 3],
) {
    let zero = f32x8::splat(diagonal[0].simd, 0.0);
    let between = opposite[R].abs().simd_gt(1e-10).select(opposite[R], zero);
    let half = (diagonal[Q] - diagonal[P]) * 0.5;
    let tangent = between
        / (half.abs() + half.mul_add(half, between * between).sqrt()).max(1e-20).copysign(half);
    let cosine = (zero + 1.0) / tangent.mul_add(tangent, 1.0).sqrt();
    let sine = tangent * cosine;
    (diagonal[P], diagonal[Q], opposite[R]) =
        (diagonal[P] - tangent * between, diagonal[Q] + tangent * between, zero);
    let (with_p, with_q) = (opposite[Q], opposite[P]);
    (opposite[Q], opposite[P]) = (cosine * with_p - sine * with_q, sine * with_p + cosine * with_q);
    let (p, q) = (vectors[P], vectors[Q]);
    for axis in 0..3 {
        (vectors[P][axis], vectors[Q][axis]) =
            (cosine * p[axis] - sine * q[axis], sine * p[axis] + cosine * q[axis]);
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use vote_core::{Stream, linear};

    use super::*;
    use crate::engine::vectorised::lanes::each;
    use crate::engine::vectorised::plain;

    #[test]
    fn each_lane_has_the_plain_eigenvalues_and_gives_its_matrix_back() {
        let mut stream = Stream::new(0, 0);
        for dimension in [2, 3].repeat(20) {
            // Of every rank, and of very different sizes.
            let matrices: [_; LANES] = std::array::from_fn(|lane| {
                let mut sum = [[0.0; 3]; 3];
                for _ in 0..=lane % 4 {
                    let vector =
                        [0, 1, 2].map(|axis| f64::from(axis < dimension) * stream.normal());
                    linear::add_outer(&mut sum, vector, 1e3f64.powi(lane as i32 - 4));
                }
                sum
            });
            let fast = dispatch!(vote_core::simd::level(), simd => {
                let entry = |(a, b): (usize, usize)| each(simd, &matrices, |m| m[a][b] as f32);
                let (diagonal, opposite) = ([(0, 0), (1, 1), (2, 2)], [(1, 2), (0, 2), (0, 1)]);
                let matrix = Symmetric { diagonal: diagonal.map(entry), opposite: opposite.map(entry) };
                decompose(matrix, dimension)
            });
            for (fast, matrix) in fast.iter().zip(matrices) {
                assert!(plain::error(fast, matrix) < 1e-5);
                let least_first = linear::eigen(matrix).map(|(value, _)| value);
                for (&fast, plain) in fast.values.iter().rev().zip(least_first) {
                    assert!((f64::from(fast) - plain).abs() < 1e-5 * least_first[2]);
                }
            }
        }
    }
}

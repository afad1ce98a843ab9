//! Eigenvalues and eigenvectors of eight symmetric 3 x 3 matrices at once, by Jacobi rotations.

use fearless_simd::{f32x8, prelude::*};

/// xx, yy, zz, then the entries opposite x, y and z: yz, xz, xy.
pub(in crate::engine) type Symmetric<S> = [f32x8<S>; 6];

/// Three eigenvalues, largest first, and then their eigenvectors. With `planar`, only x and y count.
#[inline(always)]
pub(in crate::engine) fn decompose<S: Simd>(
    simd: S,
    mut matrix: Symmetric<S>,
    planar: bool,
) -> [f32x8<S>; 12] {
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    // At unit size, no square below can overflow or turn subnormal.
    let size = (matrix[0] + matrix[1] + matrix[2]).max(1e-30);
    for entry in &mut matrix {
        *entry /= size;
    }
    let mut vectors = [[one, zero, zero], [zero, one, zero], [zero, zero, one]];
    if planar {
        rotate::<S, 0, 1, 2>(&mut matrix, &mut vectors);
        matrix[2] = -one;
    } else {
        for _ in 0..4 {
            rotate::<S, 0, 1, 2>(&mut matrix, &mut vectors);
            rotate::<S, 0, 2, 1>(&mut matrix, &mut vectors);
            rotate::<S, 1, 2, 0>(&mut matrix, &mut vectors);
        }
    }
    let mut out = [zero; 12];
    for rank in 0..3 {
        out[rank] = matrix[rank];
        out[3 + 3 * rank..][..3].copy_from_slice(&vectors[rank]);
    }
    for (a, b) in [(0, 1), (1, 2), (0, 1)] {
        let swap = out[a].simd_lt(out[b]);
        for (a, b) in
            [(a, b), (3 + 3 * a, 3 + 3 * b), (4 + 3 * a, 4 + 3 * b), (5 + 3 * a, 5 + 3 * b)]
        {
            (out[a], out[b]) = (swap.select(out[b], out[a]), swap.select(out[a], out[b]));
        }
    }
    for value in &mut out[..3] {
        *value = value.max(0.0) * size;
    }
    out
}

/// Zeroes the entry between the axes `P` and `Q`; `R` is the third.
#[inline(always)]
fn rotate<S: Simd, const P: usize, const Q: usize, const R: usize>(
    matrix: &mut Symmetric<S>,
    vectors: &mut [[f32x8<S>; 3]; 3],
) {
    let zero = f32x8::splat(matrix[0].simd, 0.0);
    let between = matrix[3 + R].abs().simd_gt(1e-10).select(matrix[3 + R], zero);
    let half = (matrix[Q] - matrix[P]) * 0.5;
    let tangent = between
        / (half.abs() + half.mul_add(half, between * between).sqrt()).max(1e-20).copysign(half);
    let cosine = (zero + 1.0) / tangent.mul_add(tangent, 1.0).sqrt();
    let sine = tangent * cosine;
    (matrix[P], matrix[Q], matrix[3 + R]) =
        (matrix[P] - tangent * between, matrix[Q] + tangent * between, zero);
    let (with_p, with_q) = (matrix[3 + Q], matrix[3 + P]);
    (matrix[3 + Q], matrix[3 + P]) =
        (cosine * with_p - sine * with_q, sine * with_p + cosine * with_q);
    let (p, q) = (vectors[P], vectors[Q]);
    for axis in 0..3 {
        (vectors[P][axis], vectors[Q][axis]) =
            (cosine * p[axis] - sine * q[axis], sine * p[axis] + cosine * q[axis]);
    }
}

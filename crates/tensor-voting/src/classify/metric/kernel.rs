//! The inner loop of voting and of measuring, vectorised for the CPU that runs it.

use fearless_simd::{f32x8, prelude::*};

/// The same bits as [`dot`](crate::vector::dot), on every CPU, so saved models keep their answers.
#[inline(always)]
pub(super) fn wide_dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    if a.is_empty() {
        return rest;
    }
    let mut sums = f32x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += f32x8::load_array_ref(simd, a) * f32x8::load_array_ref(simd, b);
    }
    let (low, high) = sums.split();
    let [p, q, r, s] = (low + high).to_array();
    (p + r) + (q + s) + rest
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use vote_core::Stream;

    use super::*;
    use crate::vector::dot;

    #[test]
    fn it_gives_the_bits_of_its_plain_twin() {
        let mut stream = Stream::new(0, 0);
        for width in 1..70 {
            let values: Vec<f32> = (0..2 * width).map(|_| stream.normal() as f32).collect();
            let (a, b) = values.split_at(width);
            let wide = dispatch!(vote_core::simd::level(), simd => wide_dot(simd, a, b));
            assert_eq!(wide.to_bits(), dot(a, b).to_bits());
        }
    }
}

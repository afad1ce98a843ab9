//! Distances from one query to many rows, vectorised for the CPU that runs them.
//!
//! Lanes have a fixed width and nothing is fused, so every CPU gives the same bits.

use fearless_simd::{dispatch, f32x8, prelude::*};

/// Writes the squared Euclidean distance from `query` to each of `rows` into `distances`.
///
/// `rows` holds `distances.len()` rows as long as `query`, one after another.
pub fn squared_euclidean(query: &[f32], rows: &[f32], distances: &mut [f32]) {
    assert_eq!(rows.len(), query.len() * distances.len());
    dispatch!(crate::simd::level(), simd => squared_euclidean_kernel(simd, query, rows, distances));
}

/// Writes the number of bits in which `query` differs from each of `rows` into `distances`.
///
/// `rows` holds `distances.len()` codes as long as `query`, one after another.
pub fn hamming(query: &[u64], rows: &[u64], distances: &mut [u32]) {
    assert_eq!(rows.len(), query.len() * distances.len());
    dispatch!(crate::simd::level(), simd => hamming_kernel(simd, query, rows, distances));
}

#[inline(always)]
fn squared_euclidean_kernel<S: Simd>(simd: S, query: &[f32], rows: &[f32], distances: &mut [f32]) {
    let (query_lanes, query_rest) = query.as_chunks::<8>();
    for (row, distance) in rows.chunks_exact(query.len().max(1)).zip(distances) {
        let (lanes, rest) = row.as_chunks::<8>();
        let mut sum = f32x8::splat(simd, 0.0);
        for (a, b) in query_lanes.iter().zip(lanes) {
            let difference = f32x8::load_array_ref(simd, a) - f32x8::load_array_ref(simd, b);
            sum += difference * difference;
        }
        let (low, high) = sum.split();
        let [a, b, c, d] = (low + high).to_array();
        let rest: f32 = query_rest.iter().zip(rest).map(|(a, b)| (a - b) * (a - b)).sum();
        *distance = (a + c) + (b + d) + rest;
    }
}

#[inline(always)]
fn hamming_kernel<S: Simd>(_: S, query: &[u64], rows: &[u64], distances: &mut [u32]) {
    // With the length known, the loop over rows is the one that gets vectorised.
    if let &[low, high] = query {
        for ([a, b], distance) in rows.as_chunks::<2>().0.iter().zip(distances) {
            *distance = (a ^ low).count_ones() + (b ^ high).count_ones();
        }
        return;
    }
    for (row, distance) in rows.chunks_exact(query.len().max(1)).zip(distances) {
        *distance = row.iter().zip(query).map(|(a, b)| (a ^ b).count_ones()).sum();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn euclidean_kernel_equals_the_plain_sum() {
        let mut stream = Stream::new(0, 0);
        for width in [1, 7, 8, 9, 128, 131] {
            let values: Vec<f32> = (0..width * 6).map(|_| stream.normal() as f32).collect();
            let (query, rows) = values.split_at(width);
            let mut distances = [0.0; 5];
            squared_euclidean(query, rows, &mut distances);
            for (row, fast) in rows.chunks(width).zip(distances) {
                let plain: f32 = row.iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum();
                assert!((fast - plain).abs() <= 1e-5 * plain);
            }
        }
    }

    #[test]
    fn hamming_kernel_equals_counting_bit_by_bit() {
        let mut stream = Stream::new(0, 0);
        for width in 1..=5 {
            let words: Vec<u64> = (0..width * 38).map(|_| stream.bits()).collect();
            let (query, rows) = words.split_at(width);
            let mut distances = [0; 37];
            hamming(query, rows, &mut distances);
            for (row, fast) in rows.chunks(width).zip(distances) {
                let differs =
                    |bit: &usize| (row[bit / 64] ^ query[bit / 64]) >> (bit % 64) & 1 == 1;
                assert_eq!(fast as usize, (0..64 * width).filter(differs).count());
            }
        }
    }
}

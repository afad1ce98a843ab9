use std::fmt::Debug;

use bytemuck::Pod;
use serde::{Serialize, de::DeserializeOwned};
use vote_core::distance;

/// A kind of point: how far apart two are, and where the middle of many is.
pub trait Metric: Debug + Clone + PartialEq + Send + Sync {
    /// What a point is a row of.
    type Value: Pod + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned;
    /// A distance, or anything that grows with it. Its bits, read as a `u32`, sort as it does.
    type Distance: Pod + Debug + Into<f64> + Send + Sync;

    /// Writes the distance from `query` to each of `rows` into `distances`.
    fn distances(query: &[Self::Value], rows: &[Self::Value], distances: &mut [Self::Distance]);

    /// Writes the point nearest to all of `members` (1 to 65,535 of them) into `center`.
    fn center<'a>(members: impl Iterator<Item = &'a [Self::Value]>, center: &mut [Self::Value]);

    /// Whether distances to `point` are numbers.
    fn is_finite(point: &[Self::Value]) -> bool;
}

/// Rows of `f32`, compared by squared Euclidean distance. A centre is a mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Euclidean;

/// Binary codes packed in `u64`s, compared by how many bits differ. A centre is a bitwise majority.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hamming;

impl Metric for Euclidean {
    type Value = f32;
    type Distance = f32;

    #[inline]
    fn distances(query: &[f32], rows: &[f32], distances: &mut [f32]) {
        distance::squared_euclidean(query, rows, distances);
    }

    fn center<'a>(members: impl Iterator<Item = &'a [f32]>, center: &mut [f32]) {
        let (mut sums, mut count) = (vec![0.0; center.len()], 0.0);
        for member in members {
            sums.iter_mut().zip(member).for_each(|(sum, &value)| *sum += f64::from(value));
            count += 1.0;
        }
        center.iter_mut().zip(sums).for_each(|(mean, sum)| *mean = (sum / count) as f32);
    }

    fn is_finite(point: &[f32]) -> bool {
        point.iter().all(|value| value.is_finite())
    }
}

/// Each byte's bits as eight counters, so that counting a byte is one vector addition.
static BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut i = 0;
    while i < 256 * 8 {
        table[i / 8][i % 8] = ((i / 8) >> (i % 8) & 1) as u16;
        i += 1;
    }
    table
};

impl Metric for Hamming {
    type Value = u64;
    type Distance = u32;

    #[inline]
    fn distances(query: &[u64], rows: &[u64], distances: &mut [u32]) {
        distance::hamming(query, rows, distances);
    }

    fn center<'a>(members: impl Iterator<Item = &'a [u64]>, center: &mut [u64]) {
        let (mut ones, mut count) = (vec![[[0u16; 8]; 8]; center.len()], 0);
        for member in members {
            for (ones, word) in ones.iter_mut().zip(member) {
                for (ones, byte) in ones.iter_mut().zip(word.to_le_bytes()) {
                    let bits = BITS[usize::from(byte)];
                    *ones = std::array::from_fn(|bit| ones[bit].wrapping_add(bits[bit]));
                }
            }
            count += 1;
        }
        for (word, ones) in center.iter_mut().zip(ones) {
            let majority = |&ones: &u16| u64::from(2 * usize::from(ones) > count);
            *word =
                ones.as_flattened().iter().rev().fold(0, |word, ones| word << 1 | majority(ones));
        }
    }

    fn is_finite(_: &[u64]) -> bool {
        true
    }
}

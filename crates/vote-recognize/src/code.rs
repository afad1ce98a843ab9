//! Binary codes: 128 bits that stand in for a descriptor's 128 floats.

use std::array::from_fn;

use fearless_simd::{dispatch, f32x16, i16x16, i32x8, i32x16, prelude::*};
use rayon::prelude::*;
use vote_features::{DESCRIPTOR_LEN, Descriptor};

pub(crate) type Code = [u64; 2];

const BITS: usize = 128;
/// A row for each entry of a descriptor, and a last one that is added as it is.
const ROWS: usize = DESCRIPTOR_LEN + 1;
/// 1 in fixed point. Descriptors and planes have unit length, so no sum overflows.
const UNIT: f32 = 16_384.0;
/// Descriptors in one parallel task.
const TASK: usize = 48;

#[inline(always)]
pub(crate) fn distance(a: &Code, b: &Code) -> u32 {
    (a[0] ^ b[0]).count_ones() + (a[1] ^ b[1]).count_ones()
}

/// 128 planes through the space of descriptors. Each bit of a code says which side of one it is on.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Projection {
    rows: Vec<[f32; BITS]>,
    /// The same in fixed point, which multiplies twice as fast: each bit's weights for two entries.
    pairs: Vec<[[i16; 2]; BITS]>,
    offsets: [i32; BITS],
}

impl Projection {
    fn new(rows: Vec<[f32; BITS]>) -> Self {
        let fixed = |pair: &[[f32; BITS]; 2]| {
            from_fn(|bit| pair.each_ref().map(|row| (row[bit] * UNIT).round() as i16))
        };
        Self {
            pairs: rows.as_chunks().0.iter().map(fixed).collect(),
            offsets: rows[DESCRIPTOR_LEN].map(|offset| (offset * UNIT * UNIT) as i32),
            rows,
        }
    }

    /// The weights as little-endian floats, 128 to a row.
    pub(crate) fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.rows)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let rows = bytes.chunks_exact(4 * BITS).map(bytemuck::pod_read_unaligned).collect();
        (bytes.len() == 4 * BITS * ROWS).then(|| Self::new(rows))
    }

    pub(crate) fn encode(&self, descriptors: &[Descriptor]) -> Vec<Code> {
        let mut codes = vec![[0; 2]; descriptors.len()];
        codes.par_chunks_mut(TASK).zip(descriptors.par_chunks(TASK)).for_each(|(codes, descriptors)| {
            dispatch!(vote_core::simd::level(), simd => encode_kernel(simd, self, descriptors, codes));
        });
        codes
    }
}

impl Default for Projection {
    /// The one learned from the project's demo gallery, by `cargo xtask projection`.
    fn default() -> Self {
        Self::from_bytes(include_bytes!("projection.bin")).expect("the bundled projection is whole")
    }
}

/// Two descriptors by 32 bits at a time: eight sums, which fit the registers.
#[inline(always)]
fn encode_kernel<S: Simd>(
    simd: S,
    projection: &Projection,
    descriptors: &[Descriptor],
    codes: &mut [Code],
) {
    let mut fixed = [[0i32; DESCRIPTOR_LEN / 2]; TASK];
    for (fixed, descriptor) in fixed.iter_mut().zip(descriptors) {
        for (out, entries) in fixed.chunks_exact_mut(8).zip(descriptor.chunks_exact(16)) {
            let entries: i32x16<S> = f32x16::from_slice(simd, entries).mul_add(UNIT, 0.5).to_int();
            let (low, high) = entries.split();
            low.saturating_narrow(high).bitcast::<i32x8<S>>().store_slice(out);
        }
    }
    for first_bit in (0..BITS / 32).map(|group| 32 * group) {
        for (two, codes) in fixed.chunks_exact(2).zip(codes.chunks_mut(2)) {
            let mut sums = [[i32x8::splat(simd, 0); 4]; 2];
            for (pair, weights) in projection.pairs[..DESCRIPTOR_LEN / 2].iter().enumerate() {
                for (sums, entries) in sums.iter_mut().zip(two) {
                    let entries: i16x16<S> = i32x8::splat(simd, entries[pair]).bitcast();
                    for (sum, weights) in
                        sums.iter_mut().zip(weights[first_bit..][..32].chunks_exact(8))
                    {
                        *sum += entries
                            .pairwise_dot_product(i16x16::from_slice(simd, weights.as_flattened()));
                    }
                }
            }
            for (code, sums) in codes.iter_mut().zip(sums) {
                for (bit, sum) in (first_bit..).step_by(8).zip(sums) {
                    let offsets = i32x8::from_slice(simd, &projection.offsets[bit..bit + 8]);
                    code[bit / 64] |= (sum + offsets).simd_gt(0).to_bitmask() << (bit % 64);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;

    #[test]
    fn bits_are_the_signs_of_plain_dot_products() {
        let mut stream = Stream::new(0, 0);
        let descriptors: Vec<Descriptor> =
            (0..200).map(|_| std::array::from_fn(|_| stream.uniform(0.0, 0.15) as f32)).collect();
        let projection = Projection::default();
        let codes = projection.encode(&descriptors);
        for (descriptor, code) in descriptors.iter().zip(&codes) {
            for bit in 0..BITS {
                let entries = descriptor.iter().chain(&[1.0]);
                let dot: f32 =
                    entries.zip(&projection.rows).map(|(entry, row)| entry * row[bit]).sum();
                assert!(dot.abs() < 1e-4 || (dot > 0.0) == (code[bit / 64] >> (bit % 64) & 1 == 1));
            }
        }
    }
}

//! Exhaustive matching: each token against every code of one picture, as if it were alone in the index.
//! In place of a ratio test, a match is shared among the codes that are about as near.

use fearless_simd::{dispatch, prelude::*, u8x32};
use rayon::prelude::*;

use crate::code::Code;

/// The nearest of one picture's codes is about this far by chance.
const CHANCE: u8 = 38;
/// Codes within this many bits of the nearest are as likely to be the match.
const AS_NEAR: u8 = 5;
const NIBBLES: usize = 32;
/// Codes in a vector, and vectors that share the loading of a table.
const LANES: usize = 32;
const GROUP: usize = 4;
/// Tokens in one parallel task.
const TASK: usize = 512;

/// For each nibble, in how many bits each other one differs; twice over, for both halves of a vector.
static DIFFERING: [[u8; LANES]; 16] = {
    let mut table = [[0; LANES]; 16];
    let mut i = 0;
    while i < 16 * LANES {
        table[i / LANES][i % LANES] = ((i / LANES) ^ (i % 16)).count_ones() as u8;
        i += 1;
    }
    table
};

/// A token, and the feature with the nearest code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Match {
    pub(super) token: usize,
    pub(super) feature: usize,
    /// By how many bits it is nearer than chance.
    closeness: u8,
    /// How many features are about as near, itself among them.
    pub(super) as_near: u32,
}

impl Match {
    /// The token, the feature and their weight.
    pub(super) fn weighted(self) -> (usize, usize, f32) {
        (self.token, self.feature, f32::from(self.closeness) / self.as_near as f32)
    }
}

/// The matches of `voters`, which are positions among `codes`, in the picture with the codes `known`.
pub(super) fn matches(known: &[Code], codes: &[Code], voters: &[usize]) -> Vec<Match> {
    let tasks = voters.par_chunks(TASK).map(|voters| dispatch!(vote_core::simd::level(), simd => nearest_of_each(simd, known, codes, voters)));
    tasks.collect::<Vec<_>>().concat()
}

#[inline(always)]
fn nibbles(code: &Code) -> [u8; NIBBLES] {
    const LOW: u64 = 0x0F0F_0F0F_0F0F_0F0F;
    bytemuck::cast([code[0] & LOW, code[0] >> 4 & LOW, code[1] & LOW, code[1] >> 4 & LOW])
}

/// With the known codes laid out nibble by nibble, one table lookup compares 32 of them.
#[inline(always)]
fn nearest_of_each<S: Simd>(
    simd: S,
    known: &[Code],
    codes: &[Code],
    voters: &[usize],
) -> Vec<Match> {
    let zero = u8x32::splat(simd, 0);
    let groups = known.len().div_ceil(GROUP * LANES);
    let mut planes = vec![[[zero; GROUP]; NIBBLES]; groups];
    // Lanes beyond the last code start too far away to be near.
    let mut starts = vec![[zero + 2 * CHANCE; GROUP]; groups];
    for (feature, code) in known.iter().enumerate() {
        let (group, vector, lane) =
            (feature / (GROUP * LANES), feature / LANES % GROUP, feature % LANES);
        starts[group][vector][lane] = 0;
        for (plane, nibble) in planes[group].iter_mut().zip(nibbles(code)) {
            plane[vector][lane] = nibble;
        }
    }

    let (mut distances, mut votes) = (starts.clone(), Vec::new());
    for &token in voters {
        let own = nibbles(&codes[token]);
        let mut least = zero + CHANCE;
        for ((distances, planes), start) in distances.iter_mut().zip(&planes).zip(&starts) {
            let mut sums = *start;
            for (plane, &nibble) in planes.iter().zip(&own) {
                let table = u8x32::load_array_ref(simd, &DIFFERING[usize::from(nibble % 16)]);
                for (sum, &theirs) in sums.iter_mut().zip(plane) {
                    *sum += table.swizzle_dyn_within_blocks(theirs);
                }
            }
            least = sums.into_iter().fold(least, |least, sum| least.min(sum));
            *distances = sums;
        }
        let nearest = least.reduce_min();
        if nearest < CHANCE {
            let (mut as_near, mut feature) = (0, 0);
            for (vector, distances) in distances.as_flattened().iter().enumerate().rev() {
                as_near += distances.simd_le(nearest + AS_NEAR).to_bitmask().count_ones();
                let lanes = distances.simd_eq(nearest).to_bitmask();
                feature = if lanes == 0 {
                    feature
                } else {
                    vector * LANES + lanes.trailing_zeros() as usize
                };
            }
            votes.push(Match { token, feature, closeness: CHANCE - nearest, as_near });
        }
    }
    votes
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;
    use crate::code::distance;

    #[test]
    fn each_vote_is_for_the_nearest_code() {
        let mut stream = Stream::new(0, 0);
        let mut sparse = || [0; 2].map(|_| stream.bits() & stream.bits());
        let (known, codes): (Vec<Code>, Vec<Code>) = (0..150).map(|_| (sparse(), sparse())).unzip();
        let voters: Vec<usize> = (0..150).step_by(2).collect();
        let plain = voters.iter().filter_map(|&token| {
            let distances = || known.iter().map(|known| distance(known, &codes[token]) as u8);
            let (nearest, feature) =
                distances().zip(0..).min().filter(|&(nearest, _)| nearest < CHANCE)?;
            let as_near = distances().filter(|&distance| distance <= nearest + AS_NEAR).count();
            Some(Match { token, feature, closeness: CHANCE - nearest, as_near: as_near as u32 })
        });
        let plain: Vec<_> = plain.collect();
        assert!((20..75).contains(&plain.len()), "some tokens should vote, and not all");
        assert_eq!(matches(&known, &codes, &voters), plain);
    }
}

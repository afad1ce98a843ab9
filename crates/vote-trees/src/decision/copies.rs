//! Rows that are copies of others, as after oversampling or a careless join.
//!
//! A tree that has seen a copy has seen the row, so copies must be drawn together, or all that is
//! chosen out of bag would be fooled. Rows that are equal only because their columns have few values
//! are no copies: they will come again.

use super::ranks::Rank;

/// Equal rows are copies if independent columns would give a row fewer equals than this.
const BY_CHANCE: f64 = 0.01;
/// With more rows than this for each different one, repeats are what the table is made of.
const MAX_REPEATS: usize = 4;
const MIN_DIFFERENT: usize = 50;

/// Each copy with the first row that is equal to it, in order. `is_alike` compares two rows' labels.
pub(super) fn find(
    columns: &[Vec<Rank>],
    is_alike: impl Fn(usize, usize) -> bool,
) -> Vec<[usize; 2]> {
    let rows = columns[0].len();
    let mut hashes = vec![0u64; rows];
    for ranks in columns {
        hashes
            .iter_mut()
            .zip(ranks)
            .for_each(|(hash, &rank)| *hash = scrambled(*hash ^ u64::from(rank)));
    }
    let mut sorted = Vec::from_iter(hashes.into_iter().zip(0..rows));
    sorted.sort_unstable();
    let groups = sorted.chunk_by(|a, b| a.0 == b.0);
    let different = groups.clone().count();
    if different == rows || different < MIN_DIFFERENT.max(rows / MAX_REPEATS) {
        return Vec::new();
    }
    let pairs = groups.flat_map(|group| group[1..].iter().map(|&(_, row)| [row, group[0].1]));
    let mut pairs = Vec::from_iter(
        pairs.filter(|&[row, first]| is_alike(row, first)).map(|pair| (pair, rows as f64)),
    );
    for ranks in columns {
        let mut counts = vec![0u32; usize::from(ranks.iter().copied().max().unwrap_or(0)) + 1];
        ranks.iter().for_each(|&rank| counts[usize::from(rank)] += 1);
        for ([row, _], equals) in &mut pairs {
            *equals *= f64::from(counts[usize::from(ranks[*row])]) / rows as f64;
        }
    }
    let copies = pairs.into_iter().filter(|&(_, equals)| equals < BY_CHANCE);
    let mut copies = Vec::from_iter(copies.map(|(pair, _)| pair));
    copies.sort_unstable();
    copies
}

/// A number whose high bits show no pattern of `value`'s.
pub(super) fn scrambled(value: u64) -> u64 {
    let product = (value ^ 0x5555).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (product ^ product >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

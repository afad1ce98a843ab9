//! Sets of training rows, such as those that a tree never saw.

use vote_core::Stream;

use super::pool::Item;

/// A bit for each training row.
#[derive(Clone)]
pub(super) struct RowSet(Vec<u64>);

impl RowSet {
    /// Those of `rows` rows that count for anything.
    pub(super) fn counting(rows: usize, weights: Option<&[f64]>) -> Self {
        let mut words = vec![0; rows.div_ceil(64)];
        for row in (0..rows).filter(|&row| weights.is_none_or(|weights| weights[row] > 0.0)) {
            words[row / 64] |= 1 << (row % 64);
        }
        Self(words)
    }

    /// These rows, less those of `pool`.
    pub(super) fn without(&self, pool: &[Item]) -> Self {
        // Four sets, so that no row waits for the last.
        let mut drawn = vec![[0u64; 4]; self.0.len()];
        for (position, item) in pool.iter().enumerate() {
            drawn[item.row as usize / 64][position % 4] |= 1 << (item.row % 64);
        }
        Self(self.0.iter().zip(drawn).map(|(word, [a, b, c, d])| word & !(a | b | c | d)).collect())
    }

    /// Up to `count` of them, in a random order. They are rows of a table of `rows`.
    pub(super) fn sample(&self, rows: usize, count: usize, stream: &mut Stream) -> Vec<usize> {
        let mut members = Vec::new();
        self.members(0, rows, &mut members);
        let count = count.min(members.len());
        for place in 0..count {
            let drawn = place + stream.below(members.len() - place);
            members.swap(place, drawn);
        }
        members[..count].iter().map(|&row| row as usize).collect()
    }

    /// Writes those among `count` rows from `first`, a multiple of 64, as distances from it.
    pub(super) fn members(&self, first: usize, count: usize, members: &mut Vec<u32>) {
        members.clear();
        for (start, mut word) in
            (0..count as u32).step_by(64).zip(self.0[first / 64..].iter().copied())
        {
            while word != 0 {
                members.push(start + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }
}

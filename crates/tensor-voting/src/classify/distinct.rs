//! Rows of categories or small counts come again and again, and each need be worked on only once.

use vote_core::Rows;

/// The different rows among some.
pub(super) struct Distinct {
    /// The first row of each kind, ascending.
    pub(super) firsts: Vec<usize>,
    /// For each row, the position of its kind among those.
    pub(super) kinds: Vec<usize>,
}

impl Distinct {
    pub(super) fn of(rows: Rows) -> Self {
        Self::within_groups(rows, |_| 0)
    }

    /// Rows of different groups differ too.
    pub(super) fn within_groups(rows: Rows, group: impl Fn(usize) -> u32) -> Self {
        let bits = |row: usize| rows.row(row).iter().map(|value| value.to_bits());
        let mix = |hash: u64, bits: u64| {
            (hash.rotate_left(29) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let hashed = |row: usize| (bits(row).fold(group(row).into(), mix), row);
        let mut order: Vec<(u64, usize)> = (0..rows.len()).map(hashed).collect();
        order.sort_unstable();

        // Two rows that only share a hash stay apart, which costs time but changes no answer.
        let are_same = |a: &(u64, usize), b: &(u64, usize)| {
            a.0 == b.0 && group(a.1) == group(b.1) && bits(a.1).eq(bits(b.1))
        };
        let mut kinds = vec![0; rows.len()];
        for copies in order.chunk_by(are_same) {
            copies.iter().for_each(|&(_, row)| kinds[row] = copies[0].1);
        }
        let mut firsts = Vec::new();
        for row in 0..rows.len() {
            let first = kinds[row];
            kinds[row] = if first == row { firsts.len() } else { kinds[first] };
            firsts.extend((first == row).then_some(row));
        }
        Self { firsts, kinds }
    }

    /// How many rows there are of each kind.
    pub(super) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.firsts.len()];
        self.kinds.iter().for_each(|&kind| counts[kind] += 1);
        counts
    }

    /// One row of each kind among `rows`, which are those that it was made of.
    pub(super) fn gather(&self, rows: Rows) -> Vec<f64> {
        rows.gather(self.firsts.iter().copied())
    }
}

//! Telling the different rows from their copies, so that each is worked on once. A scanner writes
//! 0,0,0 for each missed return, merged scans repeat points, and so do tables of categories.

use vote_core::Rows;

use crate::parallel;

const NONE: u32 = u32::MAX;

pub(crate) struct Distinct {
    /// The first row of each kind, ascending.
    pub(crate) firsts: Vec<u32>,
    /// For each row, the position of its kind among those; past their end if it has none.
    pub(crate) kinds: Vec<u32>,
}

impl Distinct {
    /// Rows are the same if their bits are.
    pub(crate) fn of(rows: Rows) -> Self {
        Self::within_groups(rows, |_| 0)
    }

    /// Rows of different groups differ too.
    pub(crate) fn within_groups(rows: Rows, group: impl Fn(usize) -> u32) -> Self {
        let bits = |row: usize| rows.row(row).iter().map(|value| value.to_bits());
        let hashes: Vec<_> = (0..rows.len()).map(|row| Some(hash(group(row), bits(row)))).collect();
        Self::by(&hashes, &|a, b| group(a) == group(b) && bits(a).eq(bits(b)))
    }

    /// Points are the same if they are in one place. Those that are not finite have no kind.
    pub(crate) fn of_finite(points: Rows) -> Self {
        let hashes = parallel::tabulate(points.len(), |row| {
            // Adding zero makes -0 the same as 0.
            let bits = points.row(row).iter().map(|part| (part + 0.0).to_bits());
            points.row(row).iter().all(|part| part.is_finite()).then(|| hash(0, bits))
        });
        Self::by(&hashes, &|a, b| points.row(a) == points.row(b))
    }

    fn by(hashes: &[Option<u32>], are_same: &dyn Fn(usize, usize) -> bool) -> Self {
        let mut table = vec![NONE; (2 * hashes.len()).next_power_of_two()];
        let mask = table.len() - 1;
        let (mut firsts, mut kinds) = (Vec::with_capacity(hashes.len()), vec![NONE; hashes.len()]);
        for (row, &hash) in hashes.iter().enumerate() {
            let Some(mut slot) = hash.map(|hash| hash as usize & mask) else { continue };
            let is_same = |other: usize| hashes[other] == hash && are_same(other, row);
            while table[slot] != NONE && !is_same(table[slot] as usize) {
                slot = (slot + 1) & mask;
            }
            if table[slot] == NONE {
                (table[slot], kinds[row]) = (row as u32, firsts.len() as u32);
                firsts.push(row as u32);
            }
            kinds[row] = kinds[table[slot] as usize];
        }
        Self { firsts, kinds }
    }

    /// One row of each kind among `rows`, which are those that it was made of.
    pub(crate) fn gather(&self, rows: Rows) -> Vec<f64> {
        rows.gather(self.firsts.iter().map(|&row| row as usize))
    }
}

/// Multiplies by the golden ratio and folds the high half onto the low, word after word.
fn hash(group: u32, words: impl Iterator<Item = u64>) -> u32 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9E37_79B9_7F4A_7C15;
        (product >> 64) as u64 ^ product as u64
    };
    mix(words.fold(u64::from(group) + 1, mix), 1f64.to_bits()) as u32
}

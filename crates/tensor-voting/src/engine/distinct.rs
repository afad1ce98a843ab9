//! Telling the different points from their copies. A scanner writes 0,0,0 for each missed return,
//! and merged scans repeat points; neither says anything about shape.

use rayon::prelude::*;
use vote_core::Rows;

pub(super) struct Distinct {
    /// The first row of each different finite point, in order.
    pub(super) rows: Vec<u32>,
    /// Each later row of a point, and its first.
    copies: Vec<(u32, u32)>,
}

impl Distinct {
    pub(super) fn of(points: Rows) -> Self {
        const EMPTY: u32 = u32::MAX;
        let hashes: Vec<Option<u32>> =
            points.values().par_chunks(points.width()).map(hash).collect();
        let mut table = vec![EMPTY; (2 * points.len()).next_power_of_two()];
        let mask = table.len() - 1;
        let mut distinct = Self { rows: Vec::with_capacity(points.len()), copies: Vec::new() };
        for (row, &hash) in (0..).zip(&hashes) {
            let Some(mut slot) = hash.map(|hash| hash as usize & mask) else { continue };
            let is_same = |other: u32| {
                hashes[other as usize] == hash
                    && points.row(other as usize) == points.row(row as usize)
            };
            while table[slot] != EMPTY && !is_same(table[slot]) {
                slot = (slot + 1) & mask;
            }
            if table[slot] == EMPTY {
                table[slot] = row;
                distinct.rows.push(row);
            } else {
                distinct.copies.push((row, table[slot]));
            }
        }
        distinct
    }

    /// Gives each copy the value that its point's first row has.
    pub(super) fn share_with_copies(&self, by_row: &mut [u32]) {
        self.copies
            .iter()
            .for_each(|&(copy, first)| by_row[copy as usize] = by_row[first as usize]);
    }
}

/// `None` for a point that is not finite.
fn hash(point: &[f64]) -> Option<u32> {
    let mix = |state: u64, part: &f64| {
        // Adding zero makes -0 the same as 0.
        let product = u128::from(state ^ (part + 0.0).to_bits()) * 0x9E37_79B9_7F4A_7C15;
        (product >> 64) as u64 ^ product as u64
    };
    point.iter().all(|part| part.is_finite()).then(|| mix(point.iter().fold(1, mix), &1.0) as u32)
}

//! A sparse accumulator that remembers, for each cell, what the heaviest vote in it was for.

use rustc_hash::FxHashMap;

use super::{Accumulator, Axis, Cell, Sparse};

/// Only so many cells for each peak that is wanted are worth comparing with their 80 neighbours.
const CELLS_A_PEAK: usize = 20;

pub(crate) struct Exemplars<T> {
    totals: Sparse<4>,
    heaviest: FxHashMap<Cell<4>, (T, f32)>,
}

impl<T> Exemplars<T> {
    pub(crate) fn new(cell_size: f64) -> Self {
        let axis = Axis::unbounded(cell_size).expect("scenes and pixels have a size");
        Self { totals: Sparse::new([axis; 4]), heaviest: FxHashMap::default() }
    }

    pub(crate) fn vote(&mut self, point: [f64; 4], exemplar: T, weight: f32) {
        let Some(cell) = self.totals.cell_of(point) else { return };
        self.totals.add(cell, weight);
        if self.heaviest.get(&cell).is_none_or(|(_, heaviest)| weight > *heaviest) {
            self.heaviest.insert(cell, (exemplar, weight));
        }
    }

    /// That of each peak with `min_votes`, the best first.
    pub(crate) fn peaks(mut self, min_votes: f32) -> impl Iterator<Item = T> {
        let peaks = self.totals.peaks(min_votes).into_iter();
        peaks.filter_map(move |peak| Some(self.heaviest.remove(&peak.cell)?.0))
    }

    /// The same for the best `count` peaks.
    pub(crate) fn best(self, count: usize) -> impl Iterator<Item = T> {
        let mut totals: Vec<f32> = self.totals.occupied().map(|(_, votes)| votes).collect();
        totals.sort_unstable_by(|a, b| b.total_cmp(a));
        let floor = totals.get(CELLS_A_PEAK * count).filter(|&&floor| floor < totals[count]);
        self.peaks(floor.map_or(0.0, |floor| floor.next_up())).take(count)
    }
}

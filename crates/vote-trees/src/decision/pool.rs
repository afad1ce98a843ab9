//! The training rows that have reached a node, and the weight of each class among them.

use super::entropy::{Bits, NLogN};

/// A training row in a pool.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Item {
    pub(super) row: u32,
    pub(super) class: u16,
    pub(super) weight: u16,
}

/// A class, and its weight in a pool.
pub(super) type Part = (u16, u32);

/// The classes that are present in a pool, each in a slot of its own.
#[derive(Debug)]
pub(super) struct Tally {
    /// By slot.
    pub(super) parts: Vec<Part>,
    /// By class. Those of absent classes mean nothing.
    pub(super) slots: Vec<u16>,
    pub(super) total: u32,
}

impl Tally {
    pub(super) fn of(pool: &[Item], classes: usize) -> Self {
        // Four sums for each class, so that no row waits for the last.
        let mut sums = vec![[0u32; 4]; classes];
        for (position, item) in pool.iter().enumerate() {
            sums[usize::from(item.class)][position % 4] += u32::from(item.weight);
        }
        let weights = sums.iter().map(|sums| sums.iter().sum());
        let parts: Vec<Part> = (0..).zip(weights).filter(|&(_, weight)| weight > 0).collect();
        let mut tally = Self { parts: Vec::new(), slots: vec![0; classes], total: 0 };
        tally.set(&parts);
        tally
    }

    pub(super) fn set(&mut self, parts: &[Part]) {
        self.parts.clear();
        self.total = 0;
        for (slot, &(class, weight)) in parts.iter().enumerate() {
            self.parts.push((class, weight));
            self.slots[usize::from(class)] = slot as u16;
            self.total += weight;
        }
    }

    pub(super) fn bits(&self, table: &NLogN) -> Bits {
        table.of(self.total) - self.parts.iter().map(|part| table.of(part.1)).sum::<Bits>()
    }

    /// Writes the weight in each slot of `some`, which are rows of the pool.
    pub(super) fn weigh(&self, some: &[Item], weights: &mut Vec<u32>) {
        weights.clear();
        if let [(first, _), _] = self.parts[..] {
            // In registers: a count in memory makes each row wait for the last.
            let (firsts, all) = some.iter().fold((0, 0), |(firsts, all), item| {
                let weight = u32::from(item.weight);
                (firsts + weight * u32::from(item.class == first), all + weight)
            });
            return weights.extend([firsts, all - firsts]);
        }
        weights.resize(self.parts.len(), 0);
        for item in some {
            weights[usize::from(self.slots[usize::from(item.class)])] += u32::from(item.weight);
        }
    }
}

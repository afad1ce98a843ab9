//! What every sweep over a column's ranks reads and gives.

use super::super::ranks::{MISSING, Rank};

/// The bits that two pools need, or their squared error. It is 0 only if both are pure.
pub(in super::super) type Cost = i64;

#[derive(Debug, Clone, Copy)]
pub(in super::super) struct Split {
    pub(in super::super) cost: Cost,
    /// Ranks above this go right.
    pub(in super::super) cut: Rank,
    /// Which way missing values go, if the pool has any.
    pub(in super::super) missing_right: Option<bool>,
}

/// A feature's rank in each training row.
#[derive(Debug, Clone, Copy, Default)]
pub(in super::super) struct Column<'a> {
    pub(in super::super) ranks: &'a [Rank],
    /// One more than the highest.
    pub(in super::super) levels: usize,
}

/// The best place so far in a sweep.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) cost: Cost,
    /// The position of the last step on its left.
    pub(super) step: usize,
}

impl Place {
    pub(super) const NONE: Self = Self { cost: Cost::MAX, step: 0 };

    #[inline(always)]
    pub(super) fn improve(&mut self, other: Self) {
        self.step = std::hint::select_unpredictable(other.cost < self.cost, other.step, self.step);
        self.cost = self.cost.min(other.cost);
    }

    /// The split midway between the ranks of its step and the next.
    #[inline(always)]
    pub(super) fn split(
        self,
        rank_of: impl Fn(usize) -> Rank,
        missing_right: Option<bool>,
    ) -> Option<Split> {
        (self.cost < Cost::MAX).then(|| Split {
            cost: self.cost,
            cut: match rank_of(self.step) {
                MISSING => MISSING,
                last_left => last_left.midpoint(rank_of(self.step + 1) - 1),
            },
            missing_right,
        })
    }
}

/// The better of the splits with missing values on the left and on the right.
pub(super) fn either_way(left: Option<Split>, right: Option<Split>) -> Option<Split> {
    left.map(|left| right.filter(|right| right.cost < left.cost).unwrap_or(left))
}

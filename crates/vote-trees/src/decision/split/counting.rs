//! Counting each class at each rank, then sweeping the ranks that occur.

use super::super::entropy::Bits;
use super::super::pool::{Item, Part, Tally};
use super::super::ranks::{MISSING, Rank};
use super::sweep::{Column, Place, Split, either_way};

/// The columns counted in one pass. Rows often share a rank, and then each count waits for the last;
/// the other columns fill that wait.
pub(in super::super) const GROUP: usize = 4;
/// The most ranks of a column that is counted with others. A forest's columns seldom have more.
const NARROW: usize = 336;
/// The most counts in a histogram. Past it, sorting is quicker.
const MAX_COUNTS: usize = 1 << 18;

/// Between calls, the counts and the marks are all 0.
pub(super) struct Histograms {
    /// By class, then column, then rank.
    counts: Vec<u32>,
    /// By column, then rank: 1 where there is a count.
    marks: Vec<u8>,
    /// The marked ranks of one column.
    steps: Vec<Rank>,
    left: Vec<u32>,
}

impl Histograms {
    pub(super) fn new(classes: usize, max_levels: usize) -> Self {
        let levels = max_levels.next_multiple_of(8).max(GROUP * NARROW);
        Self {
            counts: vec![0; (classes * levels).min(MAX_COUNTS)],
            marks: vec![0; levels],
            steps: vec![0; levels],
            left: vec![0; classes],
        }
    }

    /// Roughly in processor cycles.
    pub(super) fn cost(rows: usize, classes: usize, Column { levels, .. }: Column) -> usize {
        if classes * levels > MAX_COUNTS {
            return usize::MAX;
        }
        30 + 2 * rows + levels / 3 + 3 * levels.min(rows) * (classes + 1)
    }

    pub(super) fn can_group(classes: usize, column: Column) -> bool {
        column.levels <= NARROW && classes * GROUP * NARROW <= MAX_COUNTS
    }

    pub(super) fn best_alone(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        column: Column,
        n_log_n: impl Fn(u32) -> Bits + Copy,
    ) -> Option<Split> {
        let levels = column.levels;
        for item in pool {
            let slot = usize::from(tally.slots[usize::from(item.class)]);
            let rank = usize::from(column.ranks[item.row as usize]);
            self.counts[slot * levels + rank] += u32::from(item.weight);
            self.marks[rank] = 1;
        }
        self.best(tally, 0..levels, levels, n_log_n)
    }

    /// Counts `columns` in one pass. Each must then be asked for its [best](Self::best_of_group).
    #[inline(always)]
    pub(super) fn count_together(&mut self, pool: &[Item], tally: &Tally, columns: &[Column]) {
        match columns.len() {
            1 => self.count::<1>(pool, tally, columns),
            2 => self.count::<2>(pool, tally, columns),
            3 => self.count::<3>(pool, tally, columns),
            _ => self.count::<GROUP>(pool, tally, columns),
        }
    }

    /// The best split on `column`, which was number `member` of those counted together.
    #[inline(always)]
    pub(super) fn best_of_group(
        &mut self,
        tally: &Tally,
        member: usize,
        column: Column,
        n_log_n: impl Fn(u32) -> Bits + Copy,
    ) -> Option<Split> {
        let start = member * NARROW;
        self.best(tally, start..start + column.levels, GROUP * NARROW, n_log_n)
    }

    #[inline(always)]
    fn count<const N: usize>(&mut self, pool: &[Item], tally: &Tally, columns: &[Column]) {
        if pool.len() < columns[0].levels * tally.parts.len() {
            return self.count_rows::<N, true>(pool, tally, columns);
        }
        // With more rows than counts, the marks are quicker read from the counts.
        self.count_rows::<N, false>(pool, tally, columns);
        for counts in self.counts.chunks(GROUP * NARROW).take(tally.parts.len()) {
            for (member, column) in columns.iter().enumerate() {
                let span = member * NARROW..member * NARROW + column.levels.next_multiple_of(16);
                let marks = self.marks[span.clone()].iter_mut();
                marks.zip(&counts[span]).for_each(|(mark, &count)| *mark |= u8::from(count != 0));
            }
        }
    }

    /// Apart from its caller, so that the loop has every register to itself.
    #[inline(never)]
    fn count_rows<const N: usize, const MARK: bool>(
        &mut self,
        pool: &[Item],
        tally: &Tally,
        columns: &[Column],
    ) {
        let rows = columns[0].ranks.len();
        let ranks: [&[Rank]; N] = std::array::from_fn(|member| &columns[member].ranks[..rows]);
        let counts = self.counts.as_chunks_mut::<NARROW>().0.as_chunks_mut::<GROUP>().0;
        let marks = &mut self.marks.as_chunks_mut::<NARROW>().0[..N];
        let slots = &tally.slots[..];
        for &Item { row, class, weight } in pool {
            let counts = &mut counts[usize::from(slots[usize::from(class)])];
            for member in 0..N {
                let rank = usize::from(ranks[member][row as usize]);
                counts[member][rank] += u32::from(weight);
                if MARK {
                    marks[member][rank] = 1;
                }
            }
        }
    }

    /// The best split on the column that was counted into `span`, which is then cleared.
    #[inline(never)]
    fn best(
        &mut self,
        tally: &Tally,
        span: std::ops::Range<usize>,
        class_stride: usize,
        n_log_n: impl Fn(u32) -> Bits + Copy,
    ) -> Option<Split> {
        let marks = &mut self.marks[span.start..span.end.next_multiple_of(8)];
        let steps = take_marked(marks, &mut self.steps);
        let counts = &mut self.counts[span.start..];
        let mut sweep = Sweep { counts, class_stride, tally, n_log_n };
        let left = &mut self.left[..tally.parts.len()];
        let has_missing = steps[0] == MISSING;
        let mut missing_right = None;
        if has_missing {
            let best = sweep.run::<false>(&steps[1..], left);
            missing_right = best.split(|step| steps[step + 1], Some(true));
        }
        let best = sweep.run::<true>(steps, left);
        let missing_left = best.split(|step| steps[step], has_missing.then_some(false));
        either_way(missing_left, missing_right)
    }
}

/// One column's histogram.
struct Sweep<'a, F> {
    counts: &'a mut [u32],
    class_stride: usize,
    tally: &'a Tally,
    n_log_n: F,
}

impl<F: Fn(u32) -> Bits + Copy> Sweep<'_, F> {
    /// The best place between `steps`. With few classes, their sums stay in registers.
    #[inline(never)]
    fn run<const CLEAR: bool>(&mut self, steps: &[Rank], left: &mut [u32]) -> Place {
        match self.tally.parts[..] {
            [a, b] => self.over::<CLEAR>(steps, &[a, b], &mut [0; 2]),
            [a, b, c] => self.over::<CLEAR>(steps, &[a, b, c], &mut [0; 3]),
            ref parts => {
                left.fill(0);
                self.over::<CLEAR>(steps, parts, left)
            }
        }
    }

    #[inline(always)]
    fn over<const CLEAR: bool>(
        &mut self,
        steps: &[Rank],
        parts: &[Part],
        left: &mut [u32],
    ) -> Place {
        let (counts, stride, n_log_n) = (&mut *self.counts, self.class_stride, self.n_log_n);
        let total = self.tally.total;
        let mut best = Place::NONE;
        let Some((&last, steps)) = steps.split_last() else { return best };
        for (step, &rank) in steps.iter().enumerate() {
            let (mut moved, mut order) = (0, 0);
            for (slot, (left, &(_, weight))) in left.iter_mut().zip(parts).enumerate() {
                let count = &mut counts[slot * stride + usize::from(rank)];
                *left += if CLEAR { std::mem::take(count) } else { *count };
                order += n_log_n(*left) + n_log_n(weight - *left);
                moved += *left;
            }
            let bits = n_log_n(moved) + n_log_n(total - moved) - order;
            best.improve(Place { cost: bits, step });
        }
        if CLEAR {
            (0..parts.len()).for_each(|slot| counts[slot * stride + usize::from(last)] = 0);
        }
        best
    }
}

/// The positions of the `marks` that are 1, which become 0. Eight are taken at once, with no branch.
#[inline(always)]
fn take_marked<'a>(marks: &mut [u8], positions: &'a mut [Rank]) -> &'a [Rank] {
    /// Multiplying by these gathers, and adds up, the lowest bits of eight bytes in the highest.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    const ADD_UP: u64 = 0x0101_0101_0101_0101;
    let (mut count, mut first) = (0, [0; 8]);
    for eight in marks.as_chunks_mut::<8>().0 {
        let word = u64::from_le_bytes(std::mem::take(eight));
        let set = &SET_BITS[(word.wrapping_mul(GATHER) >> 56) as usize];
        let found: [Rank; 8] = std::array::from_fn(|lane| set[lane].wrapping_add(first[lane]));
        positions[count..count + 8].copy_from_slice(&found);
        count += (word.wrapping_mul(ADD_UP) >> 56) as usize;
        first = first.map(|position: Rank| position.wrapping_add(8));
    }
    &positions[..count]
}

/// For each byte, the positions of its set bits.
static SET_BITS: [[Rank; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1usize << bit) - 1)).count_ones() as usize] = bit as Rank;
        }
        entry += 1;
    }
    table
};

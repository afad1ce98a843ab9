//! Points ordered so that each run of eight is a compact leaf of a k-d tree. Like a space-filling
//! curve, this keeps neighbours together in memory; unlike one, it never jumps within a run.

use std::num::NonZero;
use std::ops::Range;

use vote_core::Rows;

use super::LANES;

pub(in crate::engine) struct Cloud {
    pub(super) dimension: usize,
    pub(super) points: Vec<Point>,
    /// The bounds of each node, a parent between its children. Leaf `i` is node `2 * i`.
    nodes: Vec<Bounds>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    pub(super) at: [f64; 3],
    /// Its position among the points as they were given.
    pub(super) given: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Bounds {
    pub(super) low: [f64; 3],
    pub(super) high: [f64; 3],
}

impl Bounds {
    #[inline]
    pub(super) fn of(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let mut bounds = Self { low: [f64::MAX; 3], high: [f64::MIN; 3] };
        for at in points {
            for (axis, value) in at.into_iter().enumerate() {
                bounds.low[axis] = if value < bounds.low[axis] { value } else { bounds.low[axis] };
                bounds.high[axis] =
                    if value > bounds.high[axis] { value } else { bounds.high[axis] };
            }
        }
        bounds
    }

    #[inline]
    pub(super) fn squared_gap(&self, other: &Self) -> f64 {
        let gap = |axis: usize| {
            let (before, after) =
                (self.low[axis] - other.high[axis], other.low[axis] - self.high[axis]);
            let gap = if before > after { before } else { after };
            if gap > 0.0 { gap * gap } else { 0.0 }
        };
        gap(0) + gap(1) + gap(2)
    }

    /// The longest side's axis and length.
    pub(super) fn longest(&self) -> (usize, f64) {
        let sides = (0..3).map(|axis| (axis, self.high[axis] - self.low[axis]));
        sides.fold((0, 0.0), |longest, side| if side.1 > longest.1 { side } else { longest })
    }
}

impl Cloud {
    /// `rows` are finite, with two or three coordinates.
    pub(in crate::engine) fn new(rows: Rows) -> Self {
        let mut points: Vec<Point> =
            rows.iter().zip(0..).map(|(row, given)| Point { at: padded(row), given }).collect();
        let mut nodes =
            vec![Bounds::default(); (2 * points.len().div_ceil(LANES)).saturating_sub(1)];
        if !points.is_empty() {
            arrange(&mut points, &mut nodes);
        }
        Self { dimension: rows.width(), points, nodes }
    }

    /// Adds to `found` the leaves that come within the root of `squared_reach` of `bounds`.
    pub(super) fn leaves_near(&self, bounds: &Bounds, squared_reach: f64, found: &mut Vec<usize>) {
        self.visit(0..self.nodes.len().div_ceil(2), bounds, squared_reach, found);
    }

    #[inline]
    pub(super) fn leaf(&self, leaf: usize) -> (Range<usize>, &Bounds) {
        (leaf * LANES..self.points.len().min((leaf + 1) * LANES), &self.nodes[2 * leaf])
    }

    /// The given positions of the `count` points nearest to `row`, nearest first.
    pub(in crate::engine) fn nearest(&self, row: &[f64], count: NonZero<usize>) -> Vec<u32> {
        let place = Bounds::of([padded(row)]);
        // Any `count` points bound the distance, and those of a node around the place bound it well.
        let mut leaves = 0..self.nodes.len().div_ceil(2);
        while leaves.len() / 2 * LANES >= count.get() + LANES {
            let [left, right] = halves(&leaves);
            let gap = |half: &Range<usize>| self.nodes[node_of(half)].squared_gap(&place);
            leaves = if gap(&left) <= gap(&right) { left } else { right };
        }
        let nearest_in = |leaves: &mut dyn Iterator<Item = usize>| {
            let points = leaves.flat_map(|leaf| &self.points[self.leaf(leaf).0]);
            let mut found: Vec<(u64, u32)> = points
                .map(|p| (Bounds::of([p.at]).squared_gap(&place).to_bits(), p.given))
                .collect();
            if found.len() > count.get() {
                found.select_nth_unstable(count.get());
                found.truncate(count.get());
            }
            found.sort_unstable();
            found
        };
        let (squared_reach, mut near) =
            (nearest_in(&mut leaves).last().map_or(0, |last| last.0), Vec::new());
        self.leaves_near(&place, f64::from_bits(squared_reach), &mut near);
        nearest_in(&mut near.into_iter()).into_iter().map(|(_, given)| given).collect()
    }

    fn visit(
        &self,
        leaves: Range<usize>,
        bounds: &Bounds,
        squared_reach: f64,
        found: &mut Vec<usize>,
    ) {
        if leaves.is_empty() || self.nodes[node_of(&leaves)].squared_gap(bounds) > squared_reach {
            return;
        }
        match leaves.len() {
            1 => found.push(leaves.start),
            _ => halves(&leaves)
                .into_iter()
                .for_each(|half| self.visit(half, bounds, squared_reach, found)),
        }
    }
}

fn padded(row: &[f64]) -> [f64; 3] {
    [row[0], row[1], row.get(2).copied().unwrap_or(0.0)]
}

#[inline]
fn halves(leaves: &Range<usize>) -> [Range<usize>; 2] {
    let middle = leaves.start + leaves.len() / 2;
    [leaves.start..middle, middle..leaves.end]
}

#[inline]
fn node_of(leaves: &Range<usize>) -> usize {
    2 * (leaves.start + leaves.len() / 2) - usize::from(leaves.len() > 1)
}

/// Orders `points`, fills in their `nodes`, and returns the bounds of all.
fn arrange(points: &mut [Point], nodes: &mut [Bounds]) -> Bounds {
    let left_leaves = points.len().div_ceil(LANES) / 2;
    // A sample is enough to pick the axis.
    let bounds = Bounds::of(points.iter().step_by(points.len() / 64 + 1).map(|point| point.at));
    if left_leaves == 0 {
        nodes[0] = bounds;
        return bounds;
    }
    let axis = bounds.longest().0;
    points.select_nth_unstable_by(left_leaves * LANES, |a, b| {
        a.at[axis].partial_cmp(&b.at[axis]).unwrap_or(std::cmp::Ordering::Equal)
    });
    let is_large = points.len() > 4096;
    let (left, right) = points.split_at_mut(left_leaves * LANES);
    let (left_nodes, rest) = nodes.split_at_mut(2 * left_leaves - 1);
    let (own, right_nodes) = rest.split_at_mut(1);
    let (left, right) = match is_large {
        true => rayon::join(|| arrange(left, left_nodes), || arrange(right, right_nodes)),
        false => (arrange(left, left_nodes), arrange(right, right_nodes)),
    };
    own[0] = Bounds::of([left.low, left.high, right.low, right.high]);
    own[0]
}

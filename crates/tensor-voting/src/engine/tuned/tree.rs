//! Points ordered so that each run of eight is a compact leaf of a k-d tree. Like a space-filling
//! curve, this keeps neighbours together in memory; unlike one, it never jumps within a run.

use std::num::NonZero;
use std::ops::Range;

use rayon::prelude::*;
use vote_core::Rows;

use super::{LANES, by_axis};

pub(in crate::engine) struct Tree {
    pub(in crate::engine) dimension: usize,
    pub(in crate::engine) frame: Frame,
    pub(in crate::engine) sites: Vec<Site>,
    /// The row that each site came from.
    pub(in crate::engine) given: Vec<u32>,
    /// A parent lies between its children. Leaf `i` is node `2 * i`.
    nodes: Vec<Node>,
}

/// An origin and a unit of length that keep squared distances within the range of `f32`.
#[derive(Debug, Clone, Copy)]
pub(in crate::engine) struct Frame {
    origin: [f64; 3],
    pub(in crate::engine) unit: f64,
}

/// A place, as the sum of two `f32` vectors. The offset between two sites is then as exact as `f32`
/// allows, however far both are from the origin.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::engine) struct Site {
    pub(super) coarse: [f32; 3],
    pub(super) fine: [f32; 3],
}

/// The box around some leaves.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Node {
    pub(super) center: Site,
    pub(super) half_sides: [f32; 3],
    pub(super) squared_radius: f32,
    /// The mean of its points, from the centre.
    pub(super) mean: [f32; 3],
}

/// A run of leaves that make up one node.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) first: u32,
    pub(super) leaves: u32,
}

#[derive(Clone, Copy)]
struct Point {
    at: [f64; 3],
    given: u32,
}

#[derive(Clone, Copy)]
struct Bounds {
    low: [f64; 3],
    high: [f64; 3],
}

impl Tree {
    /// A tree of the finite rows at `chosen`, which have two or three coordinates.
    pub(in crate::engine) fn new(rows: Rows, chosen: &[u32], frame: Frame) -> Self {
        let point = |&given: &u32| Point { at: frame.local(rows.row(given as usize)), given };
        let mut points: Vec<Point> = chosen.par_iter().map(point).collect();
        let mut nodes = vec![Node::default(); (2 * points.len().div_ceil(LANES)).saturating_sub(1)];
        if !points.is_empty() {
            arrange(&mut points, &mut nodes);
        }
        let given = points.par_iter().map(|point| point.given).collect();
        let sites = points.par_iter().map(|point| Site::new(point.at)).collect();
        Self { dimension: rows.width(), frame, sites, given, nodes }
    }

    /// A tree of all `rows`.
    pub(in crate::engine) fn of_all(rows: Rows, frame: Frame) -> Self {
        Self::new(rows, &(0..rows.len() as u32).collect::<Vec<_>>(), frame)
    }

    /// Frees what only searches need. They find nothing afterwards.
    pub(in crate::engine) fn drop_nodes(&mut self) {
        self.nodes = Vec::new();
    }

    /// The rows of the `count` points nearest to `row`, nearest first.
    pub(in crate::engine) fn nearest_rows(&self, row: &[f64], count: NonZero<usize>) -> Vec<u32> {
        let found = self.nearest(&Site::new(self.frame.local(row)), count.get());
        found.into_iter().map(|site| self.given[site]).collect()
    }

    /// The `count` sites nearest to `place`, nearest first.
    pub(in crate::engine) fn nearest(&self, place: &Site, count: usize) -> Vec<usize> {
        let gap = |span: Span| {
            let node = self.node(span);
            let offset = place.minus(&node.center);
            squared(by_axis(|axis| (offset[axis].abs() - node.half_sides[axis]).max(0.0)))
        };
        let mut found = Vec::new();
        let mut limit = f32::INFINITY;
        let mut waiting: Vec<Span> = self.root().into_iter().collect();
        while let Some(span) = waiting.pop() {
            if gap(span) >= limit {
                continue;
            }
            if span.leaves > 1 {
                let [left, right] = span.halves();
                waiting.extend(if gap(left) <= gap(right) { [right, left] } else { [left, right] });
                continue;
            }
            let ranked = |site: usize| {
                (squared(place.minus(&self.sites[site])).to_bits(), self.given[site], site)
            };
            found.extend(self.members(span).map(ranked));
            if found.len() > 2 * count {
                limit = f32::from_bits(found.select_nth_unstable(count).1.0);
                found.truncate(count);
            }
        }
        found.sort_unstable();
        found.into_iter().take(count).map(|(.., site)| site).collect()
    }

    #[inline]
    pub(super) fn root(&self) -> Option<Span> {
        let leaves = self.nodes.len().div_ceil(2) as u32;
        (leaves > 0).then_some(Span { first: 0, leaves })
    }

    #[inline]
    pub(super) fn node(&self, span: Span) -> &Node {
        &self.nodes[2 * (span.first + span.leaves / 2) as usize - usize::from(span.leaves > 1)]
    }

    #[inline]
    pub(super) fn members(&self, Span { first, leaves }: Span) -> Range<usize> {
        first as usize * LANES..self.sites.len().min((first + leaves) as usize * LANES)
    }
}

impl Frame {
    /// Centred on the finite rows at `chosen`, and as large as they typically are. Medians keep a
    /// wild point from costing the rest their digits.
    pub(in crate::engine) fn around(
        rows: Rows,
        chosen: impl ExactSizeIterator<Item = usize>,
    ) -> Self {
        let step = chosen.len() / 101 + 1;
        let sample: Vec<[f64; 3]> = chosen.step_by(step).map(|row| padded(rows.row(row))).collect();
        let median = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied()
        };
        let origin =
            by_axis(|axis| median(sample.iter().map(|at| at[axis]).collect()).unwrap_or_default());
        let distance =
            |at: &[f64; 3]| (0..3).map(|axis| (at[axis] - origin[axis]).abs()).fold(0.0, f64::max);
        let spread = median(sample.iter().map(distance).filter(|far| far.is_normal()).collect());
        // A power of two divides exactly.
        Self { origin, unit: spread.map_or(1.0, |spread| spread.log2().floor().exp2()) }
    }

    pub(in crate::engine) fn with_unit(self, unit: f64) -> Self {
        Self { unit, ..self }
    }

    /// `length` in this frame's unit.
    pub(in crate::engine) fn length(&self, length: f64) -> f32 {
        (length / self.unit).clamp(1e-15, 1e17) as f32
    }

    #[inline]
    fn local(&self, row: &[f64]) -> [f64; 3] {
        let at = padded(row);
        by_axis(|axis| ((at[axis] - self.origin[axis]) / self.unit).clamp(-1e17, 1e17))
    }
}

impl Site {
    #[inline]
    fn new(at: [f64; 3]) -> Self {
        let coarse = by_axis(|axis| at[axis] as f32);
        Self { coarse, fine: by_axis(|axis| (at[axis] - f64::from(coarse[axis])) as f32) }
    }

    /// The offset from `other` to this.
    #[inline]
    pub(in crate::engine) fn minus(&self, other: &Self) -> [f32; 3] {
        by_axis(|axis| {
            (self.coarse[axis] - other.coarse[axis]) + (self.fine[axis] - other.fine[axis])
        })
    }
}

impl Span {
    #[inline]
    pub(super) fn halves(self) -> [Self; 2] {
        let left = Self { first: self.first, leaves: self.leaves / 2 };
        [left, Self { first: self.first + left.leaves, leaves: self.leaves - left.leaves }]
    }
}

impl Bounds {
    #[inline]
    fn of(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let mut bounds = Self { low: [f64::MAX; 3], high: [f64::MIN; 3] };
        for at in points {
            let Self { low, high } = bounds;
            bounds.low = by_axis(|axis| if at[axis] < low[axis] { at[axis] } else { low[axis] });
            bounds.high = by_axis(|axis| if at[axis] > high[axis] { at[axis] } else { high[axis] });
        }
        bounds
    }

    fn longest_axis(&self) -> usize {
        let side = |axis: usize| self.high[axis] - self.low[axis];
        (1..3).fold(0, |longest, axis| if side(axis) > side(longest) { axis } else { longest })
    }

    /// The node of `count` points that add up to `sum`.
    fn node(&self, sum: [f64; 3], count: usize) -> Node {
        let center = by_axis(|axis| 0.5 * (self.low[axis] + self.high[axis]));
        // A little wide, so that rounding cannot hide a point.
        let half_sides = by_axis(|axis| (self.high[axis] - center[axis]) as f32 * 1.000_001);
        Node {
            center: Site::new(center),
            half_sides,
            squared_radius: squared(half_sides),
            mean: by_axis(|axis| (sum[axis] / count as f64 - center[axis]) as f32),
        }
    }
}

#[inline]
fn squared([x, y, z]: [f32; 3]) -> f32 {
    x * x + y * y + z * z
}

#[inline]
fn padded(row: &[f64]) -> [f64; 3] {
    [row[0], row[1], row.get(2).copied().unwrap_or(0.0)]
}

/// Orders `points` and fills in their `nodes`. Returns their bounds and their sum.
fn arrange(points: &mut [Point], nodes: &mut [Node]) -> (Bounds, [f64; 3]) {
    let count = points.len();
    let left_leaves = count.div_ceil(LANES) / 2;
    // A sample is enough to pick the axis.
    let bounds = Bounds::of(points.iter().step_by(count / 32 + 1).map(|point| point.at));
    if left_leaves == 0 {
        let sum = by_axis(|axis| points.iter().map(|point| point.at[axis]).sum());
        nodes[0] = bounds.node(sum, count);
        return (bounds, sum);
    }
    let middle = left_leaves * LANES;
    match bounds.longest_axis() {
        0 => split::<0>(points, middle),
        1 => split::<1>(points, middle),
        _ => split::<2>(points, middle),
    }
    let (left, right) = points.split_at_mut(middle);
    let (left_nodes, rest) = nodes.split_at_mut(2 * left_leaves - 1);
    let (own, right_nodes) = rest.split_at_mut(1);
    let ((left, left_sum), (right, right_sum)) = match count > 4096 {
        true => rayon::join(|| arrange(left, left_nodes), || arrange(right, right_nodes)),
        false => (arrange(left, left_nodes), arrange(right, right_nodes)),
    };
    let bounds = Bounds::of([left.low, left.high, right.low, right.high]);
    let sum = by_axis(|axis| left_sum[axis] + right_sum[axis]);
    own[0] = bounds.node(sum, count);
    (bounds, sum)
}

fn split<const AXIS: usize>(points: &mut [Point], middle: usize) {
    points.select_nth_unstable_by(middle, |a, b| match a.at[AXIS] < b.at[AXIS] {
        true => std::cmp::Ordering::Less,
        false => a.at[AXIS].partial_cmp(&b.at[AXIS]).unwrap_or(std::cmp::Ordering::Equal),
    });
}

//! The tree as Hough transforms use it: large leaves, searched by the distance to a shape.

use std::array::from_fn;
use std::ops::Range;

use super::nodes::KdTree;
use super::order::{Bounds, Key, arrange};
use crate::linear::{dot, length, minus};
use crate::quantile::sortable;

/// The items in a leaf.
pub(crate) const BLOCK: usize = 32;
/// About how many items tell the longest side of a node.
const SIDE_SAMPLE: usize = 12;

pub(crate) type BlockTree<const N: usize> = KdTree<Cuboid<N>, BLOCK>;

/// The box around some items.
pub(crate) struct Cuboid<const N: usize> {
    center: [f64; N],
    half_sides: [f64; N],
    radius: f64,
}

/// A rough place and a position in the list. These are much quicker to move than the items.
struct Rough<const N: usize>([i32; N], u32);

impl<const N: usize> BlockTree<N> {
    /// Orders `items` so that neighbours in the list are neighbours in space.
    pub(crate) fn arranging<T: Copy>(items: &mut Vec<T>, at: impl Fn(&T) -> [f64; N]) -> Self {
        let order = Self::order(items.len(), |position| at(&items[position]));
        *items = order.map(|position| items[position]).collect();
        Self::over(items, &at)
    }

    /// The positions of so many items, in the order that [`Self::arranging`] would give them.
    pub(crate) fn order(
        count: usize,
        at: impl Fn(usize) -> [f64; N],
    ) -> impl ExactSizeIterator<Item = usize> {
        let origin = if count > 0 { at(count / 2) } else { [0.0; N] };
        let key = |position: usize| {
            let (offset, mut key) = (minus(at(position), origin), [0; N]);
            (0..N).for_each(|axis| key[axis] = sortable((offset[axis] as f32).to_bits() as i32));
            Rough(key, position as u32)
        };
        let mut keys: Vec<_> = (0..count).map(key).collect();
        arrange(&mut keys);
        keys.into_iter().map(|Rough(_, position)| position as usize)
    }

    /// Leaves `items` in their order.
    pub(crate) fn over<T>(items: &[T], at: impl Fn(&T) -> [f64; N] + Copy) -> Self {
        Self::new(items, at, |&Bounds { low, high }, _, _| {
            let center = from_fn(|i| low[i].midpoint(high[i]));
            let half_sides = minus(high, center);
            Cuboid { center, half_sides, radius: length(half_sides) }
        })
    }

    /// Visits, in order, the leaves that may be within `reach` of something. `clearance` is at most
    /// the distance from that to a point.
    #[inline]
    pub(crate) fn within(
        &self,
        reach: f64,
        clearance: impl Fn([f64; N]) -> f64,
        visit: impl FnMut(Range<usize>),
    ) {
        self.in_order(|cuboid| clearance(cuboid.center) > cuboid.radius + reach, visit);
    }

    /// The positions of the `K` items nearest to `point`, with the furthest last. There must be that many.
    #[inline]
    pub(crate) fn nearest<const K: usize>(
        &self,
        point: [f64; N],
        at: impl Fn(usize) -> [f64; N],
    ) -> [usize; K] {
        const DISTANCE: u64 = u64::MAX << u32::BITS;
        const { assert!(K <= BLOCK) };
        // A distance in the upper half and a position in the lower, so that whole numbers are compared.
        let (mut keys, mut count) = ([0u64; 2 * BLOCK + 1], 0);
        let mut bound = u64::MAX;
        self.around(point, |block| {
            let before = count;
            for position in block {
                let offset = minus(at(position), point);
                keys[count] = dot(offset, offset).to_bits() & DISTANCE | position as u64;
                count += usize::from(keys[count] < bound);
            }
            if count > before && count >= K {
                bound = *keys[..count].select_nth_unstable(K - 1).1;
                count = K;
            }
            if count < K { f64::INFINITY } else { f64::from_bits(bound & DISTANCE) }
        });
        from_fn(|rank| (keys[rank] & !DISTANCE) as usize)
    }

    /// [`Self::nearest_first`], by the squared distance from `point`.
    pub(crate) fn around(&self, point: [f64; N], visit: impl FnMut(Range<usize>) -> f64) {
        let squared_distance = |cuboid: &Cuboid<N>| {
            let mut outside = minus(point, cuboid.center);
            for (part, half_side) in outside.iter_mut().zip(cuboid.half_sides) {
                *part = (part.abs() - half_side).max(0.0);
            }
            dot(outside, outside)
        };
        self.nearest_first(f64::INFINITY, squared_distance, visit);
    }
}

impl<const N: usize> Key<N> for Rough<N> {
    type Coordinate = i32;
    const LEAF: usize = BLOCK;

    fn sample_step(count: usize) -> usize {
        count / SIDE_SAMPLE
    }

    fn place(&self) -> [f64; N] {
        from_fn(|axis| f32::from_bits(sortable(self.0[axis]) as u32).into())
    }

    fn along(&self, axis: usize) -> i32 {
        self.0[axis]
    }
}

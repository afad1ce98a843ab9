//! A k-d tree over a list, which it puts in order so that each leaf is a block of the list.

use std::array::from_fn;
use std::ops::Range;

use crate::linear::{dot, length, minus};

/// The items in a leaf.
pub(crate) const BLOCK: usize = 32;

pub(crate) struct Tree<const N: usize> {
    /// Each node is followed by its first child.
    nodes: Vec<Node<N>>,
}

/// The box around some items.
struct Node<const N: usize> {
    center: [f64; N],
    half_sides: [f64; N],
    radius: f64,
    items: Range<usize>,
    /// The first node that is not below this one.
    next: usize,
}

type Corners<const N: usize> = [[f64; N]; 2];

impl<const N: usize> Tree<N> {
    /// Orders `items` so that neighbours in the list are neighbours in space.
    pub(crate) fn arranging<T: Copy>(
        items: &mut Vec<T>,
        at: impl Fn(&T) -> [f64; N] + Copy,
    ) -> Self {
        let order = Self::order(items.len(), |position| at(&items[position]));
        *items = order.map(|position| items[position]).collect();
        Self::over(items, at)
    }

    /// The positions of so many items, in the order that [`Self::arranging`] would give them.
    pub(crate) fn order(
        count: usize,
        at: impl Fn(usize) -> [f64; N],
    ) -> impl ExactSizeIterator<Item = usize> {
        // Small keys are much quicker to move than the items, and need not be exact.
        let origin = if count > 0 { at(count / 2) } else { [0.0; N] };
        let key = |position: usize| {
            let (offset, mut key) = (minus(at(position), origin), [0; N]);
            (0..N).for_each(|axis| key[axis] = in_order((offset[axis] as f32).to_bits() as i32));
            (key, position as u32)
        };
        let mut keys: Vec<_> = (0..count).map(key).collect();
        arrange(&mut keys);
        keys.into_iter().map(|(_, position)| position as usize)
    }

    /// Leaves `items` in their order. It answers rightly, but may not skip much.
    pub(crate) fn over<T>(items: &[T], at: impl Fn(&T) -> [f64; N] + Copy) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(2 * items.len().div_ceil(BLOCK)) };
        if !items.is_empty() {
            tree.add(items, 0, at);
        }
        tree
    }

    fn add<T>(
        &mut self,
        items: &[T],
        first: usize,
        at: impl Fn(&T) -> [f64; N] + Copy,
    ) -> Corners<N> {
        let own = self.nodes.len();
        let range = first..first + items.len();
        let [center, half_sides] = [[0.0; N]; 2];
        self.nodes.push(Node { center, half_sides, radius: 0.0, items: range, next: 0 });
        let [low, high] = match middle(items.len()) {
            0 => corners(items.iter().map(at)),
            middle => {
                let left = self.add(&items[..middle], first, at);
                let right = self.add(&items[middle..], first + middle, at);
                corners(left.into_iter().chain(right))
            }
        };
        let next = self.nodes.len();
        let node = &mut self.nodes[own];
        node.center = from_fn(|i| low[i].midpoint(high[i]));
        node.half_sides = minus(high, node.center);
        node.radius = length(node.half_sides);
        node.next = next;
        [low, high]
    }

    /// Visits, in order, the leaves that may be within `reach` of something. `clearance` is at most
    /// the distance from that to a point.
    #[inline]
    pub(crate) fn within(
        &self,
        reach: f64,
        clearance: impl Fn([f64; N]) -> f64,
        mut visit: impl FnMut(Range<usize>),
    ) {
        let mut position = 0;
        while let Some(node) = self.nodes.get(position) {
            if clearance(node.center) > node.radius + reach {
                position = node.next;
                continue;
            }
            position += 1;
            if node.next == position {
                visit(node.items.clone());
            }
        }
    }

    /// Visits leaves, the nearer to `point` first. `visit` answers with the squared distance from
    /// which on they are of no more interest.
    pub(crate) fn around(&self, point: [f64; N], mut visit: impl FnMut(Range<usize>) -> f64) {
        if !self.nodes.is_empty() {
            self.descend(0, point, f64::INFINITY, &mut visit);
        }
    }

    fn descend(
        &self,
        position: usize,
        point: [f64; N],
        mut bound: f64,
        visit: &mut impl FnMut(Range<usize>) -> f64,
    ) -> f64 {
        let node = &self.nodes[position];
        if node.next == position + 1 {
            return visit(node.items.clone());
        }
        let mut children = [position + 1, self.nodes[position + 1].next]
            .map(|child| (self.nodes[child].squared_distance(point), child));
        if children[1].0 < children[0].0 {
            children.reverse();
        }
        for (distance, child) in children {
            if distance < bound {
                bound = self.descend(child, point, bound, visit);
            }
        }
        bound
    }
}

impl<const N: usize> Node<N> {
    #[inline]
    fn squared_distance(&self, point: [f64; N]) -> f64 {
        let mut outside = minus(point, self.center);
        for (part, half_side) in outside.iter_mut().zip(self.half_sides) {
            *part = (part.abs() - half_side).max(0.0);
        }
        dot(outside, outside)
    }
}

/// Where a run of items is halved, which is at a whole block; 0 for a leaf.
fn middle(items: usize) -> usize {
    items.div_ceil(BLOCK) / 2 * BLOCK
}

fn corners<const N: usize>(points: impl Iterator<Item = [f64; N]>) -> Corners<N> {
    let [mut low, mut high] = [[f64::MAX; N], [f64::MIN; N]];
    for at in points {
        for axis in 0..N {
            low[axis] = if at[axis] < low[axis] { at[axis] } else { low[axis] };
            high[axis] = if at[axis] > high[axis] { at[axis] } else { high[axis] };
        }
    }
    [low, high]
}

/// Turns the bits of a float into an integer that sorts as the float does, and back.
#[inline(always)]
fn in_order(bits: i32) -> i32 {
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

/// Halves along the longest side, again and again.
fn arrange<const N: usize>(keys: &mut [([i32; N], u32)]) {
    let middle = middle(keys.len());
    if middle == 0 {
        return;
    }
    let place =
        |key: &([i32; N], u32)| from_fn(|i| f32::from_bits(in_order(key.0[i]) as u32).into());
    let [low, high] = corners::<N>(keys.iter().step_by(keys.len() / 12).map(place));
    let axis = crate::classify::winner(&minus(high, low)) as usize;
    keys.select_nth_unstable_by_key(middle, |key| key.0[axis]);
    let (left, right) = keys.split_at_mut(middle);
    arrange(left);
    arrange(right);
}

//! Searching the tree for eight neighbouring receivers at once, each with a reach of its own.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::LANES;
use super::lanes::{Vector, dot, each_vector};
use super::tree::{Node, Site, Span, Tree};

/// How many nearest neighbours each point keeps.
pub(in crate::engine) const NEIGHBOURS: usize = 8;

/// A node whose radius is under this many sigmas votes as one, as in the Barnes-Hut method. So the
/// voters that a point hears are bounded, whatever the density and the scale.
pub(in crate::engine) const LUMP: f32 = 0.4;

/// A receiver in each lane.
pub(in crate::engine) struct Group<S: Simd> {
    pub(in crate::engine) simd: S,
    coarse: Vector<S>,
    fine: Vector<S>,
    /// Where in the tree its searches start.
    leaf: usize,
}

/// A voter, or a lump of them.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::engine) struct Heard {
    /// For a lump, its mean.
    pub(in crate::engine) site: Site,
    /// For a lump, one of its points.
    pub(in crate::engine) voter: u32,
    pub(in crate::engine) count: f32,
}

/// The nodes that are still to be visited.
struct Waiting {
    spans: [Span; 64],
    len: usize,
}

impl<S: Simd> Group<S> {
    /// The `sites` of leaf number `leaf`. With fewer than eight, the last is repeated.
    #[inline(always)]
    pub(in crate::engine) fn new(simd: S, sites: &[Site], leaf: usize) -> Self {
        let coarse = each_vector(simd, sites, |site| site.coarse);
        Self { simd, coarse, fine: each_vector(simd, sites, |site| site.fine), leaf }
    }

    /// The offsets from `site` to the receivers.
    #[inline(always)]
    pub(in crate::engine) fn minus(&self, site: &Site) -> Vector<S> {
        [
            (self.coarse[0] - site.coarse[0]) + (self.fine[0] - site.fine[0]),
            (self.coarse[1] - site.coarse[1]) + (self.fine[1] - site.fine[1]),
            (self.coarse[2] - site.coarse[2]) + (self.fine[2] - site.fine[2]),
        ]
    }

    /// The voters that are within the root of `squared_reach` of some receiver. A node is lumped if
    /// its squared radius is under `squared_lump` for all that it reaches. `room` is reused.
    #[inline(always)]
    pub(in crate::engine) fn listen<'a>(
        &self,
        tree: &Tree,
        squared_reach: f32x8<S>,
        squared_lump: f32x8<S>,
        room: &'a mut Vec<Heard>,
    ) -> &'a [Heard] {
        let mut count = 0;
        let mut waiting = Waiting::around(tree, self.leaf);
        while let Some(span) = waiting.pop() {
            let node = tree.node(span);
            let reached = self.squared_gap(node).simd_lt(squared_reach);
            if !reached.any_true() {
                continue;
            }
            let is_lump = !(reached & squared_lump.simd_le(node.squared_radius)).any_true();
            if !is_lump && span.leaves > 1 {
                let [left, right] = span.halves();
                waiting.push(right);
                waiting.push(left);
                continue;
            }
            if room.len() < count + LANES {
                room.resize(2 * count + LANES, Heard::default());
            }
            let members = tree.members(span);
            if is_lump {
                let mut site = node.center;
                (0..3).for_each(|axis| site.fine[axis] += node.mean[axis]);
                let voter = members.start.midpoint(members.end) as u32;
                room[count] = Heard { site, voter, count: members.len() as f32 };
                count += 1;
                continue;
            }
            for voter in members {
                let site = &tree.sites[voter];
                let offset = self.minus(site);
                room[count] = Heard { site: *site, voter: voter as u32, count: 1.0 };
                count += usize::from(dot(&offset, &offset).simd_lt(squared_reach).any_true());
            }
        }
        &room[..count]
    }

    /// The squared distances to the nearest other points, nearest first, and which they are. The
    /// receivers are the tree's own. Where points run out, the distance is infinite.
    #[inline(always)]
    pub(in crate::engine) fn nearest(
        &self,
        tree: &Tree,
    ) -> ([f32x8<S>; NEIGHBOURS], [i32x8<S>; NEIGHBOURS]) {
        let leaf = self.leaf;
        let mut waiting = Waiting::around(tree, leaf);
        let far = f32x8::splat(self.simd, f32::INFINITY);
        let mut distances = [far; NEIGHBOURS];
        let mut points = [i32x8::splat(self.simd, (leaf * LANES) as i32); NEIGHBOURS];
        while let Some(span) = waiting.pop() {
            if !self.squared_gap(tree.node(span)).simd_lt(distances[NEIGHBOURS - 1]).any_true() {
                continue;
            }
            if span.leaves > 1 {
                let [left, right] = span.halves();
                let is_before = leaf < span.first as usize;
                waiting.push(if is_before { right } else { left });
                waiting.push(if is_before { left } else { right });
                continue;
            }
            // Most candidates are too far, and sifting them out first spares a branch for each.
            let mut near = [(far, 0); LANES + 1];
            let mut count = 0;
            for point in tree.members(span) {
                let offset = self.minus(&tree.sites[point]);
                let distance = dot(&offset, &offset);
                let distance = distance.simd_gt(0.0).select(distance, far);
                near[count] = (distance, point as i32);
                count += usize::from(distance.simd_lt(distances[NEIGHBOURS - 1]).any_true());
            }
            for &(mut distance, point) in &near[..count] {
                let mut point = i32x8::splat(self.simd, point);
                for rank in 0..NEIGHBOURS {
                    let (kept, kept_point) = (distances[rank], points[rank]);
                    let is_nearer = distance.simd_lt(kept);
                    distances[rank] = kept.min(distance);
                    points[rank] = is_nearer.select(point, kept_point);
                    distance = kept.max(distance);
                    point = is_nearer.select(kept_point, point);
                }
            }
        }
        (distances, points)
    }

    #[inline(always)]
    fn squared_gap(&self, node: &Node) -> f32x8<S> {
        let ([x, y, z], half) = (self.minus(&node.center), &node.half_sides);
        let gap = [
            (x.abs() - half[0]).max(0.0),
            (y.abs() - half[1]).max(0.0),
            (z.abs() - half[2]).max(0.0),
        ];
        dot(&gap, &gap)
    }
}

impl Waiting {
    /// The whole tree, from `leaf` outwards. That spares testing the nodes above the leaf, and
    /// shrinks a search for the nearest points soonest.
    #[inline(always)]
    fn around(tree: &Tree, leaf: usize) -> Self {
        let mut waiting = Self { spans: [Span::default(); 64], len: 0 };
        let Some(mut span) = tree.root() else { return waiting };
        while span.leaves > 1 {
            let [left, right] = span.halves();
            let is_left = leaf < right.first as usize;
            waiting.push(if is_left { right } else { left });
            span = if is_left { left } else { right };
        }
        waiting.push(span);
        waiting
    }

    #[inline(always)]
    fn push(&mut self, span: Span) {
        self.spans[self.len] = span;
        self.len += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Span> {
        self.len = self.len.checked_sub(1)?;
        Some(self.spans[self.len])
    }
}

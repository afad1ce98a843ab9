//! Searching the tree for eight neighbouring receivers at once, each with a reach of its own.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::lanes::{LANES, Vector, dot, each_vector};
use super::sites::Site;
use super::tree::{SiteBox, SiteTree};

/// How many nearest neighbours each point keeps.
pub(crate) const NEIGHBOURS: usize = 8;

/// A node whose radius is under this many sigmas votes as one, as in the Barnes-Hut method. So the
/// voters that a point hears are bounded, whatever the density and the scale.
pub(crate) const LUMP: f32 = 0.4;

/// A receiver in each lane.
pub(crate) struct Group<S: Simd> {
    pub(crate) simd: S,
    coarse: Vector<S>,
    fine: Vector<S>,
    /// Where in the tree its searches start.
    first: usize,
}

/// A voter, or a lump of them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Heard {
    /// For a lump, its mean.
    pub(crate) site: Site,
    /// For a lump, one of its points.
    pub(crate) voter: u32,
    pub(crate) count: f32,
}

impl<S: Simd> Group<S> {
    /// The eight `sites` from `first` on. With fewer, the last is repeated.
    #[inline(always)]
    pub(crate) fn new(simd: S, sites: &[Site], first: usize) -> Self {
        let sites = &sites[first..sites.len().min(first + LANES)];
        let coarse = each_vector(simd, sites, |site| site.coarse);
        Self { simd, coarse, fine: each_vector(simd, sites, |site| site.fine), first }
    }

    /// The offsets from `site` to the receivers.
    #[inline(always)]
    pub(crate) fn minus(&self, site: &Site) -> Vector<S> {
        [
            (self.coarse[0] - site.coarse[0]) + (self.fine[0] - site.fine[0]),
            (self.coarse[1] - site.coarse[1]) + (self.fine[1] - site.fine[1]),
            (self.coarse[2] - site.coarse[2]) + (self.fine[2] - site.fine[2]),
        ]
    }

    /// The voters that are within the root of `squared_reach` of some receiver. A node is lumped if
    /// its squared radius is under `squared_lump` for all that it reaches. `room` is reused.
    #[inline(always)]
    pub(crate) fn listen<'a>(
        &self,
        tree: &SiteTree,
        squared_reach: f32x8<S>,
        squared_lump: f32x8<S>,
        room: &'a mut Vec<Heard>,
    ) -> &'a [Heard] {
        let mut count = 0;
        let mut walk = tree.nodes.outwards_from(self.first);
        while let Some(node) = walk.pop() {
            let (cell, members) = (&node.contents, node.items());
            let reached = self.squared_gap(cell).simd_lt(squared_reach);
            if !reached.any_true() {
                continue;
            }
            let is_lump = !(reached & squared_lump.simd_le(cell.squared_radius)).any_true();
            if !is_lump && walk.descend(|_| false) {
                continue;
            }
            if room.len() < count + LANES {
                room.resize(2 * count + LANES, Heard::default());
            }
            if is_lump {
                let mut site = cell.center;
                (0..3).for_each(|axis| site.fine[axis] += cell.mean[axis]);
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
    pub(crate) fn nearest(
        &self,
        tree: &SiteTree,
    ) -> ([f32x8<S>; NEIGHBOURS], [i32x8<S>; NEIGHBOURS]) {
        let mut walk = tree.nodes.outwards_from(self.first);
        let far = f32x8::splat(self.simd, f32::INFINITY);
        let mut distances = [far; NEIGHBOURS];
        let mut points = [i32x8::splat(self.simd, self.first as i32); NEIGHBOURS];
        while let Some(node) = walk.pop() {
            let is_near = self.squared_gap(&node.contents).simd_lt(distances[NEIGHBOURS - 1]);
            if !is_near.any_true() || walk.descend(|left| self.first >= left.start) {
                continue;
            }
            // Most candidates are too far, and sifting them out first spares a branch for each.
            let mut near = [(far, 0); LANES + 1];
            let mut count = 0;
            for point in node.items() {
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
    fn squared_gap(&self, cell: &SiteBox) -> f32x8<S> {
        let ([x, y, z], [a, b, c]) = (self.minus(&cell.center), cell.half_sides);
        let gap = [(x.abs() - a).max(0.0), (y.abs() - b).max(0.0), (z.abs() - c).max(0.0)];
        dot(&gap, &gap)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use vote_core::linear::{length, plus_scaled};

    use super::*;
    use crate::engine::vectorised::plain;

    #[test]
    fn lumps_keep_the_number_and_the_sum_of_their_points() {
        let (tree, mut room) = (plain::sheet(3), Vec::new());
        let heard = dispatch!(vote_core::simd::level(), simd => {
            let [reach, lump] = [1e4, 16.0].map(|squared| f32x8::splat(simd, squared));
            Group::new(simd, &tree.sites, 80).listen(&tree, reach, lump, &mut room)
        });
        assert!(heard.len() < tree.sites.len() / 8);
        assert_eq!(heard.iter().map(|lump| lump.count).sum::<f32>(), tree.sites.len() as f32);
        let sum = plain::offsets(&tree, 0).fold([0.0; 3], |sum, one| plus_scaled(sum, one, 1.0));
        let rest = heard.iter().fold(sum, |rest, lump| {
            plus_scaled(rest, lump.site.minus(&tree.sites[0]).map(f64::from), lump.count.into())
        });
        assert!(length(rest) < 1e-5 * length(sum));
    }
}

//! How surely neighbouring points face the same way.

use super::pieces::{CLEAR, Link, Member, Pieces, pool};
use super::thin_walls::Wall;
use crate::engine::scale_selection::{Adjacent, Patch};
use crate::engine::vectorised::{Decomposed, SiteTree, by_axis, dot};

/// The most points in a facet.
pub(super) const BLOCK: usize = 256;
/// The agreement that joins two points into a facet.
const SURE: f32 = 0.9;
/// The nearest few neighbours are enough to hold a facet together, and to link a formless point.
const FACET_NEIGHBOURS: usize = 5;
const FORMLESS_NEIGHBOURS: usize = 3;
/// The roughness at which a normal counts for half, and what that of a stray or a curve counts for.
const HALF_TRUSTED: f32 = 0.5;
const LEAST_TRUST: f32 = 0.01;
/// The direction of a chord counts for half if its squared length is this many times the noise.
const NOISY_CHORD: f32 = 4.0;

pub(super) struct Graph<'a> {
    pub(super) tree: &'a SiteTree,
    pub(super) neighbours: &'a [Adjacent],
    pub(super) patches: &'a [Patch],
    pub(super) tensors: &'a [Decomposed],
}

impl Graph<'_> {
    #[inline]
    pub(super) fn normal(&self, point: usize) -> [f32; 3] {
        self.tensors[point].vectors[0]
    }

    /// From -1 to 1: how sure it is that two normals face the same way. One is mirrored in the
    /// bisector of the points first (Xie and others, 2003), which is right across sharp edges too.
    #[inline(always)]
    fn agreement(&self, a: usize, b: usize) -> f32 {
        let (one, other) = (&self.patches[a], &self.patches[b]);
        let offset = self.tree.sites[a].minus(&self.tree.sites[b]);
        let chord = by_axis(|axis| offset[axis] - one.lift[axis] + other.lift[axis]);
        let length =
            dot(chord, chord) + NOISY_CHORD * (one.noise() + other.noise()) + f32::MIN_POSITIVE;
        let (n, m) = (self.normal(a), self.normal(b));
        let trust = |patch: &Patch| match patch.is_stray || patch.is_curve {
            true => LEAST_TRUST,
            false => 1.0 / (1.0 + (patch.roughness / HALF_TRUSTED).powi(2)),
        };
        (dot(n, m) - 2.0 * dot(n, chord) * dot(m, chord) / length) * trust(one) * trust(other)
    }

    /// Joins the points from `first` on with those of them that they surely agree with.
    pub(super) fn facets(&self, first: usize, out: &mut [Member]) {
        let mut facets = Pieces::apart(out.len());
        for point in 0..out.len() {
            for &other in &self.neighbours[first + point][..FACET_NEIGHBOURS] {
                let other = (other as usize).wrapping_sub(first);
                if other < out.len() && facets.find(point).root != facets.find(other).root {
                    let agreement = self.agreement(first + point, first + other);
                    if agreement.abs() > SURE {
                        facets.join(point, other, agreement < 0.0);
                    }
                }
            }
        }
        for (point, out) in out.iter_mut().enumerate() {
            let member = facets.find(point);
            *out = Member { root: first as u32 + member.root, ..member };
        }
    }

    /// The links that oppose the two faces of `wall`.
    pub(super) fn links_through(&self, wall: &Wall, members: &[Member]) -> Vec<Link> {
        let link = |&[a, b]: &[usize; 2]| {
            let agreement = -dot(self.normal(a), self.normal(b));
            Link::between(members[a], members[b], agreement * wall.weight(), wall.weight())
        };
        wall.pairs.iter().map(link).collect()
    }

    /// The links from the block that starts at `first`.
    pub(super) fn links(&self, first: usize, members: &[Member], is_terrain: bool) -> Vec<Link> {
        let mut links = Vec::new();
        for point in first..members.len().min(first + BLOCK) {
            let own = members[point];
            // A stray follows one neighbour, so that it cannot be a bridge. Foliage has no side to
            // agree on, and its links would take more memory than all else.
            let patch = &self.patches[point];
            let most = match (patch.is_stray, patch.is_formless()) {
                (true, _) | (_, true) if is_terrain => 0,
                (true, _) => 1,
                (_, true) => FORMLESS_NEIGHBOURS,
                _ => usize::MAX,
            };
            let others = self.neighbours[point].iter().map(|&other| other as usize);
            let others = others.filter(|&other| !self.patches[other].is_stray);
            for other in others.take(most) {
                let theirs = members[other];
                if theirs.root == own.root {
                    continue;
                }
                let agreement = self.agreement(point, other);
                if !is_terrain || agreement.abs() > CLEAR {
                    links.push(Link::between(own, theirs, agreement, 1.0));
                }
            }
        }
        links.sort_unstable_by_key(Link::key);
        pool(&mut links);
        links.retain(|link| !is_terrain || link.pairs > 1.0);
        links
    }
}

//! Pieces of surface whose normals agree, and the links along which they join.

use rayon::prelude::*;

/// The mean agreement of a clear link, were it to have this many more pairs that say nothing.
pub(super) const CLEAR: f32 = 0.3;
const SILENT_PAIRS: f32 = 4.0;

/// A union-find forest that also knows which points face against their piece's root.
pub(super) struct Pieces(pub(super) Vec<Member>);

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Member {
    pub(super) root: u32,
    pub(super) is_flipped: bool,
}

impl Pieces {
    pub(super) fn apart(count: usize) -> Self {
        Self((0..count as u32).map(|root| Member { root, is_flipped: false }).collect())
    }

    #[inline]
    pub(super) fn find(&mut self, point: usize) -> Member {
        let mut found = Member { root: point as u32, is_flipped: false };
        loop {
            let parent = self.0[found.root as usize];
            let above = self.0[parent.root as usize];
            let (root, is_flipped) = (above.root, parent.is_flipped ^ above.is_flipped);
            self.0[found.root as usize] = Member { root, is_flipped };
            found = Member { root, is_flipped: found.is_flipped ^ is_flipped };
            if above.root == parent.root {
                return found;
            }
        }
    }

    pub(super) fn join(&mut self, a: usize, b: usize, are_opposed: bool) {
        let (a, b) = (self.find(a), self.find(b));
        if a.root != b.root {
            let is_flipped = a.is_flipped ^ b.is_flipped ^ are_opposed;
            self.0[a.root.max(b.root) as usize] = Member { root: a.root.min(b.root), is_flipped };
        }
    }

    /// Makes `links` those between the pieces as they are now.
    pub(super) fn update(&mut self, links: &mut Vec<Link>) {
        links.retain_mut(|link| {
            let (a, b) = (self.find(link.ends[0] as usize), self.find(link.ends[1] as usize));
            *link = Link::between(a, b, link.sum, link.pairs);
            a.root != b.root
        });
        links.par_sort_by_key(Link::key);
        pool(links);
    }

    /// Joins each piece along the strongest of its `links`. Returns whether there were any.
    pub(super) fn join_strongest<'a>(
        &mut self,
        mut links: impl Iterator<Item = &'a Link> + Clone,
    ) -> bool {
        let strength = |link: &Link| link.sum.abs().max(0.0);
        let mut strongest = vec![0.0f32; self.0.len()];
        for link in links.clone() {
            for end in link.ends {
                strongest[end as usize] = strongest[end as usize].max(strength(link));
            }
        }
        for link in links.clone() {
            let [a, b] = link.ends.map(|end| end as usize);
            if strength(link) >= strongest[a].min(strongest[b]) {
                self.join(a, b, link.sum < 0.0);
            }
        }
        links.next().is_some()
    }
}

/// The votes on whether two pieces face the same way.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    ends: [u32; 2],
    /// Positive if they do.
    sum: f32,
    pub(super) pairs: f32,
}

impl Link {
    pub(super) fn between(a: Member, b: Member, sum: f32, pairs: f32) -> Self {
        let sum = if a.is_flipped == b.is_flipped { sum } else { -sum };
        Self { ends: [a.root.min(b.root), a.root.max(b.root)], sum, pairs }
    }

    /// Both ends in one number, to sort by.
    #[inline]
    pub(super) fn key(&self) -> u64 {
        u64::from(self.ends[0]) << 32 | u64::from(self.ends[1])
    }

    pub(super) fn is_clear(&self) -> bool {
        self.sum.abs() > CLEAR * (self.pairs + SILENT_PAIRS)
    }
}

/// Adds up those of the sorted `links` that have the same ends.
pub(super) fn pool(links: &mut Vec<Link>) {
    links.dedup_by(|next, kept| {
        let is_same = next.ends == kept.ends;
        if is_same {
            kept.sum += next.sum;
            kept.pairs += next.pairs;
        }
        is_same
    });
}

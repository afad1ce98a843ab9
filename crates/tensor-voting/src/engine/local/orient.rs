//! Turning normals so that they agree over each surface.
//!
//! Hoppe's spanning tree lets one wrong link turn half of an object inside out. Here neighbours first
//! join into small smooth facets. Then, as in Borůvka's algorithm, each piece joins the piece that it
//! has the clearest link with, where a link is the sum of the votes of all pairs along their border.

use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::patch::Patch;
use super::spacing::Neighbours;
use super::{dot, eigenvector, quantile, terrain};
use crate::engine::tuned::{Decomposed, Tree, by_axis};

/// The agreement that joins two points into a facet.
const SURE: f32 = 0.9;
/// The mean agreement of a clear link, were it to have this many more pairs that say nothing.
const CLEAR: f32 = 0.3;
const SILENT_PAIRS: f32 = 4.0;
/// The roughness at which a normal counts for half.
const HALF_TRUSTED: f32 = 0.5;
/// The direction of a chord counts for half if its squared length is this many times the noise.
const NOISY_CHORD: f32 = 4.0;

/// A piece whose mean normal has this much of "up" is open, as ground or a roof is.
const LEVEL: f64 = 0.25;
/// The most points in a facet.
const BLOCK: usize = 256;
/// The rounds in which only clear links count.
const CLEAR_ROUNDS: usize = 12;
const BATCH: usize = 256 * BLOCK;

/// Turns the leading eigenvectors of `tensors`.
pub(super) fn orient(
    tree: &Tree,
    neighbours: &[Neighbours],
    patches: &[Patch],
    tensors: &mut [Decomposed],
    stage: &Stage,
) -> Result<(), Cancelled> {
    let graph = Graph { tree, neighbours, patches, tensors };
    let mut pieces = Pieces(vec![Member::default(); patches.len()]);
    pieces
        .0
        .par_chunks_mut(BLOCK)
        .enumerate()
        .for_each(|(block, out)| graph.facets(block * BLOCK, out));
    stage.check()?;

    let is_terrain = terrain::is_terrain(tree, patches);
    // A batch at a time, since collecting holds two copies.
    let mut links = Vec::new();
    for batch in (0..patches.len()).step_by(BATCH) {
        let blocks = (batch..patches.len().min(batch + BATCH)).into_par_iter().step_by(BLOCK);
        links.par_extend(blocks.flat_map_iter(|first| graph.links(first, &pieces.0, is_terrain)));
    }
    // Each round leaves at most half of the pieces that have a clear link, and mostly far fewer.
    for round in 0..CLEAR_ROUNDS {
        stage.check()?;
        pieces.update(&mut links);
        // On terrain, "up" is a better guide than a doubtful link through foliage.
        links.retain(|link| !is_terrain || round == 0 || link.is_clear());
        if !pieces.join_strongest(links.iter().filter(|link| link.is_clear())) {
            break;
        }
    }
    while !is_terrain && !links.is_empty() {
        stage.check()?;
        pieces.update(&mut links);
        pieces.join_strongest(links.iter());
    }
    drop(links);

    let flips = pieces.flips(&graph);
    tensors.par_iter_mut().zip(flips).filter(|(_, flip)| *flip).for_each(|(tensor, _)| {
        tensor[3..6].iter_mut().for_each(|part| *part = 0.0 - *part);
    });
    Ok(())
}

struct Graph<'a> {
    tree: &'a Tree,
    neighbours: &'a [Neighbours],
    patches: &'a [Patch],
    tensors: &'a [Decomposed],
}

/// The votes on whether two pieces face the same way.
#[derive(Debug, Clone, Copy)]
struct Link {
    ends: [u32; 2],
    /// Positive if they do.
    sum: f32,
    pairs: f32,
}

impl Link {
    fn between(a: Member, b: Member, sum: f32, pairs: f32) -> Self {
        let sum = if a.is_flipped == b.is_flipped { sum } else { -sum };
        Self { ends: [a.root.min(b.root), a.root.max(b.root)], sum, pairs }
    }

    #[inline]
    fn key(&self) -> u64 {
        u64::from(self.ends[0]) << 32 | u64::from(self.ends[1])
    }

    fn is_clear(&self) -> bool {
        self.sum.abs() > CLEAR * (self.pairs + SILENT_PAIRS)
    }
}

impl Graph<'_> {
    #[inline]
    fn normal(&self, point: usize) -> [f32; 3] {
        eigenvector(&self.tensors[point], 0)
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
            true => 0.01,
            false => 1.0 / (1.0 + (patch.roughness / HALF_TRUSTED).powi(2)),
        };
        (dot(n, m) - 2.0 * dot(n, chord) * dot(m, chord) / length) * trust(one) * trust(other)
    }

    /// Joins the points from `first` on with those of them that they surely agree with.
    fn facets(&self, first: usize, out: &mut [Member]) {
        let mut facets = Pieces::apart(out.len());
        for point in 0..out.len() {
            // The nearest few are enough to hold a facet together.
            for &other in &self.neighbours[first + point][..5] {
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

    /// The links from the block that starts at `first`.
    fn links(&self, first: usize, members: &[Member], is_terrain: bool) -> Vec<Link> {
        let mut links = Vec::new();
        for point in first..members.len().min(first + BLOCK) {
            let own = members[point];
            // A stray follows one neighbour, so that it cannot be a bridge. Foliage has no side to
            // agree on, and its links would take more memory than all else.
            let patch = &self.patches[point];
            let most = match (patch.is_stray, patch.is_formless()) {
                (true, _) | (_, true) if is_terrain => 0,
                (true, _) => 1,
                (_, true) => 3,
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

/// Adds up those of the sorted `links` that have the same ends.
fn pool(links: &mut Vec<Link>) {
    links.dedup_by(|next, kept| {
        let is_same = next.ends == kept.ends;
        if is_same {
            kept.sum += next.sum;
            kept.pairs += next.pairs;
        }
        is_same
    });
}

/// A union-find forest that also knows which points face against their piece's root.
struct Pieces(Vec<Member>);

#[derive(Debug, Clone, Copy, Default)]
struct Member {
    root: u32,
    is_flipped: bool,
}

impl Pieces {
    fn apart(count: usize) -> Self {
        Self((0..count as u32).map(|root| Member { root, is_flipped: false }).collect())
    }

    #[inline]
    fn find(&mut self, point: usize) -> Member {
        let mut found = Member { root: point as u32, is_flipped: false };
        loop {
            let parent = self.0[found.root as usize];
            let above = self.0[parent.root as usize];
            let skipping =
                Member { root: above.root, is_flipped: parent.is_flipped ^ above.is_flipped };
            self.0[found.root as usize] = skipping;
            found =
                Member { root: skipping.root, is_flipped: found.is_flipped ^ skipping.is_flipped };
            if above.root == parent.root {
                return found;
            }
        }
    }

    fn join(&mut self, a: usize, b: usize, are_opposed: bool) {
        let (a, b) = (self.find(a), self.find(b));
        if a.root != b.root {
            let is_flipped = a.is_flipped ^ b.is_flipped ^ are_opposed;
            self.0[a.root.max(b.root) as usize] = Member { root: a.root.min(b.root), is_flipped };
        }
    }

    /// Makes `links` those between the pieces as they are now.
    fn update(&mut self, links: &mut Vec<Link>) {
        links.retain_mut(|link| {
            let (a, b) = (self.find(link.ends[0] as usize), self.find(link.ends[1] as usize));
            *link = Link::between(a, b, link.sum, link.pairs);
            a.root != b.root
        });
        links.par_sort_by_key(Link::key);
        pool(links);
    }

    /// Joins each piece along the strongest of its `links`. Returns whether there were any.
    fn join_strongest<'a>(&mut self, mut links: impl Iterator<Item = &'a Link> + Clone) -> bool {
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

    /// Whether to turn each point, so that an open piece faces up and any other faces outwards.
    fn flips(mut self, graph: &Graph) -> Vec<bool> {
        let count = self.0.len();
        (0..count).for_each(|point| self.0[point] = self.find(point));
        // Foliage is mostly pieces of one point, which simply face up and need no sums.
        let mut numbers = vec![u32::MAX; count];
        let mut sums: Vec<Flux> = Vec::new();
        for (point, member) in self.0.iter().enumerate() {
            if member.root as usize != point && numbers[member.root as usize] == u32::MAX {
                numbers[member.root as usize] = sums.len() as u32;
                sums.push(Flux::default());
            }
        }
        let widest =
            quantile(count, 0.99, |point| Some(graph.patches[point].spacing)).unwrap_or(1.0);
        for (point, member) in self.0.iter().enumerate() {
            let root = member.root as usize;
            let Some(sum) = sums.get_mut(numbers[root] as usize) else { continue };
            let patch = &graph.patches[point];
            let area =
                (patch.spacing / widest).clamp(1e-6, 1.0).powi(graph.tree.dimension as i32 - 1);
            let normal = graph.normal(point);
            let normal =
                by_axis(|axis| if member.is_flipped { -normal[axis] } else { normal[axis] });
            let offset = graph.tree.sites[point].minus(&graph.tree.sites[root]);
            sum.add(if patch.is_stray { 1e-3 * area } else { area }, normal, offset);
        }
        let up = graph.tree.dimension - 1;
        let is_wrong: Vec<bool> = sums.iter().map(|sum| sum.faces_wrong(up)).collect();
        let flip = |member: &Member| match is_wrong.get(numbers[member.root as usize] as usize) {
            Some(is_wrong) => member.is_flipped ^ is_wrong,
            None => graph.normal(member.root as usize)[up] < 0.0,
        };
        self.0.par_iter().map(flip).collect()
    }
}

/// Sums over a piece, by area.
#[derive(Debug, Clone, Copy, Default)]
struct Flux {
    area: f64,
    normal: [f64; 3],
    offset: [f64; 3],
    outward: f64,
}

impl Flux {
    #[inline]
    fn add(&mut self, area: f32, normal: [f32; 3], offset: [f32; 3]) {
        self.area += f64::from(area);
        self.outward += f64::from(area * dot(normal, offset));
        for axis in 0..3 {
            self.normal[axis] += f64::from(area * normal[axis]);
            self.offset[axis] += f64::from(area * offset[axis]);
        }
    }

    fn faces_wrong(&self, up: usize) -> bool {
        // The normals of a closed surface cancel out.
        let is_level = self.normal[up].abs() > LEVEL * self.area;
        let from_center = self.outward
            - (0..3).map(|axis| self.normal[axis] * self.offset[axis]).sum::<f64>() / self.area;
        match is_level || from_center == 0.0 {
            true => self.normal[up] < 0.0,
            false => from_center < 0.0,
        }
    }
}

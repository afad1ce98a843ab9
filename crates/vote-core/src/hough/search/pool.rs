//! The tokens of a search, and which shape has claimed each.

use std::array::from_fn;
use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{dispatch, f64x4, prelude::*};

use crate::accumulator::bits::set_bits;
use crate::hough::averages::share;
use crate::hough::tokens::Entry;
use crate::hough::{Scene, Shape, Token, Tokens};
use crate::kd_tree::{BLOCK, BlockTree};
use crate::linear::{dot, minus};
use crate::quantile::sort_key;

pub(crate) struct Pool<const N: usize> {
    /// Neighbours in this order are neighbours in space.
    tokens: Vec<Token<N>>,
    /// Their positions in the input.
    positions: Vec<usize>,
    /// Where they are: for each block, each coordinate of all its tokens, to be scanned in vectors.
    places: Vec<[[f64; BLOCK]; N]>,
    tree: BlockTree<N>,
    /// For each block, a bit for each token that is free.
    free: Vec<u32>,
    /// For each token that is not, the number of its shape.
    owners: Vec<u32>,
}

/// A free token near a shape.
#[derive(Clone, Copy)]
pub(crate) struct Near {
    pub(crate) slot: usize,
    /// Its signed distance.
    pub(crate) offset: f64,
    /// The cosine between its normal and the shape's; 1 if it has none.
    pub(crate) agreement: f64,
}

impl<const N: usize> Pool<N> {
    pub(crate) fn new(entries: Vec<Entry<N>>) -> Self {
        let order = BlockTree::order(entries.len(), |entry| entries[entry].0.at);
        let (tokens, positions) = order.map(|entry| entries[entry]).unzip();
        drop(entries);
        Self::over(tokens, positions)
    }

    /// The same for those of `tokens` at `positions`, which can vote.
    pub(crate) fn among(tokens: &Tokens<N>, positions: &[usize]) -> Self {
        let order = BlockTree::order(positions.len(), |voter| tokens.list[positions[voter]].at);
        let positions: Vec<usize> = order.map(|voter| positions[voter]).collect();
        Self::over(positions.iter().map(|&position| tokens.voter(position)).collect(), positions)
    }

    fn over(tokens: Vec<Token<N>>, positions: Vec<usize>) -> Self {
        let transposed = |block: &[Token<N>]| {
            from_fn(|axis| from_fn(|lane| block[lane.min(block.len() - 1)].at[axis]))
        };
        Self {
            places: tokens.chunks(BLOCK).map(transposed).collect(),
            tree: BlockTree::over(&tokens, |token| token.at),
            free: tokens.chunks(BLOCK).map(|block| first_bits(block.len())).collect(),
            owners: vec![0; tokens.len()],
            tokens,
            positions,
        }
    }

    /// Gives each token that has no normal its one of `normals`.
    pub(crate) fn lend_normals(&mut self, normals: impl Iterator<Item = Option<[f64; N]>>) {
        for (token, normal) in self.tokens.iter_mut().zip(normals) {
            token.normal = token.normal.or(normal);
        }
    }

    pub(crate) fn set_normal(&mut self, slot: usize, normal: Option<[f64; N]>) {
        self.tokens[slot].normal = normal;
    }

    /// The slot of a token that is close to `point`.
    pub(crate) fn slot_beside(&self, point: [f64; N]) -> Option<usize> {
        let mut nearest = None;
        self.tree.around(point, |slots| {
            nearest = slots.min_by_key(|&slot| {
                let apart = minus(self.place(slot), point);
                sort_key(dot(apart, apart))
            });
            0.0
        });
        nearest
    }

    /// The places of the `K` tokens nearest to `point`, free or not.
    pub(crate) fn nearest<const K: usize>(&self, point: [f64; N]) -> Option<[[f64; N]; K]> {
        let slots = (self.len() >= K).then(|| self.tree.nearest(point, |slot| self.place(slot)))?;
        Some(slots.map(|slot| self.place(slot)))
    }

    #[inline(always)]
    pub(crate) fn place(&self, slot: usize) -> [f64; N] {
        lane_of(&self.places[slot / BLOCK], slot % BLOCK)
    }

    /// Where all its tokens are, free or not.
    pub(crate) fn scene(&self) -> Option<Scene<N>> {
        Scene::of(self.tokens.iter())
    }

    pub(crate) fn len(&self) -> usize {
        self.tokens.len()
    }

    /// The tokens at the slots of `near`.
    pub(crate) fn tokens(&self, near: &[Near]) -> Vec<Token<N>> {
        near.iter().map(|near| *self.token(near.slot)).collect()
    }

    #[inline]
    pub(crate) fn token(&self, slot: usize) -> &Token<N> {
        &self.tokens[slot]
    }

    /// The positions of `support` in the input, ascending, and its weight.
    pub(crate) fn tally(&self, support: &[Near]) -> (Vec<usize>, f64) {
        let mut positions: Vec<usize> =
            support.iter().map(|near| self.positions[near.slot]).collect();
        positions.sort_unstable();
        (positions, self.weight(support))
    }

    pub(crate) fn weight<'a>(&self, support: impl IntoIterator<Item = &'a Near>) -> f64 {
        support.into_iter().map(|near| self.token(near.slot).weight).sum()
    }

    pub(crate) fn is_mostly_oriented(&self) -> bool {
        share(self.tokens.iter().filter(|token| token.normal.is_some()).count(), self.len()) > 0.5
    }

    pub(crate) fn is_free(&self, slot: usize) -> bool {
        self.free[slot / BLOCK] >> (slot % BLOCK) & 1 == 1
    }

    pub(crate) fn free_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&slot| self.is_free(slot))
    }

    pub(crate) fn free(&self) -> Cow<'_, [Token<N>]> {
        let count = self.free.iter().map(|block| block.count_ones() as usize).sum();
        if count == self.len() {
            return Cow::Borrowed(&self.tokens);
        }
        let mut free = Vec::with_capacity(count);
        free.extend(self.free_slots().map(|slot| self.token(slot)));
        Cow::Owned(free)
    }

    /// Gives `tokens` to the shape with the number `owner`.
    pub(crate) fn claim(&mut self, tokens: &[Near], owner: usize) {
        for &Near { slot, .. } in tokens {
            self.free[slot / BLOCK] &= !(1 << (slot % BLOCK));
            self.owners[slot] = owner as u32;
        }
    }

    /// The free tokens within `reach` of `shape` whose normals agree with it to `min_cosine`.
    pub(crate) fn agreeing<S: Shape<N>>(
        &self,
        shape: &S,
        reach: f64,
        min_cosine: f64,
    ) -> Vec<Near> {
        let mut near = self.near(shape, reach);
        near.retain(|near| near.agreement >= min_cosine);
        near
    }

    /// The free tokens within `reach` of `shape`.
    pub(crate) fn near<S: Shape<N>>(&self, shape: &S, reach: f64) -> Vec<Near> {
        self.some_near(shape, reach, 1)
    }

    /// One in `thinning` of them, which is a power of two.
    pub(crate) fn some_near<S: Shape<N>>(
        &self,
        shape: &S,
        reach: f64,
        thinning: usize,
    ) -> Vec<Near> {
        let lanes = (0..BLOCK).step_by(thinning).fold(0u32, |lanes, lane| lanes | 1 << lane);
        let mut blocks = Vec::with_capacity(64);
        let visit = |slots: Range<usize>| {
            let block = slots.start / BLOCK;
            let free = self.free[block] & lanes;
            blocks.extend((free != 0).then_some((block, free)));
        };
        self.tree.within(reach, |point| shape.clearance(point), visit);
        dispatch!(crate::simd::level(), simd => {
            for (block, hits) in &mut blocks {
                *hits &= within_reach(simd, &self.places[*block], shape, reach);
            }
        });
        let count: u32 = blocks.iter().map(|(_, hits)| hits.count_ones()).sum();
        let mut near = Vec::with_capacity(count as usize);
        for (block, hits) in blocks {
            for lane in set_bits(hits.into()) {
                let measured = self.measure(shape, block * BLOCK + lane);
                if measured.offset.abs() <= reach {
                    near.push(measured);
                }
            }
        }
        near
    }

    /// The numbers of the shapes that may have claimed a token within `reach` of `shape`.
    pub(crate) fn owners_near<S: Shape<N>>(&self, shape: &S, reach: f64) -> Vec<usize> {
        let mut owners = Vec::new();
        let visit = |slots: Range<usize>| {
            let claimed = !self.free[slots.start / BLOCK] & first_bits(slots.len());
            for lane in set_bits(claimed.into()) {
                let owner = self.owners[slots.start + lane] as usize;
                if owners.last() != Some(&owner) && !owners.contains(&owner) {
                    owners.push(owner);
                }
            }
        };
        self.tree.within(reach, |point| shape.clearance(point), visit);
        owners
    }

    #[inline(always)]
    pub(crate) fn measure<S: Shape<N>>(&self, shape: &S, slot: usize) -> Near {
        let token = self.token(slot);
        let (offset, normal) = shape.offset(token.at);
        Near { slot, offset, agreement: token.normal.map_or(1.0, |own| dot(own, normal).abs()) }
    }
}

/// A bit for each of the first `count` tokens of a block.
#[inline]
fn first_bits(count: usize) -> u32 {
    u32::MAX >> (BLOCK - count)
}

#[inline(always)]
fn lane_of<const N: usize>(places: &[[f64; BLOCK]; N], lane: usize) -> [f64; N] {
    let mut place = [0.0; N];
    for axis in 0..N {
        place[axis] = places[axis][lane];
    }
    place
}

/// A bit for each of `places` that may be within `reach` of `shape`.
#[inline(always)]
fn within_reach<V: Simd, const N: usize>(
    simd: V,
    places: &[[f64; BLOCK]; N],
    shape: &impl Shape<N>,
    reach: f64,
) -> u32 {
    let mut clearances = [0.0; BLOCK];
    for (lane, clearance) in clearances.iter_mut().enumerate() {
        *clearance = shape.clearance(lane_of(places, lane));
    }
    let mut hits = 0;
    for (vector, four) in clearances.as_chunks().0.iter().enumerate() {
        hits |= f64x4::load_array_ref(simd, four).simd_le(reach).to_bitmask() << (4 * vector);
    }
    hits as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::hough::{Circle, Ellipse, Plane};

    fn finds_what_a_plain_scan_does<const N: usize>(shape: &impl Shape<N>) {
        let mut stream = Stream::new(0, 0);
        let entry = |position| {
            let at = from_fn(|_| stream.uniform(-1.0, 1.0));
            (Token { at, normal: None, weight: 1.0 }, position)
        };
        let mut pool = Pool::<N>::new((0..3001).map(entry).collect());
        let claimed: Vec<Near> =
            (0..3001).step_by(7).map(|slot| pool.measure(shape, slot)).collect();
        pool.claim(&claimed, 0);
        for (reach, thinning) in [(0.05, 1), (0.2, 4), (9.0, 1)] {
            let is_near =
                |&slot: &usize| slot % 7 != 0 && shape.offset(pool.token(slot).at).0.abs() <= reach;
            let plain: Vec<usize> = (0..3001).step_by(thinning).filter(is_near).collect();
            let fast = pool.some_near(shape, reach, thinning);
            assert!(plain.len() > 50);
            assert_eq!(fast.iter().map(|near| near.slot).collect::<Vec<_>>(), plain);
        }
    }

    #[test]
    fn the_vector_scan_finds_what_a_plain_one_does() {
        finds_what_a_plain_scan_does(&Circle { center: [0.1, -0.2], radius: 0.6 });
        finds_what_a_plain_scan_does(&Ellipse {
            center: [0.0; 2],
            radii: [0.9, 0.3],
            axis: [0.6, 0.8],
        });
        finds_what_a_plain_scan_does(&Plane { normal: [0.6, 0.0, 0.8], offset: 0.1 });
    }
}

//! The tokens of a search, and which shape has claimed each.

use std::array::from_fn;
use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{dispatch, f64x4, prelude::*};

use super::averages::{centroid, share, thinned};
use super::patches::Patch;
use super::{Scene, Shape, Token, Tokens};
use crate::kd_tree::{BLOCK, BlockTree};
use crate::linear::{dot, length, minus};

/// A token, and its position in the input.
pub(super) type Entry<const N: usize> = (Token<N>, usize);

/// A point that is listed twice is no more evidence than once.
pub(super) fn without_copies<const N: usize>(
    points: impl Iterator<Item = Entry<N>>,
) -> impl Iterator<Item = Entry<N>> {
    let mut seen = rustc_hash::FxHashSet::default();
    points.filter(move |(token, _)| seen.insert(token.at.map(f64::to_bits)))
}

pub(super) struct Pool<const N: usize> {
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
    /// For each token, the piece of surface that it lies on. Empty if none were sought.
    patches: Vec<Option<Patch<N>>>,
}

/// A free token near a shape.
#[derive(Clone, Copy)]
pub(super) struct Near {
    pub(super) slot: usize,
    /// Its signed distance.
    pub(super) offset: f64,
    /// The cosine between its normal and the shape's; 1 if it has none.
    pub(super) agreement: f64,
}

impl<const N: usize> Pool<N> {
    pub(super) fn new(entries: Vec<Entry<N>>) -> Self {
        let order = BlockTree::order(entries.len(), |entry| entries[entry].0.at);
        let (tokens, positions) = order.map(|entry| entries[entry]).unzip();
        drop(entries);
        Self::over(tokens, positions)
    }

    /// The same for those of `tokens` at `positions`, which can vote.
    pub(super) fn among(tokens: &Tokens<N>, positions: &[usize]) -> Self {
        let order = BlockTree::order(positions.len(), |voter| tokens.list[positions[voter]].at);
        let positions: Vec<usize> = order.map(|voter| positions[voter]).collect();
        Self::over(positions.iter().map(|&position| tokens.voter(position)).collect(), positions)
    }

    /// For so few searches that arranging the tokens would not pay.
    pub(super) fn in_given_order(entries: Vec<Entry<N>>) -> Self {
        let positions = entries.iter().map(|&(_, position)| position).collect();
        Self::over(entries.into_iter().map(|(token, _)| token).collect(), positions)
    }

    fn over(tokens: Vec<Token<N>>, positions: Vec<usize>) -> Self {
        let transposed = |block: &[Token<N>]| {
            from_fn(|axis| from_fn(|lane| block[lane.min(block.len() - 1)].at[axis]))
        };
        Self {
            places: tokens.chunks(BLOCK).map(transposed).collect(),
            tree: BlockTree::over(&tokens, |token| token.at),
            free: tokens.chunks(BLOCK).map(|block| u32::MAX >> (BLOCK - block.len())).collect(),
            owners: vec![0; tokens.len()],
            patches: Vec::new(),
            tokens,
            positions,
        }
    }

    /// Gives each token its patch, and the patch's normal if it has none.
    pub(super) fn set_patches(&mut self, patches: Vec<Option<Patch<N>>>) {
        for (token, patch) in self.tokens.iter_mut().zip(&patches) {
            token.normal = token.normal.or(patch.map(|patch| patch.normal));
        }
        self.patches = patches;
    }

    #[inline]
    pub(super) fn patch(&self, slot: usize) -> Option<&Patch<N>> {
        self.patches.get(slot)?.as_ref()
    }

    /// The patch of a token that is close to `point`.
    pub(super) fn patch_beside(&self, point: [f64; N]) -> Option<&Patch<N>> {
        let mut nearest = None;
        self.tree.around(point, |slots| {
            nearest = slots.min_by_key(|&slot| {
                let apart = minus(self.place(slot), point);
                dot(apart, apart).to_bits()
            });
            0.0
        });
        self.patch(nearest?)
    }

    #[inline(always)]
    fn place(&self, slot: usize) -> [f64; N] {
        lane_of(&self.places[slot / BLOCK], slot % BLOCK)
    }

    /// Where all its tokens are, free or not.
    pub(super) fn scene(&self) -> Option<Scene<N>> {
        Scene::of(&self.tokens)
    }

    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    /// The tokens at the slots of `near`.
    pub(super) fn tokens(&self, near: &[Near]) -> Vec<Token<N>> {
        near.iter().map(|near| *self.token(near.slot)).collect()
    }

    #[inline]
    pub(super) fn token(&self, slot: usize) -> &Token<N> {
        &self.tokens[slot]
    }

    /// The positions of `support` in the input, ascending, and its weight.
    pub(super) fn tally(&self, support: &[Near]) -> (Vec<usize>, f64) {
        let mut positions: Vec<usize> =
            support.iter().map(|near| self.positions[near.slot]).collect();
        positions.sort_unstable();
        (positions, self.weight(support))
    }

    pub(super) fn weight<'a>(&self, support: impl IntoIterator<Item = &'a Near>) -> f64 {
        support.into_iter().map(|near| self.token(near.slot).weight).sum()
    }

    pub(super) fn is_mostly_oriented(&self) -> bool {
        share(self.tokens.iter().filter(|token| token.normal.is_some()).count(), self.len()) > 0.5
    }

    pub(super) fn is_free(&self, slot: usize) -> bool {
        self.free[slot / BLOCK] >> (slot % BLOCK) & 1 == 1
    }

    pub(super) fn free(&self) -> Cow<'_, [Token<N>]> {
        let count = self.free.iter().map(|block| block.count_ones() as usize).sum();
        if count == self.len() {
            return Cow::Borrowed(&self.tokens);
        }
        let mut free = Vec::with_capacity(count);
        free.extend(
            (0..self.len()).filter(|&slot| self.is_free(slot)).map(|slot| self.token(slot)),
        );
        Cow::Owned(free)
    }

    /// Gives `tokens` to the shape with the number `owner`.
    pub(super) fn claim(&mut self, tokens: &[Near], owner: usize) {
        for &Near { slot, .. } in tokens {
            self.free[slot / BLOCK] &= !(1 << (slot % BLOCK));
            self.owners[slot] = owner as u32;
        }
    }

    /// The free tokens within `reach` of `shape`.
    pub(super) fn near<S: Shape<N>>(&self, shape: &S, reach: f64) -> Vec<Near> {
        self.some_near(shape, reach, 1)
    }

    /// One in `thinning` of them, which is a power of two.
    pub(super) fn some_near<S: Shape<N>>(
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
        for (block, mut hits) in blocks {
            while hits != 0 {
                let measured = self.measure(shape, block * BLOCK + hits.trailing_zeros() as usize);
                if measured.offset.abs() <= reach {
                    near.push(measured);
                }
                hits &= hits - 1;
            }
        }
        near
    }

    /// The numbers of the shapes that may have claimed a token within `reach` of `shape`.
    pub(super) fn owners_near<S: Shape<N>>(&self, shape: &S, reach: f64) -> Vec<usize> {
        let mut owners = Vec::new();
        let visit = |slots: Range<usize>| {
            let mut claimed = !self.free[slots.start / BLOCK] & u32::MAX >> (BLOCK - slots.len());
            while claimed != 0 {
                let owner = self.owners[slots.start + claimed.trailing_zeros() as usize] as usize;
                if owners.last() != Some(&owner) && !owners.contains(&owner) {
                    owners.push(owner);
                }
                claimed &= claimed - 1;
            }
        };
        self.tree.within(reach, |point| shape.clearance(point), visit);
        owners
    }

    #[inline(always)]
    pub(super) fn measure<S: Shape<N>>(&self, shape: &S, slot: usize) -> Near {
        let token = self.token(slot);
        let (offset, normal) = shape.offset(token.at);
        Near { slot, offset, agreement: token.normal.map_or(1.0, |own| dot(own, normal).abs()) }
    }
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

impl<const N: usize> Scene<N> {
    /// `None` if the tokens are all in one place.
    pub(super) fn of(tokens: &[Token<N>]) -> Option<Self> {
        const MAX_MEASURED: usize = 2000;
        let tokens = &thinned(tokens, MAX_MEASURED).copied().collect::<Vec<_>>()[..];
        // Twice, the second time without the wild few that would drag the centre away.
        let radius_about = |center| {
            let mut distances: Vec<f64> =
                tokens.iter().map(|token| length(minus(token.at, center))).collect();
            let place = (distances.len() - 1) * 49 / 50;
            *distances.select_nth_unstable_by(place, f64::total_cmp).1
        };
        let rough = centroid(tokens)?;
        let limit = radius_about(rough);
        let center = centroid(
            &tokens
                .iter()
                .filter(|token| length(minus(token.at, rough)) <= limit)
                .copied()
                .collect::<Vec<_>>(),
        )?;
        let radius = radius_about(center);
        (radius > 1e-100).then_some(Self { center, radius, least_bend: 0.0 })
    }
}

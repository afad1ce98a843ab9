//! The tokens of a search, and which shape has claimed each.

use std::ops::Range;

use super::linear::{centroid, dot, length, minus, share, thinned};
use super::patches::Patch;
use super::tree::{BLOCK, Tree};
use super::{Scene, Shape, Token};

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
    entries: Vec<Entry<N>>,
    /// Where they are, close together in memory for scanning.
    places: Vec<[f64; N]>,
    tree: Tree<N>,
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
    pub(super) fn new(mut entries: Vec<Entry<N>>) -> Self {
        Self::of(Tree::arranging(&mut entries, |entry| entry.0.at), entries)
    }

    /// For so few searches that arranging the tokens would not pay.
    pub(super) fn in_given_order(entries: Vec<Entry<N>>) -> Self {
        Self::of(Tree::over(&entries, |entry| entry.0.at), entries)
    }

    fn of(tree: Tree<N>, entries: Vec<Entry<N>>) -> Self {
        let free = entries.chunks(BLOCK).map(|block| u32::MAX >> (BLOCK - block.len())).collect();
        let places = entries.iter().map(|(token, _)| token.at).collect();
        Self { places, tree, free, owners: vec![0; entries.len()], patches: Vec::new(), entries }
    }

    /// Gives each token its patch, and the patch's normal if it has none.
    pub(super) fn set_patches(&mut self, patches: Vec<Option<Patch<N>>>) {
        for ((token, _), patch) in self.entries.iter_mut().zip(&patches) {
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
                let apart = minus(self.places[slot], point);
                dot(apart, apart).to_bits()
            });
            0.0
        });
        self.patch(nearest?)
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The tokens at the slots of `near`.
    pub(super) fn tokens(&self, near: &[Near]) -> Vec<Token<N>> {
        near.iter().map(|near| *self.token(near.slot)).collect()
    }

    #[inline]
    pub(super) fn token(&self, slot: usize) -> &Token<N> {
        &self.entries[slot].0
    }

    /// The positions of `support` in the input, ascending, and its weight.
    pub(super) fn tally(&self, support: &[Near]) -> (Vec<usize>, f64) {
        let mut positions: Vec<usize> =
            support.iter().map(|near| self.entries[near.slot].1).collect();
        positions.sort_unstable();
        (positions, self.weight(support))
    }

    pub(super) fn weight<'a>(&self, support: impl IntoIterator<Item = &'a Near>) -> f64 {
        support.into_iter().map(|near| self.token(near.slot).weight).sum()
    }

    pub(super) fn is_mostly_oriented(&self) -> bool {
        Self::are_mostly_oriented(&self.entries)
    }

    pub(super) fn are_mostly_oriented(entries: &[Entry<N>]) -> bool {
        share(entries.iter().filter(|(token, _)| token.normal.is_some()).count(), entries.len())
            > 0.5
    }

    fn is_free(&self, slot: usize) -> bool {
        self.free[slot / BLOCK] >> (slot % BLOCK) & 1 == 1
    }

    pub(super) fn free(&self) -> Vec<Token<N>> {
        let mut free = Vec::with_capacity(self.len());
        free.extend(
            (0..self.len()).filter(|&slot| self.is_free(slot)).map(|slot| self.token(slot)),
        );
        free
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
        let mut near = Vec::with_capacity(512);
        let visit = |slots: Range<usize>| {
            if self.free[slots.start / BLOCK] == 0 {
                return;
            }
            // Without a branch, since which ones are near cannot be predicted.
            let mut hits = 0u32;
            for (bit, &place) in self.places[slots.clone()].iter().enumerate() {
                hits |= u32::from(shape.clearance(place) <= reach) << bit;
            }
            hits &= self.free[slots.start / BLOCK];
            while hits != 0 {
                let measured = self.measure(shape, slots.start + hits.trailing_zeros() as usize);
                if measured.offset.abs() <= reach {
                    near.push(measured);
                }
                hits &= hits - 1;
            }
        };
        self.tree.within(reach, |point| shape.clearance(point), visit);
        near
    }

    /// The numbers of the shapes that may have claimed a token within `reach` of `shape`.
    pub(super) fn owners_near<S: Shape<N>>(&self, shape: &S, reach: f64) -> Vec<usize> {
        let mut owners = Vec::new();
        let visit = |slots: Range<usize>| {
            for owner in slots.filter(|&slot| !self.is_free(slot)).map(|slot| self.owners[slot]) {
                if !owners.contains(&(owner as usize)) {
                    owners.push(owner as usize);
                }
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
        (radius > 1e-100).then_some(Self { center, radius })
    }
}

//! The tokens that no shape has claimed yet, in compact blocks so that most can be skipped.

use super::linear::{centroid, length, minus, share};
use super::{Scene, Shape, Token};

const BLOCK: usize = 32;

/// A token, and its position in the input.
pub(super) type Entry<const N: usize> = (Token<N>, usize);

pub(super) struct Pool<const N: usize> {
    /// Neighbours in this order are neighbours in space.
    entries: Vec<Entry<N>>,
    /// For each block: its centre, its radius, and a bit for each token that is free.
    blocks: Vec<([f64; N], f64, u32)>,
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
        arrange(&mut entries);
        Self::in_given_order(entries)
    }

    /// For so few searches that arranging the tokens would not pay.
    pub(super) fn in_given_order(entries: Vec<Entry<N>>) -> Self {
        let block = |entries: &[Entry<N>]| {
            let (low, high) = bounds(entries.iter());
            (
                std::array::from_fn(|i| low[i].midpoint(high[i])),
                length(minus(high, low)) / 2.0,
                u32::MAX >> (BLOCK - entries.len()),
            )
        };
        Self { blocks: entries.chunks(BLOCK).map(block).collect(), entries }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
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
        (positions, support.iter().map(|near| self.token(near.slot).weight).sum())
    }

    pub(super) fn is_mostly_oriented(&self) -> bool {
        Self::are_mostly_oriented(&self.entries)
    }

    pub(super) fn are_mostly_oriented(entries: &[Entry<N>]) -> bool {
        share(entries.iter().filter(|(token, _)| token.normal.is_some()).count(), entries.len())
            > 0.5
    }

    pub(super) fn free(&self) -> Vec<Token<N>> {
        let is_free = |slot: &usize| self.blocks[slot / BLOCK].2 >> (slot % BLOCK) & 1 == 1;
        (0..self.len()).filter(is_free).map(|slot| *self.token(slot)).collect()
    }

    pub(super) fn claim(&mut self, slot: usize) {
        self.blocks[slot / BLOCK].2 &= !(1 << (slot % BLOCK));
    }

    /// The free tokens within `reach` of `shape`.
    pub(super) fn near<S: Shape<N>>(&self, shape: &S, reach: f64) -> Vec<Near> {
        let mut near = Vec::with_capacity(512);
        for (block, &(center, radius, mut free)) in self.blocks.iter().enumerate() {
            if free == 0 || shape.offset(center).0.abs() > radius + reach {
                continue;
            }
            while free != 0 {
                let slot = block * BLOCK + free.trailing_zeros() as usize;
                free &= free - 1;
                let measured = self.measure(shape, slot);
                if measured.offset.abs() <= reach {
                    near.push(measured);
                }
            }
        }
        near
    }

    #[inline(always)]
    pub(super) fn measure<S: Shape<N>>(&self, shape: &S, slot: usize) -> Near {
        let token = self.token(slot);
        let (offset, normal) = shape.offset(token.at);
        Near {
            slot,
            offset,
            agreement: token.normal.map_or(1.0, |own| super::linear::dot(own, normal).abs()),
        }
    }
}

impl<const N: usize> Scene<N> {
    /// `None` if the tokens are all in one place.
    pub(super) fn of(tokens: &[Token<N>]) -> Option<Self> {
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

fn bounds<'a, const N: usize>(entries: impl Iterator<Item = &'a Entry<N>>) -> ([f64; N], [f64; N]) {
    entries.fold(([f64::MAX; N], [f64::MIN; N]), |(low, high), (token, _)| {
        (
            std::array::from_fn(|i| low[i].min(token.at[i])),
            std::array::from_fn(|i| high[i].max(token.at[i])),
        )
    })
}

/// Halves along the longest side, again and again, at whole blocks.
fn arrange<const N: usize>(entries: &mut [Entry<N>]) {
    let middle = entries.len().div_ceil(BLOCK) / 2 * BLOCK;
    if middle == 0 {
        return;
    }
    let (low, high) = bounds(entries.iter().step_by(entries.len() / 16));
    let axis = crate::classify::winner(&minus(high, low)) as usize;
    entries.select_nth_unstable_by(middle, |a, b| a.0.at[axis].total_cmp(&b.0.at[axis]));
    let (left, right) = entries.split_at_mut(middle);
    arrange(left);
    arrange(right);
}

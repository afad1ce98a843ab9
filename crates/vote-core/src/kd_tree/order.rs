//! Ordering a list so that neighbours in it are neighbours in space.

use std::cmp::Ordering;

use crate::classify::winner;
use crate::linear::minus;

/// What is put in order.
pub trait Key<const N: usize> {
    type Coordinate: PartialOrd;
    /// The items in a leaf.
    const LEAF: usize;
    /// Of `count` keys, one in so many is enough to tell their longest side.
    fn sample_step(count: usize) -> usize;
    fn place(&self) -> [f64; N];
    /// What sorts as its place does on `axis`.
    fn along(&self, axis: usize) -> Self::Coordinate;
}

/// The box around some points.
pub struct Bounds<const N: usize> {
    pub low: [f64; N],
    pub high: [f64; N],
}

/// Halves `keys`, again and again.
pub fn arrange<K: Key<N>, const N: usize>(keys: &mut [K]) {
    if let Some((left, right)) = halve(keys) {
        arrange(left);
        arrange(right);
    }
}

/// Parts `keys` across their longest side, unless they are one leaf.
#[inline]
pub fn halve<K: Key<N>, const N: usize>(keys: &mut [K]) -> Option<(&mut [K], &mut [K])> {
    let middle = middle(keys.len(), K::LEAF)?;
    let sample = Bounds::of(keys.iter().step_by(K::sample_step(keys.len())).map(K::place));
    let axis = winner(&minus(sample.high, sample.low)) as usize;
    // Asking for "less" first leaves one comparison, since selection asks nothing else.
    keys.select_nth_unstable_by(middle, move |a, b| match a.along(axis) < b.along(axis) {
        true => Ordering::Less,
        false => a.along(axis).partial_cmp(&b.along(axis)).unwrap_or(Ordering::Equal),
    });
    Some(keys.split_at_mut(middle))
}

/// Where a run of `count` items is halved, which is at a whole leaf.
#[inline]
pub(super) fn middle(count: usize, leaf: usize) -> Option<usize> {
    (count > leaf).then(|| count.div_ceil(leaf) / 2 * leaf)
}

impl<const N: usize> Bounds<N> {
    #[inline]
    pub(crate) fn of(points: impl IntoIterator<Item = [f64; N]>) -> Self {
        let [mut low, mut high] = [[f64::MAX; N], [f64::MIN; N]];
        for at in points {
            for axis in 0..N {
                low[axis] = if at[axis] < low[axis] { at[axis] } else { low[axis] };
                high[axis] = if at[axis] > high[axis] { at[axis] } else { high[axis] };
            }
        }
        Self { low, high }
    }
}

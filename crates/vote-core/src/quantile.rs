//! Medians and other quantiles, by selection.

/// A value with a total order. Floats follow `total_cmp`.
pub trait Ranked: Copy {
    /// An integer that sorts as the value does, since integers are the quicker to compare.
    fn key(self) -> impl Ord;
}

/// The upper middle one of `values`, which it reorders.
pub fn median<T: Ranked>(values: &mut [T]) -> Option<T> {
    quantile(values, 0.5)
}

/// The one of `values` that has `share` of them below it, rounded down. It reorders them.
pub fn quantile<T: Ranked>(values: &mut [T], share: f64) -> Option<T> {
    // A share such as 0.7 is stored a little low, which must not cost it a rank.
    nth(values, (share * values.len() as f64 + 1e-9) as usize)
}

/// The one of `values` that has `rank` of them below it, or else the greatest. It reorders them.
pub fn nth<T: Ranked>(values: &mut [T], rank: usize) -> Option<T> {
    let rank = rank.min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by_key(rank, |value| value.key()).1)
}

/// Turns the bits of an `f32` into an integer that sorts as it does, and back.
#[inline(always)]
pub(crate) fn sortable(bits: i32) -> i32 {
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

/// An integer that sorts as `size` does, if that is not negative. It spares the test of the sign.
#[inline(always)]
pub fn sort_key(size: f64) -> u64 {
    size.to_bits()
}

impl Ranked for u8 {
    #[inline]
    fn key(self) -> impl Ord {
        self
    }
}

impl Ranked for u64 {
    #[inline]
    fn key(self) -> impl Ord {
        self
    }
}

impl Ranked for f32 {
    #[inline]
    fn key(self) -> impl Ord {
        sortable(self.to_bits() as i32)
    }
}

impl Ranked for f64 {
    #[inline]
    fn key(self) -> impl Ord {
        let bits = self.to_bits() as i64;
        if bits < 0 { bits ^ i64::MAX } else { bits }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_entries_of_the_sorted_list() {
        let mut values = [3.0, -0.5, f64::INFINITY, -7.0, 0.0, 1e-300, 2.0, -1e9];
        let mut sorted = values;
        sorted.sort_by(f64::total_cmp);
        for (rank, expected) in sorted.into_iter().enumerate() {
            let share = rank as f64 / 8.0;
            assert_eq!(nth(&mut values, rank), Some(expected));
            assert_eq!(quantile(&mut values, share), Some(expected));
            assert_eq!(
                quantile(&mut values.map(|value| value as f32), share),
                Some(expected as f32)
            );
        }
        assert_eq!(quantile(&mut values, 1.0), Some(f64::INFINITY));
        assert_eq!(median(&mut [9u8, 1, 5, 3]), Some(5));
        assert_eq!(median::<u8>(&mut []), None);
    }
}

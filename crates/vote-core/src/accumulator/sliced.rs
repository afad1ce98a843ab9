//! Counts that are sliced by bit: a vector for the ones of 512 cells, one for their twos, and so on.
//! A voter is a bit for each cell, so it cannot vote twice for one, and a few logical operations add
//! all of its votes at once.

use fearless_simd::{prelude::*, u8x64};

use super::bits::set_bits;

/// The bytes of a vector, each of which has eight cells.
pub(crate) const BYTES: usize = 64;
const BITS: usize = 5;
/// The most that so many bits can count.
pub(crate) const VOTERS: usize = (1 << BITS) - 1;

/// A number for each cell, the lowest bit first.
pub(crate) type Numbers = [[u8; BYTES]; BITS];

/// The `values` of the cells that are bit number `bit` of each byte.
pub(crate) fn set_numbers(numbers: &mut Numbers, bit: usize, values: &[u8; BYTES]) {
    for (power, slice) in numbers.iter_mut().enumerate() {
        for (byte, value) in slice.iter_mut().zip(values) {
            *byte = *byte & !(1 << bit) | (value >> power & 1) << bit;
        }
    }
}

/// The totals of 512 cells.
pub(crate) struct Sliced<S: Simd>([u8x64<S>; BITS]);

/// A full adder: the sum's low bit, and its carry.
#[inline(always)]
fn add<S: Simd>(a: u8x64<S>, b: u8x64<S>, c: u8x64<S>) -> (u8x64<S>, u8x64<S>) {
    let odd = a ^ b;
    (odd ^ c, (a & !odd) | (odd & c))
}

impl<S: Simd> Sliced<S> {
    /// The sum of the votes that start at each of `starts` in `votes`, by Harley and Seal's tree of adders.
    #[inline(always)]
    pub(crate) fn count(simd: S, votes: &[u8], starts: &[u32; VOTERS]) -> Self {
        let [one, two, four] = seven(simd, votes, starts, 0);
        let [ones, twos, fours] = seven(simd, votes, starts, 7);
        let (one, carry) = add(one, ones, load(simd, votes, starts[14]));
        let (two, carry) = add(two, twos, carry);
        let (four, eight) = add(four, fours, carry);

        let [ones, twos, fours] = seven(simd, votes, starts, 15);
        let (one, carry) = add(one, ones, load(simd, votes, starts[22]));
        let (two, carry) = add(two, twos, carry);
        let (four, eights) = add(four, fours, carry);

        let [ones, twos, fours] = seven(simd, votes, starts, 23);
        let (one, carry) = add(one, ones, load(simd, votes, starts[30]));
        let (two, carry) = add(two, twos, carry);
        let (four, carry) = add(four, fours, carry);
        let (eight, sixteen) = add(eight, eights, carry);
        Self([one, two, four, eight, sixteen])
    }

    /// Calls `visit` with the byte, the bit and the total of each cell that has more than its `bar`.
    /// Only the bits of `sought` are looked at.
    #[inline(always)]
    pub(crate) fn for_each_above(
        &self,
        simd: S,
        bars: &Numbers,
        sought: u8,
        mut visit: impl FnMut(usize, usize, u8),
    ) {
        let mut is_above = u8x64::splat(simd, 0);
        for (&own, bar) in self.0.iter().zip(bars) {
            let lacking = !u8x64::load_array_ref(simd, bar);
            is_above = (own & lacking) | (is_above & (own | lacking));
        }
        let is_above = is_above & sought;
        let bytes = !is_above.simd_eq(0).to_bitmask();
        if bytes == 0 {
            return;
        }
        let (is_above, mut totals) = (is_above.to_array(), [[0; BYTES]; BITS]);
        for (own, slice) in self.0.iter().zip(&mut totals) {
            own.store_array(slice);
        }
        for byte in set_bits(bytes) {
            for bit in set_bits(is_above[byte].into()) {
                let digit = |power: usize| (totals[power][byte] >> bit & 1) << power;
                visit(byte, bit, (0..BITS).map(digit).sum());
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, votes: &[u8], start: u32) -> u8x64<S> {
    u8x64::from_slice(simd, &votes[start as usize..start as usize + BYTES])
}

/// The sum of seven voters, from number `first` on.
#[inline(always)]
fn seven<S: Simd>(simd: S, votes: &[u8], starts: &[u32; VOTERS], first: usize) -> [u8x64<S>; 3] {
    let starts = &starts[first..first + 7];
    let (a, b) = (load(simd, votes, starts[0]), load(simd, votes, starts[1]));
    let (one, two) = add(a, b, load(simd, votes, starts[2]));
    let (one, second) = add(one, load(simd, votes, starts[3]), load(simd, votes, starts[4]));
    let (one, third) = add(one, load(simd, votes, starts[5]), load(simd, votes, starts[6]));
    let (two, four) = add(two, second, third);
    [one, two, four]
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use fearless_simd::dispatch;

    use super::*;
    use crate::Stream;

    #[test]
    fn sliced_totals_equal_plain_ones() {
        let mut stream = Stream::new(0, 0);
        let votes: Vec<u8> = (0..999).map(|_| stream.bits() as u8).collect();
        let starts: [u32; VOTERS] = from_fn(|_| stream.below(900) as u32);
        let bars: [[u8; BYTES]; 8] = from_fn(|_| from_fn(|_| 10 + stream.below(12) as u8));
        let mut sliced = [[0xFF; BYTES]; BITS];
        (0..8).for_each(|bit| set_numbers(&mut sliced, bit, &bars[bit]));

        let mut plain = Vec::new();
        for (byte, bit) in (0..BYTES).flat_map(|byte| (1..8).map(move |bit| (byte, bit))) {
            let total = starts.iter().map(|&start| votes[start as usize + byte] >> bit & 1).sum();
            plain.extend((total > bars[bit][byte]).then_some((byte, bit, total)));
        }
        let mut fast = Vec::new();
        dispatch!(crate::simd::level(), simd => {
            let totals = Sliced::count(simd, &votes, &starts);
            totals.for_each_above(simd, &sliced, 0xFE, |byte, bit, total| fast.push((byte, bit, total)));
        });
        assert!(plain.len() > 100);
        assert_eq!(fast, plain);
    }
}

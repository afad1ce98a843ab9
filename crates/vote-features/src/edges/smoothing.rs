//! Gaussian smoothing of a channel, a row at a time and in 16 bits, so that it stays in the cache.

use fearless_simd::dispatch;

use super::channels::Channel;
use crate::blur::{MAX_RADIUS, half_filter};
use crate::plane::mirror;

/// The pixels that are worked on together.
pub(super) const CHUNK: usize = 64;
/// A smoothed shade has this many bits after the point, so the sum of two still fits.
pub(super) const FRACTION_BITS: u32 = 7;
/// The rows that are kept: a crest depends on two to each side.
const KEPT: usize = 5;

pub(super) struct Smoothed<'a> {
    channel: &'a Channel<'a>,
    /// The filter from its centre outwards, in 65,536ths. Each tap is repeated for a whole chunk, without
    /// which the compiler multiplies in 32 bits.
    taps: Vec<[u16; CHUNK]>,
    /// The stored rows under the filter, with their fraction bits.
    widened: LatestRows,
    /// Those smoothed down the columns, and the same at full width between mirrored margins.
    narrow: Vec<u16>,
    line: Vec<u16>,
    smoothed: LatestRows,
}

/// Rows in turn, each with its number.
struct LatestRows(Vec<(Option<usize>, Vec<u16>)>);

impl LatestRows {
    fn new(count: usize, width: usize) -> Self {
        Self(vec![(None, vec![0; width]); count.next_power_of_two()])
    }

    #[inline(always)]
    fn row(&self, y: usize) -> &[u16] {
        let (number, row) = &self.0[y & (self.0.len() - 1)];
        debug_assert_eq!(*number, Some(y));
        row
    }

    /// The place for row `y`, unless that is still kept.
    #[inline(always)]
    fn vacant(&mut self, y: usize) -> Option<&mut [u16]> {
        let slot = y & (self.0.len() - 1);
        let (number, row) = &mut self.0[slot];
        (number.replace(y) != Some(y)).then_some(row)
    }
}

impl<'a> Smoothed<'a> {
    pub(super) fn new(channel: &'a Channel<'a>, sigma: f32) -> Self {
        let taps = whole_taps(sigma);
        let padded = channel.size[0].next_multiple_of(CHUNK);
        let stored = (padded >> channel.doublings).next_multiple_of(CHUNK);
        Self {
            channel,
            taps: taps.iter().map(|&tap| [tap; CHUNK]).collect(),
            widened: LatestRows::new(((2 * taps.len()) >> channel.doublings) + 1, stored),
            narrow: vec![0; stored],
            line: vec![0; padded + 2 * MAX_RADIUS],
            smoothed: LatestRows::new(KEPT, padded + CHUNK),
        }
    }

    /// Row `y`, which is one of the last five that were prepared, and at least a chunk of padding.
    #[inline(always)]
    pub(super) fn row(&self, y: usize) -> &[u16] {
        self.smoothed.row(y)
    }

    /// Smooths row `y`, unless it is still kept. The channel is mirrored at its borders.
    pub(super) fn prepare(&mut self, y: usize) {
        let Self { channel, taps, widened, narrow, line, smoothed } = self;
        let Some(row) = smoothed.vacant(y) else { return };
        let (radius, [width, height]) = (taps.len() - 1, channel.size);
        let padded = width.next_multiple_of(CHUNK);
        let source =
            |k: usize| mirror((y + k) as isize - radius as isize, height) >> channel.doublings;
        dispatch!(vote_core::simd::level(), _ => {
            for y in (0..=2 * radius).map(source) {
                let Some(wide) = widened.vacant(y) else { continue };
                for (wide, &shade) in wide.iter_mut().zip(channel.stored.row(y)) {
                    *wide = u16::from(shade) << FRACTION_BITS;
                }
            }
            let inner = &mut line[radius..][..padded];
            if channel.doublings == 0 {
                convolve(|k| widened.row(source(k)), taps, inner);
            } else {
                convolve(|k| widened.row(source(k)), taps, narrow);
                for (pair, &shade) in inner.as_chunks_mut::<2>().0.iter_mut().zip(&*narrow) {
                    *pair = [shade; 2];
                }
            }
            for k in 1..=radius {
                line[radius - k] = line[radius + mirror(k as isize, width)];
                line[radius + width - 1 + k] = line[radius + mirror((width - 1 + k) as isize, width)];
            }
            convolve(|k| &line[k..], taps, &mut row[..padded]);
        });
    }
}

/// [`half_filter`], in 65,536ths.
fn whole_taps(sigma: f32) -> Vec<u16> {
    let (taps, radius) = half_filter(sigma);
    taps[..=radius].iter().map(|tap| (65_536.0 * tap) as u16).collect()
}

/// Fills `out`, which is whole chunks, with the sum of each `row` under the filter times its tap.
#[inline(always)]
fn convolve<'a>(row: impl Fn(usize) -> &'a [u16], taps: &[[u16; CHUNK]], out: &mut [u16]) {
    let times = |shade: u16, tap: u16| ((u32::from(shade) * u32::from(tap)) >> 16) as u16;
    let (radius, chunks) = (taps.len() - 1, |k: usize| row(k).as_chunks::<CHUNK>().0);
    let mut pairs = [[&[][..]; 2]; MAX_RADIUS];
    for k in 1..=radius {
        pairs[k - 1] = [chunks(radius - k), chunks(radius + k)];
    }
    for (chunk, (out, middle)) in out.as_chunks_mut().0.iter_mut().zip(chunks(radius)).enumerate() {
        let mut sums = [0; CHUNK];
        for i in 0..CHUNK {
            sums[i] = times(middle[i], taps[0][i]);
        }
        for ([before, after], tap) in pairs.iter().zip(&taps[1..]) {
            let (before, after) = (&before[chunk], &after[chunk]);
            // Nothing wraps, but a check for that would keep it from vectorising.
            for i in 0..CHUNK {
                sums[i] = sums[i].wrapping_add(times(before[i].wrapping_add(after[i]), tap[i]));
            }
        }
        *out = sums;
    }
}

#[cfg(test)]
mod tests {
    use vote_core::GrayImage;

    use super::*;

    #[test]
    fn equals_a_plain_convolution() {
        for (size @ [width, height], sigma) in
            [([131, 20], 1.2), ([64, 9], 0.5), ([5, 7], 3.3), ([257, 6], 2.0)]
        {
            for doublings in [0, 1] {
                let [columns, rows] = size.map(|side: usize| side.div_ceil(1 << doublings));
                let image = GrayImage::from_fn(columns, rows, |x, y| {
                    (x * 97 + y * y * 59).min(x * y % 700) as u8
                });
                let channel = Channel::of(&image, size, size);
                assert_eq!(channel.doublings, doublings);
                let mut smoothed = Smoothed::new(&channel, sigma);
                let taps = whole_taps(sigma);
                let around = |at: usize, size: usize| {
                    let (radius, taps) = (taps.len() - 1, &taps);
                    (0..=2 * radius).map(move |k| {
                        let place = mirror((at + k) as isize - radius as isize, size) >> doublings;
                        (place, f64::from(taps[k.abs_diff(radius)]) / 65_536.0)
                    })
                };
                for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                    let across = |row: &[u8]| -> f64 {
                        around(x, width).map(|(x, tap)| tap * f64::from(row[x])).sum()
                    };
                    let plain: f64 =
                        around(y, height).map(|(y, tap)| tap * across(image.row(y))).sum();
                    smoothed.prepare(y);
                    let fast = f64::from(smoothed.row(y)[x]) / f64::from(1 << FRACTION_BITS);
                    assert!((fast - plain).abs() < 0.2, "{x}, {y} of {size:?}: {fast}, {plain}");
                }
            }
        }
    }
}

//! The gradient of a picture, a row at a time, and its crests.

use std::ops::Range;

use fearless_simd::{dispatch, f32x8, i16x16, prelude::*};

use super::channels::Channel;
use super::edge::Edge;
use super::smoothing::{CHUNK, FRACTION_BITS, Smoothed};
use crate::lanes::{LANES, load};

/// From the difference of the smoothed pixels on both sides, to shades for each pixel.
const TO_SLOPE: f32 = 0.5 / (1 << FRACTION_BITS) as f32;
/// One mixture of brightness, Cb and Cr, so that the sign is the same all along an outline.
const MIXTURE: [f32; 3] = [1.0, 0.3, -0.4];

pub(super) struct Gradients<'a> {
    /// Brightness, and perhaps Cb and Cr.
    channels: Vec<Smoothed<'a>>,
    pub(super) size: [usize; 2],
}

/// A smoothed row of one channel, between the rows above and below it.
type Around<'a> = [&'a [u16]; 3];

impl<'a> Gradients<'a> {
    pub(super) fn new(channels: &'a [Channel<'a>], sigma: f32) -> Self {
        let size = channels[0].size;
        Self {
            channels: channels.iter().map(|channel| Smoothed::new(channel, sigma)).collect(),
            size,
        }
    }

    /// Makes the gradients of the rows within `reach` of `y` known, and forgets others. `reach` is 0 or 1.
    pub(super) fn prepare(&mut self, y: usize, reach: usize) {
        let rows = y.saturating_sub(reach + 1)..(y + reach + 2).min(self.size[1]);
        for channel in &mut self.channels {
            rows.clone().for_each(|y| channel.prepare(y));
        }
    }

    /// The structure tensor at a pixel that has one on each side: xx, xy and yy.
    pub(super) fn tensor_at(&self, x: usize, y: usize) -> [f32; 3] {
        let slope = |channel| slope_at(self.around(channel, y), x);
        self.channels.iter().map(slope).fold([0.0; 3], add_slope)
    }

    /// The pixels of `rows` whose gradient is stronger than on either side across the edge, moved to
    /// its peak. Each of `rows` has one above and one below it.
    pub(super) fn crests(mut self, rows: Range<usize>, threshold: f32) -> Vec<Edge> {
        let width = self.size[0];
        let mut strengths = [(); 3].map(|()| vec![0.0; width.next_multiple_of(CHUNK) + 2]);
        let (mut edges, mut columns) = (Vec::new(), Vec::new());
        for next in rows.start - 1..=rows.end {
            self.prepare(next, 0);
            strengths.rotate_left(1);
            self.fill_strengths(next, &mut strengths[2]);
            if next <= rows.start {
                continue;
            }
            let (y, strengths) = (next - 1, strengths.each_ref().map(Vec::as_slice));
            dispatch!(vote_core::simd::level(), simd => {
                find_maxima(simd, strengths, threshold, &mut columns)
            });
            let edge = |x: usize, normal| {
                let (at, strength) = peak_near([x, y], strengths);
                Edge { at, normal, strength }
            };
            match &self.channels[..] {
                [luma, cb, cr] => {
                    let channels = [luma, cb, cr].map(|channel| self.around(channel, y));
                    edges.extend(columns.iter().map(|&x| edge(x, color_normal(channels, x))));
                }
                channels => {
                    let gray = self.around(&channels[0], y);
                    edges.extend(columns.iter().map(|&x| edge(x, unit(slope_at(gray, x)))));
                }
            }
        }
        edges
    }

    #[inline(always)]
    fn around<'b>(&self, channel: &'b Smoothed, y: usize) -> Around<'b> {
        [
            channel.row(y.saturating_sub(1)),
            channel.row(y),
            channel.row((y + 1).min(self.size[1] - 1)),
        ]
    }

    /// The length of the gradient along row `y`, negated where it is nearer to the y axis than to the
    /// x axis. In colour it is Di Zenzo's: the fastest change in any direction.
    fn fill_strengths(&self, y: usize, row: &mut [f32]) {
        let inner = row[1..].as_chunks_mut().0;
        dispatch!(vote_core::simd::level(), simd => match &self.channels[..] {
            [luma, cb, cr] => {
                strengths(simd, [luma, cb, cr].map(|channel| self.around(channel, y)), inner)
            }
            channels => strengths(simd, [self.around(&channels[0], y)], inner),
        });
        row[self.size[0] - 1..].fill(0.0);
    }
}

/// Where the strength peaks about a crest, and the crest's own. It moves along the nearer axis, which
/// needs no interpolating between pixels.
#[inline(always)]
fn peak_near([x, y]: [usize; 2], [up, row, down]: [&[f32]; 3]) -> ([f32; 2], f32) {
    let is_down = row[x].is_sign_negative();
    let [before, after] = [[row[x - 1], row[x + 1]], [up[x], down[x]]][usize::from(is_down)];
    let (before, strength, after) = (before.abs(), row[x].abs(), after.abs());
    let shift = 0.5 * (before - after) / ((before - strength) + (after - strength));
    let downwards = f32::from(is_down) * shift;
    ([x as f32 + (shift - downwards), y as f32 + downwards], strength)
}

/// The unit vector across an edge. It points opposite ways on the two sides of a stroke.
#[inline(always)]
fn color_normal([luma, cb, cr]: [Around; 3], x: usize) -> [f32; 2] {
    let slopes = [slope_at(luma, x), slope_at(cb, x), slope_at(cr, x)];
    let tensor @ [xx, xy, yy] = slopes.into_iter().fold([0.0; 3], add_slope);
    let major = eigenvalues(tensor)[1];
    let [dx, dy] = [[xy, major - xx], [major - yy, xy]][usize::from(xx > yy)];
    let rise: f32 = (0..3).map(|i| MIXTURE[i] * (slopes[i][0] * dx + slopes[i][1] * dy)).sum();
    unit([dx * rise.signum(), dy * rise.signum()])
}

#[inline(always)]
fn unit([dx, dy]: [f32; 2]) -> [f32; 2] {
    let scale = (dx * dx + dy * dy).sqrt().recip();
    [dx * scale, dy * scale]
}

#[inline(always)]
fn slope_at([up, row, down]: Around, x: usize) -> [f32; 2] {
    let slope = |from: u16, to: u16| TO_SLOPE * (i32::from(to) - i32::from(from)) as f32;
    [slope(row[x - 1], row[x + 1]), slope(up[x], down[x])]
}

#[inline(always)]
fn add_slope([xx, xy, yy]: [f32; 3], [dx, dy]: [f32; 2]) -> [f32; 3] {
    [xx + dx * dx, xy + dx * dy, yy + dy * dy]
}

/// Of a structure tensor, the least first.
#[inline(always)]
pub(super) fn eigenvalues([xx, xy, yy]: [f32; 3]) -> [f32; 2] {
    let (mean, spread) = (0.5 * (xx + yy), (0.25 * (xx - yy) * (xx - yy) + xy * xy).sqrt());
    [mean - spread, mean + spread]
}

/// `out` begins at the second pixel.
#[inline(always)]
fn strengths<S: Simd, const CHANNELS: usize>(
    simd: S,
    channels: [Around; CHANNELS],
    out: &mut [[f32; 2 * LANES]],
) {
    for (x, out) in (1..).step_by(2 * LANES).zip(out) {
        let mut tensors = [[f32x8::splat(simd, 0.0); 3]; 2];
        for [up, row, down] in channels {
            let across = differences(simd, &row[x - 1..], &row[x + 1..]);
            let downwards = differences(simd, &up[x..], &down[x..]);
            for half in 0..2 {
                let ([xx, xy, yy], dx, dy) = (tensors[half], across[half], downwards[half]);
                tensors[half] = [xx + dx * dx, xy + dx * dy, yy + dy * dy];
            }
        }
        for (half, [xx, xy, yy]) in tensors.into_iter().enumerate() {
            let excess = xx - yy;
            let major = match CHANNELS {
                1 => xx + yy,
                _ => (xx + yy) * 0.5 + (excess * excess * 0.25 + xy * xy).sqrt(),
            };
            let strength = major.sqrt() * TO_SLOPE;
            let signed = excess.simd_gt(0.0).select(strength, -strength);
            signed.store_slice(&mut out[half * LANES..][..LANES]);
        }
    }
}

/// The first 16 of `to`, less those of `from`.
#[inline(always)]
fn differences<S: Simd>(simd: S, from: &[u16], to: &[u16]) -> [f32x8<S>; 2] {
    let from = i16x16::from_slice(simd, bytemuck::cast_slice(&from[..2 * LANES]));
    let to = i16x16::from_slice(simd, bytemuck::cast_slice(&to[..2 * LANES]));
    let (low, high) = (to - from).widen();
    [low.to_float(), high.to_float()]
}

/// Fills `columns` with the strong pixels of a row that are a maximum along their axis.
#[inline(always)]
fn find_maxima<S: Simd>(simd: S, strengths: [&[f32]; 3], threshold: f32, columns: &mut Vec<usize>) {
    columns.clear();
    let [up, row, down] = strengths;
    for first in (0..row.len() - 2).step_by(CHUNK) {
        let row = &row[first..][..CHUNK + 2];
        let (up, down) = (&up[first..][..CHUNK + 2], &down[first..][..CHUNK + 2]);
        let mut marks = 0;
        for vector in 0..CHUNK / LANES {
            let x = 1 + vector * LANES;
            let signed = load(simd, row, x);
            let (here, is_down) = (signed.abs(), signed.simd_lt(0.0));
            let before = is_down.select(load(simd, up, x), load(simd, row, x - 1)).abs();
            let after = is_down.select(load(simd, down, x), load(simd, row, x + 1)).abs();
            let is_crest = here.simd_gt(before) & here.simd_ge(after.max(threshold));
            marks |= is_crest.to_bitmask() << (vector * LANES);
        }
        while marks != 0 {
            columns.push(first + 1 + marks.trailing_zeros() as usize);
            marks &= marks - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use vote_core::{GrayImage, Stream};

    use super::*;

    #[test]
    fn vector_strengths_equal_the_plain_eigenvalue() {
        let (size @ [width, height], mut stream) = ([131, 9], Stream::new(0, 0));
        let images =
            [(); 3].map(|()| GrayImage::from_fn(width, height, |_, _| stream.bits() as u8));
        let channels = images.each_ref().map(|image| Channel::of(image, size, size));
        for channels in [&channels[..1], &channels] {
            let mut gradients = Gradients::new(channels, 1.2);
            let mut row = vec![0.0; width.next_multiple_of(CHUNK) + 2];
            for y in 1..height - 1 {
                gradients.prepare(y, 0);
                gradients.fill_strengths(y, &mut row);
                for (x, fast) in row.iter().enumerate().take(width - 1).skip(1) {
                    let tensor @ [xx, _, yy] = gradients.tensor_at(x, y);
                    let plain = eigenvalues(tensor)[1].sqrt() * if xx > yy { 1.0 } else { -1.0 };
                    assert!((fast - plain).abs() < 1e-3, "{x}, {y}: {fast}, {plain}");
                }
            }
        }
    }

    #[test]
    fn vector_maxima_equal_plain_ones() {
        let mut stream = Stream::new(0, 0);
        let rows: [Vec<f32>; 3] =
            [(); 3].map(|()| (0..5 * CHUNK + 2).map(|_| stream.below(13) as f32 - 6.0).collect());
        let (strengths @ [up, row, down], mut columns) =
            (rows.each_ref().map(Vec::as_slice), vec![0]);
        dispatch!(vote_core::simd::level(), simd => find_maxima(simd, strengths, 4.0, &mut columns));
        let is_crest = |&x: &usize| {
            let [before, after] =
                if row[x] < 0.0 { [up[x], down[x]] } else { [row[x - 1], row[x + 1]] };
            row[x].abs() > before.abs() && row[x].abs() >= after.abs().max(4.0)
        };
        assert!(columns.len() > 30);
        assert_eq!(columns, (1..=5 * CHUNK).filter(is_crest).collect::<Vec<_>>());
    }
}

//! Separable Gaussian blur. Edges are mirrored.

use fearless_simd::{dispatch, f32x8, prelude::*};

use crate::lanes::{LANES, load};
use crate::plane::{FloatImage, mirror};

/// Rows blurred together, so that they share their loads.
const ROWS: usize = 4;
/// Room on each side of a row for its mirrored edge.
const MARGIN: usize = 16;
/// Three times the largest sigma.
pub(crate) const MAX_RADIUS: usize = 10;

/// Blurs `source` into `target`, with a `sigma` of at most 3.3.
pub(crate) fn blur(source: &FloatImage, sigma: f32, target: &mut FloatImage) {
    target.reshape(source.width, source.height);
    let (taps, radius) = half_filter(sigma);
    target.fill_bands(|top, rows| {
        // A radius known at compile time lets the filter unroll and its window stay in registers.
        dispatch!(vote_core::simd::level(), simd => match radius {
            ..=4 => blur_band::<_, 4>(simd, source, &taps, top, rows),
            5 => blur_band::<_, 5>(simd, source, &taps, top, rows),
            6 => blur_band::<_, 6>(simd, source, &taps, top, rows),
            7 | 8 => blur_band::<_, 8>(simd, source, &taps, top, rows),
            _ => blur_band::<_, MAX_RADIUS>(simd, source, &taps, top, rows),
        });
    });
}

type Taps = [f32; MAX_RADIUS + 1];

/// The filter from its centre outwards, and how far it is not 0.
pub(crate) fn half_filter(sigma: f32) -> (Taps, usize) {
    let radius = ((3.0 * sigma).ceil() as usize).min(MAX_RADIUS);
    let taps: Taps = std::array::from_fn(|k| {
        if k <= radius { (-0.5 * (k as f32 / sigma).powi(2)).exp() } else { 0.0 }
    });
    let total = 2.0 * taps.iter().sum::<f32>() - taps[0];
    (taps.map(|tap| tap / total), radius)
}

#[inline(always)]
fn blur_band<S: Simd, const RADIUS: usize>(
    simd: S,
    source: &FloatImage,
    taps: &Taps,
    top: usize,
    band: &mut [f32],
) {
    let (width, stride) = (source.width, source.stride);
    let line = stride + 2 * MARGIN;
    let mut lines = vec![0.0; ROWS * line];
    for (group, rows) in band.chunks_mut(ROWS * stride).enumerate() {
        blur_down::<S, RADIUS>(simd, source, taps, top + group * ROWS, &mut lines);
        for (line, row) in lines.chunks_exact_mut(line).zip(rows.chunks_exact_mut(stride)) {
            for k in 1..=RADIUS {
                line[MARGIN - k] = line[MARGIN + mirror(k as isize, width)];
                line[MARGIN + width - 1 + k] =
                    line[MARGIN + mirror((width - 1 + k) as isize, width)];
            }
            blur_across::<S, RADIUS>(
                simd,
                line,
                taps,
                &mut row[..width.next_multiple_of(2 * LANES)],
            );
        }
    }
}

#[inline(always)]
fn blur_down<S: Simd, const RADIUS: usize>(
    simd: S,
    source: &FloatImage,
    taps: &Taps,
    top: usize,
    lines: &mut [f32],
) {
    let vectors = source.width.div_ceil(LANES);
    let mut window: [&[[f32; LANES]]; 2 * MAX_RADIUS + ROWS] = [&[]; _];
    for (k, row) in window[..2 * RADIUS + ROWS].iter_mut().enumerate() {
        let y = mirror((top + k) as isize - RADIUS as isize, source.height);
        *row = source.row(y).as_chunks().0;
    }
    assert!(window[..2 * RADIUS + ROWS].iter().all(|row| row.len() >= vectors));
    let line = lines.len() / ROWS;
    for x in 0..vectors {
        let mut column = [f32x8::splat(simd, 0.0); 2 * MAX_RADIUS + ROWS];
        for k in 0..2 * RADIUS + ROWS {
            column[k] = f32x8::load_array_ref(simd, &window[k][x]);
        }
        let mut sums: [f32x8<S>; ROWS] = [column[0]; ROWS];
        for row in 0..ROWS {
            sums[row] = column[RADIUS + row] * taps[0];
        }
        for k in 1..RADIUS + 1 {
            for row in 0..ROWS {
                let pair = column[RADIUS + row - k] + column[RADIUS + row + k];
                sums[row] = pair.mul_add(taps[k], sums[row]);
            }
        }
        for (row, sum) in sums.into_iter().enumerate() {
            sum.store_slice(&mut lines[row * line + MARGIN + x * LANES..][..LANES]);
        }
    }
}

#[inline(always)]
fn blur_across<S: Simd, const RADIUS: usize>(simd: S, line: &[f32], taps: &Taps, row: &mut [f32]) {
    for (x, out) in row.as_chunks_mut::<{ 2 * LANES }>().0.iter_mut().enumerate() {
        let window = &line[2 * LANES * x..][..2 * (LANES + MARGIN)];
        let mut left = load(simd, window, MARGIN) * taps[0];
        let mut right = load(simd, window, MARGIN + LANES) * taps[0];
        for (k, &tap) in taps[..RADIUS + 1].iter().enumerate().skip(1) {
            let pair = |at| load(simd, window, at - k) + load(simd, window, at + k);
            left = pair(MARGIN).mul_add(tap, left);
            right = pair(MARGIN + LANES).mul_add(tap, right);
        }
        left.store_slice(&mut out[..LANES]);
        right.store_slice(&mut out[LANES..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_a_plain_convolution() {
        for (width, height, sigma) in [(37, 70, 1.2), (16, 5, 1.9), (3, 9, 2.4), (50, 131, 3.1)] {
            let source =
                FloatImage::from_fn(width, height, |x, y| ((x * 31 + y * y * 17) % 23) as f32);
            let mut fast = FloatImage::default();
            blur(&source, sigma, &mut fast);
            let (taps, radius) = half_filter(sigma);
            let offsets = || -(radius as isize)..=radius as isize;
            for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                let term = |(dx, dy): (isize, isize)| {
                    let row = source.row(mirror(y as isize + dy, height));
                    let weight = taps[dx.unsigned_abs()] * taps[dy.unsigned_abs()];
                    weight * row[mirror(x as isize + dx, width)]
                };
                let plain: f32 =
                    offsets().flat_map(|dx| offsets().map(move |dy| (dx, dy))).map(term).sum();
                assert!((fast.row(y)[x] - plain).abs() < 1e-3, "{x}, {y} at sigma {sigma}");
            }
        }
    }
}

//! The scale space's Gaussian blur, in fixed point. Edges are mirrored.

use fearless_simd::{dispatch, i16x16, prelude::*};

use super::shades::{Lines, ONE, Shades, WIDE, halved, load, mirror_edges, scaled};
use crate::blur::half_filter;
use crate::plane::mirror;

/// Rows blurred together, so that they share their loads.
const ROWS: usize = 4;
const MAX_RADIUS: usize = 6;

/// From the centre outwards. They sum to 2, so that rounding each product loses half as much.
type Taps = [i16; MAX_RADIUS + 1];

/// Blurs `source` into `target`, with a `sigma` from 1 to 2.
pub(super) fn blur(source: &Shades, sigma: f32, target: &mut Shades) {
    target.reshape(source.width, source.height);
    let (shares, radius) = half_filter(sigma);
    let mut taps: Taps = std::array::from_fn(|k| (shares[k] * 2.0 * ONE as f32).round() as i16);
    taps[0] = (2 * ONE - 2 * taps[1..].iter().copied().map(i32::from).sum::<i32>()) as i16;
    target.fill_bands(|top, rows| {
        // A radius known at compile time lets the filter unroll.
        dispatch!(vote_core::simd::level(), simd => match radius {
            ..=4 => blur_band::<_, 4>(simd, source, taps, top, rows),
            5 => blur_band::<_, 5>(simd, source, taps, top, rows),
            _ => blur_band::<_, MAX_RADIUS>(simd, source, taps, top, rows),
        });
    });
}

#[inline(always)]
fn blur_band<S: Simd, const RADIUS: usize>(
    simd: S,
    source: &Shades,
    taps: Taps,
    top: usize,
    band: &mut [i16],
) {
    let (width, stride) = (source.width, source.stride);
    // Each line has a vector on either side for its mirrored edges.
    let length = width.next_multiple_of(WIDE) + 2 * WIDE;
    let mut room = Lines::new(ROWS * length);
    let lines = room.shades();
    for (group, rows) in band.chunks_mut(ROWS * stride).enumerate() {
        blur_down::<S, RADIUS>(simd, source, taps, top + group * ROWS, lines);
        for line in lines.chunks_exact_mut(length) {
            mirror_edges(line, width, RADIUS);
        }
        for (line, row) in lines.chunks_exact(length).zip(rows.chunks_exact_mut(stride)) {
            blur_across::<S, RADIUS>(simd, line, taps, row);
        }
    }
}

#[inline(always)]
fn blur_down<S: Simd, const RADIUS: usize>(
    simd: S,
    source: &Shades,
    taps: Taps,
    top: usize,
    lines: &mut [i16],
) {
    let (vectors, pixels) = (source.width.div_ceil(WIDE), source.pixels());
    let mut window: [&[[i16; WIDE]]; 2 * MAX_RADIUS + ROWS] = [&[]; _];
    for (k, row) in window[..2 * RADIUS + ROWS].iter_mut().enumerate() {
        let y = mirror((top + k) as isize - RADIUS as isize, source.height);
        *row = &pixels[y * source.stride..].as_chunks().0[..vectors];
    }
    let mut lines = lines.as_chunks_mut::<WIDE>().0.chunks_exact_mut(vectors + 2);
    let mut lines: [_; ROWS] =
        std::array::from_fn(|_| &mut lines.next().expect("each row has a line")[1..][..vectors]);
    for x in 0..vectors {
        let mut column = [i16x16::splat(simd, 0); 2 * MAX_RADIUS + ROWS];
        for k in 0..2 * RADIUS + ROWS {
            column[k] = i16x16::load_array_ref(simd, &window[k][x]);
        }
        for (row, line) in lines.iter_mut().enumerate() {
            let mut sum = scaled(column[RADIUS + row], taps[0]);
            for k in 1..RADIUS + 1 {
                sum += scaled(column[RADIUS + row - k] + column[RADIUS + row + k], taps[k]);
            }
            // This rounds down and the pass across rounds up, so that shades do not drift.
            (sum >> 1).store_array(&mut line[x]);
        }
    }
}

#[inline(always)]
fn blur_across<S: Simd, const RADIUS: usize>(simd: S, line: &[i16], taps: Taps, row: &mut [i16]) {
    let windows = line.as_chunks::<WIDE>().0.windows(3);
    for (out, window) in row.as_chunks_mut().0.iter_mut().zip(windows) {
        let window = window.as_flattened();
        let mut sum = scaled(load(simd, window, WIDE), taps[0]);
        for (k, &tap) in taps[..RADIUS + 1].iter().enumerate().skip(1) {
            sum += scaled(load(simd, window, WIDE - k) + load(simd, window, WIDE + k), tap);
        }
        halved(sum).store_array(out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plane::FloatImage;
    use crate::sift::shades::BLACK;

    #[test]
    fn equals_the_blur_of_floats() {
        for (width, height, sigma) in [(37, 70, 1.2), (16, 5, 1.5), (3, 9, 2.0), (50, 131, 1.95)] {
            let shade = |x: usize, y: usize| match x > 20 && y > 40 {
                true => -BLACK,
                false => BLACK + ((x * 31 + y * y * 17) % 23) as i16 * 1400,
            };
            let (mut fixed, mut float) = Default::default();
            blur(&Shades::from_fn(width, height, shade), sigma, &mut fixed);
            let floats = FloatImage::from_fn(width, height, |x, y| shade(x, y).into());
            crate::blur::blur(&floats, sigma, &mut float);
            for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                let miss = f32::from(fixed.row(y)[x]) - float.row(y)[x];
                assert!(miss.abs() < 3.0, "{miss} at {x}, {y} with sigma {sigma}");
            }
        }
    }
}

//! Changing the size of a plane: into the first octave, and from one octave to another.

use fearless_simd::{dispatch, i16x8, i16x16, prelude::*, u8x16};
use vote_core::GrayImage;

use super::shades::{
    BLACK, GREY_LEVEL, Lines, ONE, Shades, WIDE, halved, load, mirror_edges, scaled,
};
use crate::plane::mirror;

/// Eight columns of an enlarged row, which lie among the sixteen of the picture from `start` on.
struct Columns {
    start: usize,
    /// For each, the pixels on its left and right, counted from `start`.
    between: [u8; 16],
    /// How far each is towards the right one, in [`GREY_LEVEL`]ths.
    shares: [i16; 8],
}

/// The pixel before number `at` of a line that is stretched `from` one length `to` another, and how
/// far beyond that pixel it lies.
fn source_of(at: usize, from: usize, to: usize) -> (usize, f64) {
    let at = ((at as f64 + 0.5) * from as f64 / to as f64 - 0.5).clamp(0.0, (from - 1) as f64);
    let before = (at as usize).min(from - 2);
    (before, at - before as f64)
}

/// Fills `target`, which is no smaller, with `image`, interpolated. Their outer edges coincide.
pub(super) fn enlarge(image: &GrayImage, target: &mut Shades) {
    let (width, height, stride) = (target.width, target.height, target.stride);
    let columns = (0..width.next_multiple_of(WIDE)).step_by(8).map(|first| {
        let sources: [_; 8] = std::array::from_fn(|x| source_of(first + x, image.width(), width));
        let start = sources[0].0;
        Columns {
            start,
            between: std::array::from_fn(|i| (sources[i / 2].0 - start + i % 2) as u8),
            shares: sources.map(|(_, share)| (share * f64::from(GREY_LEVEL) + 0.5) as i16),
        }
    });
    let columns: Vec<Columns> = columns.collect();
    target.fill_bands(|top, rows| {
        let mut pixels = vec![0; image.width() + 16];
        let (mut upper, mut lower) = (vec![0; 8 * columns.len()], vec![0; 8 * columns.len()]);
        let mut next = source_of(top, image.height(), height).0;
        for (y, row) in (top..).zip(rows.chunks_exact_mut(stride)) {
            let (above, share) = source_of(y, image.height(), height);
            while next <= above + 1 {
                std::mem::swap(&mut upper, &mut lower);
                pixels[..image.width()].copy_from_slice(image.row(next));
                dispatch!(vote_core::simd::level(), simd => widen(simd, &pixels, &columns, &mut lower));
                next += 1;
            }
            let share = (share * f64::from(ONE)) as i16;
            dispatch!(vote_core::simd::level(), simd => blend(simd, &upper, &lower, share, row));
        }
    });
}

#[inline(always)]
fn widen<S: Simd>(simd: S, pixels: &[u8], columns: &[Columns], wide: &mut [i16]) {
    for (out, columns) in wide.as_chunks_mut().0.iter_mut().zip(columns) {
        let near = u8x16::from_slice(simd, &pixels[columns.start..][..16]);
        let pairs: i16x8<S> = near.swizzle_dyn(u8x16::load_array(simd, columns.between)).bitcast();
        let (left, right) = (pairs & 255, (pairs >> 8) & 255);
        let shares = i16x8::load_array(simd, columns.shares);
        (left * GREY_LEVEL + BLACK + (right - left) * shares).store_array(out);
    }
}

#[inline(always)]
fn blend<S: Simd>(simd: S, upper: &[i16], lower: &[i16], share: i16, row: &mut [i16]) {
    let pairs = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
    for (out, (a, b)) in row.as_chunks_mut().0.iter_mut().zip(pairs) {
        let (a, b) = (i16x16::load_array_ref(simd, a), i16x16::load_array_ref(simd, b));
        (a + scaled(b - a, share)).store_array(out);
    }
}

/// Keeps the even rows and columns.
pub(super) fn decimate(source: &Shades, target: &mut Shades) {
    target.reshape(source.width.div_ceil(2), source.height.div_ceil(2));
    let stride = target.stride;
    target.fill_bands(|top, rows| {
        dispatch!(vote_core::simd::level(), simd => {
            for (y, row) in (top..).zip(rows.chunks_exact_mut(stride)) {
                let pairs = source.row(2 * y).as_chunks::<{ 2 * WIDE }>().0;
                for (out, pair) in row.as_chunks_mut().0.iter_mut().zip(pairs) {
                    load(simd, pair, 0).unzip_low(load(simd, pair, WIDE)).store_array(out);
                }
            }
        });
    });
}

/// Fills `target` with the plane of which `source` is the even rows and columns. It is exact to a
/// thousandth if `source` is blurred by two pixels or more.
pub(super) fn double(source: &Shades, target: &mut Shades) {
    let stride = target.stride;
    target.fill_bands(|top, rows| {
        dispatch!(vote_core::simd::level(), simd => double_band(simd, source, top, rows, stride));
    });
}

#[inline(always)]
fn double_band<S: Simd>(simd: S, source: &Shades, top: usize, band: &mut [i16], stride: usize) {
    let vectors = source.width.div_ceil(WIDE);
    let mut room = Lines::new(2 * (vectors + 2) * WIDE);
    let (even, odd) = room.shades().split_at_mut((vectors + 2) * WIDE);
    for (y, rows) in (top / 2..).zip(band.chunks_mut(2 * stride)) {
        let around: [&[[i16; WIDE]]; 6] = std::array::from_fn(|k| {
            &source.row(mirror((y + k) as isize - 2, source.height)).as_chunks().0[..vectors]
        });
        let lines =
            even[WIDE..].as_chunks_mut().0.iter_mut().zip(odd[WIDE..].as_chunks_mut::<WIDE>().0);
        for (x, (even, odd)) in (0..vectors).zip(lines) {
            *even = around[2][x];
            midway(simd, around.map(|row| &row[x][..])).store_array(odd);
        }
        mirror_edges(even, source.width, 3);
        mirror_edges(odd, source.width, 3);
        for (line, row) in [&*even, &*odd].into_iter().zip(rows.chunks_exact_mut(stride)) {
            let windows = line.as_chunks::<WIDE>().0.windows(3);
            for (out, window) in row.as_chunks_mut::<{ 2 * WIDE }>().0.iter_mut().zip(windows) {
                let window = window.as_flattened();
                let between = midway(simd, std::array::from_fn(|k| &window[WIDE + k - 2..]));
                let (left, right) = load(simd, window, WIDE).interleave(between);
                left.store_slice(&mut out[..WIDE]);
                right.store_slice(&mut out[WIDE..]);
            }
        }
    }
}

/// The quintic through six evenly spaced shades, at their middle: weights of 3, -25 and 150 in 256.
#[inline(always)]
fn midway<S: Simd>(simd: S, shades: [&[i16]; 6]) -> i16x16<S> {
    const PART: i16 = (ONE / 128) as i16;
    let near = load(simd, shades[2], 0) + load(simd, shades[3], 0);
    let next = load(simd, shades[1], 0) + load(simd, shades[4], 0);
    let far = load(simd, shades[0], 0) + load(simd, shades[5], 0);
    // Beside white the curve overshoots a little.
    let bend = scaled(near - next, 25 * PART) + scaled(far - near, 3 * PART);
    halved(near.saturating_add(bend).min(i16::MAX - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enlarging_equals_sampling_each_pixel() {
        let image = GrayImage::from_fn(40, 45, |x, y| ((x * 37 + y * y * 11) % 256) as u8);
        for (width, height) in [(40, 45), (41, 46), (57, 64), (80, 90)] {
            let mut large = Shades::default();
            large.reshape(width, height);
            enlarge(&image, &mut large);
            for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                let source = |at: usize, from: f32, to: usize| (at as f32 + 0.5) * from / to as f32;
                let plain =
                    image.sample(source(x, 40.0, width) - 0.5, source(y, 45.0, height) - 0.5);
                let shade = f32::from(large.row(y)[x] - BLACK) / f32::from(GREY_LEVEL);
                assert!((shade - plain).abs() < 1.01, "{x}, {y} of {width}: {shade} {plain}");
            }
        }
    }

    fn rough(x: usize, y: usize) -> i16 {
        ((x * x * 31 + y * y * 17 + x * y) % 101) as i16 * 100 - 5000
    }

    #[test]
    fn decimating_keeps_the_even_pixels() {
        for (width, height) in [(12, 13), (64, 80), (97, 141)] {
            let mut half = Shades::default();
            decimate(&Shades::from_fn(width, height, rough), &mut half);
            assert_eq!((half.width, half.height), (width.div_ceil(2), height.div_ceil(2)));
            for y in 0..half.height {
                let plain: Vec<i16> = (0..half.width).map(|x| rough(2 * x, 2 * y)).collect();
                assert_eq!(half.row(y)[..half.width], plain, "row {y} of {height}");
            }
        }
    }

    #[test]
    fn doubling_equals_a_plain_quintic() {
        let taps = |at: usize, size: usize| {
            let weights = [[0, 0, 256, 0, 0, 0], [3, -25, 150, 150, -25, 3]][at % 2];
            let places = (-2..=3).map(move |step| mirror((at / 2) as isize + step, size));
            places.zip(weights.map(|weight: i16| f32::from(weight) / 256.0))
        };
        for (width, height) in [(12usize, 13usize), (64, 80), (97, 141)] {
            let half = Shades::from_fn(width.div_ceil(2), height.div_ceil(2), rough);
            let mut whole = Shades::default();
            whole.reshape(width, height);
            double(&half, &mut whole);
            for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
                let along = |row| -> f32 {
                    let term = |(column, weight)| weight * f32::from(rough(column, row));
                    taps(x, half.width).map(term).sum()
                };
                let plain: f32 =
                    taps(y, half.height).map(|(row, weight)| weight * along(row)).sum();
                assert!((f32::from(whole.row(y)[x]) - plain).abs() < 3.0, "{x}, {y} of {width}");
            }
        }
    }

    #[test]
    fn doubling_restores_a_smooth_plane() {
        let shade = |x: usize, y: usize| {
            (f32::from(BLACK) * (x as f32 / 4.0).cos() * (y as f32 / 5.0).cos()) as i16
        };
        for (width, height) in [(64, 80), (97, 141)] {
            let (mut half, mut whole) = (Shades::default(), Shades::default());
            decimate(&Shades::from_fn(width, height, shade), &mut half);
            whole.reshape(width, height);
            double(&half, &mut whole);
            // The far edges are no mirrors of these waves.
            for (x, y) in (0..height - 6).flat_map(|y| (0..width - 6).map(move |x| (x, y))) {
                assert!((whole.row(y)[x] - shade(x, y)).abs() < 5, "{x}, {y}");
            }
        }
    }
}

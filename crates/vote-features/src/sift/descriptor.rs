//! The descriptor: 4 x 4 histograms of gradient direction in the point's own frame.
//!
//! The plane is resampled on a fixed grid in that frame. Each sample's share of each cell is then a
//! constant, so the histograms are sums of vectors and nothing is scattered.

use std::sync::LazyLock;

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;

use super::{DESCRIPTOR_LEN, Descriptor, DescriptorKind, Extremum};
use crate::float_image::FloatImage;
use crate::lanes::{LANES, direction, load};

const CELLS: usize = 4;
/// The side of a cell, in sigmas of the point.
const CELL_SIDE: f32 = 3.0;
/// Gradients along each side of the grid. Each lies between four samples.
const GRID: usize = 16;
const SAMPLES: usize = ((GRID + 1) * (GRID + 1)).next_multiple_of(LANES);
/// The distance between samples, in cells.
const STEP: f32 = 0.29;
/// Gradients from `SPANS[i]` up to `SPANS[i + 1]` have shares in cells `i` and `i + 1` alone.
const SPANS: [usize; CELLS] = [0, 6, 10, GRID];
/// No entry may pass this share of the length, so that one strong edge cannot dominate.
const CLIP: f32 = 0.2;

struct Layout {
    /// Each sample's place along and across the frame, in cells from the point.
    along: [f32; SAMPLES],
    across: [f32; SAMPLES],
    /// For each row (or column) of gradients, its weight in each row (or column) of cells.
    shares: [[f32; CELLS]; GRID],
}

static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
    use std::array::from_fn;
    let place = |index: f32| (index - GRID as f32 / 2.0) * STEP;
    Layout {
        along: from_fn(|i| place((i % (GRID + 1)) as f32)),
        across: from_fn(|i| place((i / (GRID + 1)).min(GRID) as f32)),
        shares: from_fn(|i| {
            let at = place(i as f32 + 0.5);
            let window = (-0.5 * (at / (CELLS as f32 / 2.0)).powi(2)).exp();
            from_fn(|cell| window * (1.0 - (at - (cell as f32 - 1.5)).abs()).max(0.0))
        }),
    }
});

/// Starts loading the pixels that most of `point`'s samples will fall on.
pub(super) fn prefetch(plane: &FloatImage, point: &Extremum) {
    let reach = 2.4 * CELL_SIDE * point.sigma;
    let span =
        |center: f32, size: usize| (center - reach) as usize..((center + reach) as usize).min(size);
    let (pixels, columns) = (plane.pixels(), span(point.x, plane.width));
    for y in span(point.y, plane.height) {
        vote_core::prefetch(&pixels[y * plane.stride..][columns.start / 16 * 16..columns.end]);
    }
}

pub(super) fn describe(
    plane: &FloatImage,
    point: &Extremum,
    angle: f32,
    kind: DescriptorKind,
) -> Descriptor {
    dispatch!(vote_core::simd::level(), simd => {
        let patch = resample(simd, plane, point, angle);
        normalise(simd, histograms(simd, &patch), kind)
    })
}

/// In a mirror, what is along a point's frame stays, and what is across it changes sides.
pub(super) fn mirrored(descriptor: &Descriptor) -> Descriptor {
    std::array::from_fn(|entry| {
        let (row, column, bin) = (entry / (CELLS * LANES), entry / LANES % CELLS, entry % LANES);
        descriptor[((CELLS - 1 - row) * CELLS + column) * LANES + (LANES - bin) % LANES]
    })
}

#[simd]
fn resample<S: Simd>(simd: S, plane: &FloatImage, point: &Extremum, angle: f32) -> [f32; SAMPLES] {
    let layout = &*LAYOUT;
    let (sin, cos) = angle.sin_cos();
    let (sin, cos) = (sin * CELL_SIDE * point.sigma, cos * CELL_SIDE * point.sigma);
    let (pixels, stride) = (plane.pixels(), plane.stride);

    let mut offsets = [[0; LANES]; SAMPLES / LANES];
    let mut fractions = [[f32x8::splat(simd, 0.0); 2]; SAMPLES / LANES];
    for (i, (offsets, fractions)) in offsets.iter_mut().zip(&mut fractions).enumerate() {
        let along = load(simd, &layout.along, i * LANES);
        let across = load(simd, &layout.across, i * LANES);
        let x = along
            .mul_add(cos, across.mul_add(-sin, point.x))
            .max(0.0)
            .min((plane.width - 2) as f32);
        let y = along
            .mul_add(sin, across.mul_add(cos, point.y))
            .max(0.0)
            .min((plane.height - 2) as f32);
        let (left, top) = (x.to_int::<i32x8<S>>(), y.to_int::<i32x8<S>>());
        *offsets = (top * stride as i32 + left).to_array();
        *fractions = [x - left.to_float::<f32x8<S>>(), y - top.to_float::<f32x8<S>>()];
    }

    // Pixels are fetched in side-by-side pairs, in a pass of their own so that many are in flight.
    let (upper_rows, lower_rows) = (&pixels[..pixels.len() - stride], &pixels[stride..]);
    let (mut upper, mut lower) = ([[0.0; 2]; SAMPLES], [[0.0; 2]; SAMPLES]);
    for ((&offset, upper), lower) in offsets.as_flattened().iter().zip(&mut upper).zip(&mut lower) {
        let at = offset as u32 as usize;
        upper.copy_from_slice(&upper_rows[at..at + 2]);
        lower.copy_from_slice(&lower_rows[at..at + 2]);
    }

    let mut patch = [0.0; SAMPLES];
    for (i, (out, [rightwards, downwards])) in
        patch.chunks_exact_mut(LANES).zip(fractions).enumerate()
    {
        let pairs =
            |rows: &[[f32; 2]], half| load(simd, rows.as_flattened(), (2 * i + half) * LANES);
        let (a, b) = pairs(&upper, 0).deinterleave(pairs(&upper, 1));
        let (c, d) = pairs(&lower, 0).deinterleave(pairs(&lower, 1));
        let (top, bottom) = ((b - a).mul_add(rightwards, a), (d - c).mul_add(rightwards, c));
        (bottom - top).mul_add(downwards, top).store_slice(out);
    }
    patch
}

/// One vector for each cell, with a lane for each direction.
#[simd]
fn histograms<S: Simd>(simd: S, patch: &[f32; SAMPLES]) -> [f32x8<S>; CELLS * CELLS] {
    let shares = &LAYOUT.shares;
    let zero = f32x8::splat(simd, 0.0);
    let (mut strengths, mut directions) = ([[0.0; GRID]; GRID], [[0.0; GRID]; GRID]);
    for y in 0..GRID {
        for x in [0, LANES] {
            let at = y * (GRID + 1) + x;
            let falling = load(simd, patch, at + GRID + 2) - load(simd, patch, at);
            let rising = load(simd, patch, at + 1) - load(simd, patch, at + GRID + 1);
            let (dx, dy) = (falling + rising, falling - rising);
            dx.mul_add(dx, dy * dy).sqrt().store_slice(&mut strengths[y][x..x + LANES]);
            (direction(dx, dy) * 8.0).store_slice(&mut directions[y][x..x + LANES]);
        }
    }

    let bins = crate::lanes::ramp(simd, 0.0);
    let mut cells = [zero; CELLS * CELLS];
    for y in 0..GRID {
        let mut row = [zero; CELLS];
        for first in 0..CELLS - 1 {
            for x in SPANS[first]..SPANS[first + 1] {
                // 1 at the gradient's direction, falling to 0 one bin away around the circle.
                let closeness = (((bins - directions[y][x]).abs() - 4.0).abs() - 3.0).max(0.0);
                let vote = closeness * strengths[y][x];
                row[first] = vote.mul_add(shares[x][first], row[first]);
                row[first + 1] = vote.mul_add(shares[x][first + 1], row[first + 1]);
            }
        }
        let first = usize::from(y >= SPANS[1]) + usize::from(y >= SPANS[2]);
        for cell_y in first..first + 2 {
            for (cell, sum) in cells[cell_y * CELLS..][..CELLS].iter_mut().zip(row) {
                *cell = sum.mul_add(shares[y][cell_y], *cell);
            }
        }
    }
    cells
}

#[simd]
fn normalise<S: Simd>(
    simd: S,
    mut cells: [f32x8<S>; CELLS * CELLS],
    kind: DescriptorKind,
) -> Descriptor {
    let zero = f32x8::splat(simd, 0.0);
    let mut squares = zero;
    for &cell in &cells {
        squares = cell.mul_add(cell, squares);
    }
    let ceiling = CLIP * squares.reduce_sum().sqrt();
    squares = zero;
    for cell in &mut cells {
        *cell = match kind {
            DescriptorKind::Sift => cell.min(ceiling),
            DescriptorKind::RootSift => cell.min(ceiling).sqrt(),
        };
        squares = cell.mul_add(*cell, squares);
    }
    let scale = 1.0 / squares.reduce_sum().sqrt().max(f32::MIN_POSITIVE);
    let mut descriptor = [0.0; DESCRIPTOR_LEN];
    for (out, cell) in descriptor.chunks_exact_mut(LANES).zip(cells) {
        (cell * scale).store_slice(out);
    }
    descriptor
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same histograms, one sample and one bin at a time.
    fn plain(shade: impl Fn(f32, f32) -> f32, point: &Extremum, angle: f32) -> Descriptor {
        let (sin, cos) = angle.sin_cos();
        let sample = |column: usize, row: usize| {
            let [u, v] = [column, row].map(|i| (i as f32 - 8.0) * STEP * CELL_SIDE * point.sigma);
            shade(point.x + u * cos - v * sin, point.y + u * sin + v * cos)
        };
        let mut entries = [0.0; DESCRIPTOR_LEN];
        for (x, y) in (0..GRID * GRID).map(|i| (i % GRID, i / GRID)) {
            let [a, b, c, d] =
                [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| sample(x, y));
            let (dx, dy) = (b + d - a - c, c + d - a - b);
            let bin = (dy.atan2(dx) / std::f32::consts::TAU * 8.0).rem_euclid(8.0);
            for cell in 0..CELLS * CELLS {
                let vote =
                    dx.hypot(dy) * LAYOUT.shares[x][cell % CELLS] * LAYOUT.shares[y][cell / CELLS];
                entries[cell * 8 + bin as usize % 8] += vote * (1.0 - bin.fract());
                entries[cell * 8 + (bin as usize + 1) % 8] += vote * bin.fract();
            }
        }
        let length = |entries: &Descriptor| entries.iter().map(|v| v * v).sum::<f32>().sqrt();
        let clipped = entries.map(|entry| entry.min(CLIP * length(&entries)));
        clipped.map(|entry| entry / length(&clipped))
    }

    #[test]
    fn equals_the_plain_histograms() {
        let shade = |x: f32, y: f32| (x / 9.0).sin() * (y / 7.0 + x / 20.0).cos();
        let plane = FloatImage::from_fn(100, 100, |x, y| shade(x as f32, y as f32));
        let point = Extremum { x: 48.3, y: 51.9, sigma: 2.7, strength: 1.0, octave: 0, layer: 1 };
        for angle in [0.0, 1.0, 4.4] {
            let fast = describe(&plane, &point, angle, DescriptorKind::Sift);
            let plain = plain(shade, &point, angle);
            assert!(fast.iter().zip(plain).all(|(a, b)| (a - b).abs() < 0.004), "at {angle}");
        }
    }
}

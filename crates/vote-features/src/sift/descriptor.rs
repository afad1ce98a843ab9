//! The descriptor: 4 x 4 histograms of gradient direction in the point's own frame.
//!
//! The plane is resampled on a fixed grid in that frame. Each sample's share of each cell is then a
//! constant, so the histograms are sums of vectors and nothing is scattered.

use std::sync::LazyLock;

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x8, i16x16, i32x8, prelude::*};
use fearless_simd_macros::simd;

use super::params::DescriptorKind;
use super::point::Extremum;
use super::shades::Shades;
use crate::lanes::{LANES, direction, load};

/// The length of a descriptor: 4 x 4 cells of 8 directions.
pub const DESCRIPTOR_LEN: usize = 128;

/// What the picture looks like around a point. It has unit length.
pub type Descriptor = [f32; DESCRIPTOR_LEN];

const CELLS: usize = 4;
/// The side of a cell, in sigmas of the point.
const CELL_SIDE: f32 = 3.0;
/// Most samples lie within this many sigmas.
pub(super) const RADIUS: f32 = 2.4 * CELL_SIDE;
/// Gradients along each side of the grid. Each lies between four samples.
const GRID: usize = 16;
const SAMPLES: usize = ((GRID + 1) * (GRID + 1)).next_multiple_of(LANES);
/// The distance between samples, in cells.
const STEP: f32 = 0.29;
/// Gradients from `SPANS[i]` up to `SPANS[i + 1]` have shares in cells `i` and `i + 1` alone.
const SPANS: [usize; CELLS] = [0, 6, 10, GRID];
/// No entry may pass this share of the length, so that one strong edge cannot dominate.
const CLIP: f32 = 0.2;
/// Directions are rounded to this many.
const DIRECTIONS: usize = 256;

#[repr(C, align(32))]
struct Layout {
    /// For each direction, its share of each of a cell's bins.
    bins: [[f32; LANES]; DIRECTIONS],
    /// Each sample's place along and across the frame, in cells from the point.
    along: [f32; SAMPLES],
    across: [f32; SAMPLES],
    /// For each row (or column) of gradients, its weight in each row (or column) of cells.
    shares: [[f32; CELLS]; GRID],
    /// The same, in the first and the second of its two cells.
    in_pair: [[f32; GRID]; 2],
}

static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
    use std::array::from_fn;
    let place = |index: f32| (index - GRID as f32 / 2.0) * STEP;
    let shares: [[f32; CELLS]; GRID] = from_fn(|i| {
        let at = place(i as f32 + 0.5);
        let window = (-0.5 * (at / (CELLS as f32 / 2.0)).powi(2)).exp();
        from_fn(|cell| window * (1.0 - (at - (cell as f32 - 1.5)).abs()).max(0.0))
    });
    let closeness = |direction: usize, bin: usize| {
        let apart = (bin as f32 - (direction * LANES) as f32 / DIRECTIONS as f32).abs();
        (1.0 - apart.min(LANES as f32 - apart)).max(0.0)
    };
    Layout {
        bins: from_fn(|direction| from_fn(|bin| closeness(direction, bin))),
        along: from_fn(|i| place((i % (GRID + 1)) as f32)),
        across: from_fn(|i| place((i / (GRID + 1)).min(GRID) as f32)),
        in_pair: from_fn(|second| from_fn(|i| shares[i][first_cell(i) + second])),
        shares,
    }
});

#[inline(always)]
fn first_cell(gradient: usize) -> usize {
    usize::from(gradient >= SPANS[1]) + usize::from(gradient >= SPANS[2])
}

/// Describes one point after another. Clearing its buffers for each would take a tenth of the time.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Describer {
    /// For each sample: its top left pixel, how far right of and below that it is, and the pairs of
    /// pixels above and below it.
    offsets: [i32; SAMPLES],
    fractions: [[f32; SAMPLES]; 2],
    pairs: [[[i16; 2]; SAMPLES]; 2],
    patch: [f32; SAMPLES],
    /// For each row of gradients: their strengths in their first and second cells, and their directions.
    strengths: [[[f32; GRID]; 2]; GRID],
    directions: [[i32; GRID]; GRID],
}

impl Describer {
    pub(super) fn describe(
        &mut self,
        plane: &Shades,
        point: &Extremum,
        angle: f32,
        kind: DescriptorKind,
    ) -> Descriptor {
        dispatch!(vote_core::simd::level(), simd => {
            resample(simd, self, plane, point, angle);
            normalise(simd, histograms(simd, self), kind)
        })
    }
}

/// In a mirror, what is along a point's frame stays, and what is across it changes sides.
pub(super) fn mirrored(descriptor: &Descriptor) -> Descriptor {
    std::array::from_fn(|entry| {
        let (row, column, bin) = (entry / (CELLS * LANES), entry / LANES % CELLS, entry % LANES);
        descriptor[((CELLS - 1 - row) * CELLS + column) * LANES + (LANES - bin) % LANES]
    })
}

#[simd]
fn resample<S: Simd>(simd: S, room: &mut Describer, plane: &Shades, point: &Extremum, angle: f32) {
    let Describer {
        offsets, fractions: [rightwards, downwards], pairs: [upper, lower], patch, ..
    } = room;
    let layout = &*LAYOUT;
    let (sin, cos) = angle.sin_cos();
    let (sin, cos) = (sin * CELL_SIDE * point.sigma, cos * CELL_SIDE * point.sigma);
    let (pixels, stride) = (plane.pixels(), plane.stride);

    for at in (0..SAMPLES / LANES).map(|i| i * LANES) {
        let (along, across) = (load(simd, &layout.along, at), load(simd, &layout.across, at));
        let x = along
            .mul_add(cos, across.mul_add(-sin, point.x))
            .max(0.0)
            .min((plane.width - 2) as f32);
        let y = along
            .mul_add(sin, across.mul_add(cos, point.y))
            .max(0.0)
            .min((plane.height - 2) as f32);
        let (left, top) = (x.to_int::<i32x8<S>>(), y.to_int::<i32x8<S>>());
        (top * stride as i32 + left).store_slice(&mut offsets[at..at + LANES]);
        (x - left.to_float::<f32x8<S>>()).store_slice(&mut rightwards[at..at + LANES]);
        (y - top.to_float::<f32x8<S>>()).store_slice(&mut downwards[at..at + LANES]);
    }

    // Pixels are fetched in side-by-side pairs, in a pass of their own so that many are in flight.
    let (upper_rows, lower_rows) = (&pixels[..pixels.len() - stride], &pixels[stride..]);
    for ((&offset, upper), lower) in offsets.iter().zip(&mut *upper).zip(&mut *lower) {
        let at = offset as u32 as usize;
        upper.copy_from_slice(&upper_rows[at..at + 2]);
        lower.copy_from_slice(&lower_rows[at..at + 2]);
    }

    for at in (0..SAMPLES / LANES).map(|i| i * LANES) {
        const WHOLE: i32 = 1 << 14;
        let right = (load(simd, rightwards, at) * WHOLE as f32).to_int::<i32x8<S>>();
        // Each lane becomes a pair of halves: `WHOLE - right`, then `right`.
        let weights: i16x16<S> = ((right << 16) - right + WHOLE).bitcast();
        let upper = i16x16::from_slice(simd, upper[at..at + LANES].as_flattened());
        let lower = i16x16::from_slice(simd, lower[at..at + LANES].as_flattened());
        let top: f32x8<S> = upper.pairwise_dot_product(weights).to_float();
        let bottom: f32x8<S> = lower.pairwise_dot_product(weights).to_float();
        (bottom - top)
            .mul_add(load(simd, downwards, at), top)
            .store_slice(&mut patch[at..at + LANES]);
    }
}

/// One vector for each cell, with a lane for each direction.
#[simd]
fn histograms<S: Simd>(simd: S, room: &mut Describer) -> [f32x8<S>; CELLS * CELLS] {
    let Layout { bins, shares, in_pair, .. } = &*LAYOUT;
    let zero = f32x8::splat(simd, 0.0);
    let Describer { patch, strengths, directions, .. } = room;
    for y in 0..GRID {
        for x in [0, LANES] {
            let at = y * (GRID + 1) + x;
            let falling = load(simd, patch, at + GRID + 2) - load(simd, patch, at);
            let rising = load(simd, patch, at + 1) - load(simd, patch, at + GRID + 1);
            let (dx, dy) = (falling + rising, falling - rising);
            let strength = dx.mul_add(dx, dy * dy).sqrt();
            for (strengths, share) in strengths[y].iter_mut().zip(in_pair) {
                (strength * load(simd, share, x)).store_slice(&mut strengths[x..x + LANES]);
            }
            let rounded: i32x8<S> = direction(dx, dy).mul_add(DIRECTIONS as f32, 0.5).to_int();
            rounded.store_slice(&mut directions[y][x..x + LANES]);
        }
    }

    let mut cells = [zero; CELLS * CELLS];
    for y in 0..GRID {
        let mut row = [zero; CELLS];
        for x in 0..GRID {
            let vote = load(simd, &bins[directions[y][x] as usize % DIRECTIONS], 0);
            let first = first_cell(x);
            row[first] = vote.mul_add(strengths[y][0][x], row[first]);
            row[first + 1] = vote.mul_add(strengths[y][1][x], row[first + 1]);
        }
        let first = first_cell(y);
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
        let plane = Shades::from_fn(100, 100, |x, y| (16_000.0 * shade(x as f32, y as f32)) as i16);
        let point = Extremum { x: 48.3, y: 51.9, sigma: 2.7, strength: 1.0, octave: 0, layer: 1 };
        for angle in [0.0, 1.0, 4.4] {
            let fast = Describer::zeroed().describe(&plane, &point, angle, DescriptorKind::Sift);
            let plain = plain(shade, &point, angle);
            assert!(fast.iter().zip(plain).all(|(a, b)| (a - b).abs() < 0.004), "at {angle}");

            let root =
                Describer::zeroed().describe(&plane, &point, angle, DescriptorKind::RootSift);
            let sum: f32 = fast.iter().sum();
            let plain = fast.map(|entry| (entry / sum).sqrt());
            assert!(root.iter().zip(plain).all(|(a, b)| (a - b).abs() < 1e-5), "root at {angle}");
        }
    }
}

//! The edges of a picture in single precision, for asking quickly which of them point at a centre.

use fearless_simd::{dispatch, f32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;

const LANES: usize = 8;
/// Vectors in a block.
const VECTORS: usize = 4;

/// A place and a unit direction: x, y, dx and dy.
pub(super) type Ray = [f32; 4];

pub(super) struct Rays {
    list: Vec<Ray>,
    /// Each part of eight rays at a time, filled up with NaN.
    vectors: Vec<[[f32; LANES]; 4]>,
    /// The circle around each block, for eight blocks at a time: x, y and radius.
    circles: Vec<[[f32; LANES]; 3]>,
}

/// The places from `inner` to `outer` away from `center`.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub(super) center: [f32; 2],
    pub(super) inner: f32,
    pub(super) outer: f32,
}

impl Rays {
    /// Neighbours in `list` should be neighbours in the picture.
    pub(super) fn new(list: Vec<Ray>) -> Self {
        let circle = |rays: &[Ray]| {
            let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
                let places = rays.iter().map(|ray| ray[axis]);
                [places.clone().fold(f32::MAX, f32::min), places.fold(f32::MIN, f32::max)]
            });
            let radius = 0.5 * (right - left).hypot(bottom - top);
            [left.midpoint(right), top.midpoint(bottom), radius + 0.01]
        };
        let circles: Vec<_> = list.chunks(VECTORS * LANES).map(circle).collect();
        Self { vectors: transposed(&list), circles: transposed(&circles), list }
    }

    /// Adds a vote to the square `totals`, by x and then y, at each of `steps` along each ray. The cells
    /// begin at `origin`, and `steps` are in cells. Votes beyond the square pile up on its rim.
    /// `SIDE` is a power of two.
    pub(super) fn cast<const SIDE: usize>(
        &self,
        origin: [f32; 2],
        cells_a_pixel: f32,
        steps: &[f32],
        totals: &mut [[i16; SIDE]],
    ) {
        let totals = &mut totals.as_flattened_mut()[..SIDE * SIDE];
        dispatch!(crate::simd::level(), simd => {
            cast::<_, SIDE>(simd, self, origin, cells_a_pixel, steps, totals)
        });
    }

    /// Fills `found` with the rays in `ring` that point along its radius, to within `min_cosine`.
    pub(super) fn pointing_into(&self, ring: Ring, min_cosine: f32, found: &mut Vec<Ray>) {
        found.clear();
        dispatch!(crate::simd::level(), simd => scan(simd, self, ring, min_cosine, found));
    }
}

fn transposed<const N: usize>(items: &[[f32; N]]) -> Vec<[[f32; LANES]; N]> {
    let mut vectors = vec![[[f32::NAN; LANES]; N]; items.len().div_ceil(LANES)];
    for (position, item) in items.iter().enumerate() {
        for (lanes, &part) in vectors[position / LANES].iter_mut().zip(item) {
            lanes[position % LANES] = part;
        }
    }
    vectors
}

#[simd]
fn cast<S: Simd, const SIDE: usize>(
    simd: S,
    rays: &Rays,
    origin: [f32; 2],
    cells_a_pixel: f32,
    steps: &[f32],
    totals: &mut [i16],
) {
    let load = |lanes| f32x8::load_array_ref(simd, lanes);
    let (first, last) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, (SIDE - 1) as f32));
    for (vector, [x, y, dx, dy]) in rays.vectors.iter().enumerate() {
        let lanes = (rays.list.len() - vector * LANES).min(LANES);
        let (x, y) = ((load(x) - origin[0]) * cells_a_pixel, (load(y) - origin[1]) * cells_a_pixel);
        let (dx, dy) = (load(dx), load(dy));
        for &along in steps {
            let column = (x + dx * along).max(first).min(last).floor();
            let row = (y + dy * along).max(first).min(last).floor();
            // Adding 2^23 leaves a whole number in a float's low bits.
            let cells: u32x8<S> = (column * SIDE as f32 + row + 8_388_608.0).bitcast();
            for &cell in &cells.as_slice()[..lanes] {
                let total = &mut totals[cell as usize % (SIDE * SIDE)];
                *total = total.wrapping_add(1);
            }
        }
    }
}

#[simd]
fn scan<S: Simd>(simd: S, rays: &Rays, ring: Ring, min_cosine: f32, found: &mut Vec<Ray>) {
    let Ring { center, inner, outer } = ring;
    let load = |lanes| f32x8::load_array_ref(simd, lanes);
    for (group, [x, y, radius]) in rays.circles.iter().enumerate() {
        let (x, y, radius) = (load(x) - center[0], load(y) - center[1], load(radius));
        let distance = (x * x + y * y).sqrt();
        let mut blocks =
            ((distance - radius).simd_le(outer) & (distance + radius).simd_ge(inner)).to_bitmask();
        while blocks != 0 {
            let first = VECTORS * (LANES * group + blocks.trailing_zeros() as usize);
            blocks &= blocks - 1;
            let mut hits = 0;
            for (vector, [x, y, dx, dy]) in rays.vectors[first..].iter().take(VECTORS).enumerate() {
                let (x, y) = (load(x) - center[0], load(y) - center[1]);
                let (squared, along) = (x * x + y * y, x * load(dx) + y * load(dy));
                let is_within = squared.simd_ge(inner * inner) & squared.simd_le(outer * outer);
                let is_radial = (along * along).simd_gt(squared * (min_cosine * min_cosine));
                hits |= (is_within & is_radial).to_bitmask() << (LANES * vector);
            }
            while hits != 0 {
                found.push(rays.list[LANES * first + hits.trailing_zeros() as usize]);
                hits &= hits - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn the_vector_scan_finds_what_a_plain_one_does() {
        let mut stream = Stream::new(0, 0);
        let ray = |number: usize| {
            let (sin, cos) = stream.uniform(0.0, 7.0).sin_cos();
            [number as f64 / 10.0, stream.uniform(0.0, 20.0), cos, sin].map(|part| part as f32)
        };
        let (rays, mut found) = (Rays::new((0..1003).map(ray).collect()), Vec::new());
        rays.pointing_into(Ring { center: [70.0, 5.0], inner: 15.0, outer: 40.0 }, 0.9, &mut found);
        let points_in = |&&[x, y, dx, dy]: &&Ray| {
            let distance = (x - 70.0).hypot(y - 5.0);
            (15.0..=40.0).contains(&distance)
                && ((x - 70.0) * dx + (y - 5.0) * dy).abs() > 0.9 * distance
        };
        assert!(found.len() > 50 && found.iter().eq(rays.list.iter().filter(points_in)));
    }
}

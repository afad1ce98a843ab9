//! The edges of a picture in single precision, for asking quickly which of them point at a centre.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::spokes::Spokes;
use crate::accumulator::bits::set_bits;
use crate::accumulator::lanes::LANES;
use crate::accumulator::tile::Tile;

/// The most rays in a block.
const BLOCK: usize = 32;

/// It fills up a block. It is far from any tile, and points nowhere.
const NO_RAY: Ray = [1e18, 1e18, 0.0, 0.0];

/// A place and a unit direction: x, y, dx and dy.
pub(super) type Ray = [f32; 4];

/// Rays that are close together.
pub(super) struct Block {
    /// Each part of all of them.
    parts: [[f32; BLOCK]; 4],
    len: usize,
    /// The least and the greatest x, and the same of y.
    pub(super) extents: [[f32; 2]; 2],
}

impl Block {
    /// `rays` in blocks that are at most `widest`. Neighbours among them should be neighbours in the picture.
    pub(super) fn all_of(rays: impl Iterator<Item = Ray>, widest: f32) -> Vec<Self> {
        let mut blocks: Vec<Self> = Vec::with_capacity(rays.size_hint().0 / (BLOCK / 2));
        for ray in rays {
            let has_room = |block: &&mut Self| {
                let fits = |axis: usize| {
                    let [low, high] = block.extents[axis];
                    (ray[axis] - low <= widest) & (high - ray[axis] <= widest)
                };
                (block.len < BLOCK) & fits(0) & fits(1)
            };
            match blocks.last_mut().filter(has_room) {
                Some(block) => block.push(ray),
                None => blocks.push(Self::of(ray)),
            }
        }
        blocks
    }

    fn of(ray @ [x, y, ..]: Ray) -> Self {
        let mut block =
            Self { parts: NO_RAY.map(|part| [part; BLOCK]), len: 0, extents: [[x; 2], [y; 2]] };
        block.push(ray);
        block
    }

    #[inline(always)]
    fn push(&mut self, ray: Ray) {
        for (parts, part) in self.parts.iter_mut().zip(ray) {
            parts[self.len] = part;
        }
        for ([low, high], at) in self.extents.iter_mut().zip(ray) {
            *low = if at < *low { at } else { *low };
            *high = if at > *high { at } else { *high };
        }
        self.len += 1;
    }

    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, first: usize) -> [f32x8<S>; 4] {
        let mut vector = [f32x8::splat(simd, 0.0); 4];
        for (lanes, parts) in vector.iter_mut().zip(&self.parts) {
            *lanes = f32x8::from_slice(simd, &parts[first..first + LANES]);
        }
        vector
    }
}

/// The rays of some blocks.
pub(super) struct Rays<'a> {
    blocks: Vec<&'a Block>,
    /// Their extents, for eight at a time and filled up with NaN.
    extents: Vec<[[f32; LANES]; 4]>,
}

/// The places from `inner` to `outer` away from `center`.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub(super) center: [f32; 2],
    pub(super) inner: f32,
    pub(super) outer: f32,
}

impl<'a> Rays<'a> {
    pub(super) fn new(blocks: Vec<&'a Block>) -> Self {
        let mut extents = vec![[[f32::NAN; LANES]; 4]; blocks.len().div_ceil(LANES)];
        for (position, block) in blocks.iter().enumerate() {
            for (lanes, &bound) in
                extents[position / LANES].iter_mut().zip(block.extents.as_flattened())
            {
                lanes[position % LANES] = bound;
            }
        }
        Self { blocks, extents }
    }

    pub(super) fn len(&self) -> usize {
        self.blocks.iter().map(|block| block.len).sum()
    }

    /// The tile from `origin` on, with a vote at each of `steps`, which are in cells, along each ray.
    pub(super) fn cast(&self, origin: [f32; 2], cells_a_pixel: f32, steps: &[f32]) -> Tile {
        dispatch!(crate::simd::level(), simd => cast(simd, self, origin, cells_a_pixel, steps))
    }

    /// Fills `found` with the rays in `ring` that point along its radius, to within `min_cosine`.
    pub(super) fn pointing_into(&self, ring: Ring, min_cosine: f32, found: &mut Spokes) {
        found.clear(ring.center, self.blocks.len() * BLOCK);
        dispatch!(crate::simd::level(), simd => scan(simd, self, ring, min_cosine, found));
    }
}

#[simd]
fn cast<S: Simd>(
    simd: S,
    rays: &Rays,
    origin: [f32; 2],
    cells_a_pixel: f32,
    steps: &[f32],
) -> Tile {
    let mut tile = Tile::new();
    for block in &rays.blocks {
        for first in (0..block.len).step_by(LANES) {
            let [x, y, dx, dy] = block.vector(simd, first);
            let (x, y) = ((x - origin[0]) * cells_a_pixel, (y - origin[1]) * cells_a_pixel);
            for &along in steps {
                tile.vote(x + dx * along, y + dy * along);
            }
        }
    }
    tile
}

#[simd]
fn scan<S: Simd>(simd: S, rays: &Rays, ring: Ring, min_cosine: f32, found: &mut Spokes) {
    let Ring { center, inner, outer } = ring;
    let load = |lanes| f32x8::load_array_ref(simd, lanes);
    for (group, [left, right, top, bottom]) in rays.extents.iter().enumerate() {
        let (left, right) = (load(left) - center[0], -(load(right) - center[0]));
        let (top, bottom) = (load(top) - center[1], -(load(bottom) - center[1]));
        let (near_x, near_y) = (left.max(right).max(0.0), top.max(bottom).max(0.0));
        let (far_x, far_y) = (left.min(right), top.min(bottom));
        let meets_ring = (near_x * near_x + near_y * near_y).simd_le(outer * outer)
            & (far_x * far_x + far_y * far_y).simd_ge(inner * inner);
        for lane in set_bits(meets_ring.to_bitmask()) {
            let block = rays.blocks[LANES * group + lane];
            for first in (0..BLOCK).step_by(LANES) {
                let [x, y, dx, dy] = block.vector(simd, first);
                let (x, y) = (x - center[0], y - center[1]);
                let (squared, along) = (x * x + y * y, x * dx + y * dy);
                let is_within = squared.simd_ge(inner * inner) & squared.simd_le(outer * outer);
                let is_radial = (along * along).simd_gt(squared * (min_cosine * min_cosine));
                found.push([x, y, dx, dy], is_within & is_radial);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;
    use crate::accumulator::tile::SIDE;

    #[test]
    fn the_vector_scan_finds_what_a_plain_one_does() {
        let mut stream = Stream::new(0, 0);
        let ray = |number: usize| {
            let (sin, cos) = stream.uniform(0.0, 7.0).sin_cos();
            [number as f64 / 10.0, stream.uniform(0.0, 20.0), cos, sin].map(|part| part as f32)
        };
        let list: Vec<Ray> = (0..1003).map(ray).collect();
        let blocks = Block::all_of(list.iter().copied(), 19.0);
        let (rays, mut found) = (Rays::new(blocks.iter().collect()), Spokes::default());
        rays.pointing_into(Ring { center: [70.0, 5.0], inner: 15.0, outer: 40.0 }, 0.9, &mut found);
        let points_in = |&&[x, y, dx, dy]: &&Ray| {
            let distance = (x - 70.0).hypot(y - 5.0);
            (15.0..=40.0).contains(&distance)
                && ((x - 70.0) * dx + (y - 5.0) * dy).abs() > 0.9 * distance
        };
        let distance = |[x, y, ..]: &Ray| ((x - 70.0).powi(2) + (y - 5.0).powi(2)).sqrt();
        assert!(found.len() > 50);
        assert!(found.distances().into_iter().eq(list.iter().filter(points_in).map(distance)));
    }

    #[test]
    fn vector_votes_equal_plain_ones() {
        let mut stream = Stream::new(1, 0);
        let ray = |_| {
            let (sin, cos) = stream.uniform(0.0, 7.0).sin_cos();
            [stream.uniform(0.0, 600.0), stream.uniform(0.0, 600.0), cos, sin]
                .map(|part| part as f32)
        };
        let list: Vec<Ray> = (0..1003).map(ray).collect();
        let blocks = Block::all_of(list.iter().copied(), 500.0);
        let steps = [4.5, -4.5, 9.0];
        let tile = Rays::new(blocks.iter().collect()).cast([30.0, 50.0], 0.5, &steps);

        let mut plain = vec![[0; SIDE]; SIDE];
        for ([x, y, dx, dy], along) in list.iter().flat_map(|ray| steps.map(|step| (ray, step))) {
            let place = [(x - 30.0) * 0.5 + dx * along, (y - 50.0) * 0.5 + dy * along];
            let [column, row] = place.map(|at| (at as usize).min(SIDE - 1));
            plain[column][row] += 1;
        }
        // What fills up a block votes for the last cell.
        for (cell, &total) in plain.as_flattened().iter().enumerate().take(SIDE * SIDE - 1) {
            assert_eq!(tile.votes([cell / SIDE, cell % SIDE]), total);
        }
    }
}

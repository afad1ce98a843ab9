//! One edge for the two sides of a thin stroke.

use std::ops::Range;

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*, u32x8};

use super::edge::Edge;
use crate::lanes::LANES;

/// The rows whose edges are looked at between two moves of the map.
const BAND: usize = 8;
/// The sides of a stroke are opposed to within 26 degrees, and their strengths are within these ratios.
const OPPOSED_COSINE: f32 = 0.9;
const ALIKE: [f32; 2] = [0.4, 2.5];
/// In pixels: stripes are even if their widths differ by no more.
const EVEN_STRIPES: usize = 1;
/// Each side would give the same token, so only the one that faces this way does. Few strokes run
/// along it.
const GIVING_SIDE: [f32; 2] = [0.6, 0.8];

/// Which edge is at each pixel of some rows. It wraps around as it moves down the picture, so it stays
/// in the cache.
struct Map<'a> {
    /// Row after row.
    edges: &'a [Edge],
    stroke: f32,
    /// How far along an edge's normal its other side is sought: the nearest first, each way in turn.
    /// The last two are repeated to fill a vector.
    distances: Vec<[f32; LANES]>,
    /// Counted from 1. Their count is a power of two.
    numbers: Vec<u32>,
    /// No ray goes this far.
    margin: usize,
    stride: usize,
    /// The edges that are on it. Lower numbers are left over from rows further up.
    shown: Range<usize>,
}

impl<'a> Map<'a> {
    fn new(edges: &'a [Edge], width: usize, stroke: f32) -> Self {
        let margin = stroke.ceil() as usize + 2;
        let stride = width + 2 * margin;
        let both_ways = |distance: i16| [-f32::from(distance), f32::from(distance)];
        let distances: Vec<f32> = (2..(stroke + 1.5) as i16).flat_map(both_ways).collect();
        let filled =
            |some: &[f32]| std::array::from_fn(|lane| some[lane.min(some.len() - 2 + lane % 2)]);
        let distances = distances.chunks(LANES).map(filled).collect();
        let numbers = vec![0; (stride * (BAND + 2 * margin + 2)).next_power_of_two()];
        Self { edges, stroke, distances, numbers, margin, stride, shown: 0..0 }
    }

    /// Moves down to show all that a ray from the [`BAND`] at `top` can meet.
    #[inline(always)]
    fn move_to(&mut self, top: usize) {
        let (end, last) =
            (edges_above(self.edges, top + BAND + self.margin), self.numbers.len() - 1);
        for number in self.shown.end..end {
            // Two pixels wide, so that a ray cannot slip between the pixels of a slanting edge.
            let pixel = self.place(&self.edges[number]).0 as usize;
            self.numbers[pixel & last] = number as u32 + 1;
            self.numbers[(pixel + 1) & last] = number as u32 + 1;
        }
        self.shown = edges_above(self.edges, top.saturating_sub(self.margin))..end;
    }

    /// The pixel of `edge`, counted along the rows, and how far into that it is.
    #[inline(always)]
    fn place(&self, edge: &Edge) -> (u32, [f32; 2]) {
        let [x, y] = [edge.at[0] + 0.5, edge.at[1] + 0.5];
        let (column, row) = (x as u32, y as u32);
        let pixel = row.wrapping_mul(self.stride as u32).wrapping_add(column);
        (pixel, [x - column as f32, y - row as f32])
    }

    /// Fills `met` with the numbers at the `distances` from `edge`.
    #[inline(always)]
    fn look_from<S: Simd>(&self, simd: S, edge: &Edge, met: &mut [[u32; LANES]]) {
        let ((pixel, [x, y]), [dx, dy]) = (self.place(edge), edge.normal);
        let Some(last) = self.numbers.len().checked_sub(1) else { return };
        let numbers = &self.numbers[..=last];
        for (distances, met) in self.distances.iter().zip(met) {
            let along = f32x8::load_array_ref(simd, distances);
            let columns: i32x8<S> = (along * dx + x).floor().to_int();
            let rows: i32x8<S> = (along * dy + y).floor().to_int();
            let pixels = (rows * self.stride as i32 + columns + pixel as i32).to_array();
            for lane in 0..LANES {
                met[lane] = numbers[pixels[lane] as u32 as usize & last];
            }
        }
    }

    /// The nearest of the edges `met` that faces `edge` across a stroke, and whether it lies along its
    /// normal. An edge among even stripes has one on each side, and is the side of no stroke.
    #[inline(always)]
    fn opposite<S: Simd>(&self, simd: S, edge: &Edge, met: &[[u32; LANES]]) -> Option<(u32, bool)> {
        const STEPS: usize = u64::BITS as usize;
        let (mut nearest, mut last_step) = (None, usize::MAX);
        for (first, met) in (0..).step_by(STEPS).zip(met.chunks(STEPS / LANES)) {
            let mut shown = 0;
            for (vector, numbers) in met.iter().enumerate() {
                let is_shown =
                    u32x8::load_array_ref(simd, numbers).simd_gt(self.shown.start as u32);
                shown |= is_shown.to_bitmask() << (LANES * vector);
            }
            while shown != 0 {
                let step = shown.trailing_zeros() as usize;
                shown &= shown - 1;
                if first + step > last_step {
                    return nearest;
                }
                let (number, is_ahead) = (met.as_flattened()[step] - 1, step % 2 == 1);
                let is_new_side = nearest.is_none_or(|(_, side)| side != is_ahead);
                if is_new_side && faces(edge, &self.edges[number as usize], self.stroke) {
                    if nearest.is_some() {
                        return None;
                    }
                    nearest = Some((number, is_ahead));
                    last_step = ((first + step) | 1) + 2 * EVEN_STRIPES;
                }
            }
        }
        nearest
    }
}

/// Whether `other` can be the far side of a `stroke` from `edge`.
#[inline(always)]
fn faces(edge: &Edge, other: &Edge, stroke: f32) -> bool {
    let ([dx, dy], [weakest, strongest]) = (edge.normal, ALIKE);
    let width = (other.at[0] - edge.at[0]) * dx + (other.at[1] - edge.at[1]) * dy;
    let is_opposed = other.normal[0] * dx + other.normal[1] * dy < -OPPOSED_COSINE;
    let is_alike = (weakest * edge.strength..strongest * edge.strength).contains(&other.strength);
    is_opposed && is_alike && width.abs() <= stroke + 1.0
}

/// How many of `edges` come before those of a `row`. An edge is within half a pixel of its own.
fn edges_above(edges: &[Edge], row: usize) -> usize {
    edges.partition_point(|edge| edge.at[1] <= row as f32 - 0.5)
}

/// [`Map::opposite`] of each of `edges`.
fn opposites(edges: &[Edge], width: usize, stroke: f32) -> Vec<Option<(u32, bool)>> {
    const BATCH: usize = 64;
    let mut map = Map::new(edges, width, stroke);
    let vectors = map.distances.len().max(1);
    let mut met = vec![[0; LANES]; BATCH * vectors];
    let mut opposites = Vec::with_capacity(edges.len());
    let mut top = 0;
    dispatch!(vote_core::simd::level(), simd => while opposites.len() < edges.len() {
        map.move_to(top);
        top += BAND;
        let band = edges[..edges_above(edges, top)].get(opposites.len()..).unwrap_or_default();
        // Looking has no branch that is hard to predict, so it is quicker for many edges in a row.
        for batch in band.chunks(BATCH) {
            for (edge, met) in batch.iter().zip(met.chunks_mut(vectors)) {
                map.look_from(simd, edge, met);
            }
            for (edge, met) in batch.iter().zip(met.chunks(vectors)) {
                opposites.push(map.opposite(simd, edge, met));
            }
        }
    });
    opposites
}

/// Replaces each two edges that face each other across a stroke by one between them. `edges` are those
/// of a picture of this `width`, row after row.
pub(super) fn join_strokes(
    edges: &[Edge],
    width: usize,
    stroke: f32,
) -> impl Iterator<Item = Edge> {
    let opposites = opposites(edges, width, stroke);
    edges.iter().enumerate().filter_map(move |(number, edge)| {
        let Some((other, _)) = opposites[number]
            .filter(|&(other, side)| opposites[other as usize].is_some_and(|back| back.1 == side))
        else {
            return Some(*edge);
        };
        let (other, [x, y]) = (&edges[other as usize], edge.normal);
        let half = 0.5 * ((other.at[0] - edge.at[0]) * x + (other.at[1] - edge.at[1]) * y);
        let normal = [x - other.normal[0], y - other.normal[1]];
        let length = (normal[0] * normal[0] + normal[1] * normal[1]).sqrt();
        (GIVING_SIDE[0] * x + GIVING_SIDE[1] * y > 0.0).then(|| Edge {
            at: [edge.at[0] + half * x, edge.at[1] + half * y],
            normal: [normal[0] / length, normal[1] / length],
            ..*edge
        })
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use vote_core::Stream;

    use super::*;

    #[test]
    fn vector_rays_meet_what_plain_ones_do() {
        const WIDTH: usize = 70;
        let mut stream = Stream::new(0, 0);
        let mut edges = Vec::new();
        for pixel in (0..WIDTH * 200).step_by(3) {
            let (sin, cos) = (stream.uniform(0.0, 7.0) as f32).sin_cos();
            // In sixteenths of a pixel, so that no sum is rounded.
            let at =
                [pixel % WIDTH, pixel / WIDTH].map(|at| at as f32 + stream.below(8) as f32 / 16.0);
            let normal = [cos, sin].map(|part| (16.0 * part).round() / 16.0);
            edges.push(Edge { at, normal, strength: stream.uniform(1.0, 4.0) as f32 });
        }
        let pixel = |at: [f32; 2]| at.map(|at| (at + 0.5).floor() as i32);
        let mut numbers = HashMap::new();
        for (number, [x, y]) in edges.iter().map(|edge| pixel(edge.at)).enumerate() {
            numbers.extend([([x, y], number), ([x + 1, y], number)]);
        }
        for stroke in [4, 9, 40] {
            let opposite = |edge: &Edge| {
                let facing_at = |along: i32| {
                    let ahead = [0, 1].map(|i| edge.at[i] + along as f32 * edge.normal[i]);
                    let number = *numbers.get(&pixel(ahead))?;
                    faces(edge, &edges[number], stroke as f32).then_some((number as u32, along))
                };
                let alongs = (2..=stroke).flat_map(|distance| [-distance, distance]);
                let mut facing = alongs.filter_map(facing_at);
                let (number, along) = facing.next()?;
                let is_even = |(_, other): (u32, i32)| {
                    other * along < 0 && other.abs() <= along.abs() + EVEN_STRIPES as i32
                };
                (!facing.any(is_even)).then_some((number, along > 0))
            };
            let plain: Vec<_> = edges.iter().map(opposite).collect();
            assert!(plain.iter().flatten().count() > 500);
            assert!(opposites(&edges, WIDTH, stroke as f32) == plain, "{stroke}");
        }
    }
}

//! Circles in pictures: edges vote for centres along their normals, and those that point at a peak
//! then vote for its radius.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::ops::Range;

use super::linear::minus;
use super::rays::{Ray, Rays, Ring};
use super::{Radii, Scene, Token};
use crate::accumulator::{Accumulator, Axis, Dense};

/// In pixels. Smoothing makes a circle of 3 look a little smaller.
pub(super) const LEAST_RADIUS: f64 = 2.5;
/// Centres are counted tile by tile, so that empty parts cost nothing and the cells stay in the cache.
/// A tile has this many cells a side, and a rim.
const TILE: usize = 250;
const RIM: usize = 3;
const SIDE: usize = TILE + 2 * RIM;
/// Peaks are sought one cell into the rim, or a centre on the border could fall between two tiles.
const SOUGHT: Range<usize> = RIM - 1..SIDE - RIM + 1;

/// The least share of a circle that a picture must show. It takes half to tell its size; with that
/// given, less will place it.
pub(super) fn needed_arc(limits: &Radii) -> f64 {
    if limits.is_narrow() { 0.3 } else { 0.5 }
}

/// Centres and radii. A normal's error grows with distance, so each octave of radii has its own
/// cells. `N` is 2, and neighbours in `edges` are neighbours in the picture.
pub(super) fn circles<const N: usize>(
    edges: &[Token<N>],
    scene: &Scene<N>,
    pixel: f64,
    limits: &Radii,
) -> Vec<([f64; N], f64)> {
    let ray = |edge: &Token<N>| {
        let (at, normal) = (minus(edge.at, scene.center), edge.normal?);
        Some([(at[0] / pixel) as f32, (at[1] / pixel) as f32, normal[0] as f32, normal[1] as f32])
    };
    let rays: Vec<Ray> = edges.iter().filter_map(ray).collect();
    let largest = (1.5 * scene.radius).min(1.2 * limits.max) / pixel;
    let octaves = (0..).map(|octave| LEAST_RADIUS * 2f64.powi(octave));
    let octaves = octaves.take_while(|&least| least < largest.min(rays.len() as f64));
    let mut peaks = Vec::new();
    for least in octaves.filter(|least| 2.4 * least * pixel > limits.min) {
        let octave = Octave::new(least, needed_arc(limits));
        for (corner, rays) in octave.tiles(&rays) {
            for (at, radius) in octave.circles(corner, rays) {
                let center = std::array::from_fn(|i| scene.center[i] + pixel * f64::from(at[i]));
                peaks.push((center, radius * pixel));
            }
        }
    }
    peaks
}

/// The radii from `least` to twice that. Lengths are in pixels.
struct Octave {
    least: f32,
    cell: f32,
    /// The share of a circle that must be seen.
    arc: f64,
}

impl Octave {
    fn new(least: f64, arc: f64) -> Self {
        let cell = (least / 6.0).max(1.7).min(least / 2.0);
        Self { least: least as f32, cell: cell as f32, arc }
    }

    /// The edges that the smallest circle must have.
    fn needed(&self) -> f32 {
        (self.arc * TAU) as f32 * self.least
    }

    /// The corner of each tile, with the rays that can reach it.
    fn tiles(&self, rays: &[Ray]) -> impl Iterator<Item = ([f32; 2], Vec<Ray>)> {
        let mut tiles = BTreeMap::new();
        rays.chunks(32).for_each(|run| self.file(run, &mut tiles));
        let full = tiles.into_iter().filter(|(_, rays)| rays.len() as f32 >= self.needed());
        full.map(|(tile, rays)| (tile.map(|tile| tile as f32 * TILE as f32 * self.cell), rays))
    }

    /// Adds a `run` of rays to the tiles that they reach, all together if they are close.
    fn file(&self, run: &[Ray], tiles: &mut BTreeMap<[i32; 2], Vec<Ray>>) {
        let (side, reach) = (TILE as f32 * self.cell, 2.2 * self.least + RIM as f32 * self.cell);
        let extent = |axis: usize| {
            let places = run.iter().map(|ray| ray[axis]);
            [places.clone().fold(f32::MAX, f32::min), places.fold(f32::MIN, f32::max)]
        };
        let extents = [extent(0), extent(1)];
        if extents.iter().any(|[low, high]| high - low > side / 4.0) {
            return run.chunks(run.len().div_ceil(2)).for_each(|half| self.file(half, tiles));
        }
        let [columns, rows] = extents.map(|[low, high]| {
            ((low - reach) / side).floor() as i32..=((high + reach) / side).floor() as i32
        });
        for tile in columns.flat_map(|x| rows.clone().map(move |y| [x, y])) {
            tiles.entry(tile).or_default().extend(run);
        }
    }

    /// The circles whose centres are in the tile at `corner`.
    fn circles(&self, corner: [f32; 2], rays: Vec<Ray>) -> Vec<([f32; 2], f64)> {
        let origin = corner.map(|at| at - RIM as f32 * self.cell);
        let (rays, middle) = (Rays::new(rays), 1.5 * self.least);
        let peaks = self.peaks(&self.votes(origin, &rays));
        let (mut circles, mut voters) = (Vec::new(), Vec::new());
        for cell in peaks {
            let center = [0, 1].map(|axis| origin[axis] + (cell[axis] as f32 + 0.5) * self.cell);
            let ring = Ring { center, inner: 0.55 * middle, outer: 1.45 * middle };
            rays.pointing_into(ring, 0.96, &mut voters);
            if voters.len() as f32 >= 0.9 * self.needed() {
                let center = settle(&mut voters, center, middle);
                if !self.is_surrounded(center, &voters) {
                    continue;
                }
                let radii = radius_peaks(&voters, center, middle.into(), self.arc);
                circles.extend(radii.into_iter().map(|radius| (center, radius)));
            }
        }
        circles
    }

    /// Whether `voters` come from enough sides. Where edges run side by side, many come from two.
    fn is_surrounded(&self, center: [f32; 2], voters: &[Ray]) -> bool {
        let mut sectors = 0u16;
        for ray in voters {
            let (x, y) = (ray[0] - center[0], ray[1] - center[1]);
            // Four to a quadrant, by the tangents of 22.5, 45 and 67.5 degrees.
            let steeper = |tangent: f32| u16::from(y.abs() > tangent * x.abs());
            let quadrant = 2 * u16::from(x < 0.0) + u16::from(y < 0.0);
            sectors |= 1 << (4 * quadrant + steeper(0.414) + steeper(1.0) + steeper(2.414));
        }
        f64::from(sectors.count_ones()) >= 16.0 * self.arc
    }

    /// The totals of the cells from `origin` on, when each ray votes both ways.
    fn votes(&self, origin: [f32; 2], rays: &Rays) -> Vec<i16> {
        let mut totals = vec![0; SIDE * SIDE];
        let (first, per_cell) = (self.least / self.cell, self.cell.recip());
        let steps = (0..=first.round() as u8).map(|step| first + f32::from(step));
        let steps: Vec<f32> = steps.flat_map(|step| [step, -step]).collect();
        rays.cast(origin, per_cell, &steps, totals.as_chunks_mut::<SIDE>().0);
        totals
    }

    /// The cells that are local maxima of `totals`, with enough votes.
    fn peaks(&self, totals: &[i16]) -> Vec<[usize; 2]> {
        // A centre on the corner of four cells leaves only a part of its votes in each, and an edge that
        // passes through all four votes about twice.
        let (in_one, in_four) = ((0.3 * self.needed()).ceil() as i16, (1.2 * self.needed()) as i16);
        let rows = totals.as_chunks::<SIDE>().0;
        let mut peaks = Vec::new();
        for x in SOUGHT {
            let [left, here, right] = [&rows[x - 1], &rows[x], &rows[x + 1]];
            if here[SOUGHT].iter().fold(0, |most, &total| total.max(most)) < in_one {
                continue;
            }
            // Without a branch, so that it vectorises.
            let mut marks = [false; SIDE];
            for y in SOUGHT {
                let before = left[y - 1].max(left[y]).max(left[y + 1]).max(here[y - 1]);
                let after = right[y - 1].max(right[y]).max(right[y + 1]).max(here[y + 1]);
                let column = |beside: &[i16; SIDE], y: usize| here[y].saturating_add(beside[y]);
                let square = |beside| {
                    column(beside, y)
                        .saturating_add(column(beside, y - 1).max(column(beside, y + 1)))
                };
                let is_summit = (before < here[y]) & (after <= here[y]);
                marks[y] =
                    is_summit & (here[y] >= in_one) & (square(left).max(square(right)) >= in_four);
            }
            if marks.iter().fold(false, |any, mark| any | mark) {
                peaks.extend((0..SIDE).filter(|&y| marks[y]).map(|y| [x, y]));
            }
        }
        peaks
    }
}

/// Moves `center` to where `voters` meet, and drops those that miss it. Their circle is about `radius`.
fn settle(voters: &mut Vec<Ray>, mut center: [f32; 2], radius: f32) -> [f32; 2] {
    for min_cosine in [0.975f32, 0.985] {
        // The least-squares step, from each ray's distance to one side of the centre.
        let [mut xx, mut xy, mut yy, mut right, mut down] = [0.0f32; 5];
        for &[x, y, dx, dy] in &*voters {
            let aside = (x - center[0]) * dy - (y - center[1]) * dx;
            (xx, xy, yy) = (xx + dy * dy, xy - dx * dy, yy + dx * dx);
            (right, down) = (right + aside * dy, down - aside * dx);
        }
        let step =
            [yy * right - xy * down, xx * down - xy * right].map(|part| part / (xx * yy - xy * xy));
        if step[0] * step[0] + step[1] * step[1] < (0.25 * radius).powi(2) {
            center = [center[0] + step[0], center[1] + step[1]];
        }
        // Without a branch, since which ones stay cannot be predicted.
        let mut kept = 0;
        for i in 0..voters.len() {
            let ray @ [x, y, dx, dy] = voters[i];
            let (x, y) = (x - center[0], y - center[1]);
            voters[kept] = ray;
            kept += usize::from((x * dx + y * dy).powi(2) > min_cosine.powi(2) * (x * x + y * y));
        }
        voters.truncate(kept);
    }
    center
}

/// The radii, of up to twice `middle`, that enough `voters` have about `center`; the best first.
fn radius_peaks(voters: &[Ray], center: [f32; 2], middle: f64, arc: f64) -> Vec<f64> {
    let cells = (2.0 * middle / (0.015 * middle).max(1.0)) as usize;
    let Ok(Ok(mut radii)) = Axis::bounded(0.0, 2.0 * middle, cells).map(|axis| Dense::new([axis]))
    else {
        return Vec::new();
    };
    // As `vote_around` does: both of the nearest cells get the vote.
    let totals = radii.totals_mut();
    let per_cell = (cells as f64 / (2.0 * middle)) as f32;
    for &[x, y, ..] in voters {
        let below = (((x - center[0]).powi(2) + (y - center[1]).powi(2)).sqrt() * per_cell - 0.5)
            as u32 as usize;
        totals.iter_mut().skip(below).take(2).for_each(|total| *total += 1.0);
    }
    let is_enough =
        |cell: i32, votes: f32| f64::from(votes) > 0.35 * arc * TAU * radii.center([cell])[0];
    if !(0..).zip(radii.totals()).any(|(cell, &votes)| is_enough(cell, votes)) {
        return Vec::new();
    }
    let peaks = radii.peaks(6.0).into_iter().filter(|peak| is_enough(peak.cell[0], peak.votes));
    peaks.map(|peak| radii.center(peak.cell)[0]).collect()
}

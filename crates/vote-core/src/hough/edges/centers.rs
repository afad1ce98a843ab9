//! Circles in pictures: edges vote for centres along their normals, and those that point at a peak
//! then vote for its radius.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::rays::{Block, Rays, Ring};
use super::shape::Edges;
use super::sight::{LEAST_ALLOWANCE, Sight};
use super::spokes::Spokes;
use crate::accumulator::tile::{INNER, RIM, SIDE, Tile};
use crate::hough::Token;
use crate::hough::chart::Chart;
use crate::linear::{minus, plus_scaled};
use crate::quantile::median;

/// In pixels. Smoothing makes a circle of 3 look a little smaller.
pub(super) const LEAST_RADIUS: f64 = 2.5;
/// The largest radius that is sought, in radii of the scene.
const LARGEST: f64 = 1.5;
/// A fit can move a radius, so those are voted for that miss the wanted ones by up to this factor.
const MARGIN: f64 = 1.2;
/// An octave's least radius has so many cells, but those of small circles are this wide, in pixels.
const CELLS_A_RADIUS: f64 = 6.0;
const SMALL_CELL: f64 = 1.7;
/// A large circle has edges to spare, so only as many of them vote as one of this radius has, in
/// pixels. At half of it, some worn and partly hidden circles in real pictures are lost.
const FULLY_VOTED: f64 = 40.0;
/// In pixels, times the thinning: a quarter of the smallest tile.
const WIDEST_BLOCK: f32 = 80.0;
/// How far from a tile an edge can vote into it, in least radii.
const VOTE_REACH: f32 = 2.2;
/// The votes of a peak, for each edge that its circle needs. A centre on the corner of four cells leaves
/// only a part of its votes in each, and an edge that passes through all four votes about twice.
const IN_ONE_CELL: f32 = 0.3;
const IN_FOUR_CELLS: f32 = 1.2;
/// A spoke is this far from a peak, in middle radii, and points at it to within 16 degrees.
const SPOKE_REACH: [f32; 2] = [0.55, 1.45];
const SPOKE_COSINE: f32 = 0.96;
/// The spokes of a peak, for each edge that its circle needs.
const MIN_SPOKES: f32 = 0.9;
/// Radii are counted in cells of this share of the middle one, or of a pixel.
const RADIUS_CELL: f64 = 0.015;
/// The votes of a radius: at least so many, and so many for each edge that its circle needs.
const MIN_RADIUS_VOTES: u32 = 6;
const RADIUS_SHARE: f64 = 0.35;

/// The centres and radii of circles from `min` to `max` that show the share `arc` of their outline. A
/// normal's error grows with distance, so each octave of radii has its own cells.
pub(in crate::hough) fn circles(
    edges @ &Edges { list, scene, sight: Sight { pixel, .. }, bends, chart }: &Edges<2>,
    [min, max]: [f64; 2],
    arc: f64,
) -> Vec<([f64; 2], f64)> {
    let [min, max] = [(min / MARGIN).max(bends[0]), (MARGIN * max).min(bends[1])];
    let ray = |edge: &Token<2>| {
        let (at, normal) = (minus(edge.at, scene.center), edge.normal?);
        Some([(at[0] / pixel) as f32, (at[1] / pixel) as f32, normal[0] as f32, normal[1] as f32])
    };
    let mut rays = Vec::with_capacity(list.len());
    rays.extend(list.iter().filter_map(ray));
    let largest = (LARGEST * scene.radius).min(max) / pixel;
    let octaves = (0..).map(|octave| LEAST_RADIUS * 2f64.powi(octave));
    let octaves = octaves.take_while(|&least| least < largest.min(rays.len() as f64));
    let is_wanted = |least: &f64| 2.0 * least * pixel > min;
    let (mut peaks, mut blocks, mut thinning) = (Vec::new(), Vec::new(), 0);
    for least in octaves.filter(is_wanted) {
        let octave = Octave::new(least, arc);
        if octave.thinning != thinning {
            thinning = octave.thinning;
            let voters = rays.iter().step_by(thinning).copied();
            blocks = Block::all_of(voters, WIDEST_BLOCK * thinning as f32);
        }
        for (origin, rays) in octave.tiles(&blocks) {
            let tile = octave.votes(origin, &rays);
            chart.inspect(|chart| octave.show(origin, &tile, edges, chart));
            for (at, radius) in octave.circles(origin, &rays, &tile, edges) {
                peaks.push((in_picture(at, edges), radius * pixel));
            }
        }
    }
    peaks
}

/// The place that is `at` so many pixels from the middle of `edges`.
fn in_picture(at: [f32; 2], edges: &Edges<2>) -> [f64; 2] {
    plus_scaled(edges.scene.center, at.map(f64::from), edges.sight.pixel)
}

/// The radii from `least` to twice that. Lengths are in pixels.
struct Octave {
    least: f32,
    cell: f32,
    /// The share of a circle that must be seen.
    arc: f64,
    /// One edge in so many votes.
    thinning: usize,
}

impl Octave {
    fn new(least: f64, arc: f64) -> Self {
        let cell = (least / CELLS_A_RADIUS).max(SMALL_CELL).min(least / 2.0);
        let thinning = ((least / FULLY_VOTED) as usize).max(1);
        Self { least: least as f32, cell: cell as f32, arc, thinning }
    }

    /// The voting edges that the smallest circle must have.
    fn needed(&self) -> f32 {
        (self.arc * TAU) as f32 * self.least / self.thinning as f32
    }

    /// Where the rim of each tile begins, with the rays that can reach it.
    fn tiles<'a>(&self, blocks: &'a [Block]) -> impl Iterator<Item = ([f32; 2], Rays<'a>)> {
        let (side, reach) =
            (INNER as f32 * self.cell, VOTE_REACH * self.least + RIM as f32 * self.cell);
        let mut tiles: BTreeMap<[i32; 2], Vec<&Block>> = BTreeMap::new();
        for block in blocks {
            let [columns, rows] = block.extents.map(|[low, high]| {
                ((low - reach) / side).floor() as i32..=((high + reach) / side).floor() as i32
            });
            for tile in columns.flat_map(|x| rows.clone().map(move |y| [x, y])) {
                tiles.entry(tile).or_default().push(block);
            }
        }
        let placed = move |(tile, blocks): ([i32; 2], _)| {
            (tile.map(|tile| tile as f32 * side - RIM as f32 * self.cell), Rays::new(blocks))
        };
        tiles
            .into_iter()
            .map(placed)
            .filter(|(_, rays)| rays.len() as f32 >= LEAST_ALLOWANCE as f32 * self.needed())
    }

    /// Each ray votes both ways.
    fn votes(&self, origin: [f32; 2], rays: &Rays) -> Tile {
        let first = self.least / self.cell;
        let steps = (0..=first.round() as u8).map(|step| first + f32::from(step));
        let steps: Vec<f32> = steps.flat_map(|step| [step, -step]).collect();
        rays.cast(origin, self.cell.recip(), &steps)
    }

    /// The circles whose centres are the peaks of `tile`.
    fn circles(
        &self,
        origin: [f32; 2],
        rays: &Rays,
        tile: &Tile,
        edges: &Edges<2>,
    ) -> Vec<([f32; 2], f64)> {
        let middle = 1.5 * self.least;
        let [inner, outer] = SPOKE_REACH.map(|reach| reach * middle);
        let (mut circles, mut spokes) = (Vec::new(), Spokes::default());
        for (cell, allowance) in self.peaks(origin, tile, edges) {
            let (needed, arc) = (allowance as f32 * self.needed(), allowance * self.arc);
            let ring = Ring { center: self.center_of(origin, cell), inner, outer };
            rays.pointing_into(ring, SPOKE_COSINE, &mut spokes);
            if (spokes.len() as f32) < MIN_SPOKES * needed {
                continue;
            }
            spokes.settle(middle);
            // Where edges run side by side, many spokes come from only two sides.
            if spokes.share_of_sectors() >= arc {
                let radii = radius_peaks(&spokes, middle.into(), arc / self.thinning as f64);
                circles.extend(radii.into_iter().map(|radius| (spokes.center, radius)));
            }
        }
        circles
    }

    /// The peaks of `tile`, each with the [`Sight::allowance`] of its circles.
    fn peaks(&self, origin: [f32; 2], tile: &Tile, edges: &Edges<2>) -> Vec<([usize; 2], f64)> {
        let least_votes = |allowance: f64| {
            let needed = allowance as f32 * self.needed();
            [(IN_ONE_CELL * needed).ceil() as i16, (IN_FOUR_CELLS * needed) as i16]
        };
        let (sight, radius) = (edges.sight, 1.5 * f64::from(self.least) * edges.sight.pixel);
        let center = |cell| in_picture(self.center_of(origin, cell), edges);
        let is_clear = [0, SIDE].iter().all(|&corner| sight.holds(center([corner; 2]), radius));
        let [in_one, in_four] =
            least_votes(if is_clear || sight.is_sized { 1.0 } else { LEAST_ALLOWANCE });
        let allowed = |cell| {
            let allowance = sight.allowance_for_circle(center(cell), radius);
            let [in_one, in_four] = least_votes(allowance);
            let is_peak = tile.votes(cell) >= in_one && tile.in_best_square(cell) >= in_four;
            is_peak.then_some((cell, allowance))
        };
        tile.peaks(in_one, in_four).into_iter().filter_map(allowed).collect()
    }

    fn center_of(&self, origin: [f32; 2], cell: [usize; 2]) -> [f32; 2] {
        [0, 1].map(|axis| origin[axis] + (cell[axis] as f32 + 0.5) * self.cell)
    }

    /// Copies `tile` to `chart`. In votes for each unit of area, clutter is as bright in all octaves.
    fn show(&self, origin: [f32; 2], tile: &Tile, edges: &Edges<2>, chart: &Chart<2>) {
        let (shift, side) = (
            minus(edges.scene.center, chart.scene.center),
            edges.sight.pixel * f64::from(self.cell),
        );
        let scale = (self.thinning as f64 / (side * side)) as f32;
        let cells = (RIM..RIM + INNER).flat_map(|x| (RIM..RIM + INNER).map(move |y| [x, y]));
        for cell in cells.filter(|&cell| tile.votes(cell) > 0) {
            let center =
                plus_scaled(shift, self.center_of(origin, cell).map(f64::from), edges.sight.pixel);
            chart.show_cell(center, [side; 2], scale * f32::from(tile.votes(cell)));
        }
    }
}

/// The radii, of up to twice `middle`, that enough `spokes` have; the best first.
/// `share` of a circle's edges must be spokes.
fn radius_peaks(spokes: &Spokes, middle: f64, share: f64) -> Vec<f64> {
    let cell_size = (RADIUS_CELL * middle).max(1.0);
    let cells = (2.0 * middle / cell_size) as usize;
    let per_cell = cells as f64 / (2.0 * middle);
    let mut totals = vec![0u32; cells];
    let distances = spokes.distances();
    for &distance in &distances {
        // Both of the nearest cells get the vote.
        let below = (distance * per_cell as f32 - 0.5) as u32 as usize;
        totals.iter_mut().skip(below).take(2).for_each(|total| *total += 1);
    }
    let radius = |cell: usize| (cell as f64 + 0.5) / per_cell;
    let is_peak = |&cell: &usize| {
        let votes = totals[cell];
        let is_enough = votes >= MIN_RADIUS_VOTES
            && f64::from(votes) > RADIUS_SHARE * share * TAU * radius(cell);
        // Of a plateau, the first cell.
        let falls_after = || totals[cell..].iter().find(|&&next| next != votes) < Some(&votes);
        is_enough && totals[..cell].last() < Some(&votes) && falls_after()
    };
    let mut peaks: Vec<usize> = (0..cells).filter(is_peak).collect();
    peaks.sort_by_key(|&cell| Reverse(totals[cell]));
    // The middle of a wide cell can be further from the circle than a fit reaches.
    let of_voters = |cell: usize| {
        let has_voted = |distance: &f64| (distance - radius(cell)).abs() * per_cell <= 1.0;
        median(&mut distances.iter().copied().map(f64::from).filter(has_voted).collect::<Vec<_>>())
    };
    let best = |cell| (cell_size > 1.0).then(|| of_voters(cell)).flatten().unwrap_or(radius(cell));
    peaks.into_iter().map(best).collect()
}

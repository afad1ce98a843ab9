//! A straight run of edges: its line, its ends, and how unlikely it is.

use super::raster::Raster;
use crate::chance::log_rarity;
use crate::linear::{dot, length, minus, normalized, plus_scaled, scaled, turned};

/// The sines of 22.5, 11 and 6 degrees, each with the share of directions that are so near to a line's.
const PRECISIONS: [(f64, f64); 3] = [(0.383, 0.25), (0.195, 0.125), (0.098, 0.0625)];
/// Edges this many pixels apart are about independent.
const INDEPENDENT_RUN: f64 = 1.5;
/// In standard deviations: the edges whose turn is measured. Those at the ends bend into corners.
const MIDDLE: f64 = 1.4;
/// In pixels: a run that bends with a smaller radius is an arc, however short it is.
const TIGHTEST_BEND: f64 = 60.0;
/// A gentler arc is told by its bow: it turns by so many radians at one standard deviation from its
/// middle, and a parabola accounts for this share of how far its edges are off the line.
const LEAST_ARC: f64 = 0.02;
const BOWED: f64 = 0.75;
/// In pixels: a rough run is straight if each of so many parts of it is this near its line on average.
const PARTS: usize = 5;
const WANDER: f64 = 0.4;

/// In the cells of a raster.
pub(super) struct Run {
    /// The numbers of its edges.
    pub(super) numbers: Vec<u32>,
    pub(super) ends: [[f64; 2]; 2],
    /// The mean of its edges' normals, which in a picture point to the brighter side.
    pub(super) facing: [f64; 2],
    /// See [`log_rarity`].
    pub(super) rarity: f64,
}

/// The line of some edges.
pub(super) struct Fit {
    ends: [[f64; 2]; 2],
    facing: [f64; 2],
    /// The edges that are within each of the [`PRECISIONS`], and how many could have been.
    hits: [u32; PRECISIONS.len()],
    trials: f64,
}

impl Fit {
    /// Total least squares. `None` if the edges turn steadily, as those of an arc do, by more than
    /// `max_turn` radians at one standard deviation from their middle.
    pub(super) fn to(raster: &Raster, numbers: &[u32], max_turn: f64) -> Option<Self> {
        let edges = || {
            let dots = numbers.iter().map(|&number| &raster.dots[number as usize]);
            dots.map(|dot| (dot.at.map(f64::from), dot.normal.map(f64::from)))
        };
        let (origin, count) = (edges().next()?.0, numbers.len() as f64);
        let (mut sum, mut facing, [mut xx, mut xy, mut yy]) = ([0.0; 2], [0.0; 2], [0.0; 3]);
        for (at, normal) in edges() {
            let offset @ [x, y] = minus(at, origin);
            (sum, facing) = (plus_scaled(sum, offset, 1.0), plus_scaled(facing, normal, 1.0));
            [xx, xy, yy] = [xx + x * x, xy + x * y, yy + y * y];
        }
        let mean = scaled(sum, count.recip());
        let [xx, xy, yy] = [xx - sum[0] * mean[0], xy - sum[0] * mean[1], yy - sum[1] * mean[1]];
        let spread = xx.midpoint(yy) + length([(xx - yy) / 2.0, xy]);
        let along = normalized(if xx > yy { [spread - yy, xy] } else { [xy, spread - xx] });

        let middle = plus_scaled(origin, mean, 1.0);
        let deviation = (spread / count).sqrt();
        let middle_reach = MIDDLE * deviation;
        let [mut first, mut last, mut turn, mut levers] = [0.0; 4];
        let mut hits = [0u32; PRECISIONS.len()];
        for (at, normal) in edges() {
            let place = dot(minus(at, middle), along);
            let tilt = dot(normal, along) * 1f64.copysign(dot(normal, turned(along)));
            first = if place < first { place } else { first };
            last = if place > last { place } else { last };
            if place.abs() < middle_reach {
                (turn, levers) = (turn + place * tilt, levers + place * place);
            }
            for (hits, (sine, _)) in hits.iter_mut().zip(PRECISIONS) {
                *hits += u32::from(tilt.abs() < sine);
            }
        }
        let is_straight = turn.abs() / levers < (max_turn / deviation).min(1.0 / TIGHTEST_BEND);
        if !is_straight {
            return None;
        }
        // A pixel without an edge is a miss.
        let trials = count.max((last - first) * along[0].abs().max(along[1].abs()) + 1.0);
        let ends = [first, last].map(|place| plus_scaled(middle, along, place));
        Some(Self { ends, facing: scaled(facing, count.recip()), hits, trials })
    }
}

impl Run {
    /// `None` where there is no [`Fit`].
    pub(super) fn through(raster: &Raster, numbers: &[u32], max_turn: f64) -> Option<Self> {
        let Fit { ends, facing, hits, trials } = Fit::to(raster, numbers, max_turn)?;
        let rarity = |(hits, (_, chance)): (u32, (f64, f64))| {
            log_rarity(f64::from(hits) / INDEPENDENT_RUN, trials / INDEPENDENT_RUN, chance)
        };
        let rarity = hits.into_iter().zip(PRECISIONS).map(rarity).fold(0.0, f64::max);
        Some(Self { numbers: numbers.to_vec(), ends, facing, rarity })
    }

    /// Whether its edges lie on an arc so cleanly that the bend cannot be noise.
    pub(super) fn is_bowed(&self, raster: &Raster) -> bool {
        let (half, count) = (self.length() / 2.0, self.numbers.len() as f64);
        let [mut bows, mut squared_bows, mut products, mut squared_offsets] = [0.0; 4];
        for [place, offset] in self.places(raster) {
            let bow = (place - half).powi(2);
            (bows, squared_bows) = (bows + bow, squared_bows + bow * bow);
            (products, squared_offsets) =
                (products + bow * offset, squared_offsets + offset * offset);
        }
        let half_curvature = products / (squared_bows - bows * bows / count);
        let turn = 2.0 * half_curvature.abs() * (bows / count).sqrt();
        turn > LEAST_ARC && half_curvature * products > BOWED * squared_offsets
    }

    /// Whether its edges scatter about its line all along it, and do not leave it for a stretch.
    pub(super) fn keeps_to_its_line(&self, raster: &Raster) -> bool {
        let (per_place, mut parts) = (PARTS as f64 / self.length(), [(0.0, 0.0); PARTS]);
        for [place, offset] in self.places(raster) {
            let (sum, count) = &mut parts[((place * per_place) as usize).min(PARTS - 1)];
            (*sum, *count) = (*sum + offset, *count + 1.0);
        }
        parts.iter().all(|(sum, count)| sum.abs() <= WANDER * count)
    }

    /// How far along it each of its edges is, and how far to its side.
    fn places(&self, raster: &Raster) -> impl Iterator<Item = [f64; 2]> {
        let along = self.along();
        self.numbers.iter().map(move |&number| {
            let offset = minus(raster.dots[number as usize].at.map(f64::from), self.ends[0]);
            [dot(offset, along), dot(offset, turned(along))]
        })
    }

    pub(super) fn length(&self) -> f64 {
        length(minus(self.ends[1], self.ends[0]))
    }

    /// A unit vector from its first end to its second.
    pub(super) fn along(&self) -> [f64; 2] {
        normalized(minus(self.ends[1], self.ends[0]))
    }

    /// Moves its ends out by these distances.
    pub(super) fn prolong(&mut self, [before, after]: [f64; 2]) {
        let ([start, end], along) = (self.ends, self.along());
        self.ends = [plus_scaled(start, along, -before), plus_scaled(end, along, after)];
    }
}

//! Walking along a line of edges, which is refitted on the way.

use std::ops::Range;

use super::raster::{Dot, Raster, State};

/// 23 degrees: an edge that is further off the line's direction is not on it.
const MIN_COSINE: f32 = 0.92;
/// In square pixels: what an edge's own direction counts for in the fit. It steers the first steps.
const LEVER: f32 = 4.0;
/// The edges beyond a gap join the trail once there is one for so many empty pixels.
const GAP_AN_EDGE: f32 = 2.0;
/// No gap is bridged that has more pixels than this for each edge so far. Most walks begin in noise.
const GAP_AN_OLD_EDGE: f32 = 0.9;
/// The line is refitted when its edges have doubled, or grown by so many.
const REFIT_EVERY: usize = 16;
/// The same on a wide walk, which must take its slope from the first step that it meets.
const REFIT_EVERY_IF_WIDE: usize = 3;

/// What a walk may pass, in cells.
#[derive(Clone, Copy)]
pub(super) struct Leeway {
    /// How far from the line an edge may be.
    pub(super) tolerance: f32,
    /// A gap that is always bridged.
    pub(super) narrow_gap: f32,
    /// A gap up to this wide is bridged if it is under `gap_share` of the unbroken stretch before it.
    pub(super) wide_gap: f32,
    pub(super) gap_share: f32,
    /// Whether the brighter side must stay the same, on a walk that is wider than a cell.
    pub(super) keeps_facing: bool,
    /// Edges that have come this far are passed over.
    pub(super) taken: State,
}

/// Edges along a line. It is walked a column at a time or, if it is `STEEP`, a row at a time; `u` is
/// the coordinate that it is walked along, and `v` the other.
pub(super) struct Trail<'a, const STEEP: bool> {
    /// In the order of the latest walk.
    numbers: &'a mut Vec<u32>,
    origin: [f32; 2],
    /// The sums of 1, u, v, u u, u v, and of the slopes of the edges' own directions.
    sums: [f32; 6],
    /// The line is v = `intercept` + `slope` u, and a step along u is `stride` long on it.
    intercept: f32,
    slope: f32,
    stride: f32,
    /// How many edges it was fitted to.
    fitted: usize,
    /// The sum of v of their normals.
    facing: f32,
}

/// Whether a line with this `normal` is walked a row at a time.
pub(super) fn is_steep(normal: [f32; 2]) -> bool {
    normal[0].abs() > normal[1].abs()
}

impl<'a, const STEEP: bool> Trail<'a, STEEP> {
    /// Extends `numbers`, which are some edges in order along a line, both ways: with `leeway`, and then
    /// with a `looser` one. Answers where among them those are that needed only the first.
    pub(super) fn extend(
        raster: &Raster,
        numbers: &'a mut Vec<u32>,
        leeway: &Leeway,
        looser: Option<&Leeway>,
    ) -> Range<usize> {
        let along = |number: u32| Self::turned(raster.dots[number as usize].at)[0];
        let origin = Self::turned(raster.dots[numbers[0] as usize].at);
        let step = if along(numbers[numbers.len() - 1]) < origin[0] { -1 } else { 1 };
        let mut trail = Self {
            numbers,
            origin,
            sums: [0.0; 6],
            intercept: 0.0,
            slope: 0.0,
            stride: 1.0,
            fitted: 0,
            facing: 0.0,
        };
        if let [seed] = trail.numbers[..] {
            // Its own column may have another edge.
            trail.refit(raster);
            trail.gather::<true>(raster, origin[0] as i32, leeway);
            if let Some(again) = trail.numbers[1..].iter().position(|&other| other == seed) {
                trail.numbers.remove(again + 1);
            }
        }
        match leeway.tolerance < 1.0 {
            true => trail.walk_both_ways::<false>(raster, step, leeway),
            false => trail.walk_both_ways::<true>(raster, step, leeway),
        };
        let count = trail.numbers.len();
        let first = looser.map_or(0, |looser| trail.walk_both_ways::<true>(raster, step, looser));
        first..first + count
    }

    /// Answers how many edges it has put before the first. The walk is `WIDE` if it may have to look
    /// past the cell on each side of its line.
    fn walk_both_ways<const WIDE: bool>(
        &mut self,
        raster: &Raster,
        step: i32,
        leeway: &Leeway,
    ) -> usize {
        let (mut unbroken_from, mut before) = (self.origin[0] as i32, 0);
        self.refit(raster);
        for step in [step, -step] {
            before = self.numbers.len();
            unbroken_from = self.walk::<WIDE>(raster, unbroken_from, step, leeway);
            self.refit(raster);
            self.numbers.reverse();
        }
        self.numbers.len() - before
    }

    #[inline(always)]
    fn turned<T>([x, y]: [T; 2]) -> [T; 2] {
        if STEEP { [y, x] } else { [x, y] }
    }

    /// Least squares, with the edges that are new.
    #[inline(always)]
    fn refit(&mut self, raster: &Raster) {
        if self.fitted == self.numbers.len() {
            return;
        }
        for &number in &self.numbers[self.fitted..] {
            let dot = &raster.dots[number as usize];
            let (at, normal) = (Self::turned(dot.at), Self::turned(dot.normal));
            let [u, v] = [at[0] - self.origin[0], at[1] - self.origin[1]];
            let terms = [1.0, u, v, u * u, u * v, -normal[0] / normal[1]];
            self.sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            self.facing += normal[1];
        }
        self.fitted = self.numbers.len();
        let [count, u, v, uu, uv, slopes] = self.sums;
        self.slope =
            (count * (uv + LEVER * slopes) - u * v) / (count * (uu + LEVER * count) - u * u);
        self.intercept = (v - self.slope * u) / count;
        self.stride = (1.0 + self.slope * self.slope).sqrt();
    }

    /// Goes on from the last edge, by `step` along u. The edges from the column `start` to there have
    /// no wide gap. Answers how far that holds.
    #[inline(always)]
    fn walk<const WIDE: bool>(
        &mut self,
        raster: &Raster,
        mut start: i32,
        step: i32,
        leeway: &Leeway,
    ) -> i32 {
        let last = self.numbers[self.numbers.len() - 1];
        let mut column = Self::turned(raster.dots[last as usize].at)[0] as i32;
        let (mut kept, mut end, mut first_break) = (self.numbers.len(), column, None);
        // The gap that the edges since `kept` have yet to make up for.
        let mut debt = 0.0;
        // The last empty column of a wide gap among those.
        let mut wide_until = None;
        loop {
            column += step;
            let before = self.numbers.len();
            self.gather::<WIDE>(raster, column, leeway);
            if self.numbers.len() == before {
                debt += self.stride;
                if debt <= leeway.narrow_gap.min(GAP_AN_OLD_EDGE * kept as f32) {
                    continue;
                }
                let unbroken = (end - start).abs() as f32 * self.stride;
                if debt <= leeway.wide_gap.min(leeway.gap_share * unbroken) {
                    wide_until = Some(column);
                    continue;
                }
                self.numbers.truncate(kept);
                return first_break.unwrap_or(end);
            }
            debt -= GAP_AN_EDGE * self.stride;
            if debt <= 0.0 {
                if let Some(resumed) = wide_until.take() {
                    (start, first_break) = (resumed, first_break.or(Some(end)));
                }
                (debt, kept, end) = (0.0, self.numbers.len(), column);
                let every = if WIDE { REFIT_EVERY_IF_WIDE } else { REFIT_EVERY };
                if kept > self.fitted + self.fitted.min(every) {
                    self.refit(raster);
                }
            }
        }
    }

    /// Adds the edges of `column` that lie on the line.
    #[inline(always)]
    fn gather<const WIDE: bool>(&mut self, raster: &Raster, column: i32, leeway: &Leeway) {
        let Self { origin, intercept, slope, stride, facing, .. } = *self;
        let line_at = |u: f32| origin[1] + intercept + slope * (u - origin[0]);
        let side = 1f32.copysign(facing);
        let also_allowed = if WIDE && leeway.keeps_facing { side } else { -side };
        // The cells on each side of the line that the tolerance reaches into.
        let reach = if WIDE { leeway.tolerance as i32 + 1 } else { 1 };
        let first = ((line_at(column as f32 + 0.5) + 0.5) as i32).wrapping_sub(reach);
        for upper in (0..reach).map(|pair| first.wrapping_add(2 * pair)) {
            let cells = [upper, upper.wrapping_add(1)].map(|row| Self::turned([column, row]));
            raster.visit(cells, |number, dot: &Dot| {
                let ([u, v], normal) = (Self::turned(dot.at), Self::turned(dot.normal));
                let is_near = (v - line_at(u)).abs() <= leeway.tolerance * stride;
                let (across, least) = (normal[1] - slope * normal[0], MIN_COSINE * stride);
                let agrees = (side * across >= least) | (also_allowed * across >= least);
                let is_here = (u - column as f32 - 0.5).abs() <= 0.5;
                if is_near & agrees & is_here & (dot.state < leeway.taken) {
                    self.numbers.push(number);
                }
            });
        }
    }
}

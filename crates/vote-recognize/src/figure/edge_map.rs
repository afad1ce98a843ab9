//! The edges of a picture at one size, by their pixels. Photos and figures get theirs alike.

use vote_core::Picture;
use vote_features::{Crests, Edge, EdgeParams, crest_pyramid};

use super::pose::{Vector, dot};

/// Little smoothing, for an icon's strokes; a low threshold, for a sign in the shade; and up to a 4K screen.
const PARAMS: EdgeParams =
    EdgeParams { sigma: 0.9, threshold: Some(1.8), stroke: 0.0, max_pixels: 8_300_000 };
const MIN_PIXELS: usize = 1024;
/// In pixels of distance: what an edge loses for being dark on the wrong side, and for a right angle.
const WRONG_SIDE: f32 = 1.5;
const RIGHT_ANGLE: f32 = 6.0;

#[derive(Debug)]
pub(crate) struct EdgeMap {
    pub(crate) edges: Vec<Edge>,
    pub(crate) size: [usize; 2],
    /// The width and height of its pixels, in those of the picture.
    pub(crate) pitch: Vector,
    /// For each pixel, the position of its edge plus one, or 0.
    numbers: Vec<u32>,
}

/// What an edge must be like to match.
#[derive(Clone, Copy)]
pub(crate) struct Sought {
    /// How many pixels to either side are looked at.
    pub(crate) reach: i32,
    /// The least cosine between the normals.
    pub(crate) cosine: f32,
    /// 1 if its bright side should be the same, -1 if the other, and 0 if that is not known.
    pub(crate) polarity: f32,
}

impl EdgeMap {
    pub(crate) fn of(picture: &Picture) -> Self {
        Self::pyramid(picture, usize::MAX, usize::MAX).swap_remove(0)
    }

    /// At each half octave, from at most so many `pixels` down to a shorter side of `least_side`.
    pub(crate) fn pyramid(picture: &Picture, pixels: usize, least_side: usize) -> Vec<Self> {
        let params =
            EdgeParams { max_pixels: pixels.clamp(MIN_PIXELS, PARAMS.max_pixels), ..PARAMS };
        let levels =
            crest_pyramid(picture, &params, least_side).expect("the settings are in range");
        levels.into_iter().map(Self::new).collect()
    }

    fn new(Crests { edges, size, pitch }: Crests) -> Self {
        let mut numbers = vec![0; size[0] * size[1]];
        for (number, edge) in (1..).zip(&edges) {
            let [x, y] = edge.at.map(|at| (at + 0.5) as u32 as usize);
            numbers[y * size[0] + x] = number;
        }
        Self { edges, size, pitch: pitch.map(|pitch| pitch as f32), numbers }
    }

    /// Its pixels for each of the picture's.
    pub(crate) fn zoom(&self) -> Vector {
        self.pitch.map(f32::recip)
    }

    /// Whether an edge at `place` could have been seen.
    #[inline]
    pub(crate) fn shows(&self, [x, y]: Vector) -> bool {
        x >= 1.0 && y >= 1.0 && x <= self.size[0] as f32 - 2.0 && y <= self.size[1] as f32 - 2.0
    }

    /// The edge that best matches one at `place` with this `normal`.
    #[inline(always)]
    pub(crate) fn matching(&self, place: Vector, normal: Vector, sought: Sought) -> Option<&Edge> {
        if !self.shows(place) {
            return None;
        }
        // Each row or column that crosses an edge has a crest, so a walk along one cannot miss it.
        let stride = if normal[0].abs() > normal[1].abs() { 1 } else { self.size[0] as isize };
        let start =
            (place[1] + 0.5) as u32 as usize * self.size[0] + (place[0] + 0.5) as u32 as usize;
        let (mut best, mut least) = (None, f32::MAX);
        for step in -sought.reach..=sought.reach {
            let number = self.numbers.get(start.wrapping_add_signed(step as isize * stride));
            let Some(edge) =
                number.and_then(|&number| self.edges.get((number as usize).wrapping_sub(1)))
            else {
                continue;
            };
            let (cosine, apart) =
                (dot(edge.normal, normal), [edge.at[0] - place[0], edge.at[1] - place[1]]);
            let cost = dot(apart, normal).abs()
                + RIGHT_ANGLE * (1.0 - cosine.abs())
                + WRONG_SIDE * f32::from(cosine * sought.polarity < 0.0);
            // A walk off the end of a row comes in at the other side.
            let is_near = apart[0].abs() < sought.reach as f32 + 2.0;
            if cosine.abs() >= sought.cosine && is_near && cost < least {
                (best, least) = (Some(edge), cost);
            }
        }
        best
    }

    /// The edges in the rows and columns from `low` to `high`.
    pub(crate) fn within(&self, low: Vector, high: Vector) -> impl Iterator<Item = &Edge> {
        let span = |axis: usize| {
            let end = ((high[axis] + 1.0) as usize).min(self.size[axis]);
            (low[axis] as usize).min(end)..end
        };
        let columns = span(0);
        let rows = span(1).flat_map(move |y| &self.numbers[y * self.size[0]..][columns.clone()]);
        rows.filter_map(|&number| self.edges.get((number as usize).wrapping_sub(1)))
    }
}

use fearless_simd::{f32x8, prelude::*};
use vote_features::{Frame, Homography};

use crate::code::Code;
use crate::find::limits::Limits;
use crate::find::pair::Pair;
use crate::polygon::Point;

pub(crate) const LANES: usize = 8;
/// A row of the cells around a place then holds about a vector of features.
const FEATURES_A_CELL: f64 = 2.0;
/// How far a token's scale and angle may be from those that are expected.
const MAX_SCALE_RATIO: f32 = 1.5;
const MIN_COSINE: f32 = 0.9;

/// A view's features, or tokens, sorted into a grid so that those near a place are quick to list.
pub(crate) struct ViewFeatures {
    pub(crate) frames: Vec<Frame>,
    pub(crate) codes: Vec<Code>,
    /// Where each stood among the features as they were given.
    pub(crate) ranks: Vec<usize>,
    /// Pixels of the photo for each pixel that the features were found at.
    pub(crate) pitch: f64,
    /// The least scale of any feature.
    pub(crate) finest: f32,
    /// From their coordinates to the photo's, which differ for a slanted or mirrored view.
    pub(crate) to_photo: Homography,
    /// The poses that are sought in it, if not all.
    pub(super) limits: Option<Limits>,
    /// The photo's pixels.
    pub(crate) area: f64,
    /// The frames again, with a vector to spare at the end.
    fields: Fields<Vec<f32>>,
    cells_per_pixel: f32,
    columns: usize,
    rows: usize,
    /// For each cell, row after row, the number of its first feature; and then their count.
    starts: Vec<u32>,
}

/// Of one frame or of many: x, y, the scale, and the cosine and sine of the angle.
pub(crate) type Fields<T> = [T; 5];

impl ViewFeatures {
    /// For a view of `size` pixels.
    pub(crate) fn new(
        frames: &[Frame],
        codes: &[Code],
        size: [usize; 2],
        pitch: f64,
        to_photo: Homography,
    ) -> Self {
        let area = (size[0] * size[1]) as f64;
        let cells_per_pixel = (codes.len() as f64 / FEATURES_A_CELL / area).sqrt() as f32;
        let [columns, rows] = size.map(|side| (side as f32 * cells_per_pixel) as usize + 1);
        let cell_of = |frame: &Frame| {
            let [column, row] = [frame.x, frame.y].map(|at| (at * cells_per_pixel) as usize);
            row.min(rows - 1) * columns + column.min(columns - 1)
        };

        let mut starts = vec![0; columns * rows + 1];
        frames.iter().for_each(|frame| starts[cell_of(frame)] += 1);
        (0..columns * rows).for_each(|cell| starts[cell + 1] += starts[cell]);
        let mut ranks = vec![0; frames.len()];
        for (rank, frame) in frames.iter().enumerate().rev() {
            let start = &mut starts[cell_of(frame)];
            *start -= 1;
            ranks[*start as usize] = rank;
        }
        let frames: Vec<Frame> = ranks.iter().map(|&rank| frames[rank]).collect();
        let mut fields: Fields<_> = std::array::from_fn(|_| vec![0.0; frames.len() + LANES]);
        for (token, frame) in frames.iter().enumerate() {
            let (sin, cos) = frame.angle.sin_cos();
            for (field, value) in fields.iter_mut().zip([frame.x, frame.y, frame.scale, cos, sin]) {
                field[token] = value;
            }
        }
        Self {
            codes: ranks.iter().map(|&rank| codes[rank]).collect(),
            finest: frames.iter().map(|frame| frame.scale).fold(f32::MAX, f32::min),
            frames,
            ranks,
            pitch,
            to_photo,
            limits: None,
            area,
            fields,
            cells_per_pixel,
            columns,
            rows,
            starts,
        }
    }

    /// The number of every token.
    pub(crate) fn tokens(&self) -> Vec<usize> {
        (0..self.codes.len()).collect()
    }

    /// Whether `pair` has a scale and an angle that are sought.
    #[inline]
    pub(crate) fn admits(&self, pair: &Pair) -> bool {
        self.limits.as_ref().is_none_or(|limits| limits.admit_pair(pair, &self.to_photo))
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        let [[a, b], [c, d]] = self.to_photo.jacobian([0.0; 2]);
        a * d < b * c
    }

    /// Where feature number `token` is in the photo.
    pub(crate) fn place(&self, token: usize) -> Point {
        self.to_photo.apply([self.frames[token].x.into(), self.frames[token].y.into()])
    }

    /// Calls `visit` with each feature that is within `radius` of `expected`, at about its scale and angle.
    #[inline(always)]
    pub(crate) fn for_each_like<S: Simd>(
        &self,
        simd: S,
        expected: Fields<f32>,
        radius: f32,
        mut visit: impl FnMut(usize),
    ) {
        let [x, y, scale, cos, sin] = expected;
        if scale * MAX_SCALE_RATIO < self.finest {
            return;
        }
        let span = |at: f32, cells: usize| {
            let cell = |at: f32| ((at * self.cells_per_pixel + 1.0) as u32 as usize).min(cells + 1);
            cell(at - radius).saturating_sub(1)..cell(at + radius).min(cells)
        };
        let columns = span(x, self.columns);
        for row in span(y, self.rows) {
            let start = |column| self.starts[row * self.columns + column] as usize;
            let (mut first, end) = (start(columns.start), start(columns.end));
            loop {
                let field = |field: usize| {
                    f32x8::from_slice(simd, &self.fields[field][first..first + LANES])
                };
                let (across, down) = (field(0) - x, field(1) - y);
                let is_near = (across * across + down * down).simd_le(radius * radius);
                let has_its_scale = field(2).simd_lt(scale * MAX_SCALE_RATIO)
                    & field(2).simd_gt(scale / MAX_SCALE_RATIO);
                let is_aligned = (field(3) * cos + field(4) * sin).simd_gt(MIN_COSINE);
                let in_row = (1 << (end - first).min(LANES)) - 1;
                let mut lanes = (is_near & has_its_scale & is_aligned).to_bitmask() & in_row;
                while lanes != 0 {
                    visit(first + lanes.trailing_zeros() as usize);
                    lanes &= lanes - 1;
                }
                first += LANES;
                if first >= end {
                    break;
                }
            }
        }
    }
}

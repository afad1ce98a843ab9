use vote_features::Frame;

use crate::code::Code;
use crate::{Homography, Point};

/// A photo's features, sorted into a grid so that those near a place are quick to list.
pub(super) struct PhotoFeatures {
    pub(super) frames: Vec<Frame>,
    /// The sine and cosine of each frame's angle.
    pub(super) directions: Vec<(f32, f32)>,
    pub(super) codes: Vec<Code>,
    /// Pixels of the photo for each pixel that the features were found at.
    pub(super) pitch: f64,
    /// The least scale of any feature.
    pub(super) finest: f32,
    /// From their coordinates to the photo's, which differ for a slanted or mirrored view.
    pub(super) to_photo: Homography,
    /// The photo's pixels.
    pub(super) area: f64,
    cells_per_pixel: f64,
    columns: usize,
    rows: usize,
    /// For each cell, row after row, the number of its first feature; and then their count.
    starts: Vec<u32>,
}

impl PhotoFeatures {
    /// For a view of `size` pixels.
    pub(super) fn new(
        frames: &[Frame],
        codes: &[Code],
        size: [usize; 2],
        pitch: f64,
        to_photo: Homography,
    ) -> Self {
        let area = (size[0] * size[1]) as f64;
        let cells_per_pixel = (2.0 * codes.len() as f64 / area).sqrt();
        let [columns, rows] = size.map(|side| (side as f64 * cells_per_pixel) as usize + 1);
        let cell_of = |frame: &Frame| {
            let [column, row] =
                [frame.x, frame.y].map(|at| (f64::from(at) * cells_per_pixel) as usize);
            row.min(rows - 1) * columns + column.min(columns - 1)
        };

        let mut order: Vec<(usize, usize)> = frames.iter().map(cell_of).zip(0..).collect();
        order.sort_unstable();
        let mut starts = vec![0; columns * rows + 1];
        order.iter().for_each(|&(cell, _)| starts[cell + 1] += 1);
        (0..columns * rows).for_each(|cell| starts[cell + 1] += starts[cell]);
        Self {
            frames: order.iter().map(|&(_, i)| frames[i]).collect(),
            directions: order.iter().map(|&(_, i)| frames[i].angle.sin_cos()).collect(),
            codes: order.iter().map(|&(_, i)| codes[i]).collect(),
            pitch,
            to_photo,
            finest: frames.iter().map(|frame| frame.scale).fold(f32::MAX, f32::min),
            area,
            cells_per_pixel,
            columns,
            rows,
            starts,
        }
    }

    pub(super) fn is_mirrored(&self) -> bool {
        let [[a, b], [c, d]] = self.to_photo.jacobian([0.0; 2]);
        a * d < b * c
    }

    /// Where feature number `token` is in the photo.
    pub(super) fn place(&self, token: usize) -> Point {
        self.to_photo.apply([self.frames[token].x.into(), self.frames[token].y.into()])
    }

    /// Calls `visit` with each feature within `radius` of `place`.
    #[inline]
    pub(super) fn for_each_near(&self, place: Point, radius: f64, mut visit: impl FnMut(usize)) {
        let span = |at: f64, cells: usize| {
            let cell = |at: f64| ((at * self.cells_per_pixel + 1.0) as u32 as usize).min(cells + 1);
            cell(at - radius).saturating_sub(1)..cell(at + radius).min(cells)
        };
        let columns = span(place[0], self.columns);
        let (x, y, limit) = (place[0] as f32, place[1] as f32, (radius * radius) as f32);
        for row in span(place[1], self.rows) {
            let start = |column| self.starts[row * self.columns + column] as usize;
            for token in start(columns.start)..start(columns.end) {
                let frame = &self.frames[token];
                if (frame.x - x).powi(2) + (frame.y - y).powi(2) <= limit {
                    visit(token);
                }
            }
        }
    }
}

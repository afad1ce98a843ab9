//! A portrait: a grid of cells, and the outline of the object.

use bytemuck::{Pod, Zeroable};
use vote_core::{GrayImage, Picture};
use vote_features::{Homography, resize};

use super::cell::{CELL, Cell};
use crate::polygon::{Point, Polygon};

/// With 16 pixels each, enough to read a card's name, and within the 48 kB that a picture may take.
const CELLS: usize = 576;
pub(crate) const MAX_CORNERS: usize = 16;

/// Saved as it is, in format 2.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Portrait {
    /// The left, top, width and height of what it shows, in pixels of the reference.
    window: [f32; 4],
    /// The object's outline there. The last corner fills the spare places.
    outline: [[f32; 2]; MAX_CORNERS],
    columns: u16,
    rows: u16,
    flags: u32,
    /// Row after row.
    cells: [Cell; CELLS],
}

/// Outside the outline is a snapshot's background, which has features of its own.
const HAS_BACKGROUND: u32 = 1;
/// It was made from a format-1 thumbnail, and has a ninth of the detail.
const IS_COARSE: u32 = 2;

impl Portrait {
    /// Of the part of `picture` around `outline`.
    pub(crate) fn of(picture: &Picture, outline: &Polygon) -> Self {
        let full = [picture.gray.width(), picture.gray.height()];
        let [low, high] = outline.bounds();
        // A cut-out's edge is all that some logos have, so it is shown with what lies beside it.
        let pad = if picture.alpha.is_some() { 0.04 * outline.extent() } else { 0.0 };
        let [columns, rows] = [0, 1].map(|axis| {
            let start = ((low[axis] + 0.5 - pad) as usize).min(full[axis] - 1);
            start..((high[axis] + 0.5 + pad).ceil() as usize).clamp(start + 1, full[axis])
        });
        let [across, down] = grid_for([columns.len(), rows.len()]);
        let shrink = |plane: &GrayImage, pixels_a_cell: usize| {
            let span = |range: &std::ops::Range<usize>, own: usize, full: usize| {
                let start = range.start * own / full;
                start..(range.end * own / full).max(start + 1)
            };
            let [width, height] = [across, down].map(|cells| cells * pixels_a_cell);
            if [columns.len(), rows.len()] == full {
                return resize(plane, width, height);
            }
            resize(
                &plane.crop(
                    span(&columns, plane.width(), full[0]),
                    span(&rows, plane.height(), full[1]),
                ),
                width,
                height,
            )
        };
        let small = Picture {
            gray: shrink(&picture.gray, CELL),
            chroma: picture
                .chroma
                .as_ref()
                .map(|planes| planes.each_ref().map(|plane| shrink(plane, 1))),
            alpha: picture.alpha.as_ref().map(|alpha| shrink(alpha, CELL)),
        };
        Self::pack(
            &small,
            [columns.start, rows.start, columns.len(), rows.len()].map(|at| at as f32),
            outline,
        )
    }

    /// Of what little format 1 kept.
    pub(super) fn coarse(small: &Picture, window: [f32; 4], outline: &Polygon) -> Self {
        Self { flags: IS_COARSE, ..Self::pack(small, window, outline) }
    }

    /// `small` has a pixel of chroma for each cell.
    fn pack(small: &Picture, window: [f32; 4], outline: &Polygon) -> Self {
        let (columns, rows) = (small.gray.width() / CELL, small.gray.height() / CELL);
        let mut portrait =
            Self { window, columns: columns as u16, rows: rows as u16, ..Self::zeroed() };
        for (at, cell) in portrait.cells[..columns * rows].iter_mut().enumerate() {
            *cell = Cell::of(small, at % columns, at / columns);
        }
        portrait.set_outline(outline);
        portrait
    }

    /// As a picture, with a pixel of chroma for each cell.
    pub(crate) fn picture(&self) -> Picture {
        let [columns, rows] = self.grid();
        let shades: Vec<_> = self.cells().iter().map(Cell::shades).collect();
        let shade = |x: usize, y: usize| {
            (shades[y / CELL * columns + x / CELL][y % CELL * CELL + x % CELL] + 0.5) as u8
        };
        let chroma = |plane: usize| {
            GrayImage::from_fn(columns, rows, |x, y| self.cells[y * columns + x].chroma[plane])
        };
        Picture {
            gray: GrayImage::from_fn(columns * CELL, rows * CELL, shade),
            chroma: Some([0, 1].map(chroma)),
            alpha: None,
        }
    }

    /// Whether its numbers can be used. Those of a damaged file may be anything.
    pub(crate) fn is_sound(&self) -> bool {
        let [columns, rows] = self.grid();
        let has_cells = columns >= 2 && rows >= 2 && columns * rows <= CELLS;
        let places = self.outline.as_flattened().iter().chain(&self.window);
        has_cells && places.into_iter().all(|place| place.abs() < 1e10)
    }

    /// The columns and rows of cells.
    pub(crate) fn grid(&self) -> [usize; 2] {
        [self.columns.into(), self.rows.into()]
    }

    /// Row after row.
    pub(crate) fn cells(&self) -> &[Cell] {
        &self.cells[..usize::from(self.columns) * usize::from(self.rows)]
    }

    /// From its own pixels to those of the reference.
    pub(crate) fn onto_reference(&self) -> Homography {
        let [left, top, width, height] = self.window.map(f64::from);
        let [across, down] = self.grid().map(|cells| (cells * CELL) as f64);
        let (x, y) = (width / across, height / down);
        Homography([
            [x, 0.0, left + (x - 1.0) / 2.0],
            [0.0, y, top + (y - 1.0) / 2.0],
            [0.0, 0.0, 1.0],
        ])
    }

    /// In pixels of the reference.
    pub(crate) fn outline(&self) -> Polygon {
        let mut corners: Vec<Point> =
            self.outline.iter().map(|corner| corner.map(f64::from)).collect();
        corners.dedup();
        Polygon(corners)
    }

    /// The outline, if what lies outside it is a snapshot's background.
    pub(crate) fn foreground(&self) -> Option<Polygon> {
        self.has_background().then(|| self.outline())
    }

    pub(crate) fn has_background(&self) -> bool {
        self.flags & HAS_BACKGROUND != 0
    }

    pub(crate) fn is_coarse(&self) -> bool {
        self.flags & IS_COARSE != 0
    }

    /// Says that the object is only what lies in `outline`, and the rest a snapshot's background.
    pub(crate) fn set_background(&mut self, outline: &Polygon) {
        self.set_outline(outline);
        self.flags |= HAS_BACKGROUND;
    }

    fn set_outline(&mut self, outline: &Polygon) {
        let Polygon(corners) = outline.clone().simplified(MAX_CORNERS);
        self.outline =
            std::array::from_fn(|i| corners[i.min(corners.len() - 1)].map(|at| at as f32));
    }
}

/// As many nearly square cells as fit, but no more than a small picture has pixels for.
fn grid_for([width, height]: [usize; 2]) -> [usize; 2] {
    let cell = ((width * height) as f64 / CELLS as f64).sqrt().max(CELL as f64);
    let columns = ((width as f64 / cell).round() as usize).clamp(2, CELLS / 2);
    [columns, ((height as f64 / cell).round() as usize).clamp(2, CELLS / columns)]
}

//! What format 1 has in place of a portrait, and the portrait that can be made of it.

use bytemuck::{Pod, Zeroable};
use vote_core::{GrayImage, Picture};
use vote_features::resize;

use super::cell::CELL;
use super::grid::Portrait;
use crate::polygon::Polygon;

const SIDE: usize = 32;
const CHROMA_SIDE: usize = 16;
/// The cells along each side of its portrait.
const CELLS: usize = 12;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Thumbnail {
    /// The left, top, width and height of the part of the reference that it shows: what is inside any
    /// blank margin, less a fiftieth of the reference on each side.
    window: [u32; 4],
    gray: [u8; SIDE * SIDE],
    chroma: [[u8; CHROMA_SIDE * CHROMA_SIDE]; 2],
}

impl Thumbnail {
    /// For a reference of `size`.
    pub(crate) fn portrait(&self, size: [u32; 2]) -> Portrait {
        let resized = |pixels: &[u8], side: usize| {
            resize(
                &GrayImage::new(pixels.len().isqrt(), pixels.to_vec()).expect("it is square"),
                side,
                side,
            )
        };
        let small = Picture {
            gray: resized(&self.gray, CELLS * CELL),
            chroma: Some(self.chroma.each_ref().map(|plane| resized(plane, CELLS))),
            alpha: None,
        };
        let [left, top, width, height] = self.window.map(f64::from);
        let [across, down] = size.map(|side| f64::from(side / 50));
        let outline = Polygon::rectangle(
            [left - across - 0.5, top - down - 0.5],
            [left + width + across - 0.5, top + height + down - 0.5],
        );
        Portrait::coarse(&small, self.window.map(|at| at as f32), &outline)
    }
}

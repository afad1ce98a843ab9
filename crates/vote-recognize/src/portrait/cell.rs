//! Four by four pixels in twelve bytes, by block truncation coding.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use vote_core::Picture;

/// The side of a cell, in pixels of a portrait.
pub(crate) const CELL: usize = 4;
const PIXELS: usize = CELL * CELL;
const TOP_LEVEL: f32 = 7.0;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cell {
    darkest: u8,
    brightest: u8,
    /// Three bits a pixel, row after row: where between those two it is.
    levels: [u8; 6],
    /// Cb and Cr.
    pub(crate) chroma: [u8; 2],
    /// A bit for each pixel that shows what is behind the object.
    pub(crate) transparent: u16,
}

impl Cell {
    /// The cell in `column` and `row` of `small`, which has one pixel of chroma for it.
    pub(super) fn of(small: &Picture, column: usize, row: usize) -> Self {
        let pixels_of = |plane: &vote_core::GrayImage| -> [u8; PIXELS] {
            from_fn(|pixel| plane.row(row * CELL + pixel / CELL)[column * CELL + pixel % CELL])
        };
        let alphas = small.alpha.as_ref().map_or([255; PIXELS], pixels_of);
        let shades = pixels_of(&small.gray);
        // The white that a partly clear pixel was laid over is taken out again.
        let shades: [u8; PIXELS] = from_fn(|pixel| {
            255 - (255 * u32::from(255 - shades[pixel]) / u32::from(alphas[pixel].max(1))).min(255)
                as u8
        });
        let darkest = shades.into_iter().fold(255, u8::min);
        let brightest = shades.into_iter().fold(0, u8::max);
        let per_shade = TOP_LEVEL / f32::from((brightest - darkest).max(1));
        let level = |shade: u8| (f32::from(shade - darkest) * per_shade + 0.5) as u64;
        let levels =
            shades.into_iter().rev().fold(0, |bits, shade| bits << 3 | level(shade)).to_le_bytes();
        Self {
            darkest,
            brightest,
            levels: from_fn(|byte| levels[byte]),
            chroma: from_fn(|plane| {
                small.chroma.as_ref().map_or(128, |planes| planes[plane].row(row)[column])
            }),
            transparent: alphas
                .into_iter()
                .rev()
                .fold(0, |bits, alpha| bits << 1 | u16::from(alpha < 128)),
        }
    }

    /// Whether the pixel at `x` and `y` shows what is behind the object.
    pub(crate) fn is_clear(&self, x: usize, y: usize) -> bool {
        self.transparent >> (y * CELL + x) & 1 == 1
    }

    /// Row after row.
    pub(crate) fn shades(&self) -> [f32; PIXELS] {
        let levels =
            self.levels.into_iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(byte));
        let per_level = (f32::from(self.brightest) - f32::from(self.darkest)) / TOP_LEVEL;
        from_fn(|pixel| {
            f32::from(self.darkest) + per_level * f32::from((levels >> (3 * pixel)) as u8 & 7)
        })
    }
}

#[cfg(test)]
mod tests {
    use vote_core::GrayImage;

    use super::*;

    #[test]
    fn shades_come_back_within_half_a_level() {
        let gray = GrayImage::from_fn(CELL, CELL, |x, y| (100 + (x * 37 + y * y * 11) % 71) as u8);
        let shades = Cell::of(&gray.clone().into(), 0, 0).shades();
        assert!(
            shades
                .iter()
                .zip(gray.pixels())
                .all(|(back, &own)| (back - f32::from(own)).abs() <= 5.0)
        );
    }
}

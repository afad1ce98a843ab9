use rayon::prelude::*;

use crate::lanes::LANES;
use crate::pages::Pages;

/// Rows in one parallel task.
pub(crate) const BAND: usize = 64;
const CACHE_LINE: usize = 16;

/// A reusable image of floats whose rows start on cache lines and can be read in whole vectors.
#[derive(Debug, Default)]
pub(crate) struct FloatImage {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) stride: usize,
    storage: Option<Pages>,
}

impl FloatImage {
    /// Changes the size. The pixels are left as they happen to be.
    pub(crate) fn reshape(&mut self, width: usize, height: usize) {
        // An odd number of cache lines spreads a column over all of the cache's sets.
        self.stride = ((width + LANES).div_ceil(CACHE_LINE) | 1) * CACHE_LINE;
        (self.width, self.height) = (width, height);
        let needed = 4 * self.stride * height;
        if self.storage.as_ref().is_none_or(|storage| storage.len() < needed) {
            // Spare room costs nothing until touched, and saves regrowing for each larger picture.
            self.storage = Some(Pages::zeroed(needed + needed / 4));
        }
    }

    /// All rows, with their padding.
    #[inline(always)]
    pub(crate) fn pixels(&self) -> &[f32] {
        bytemuck::cast_slice(
            &self.storage.as_deref().unwrap_or_default()[..4 * self.stride * self.height],
        )
    }

    /// Row `y`, followed by at least one vector of padding.
    #[inline(always)]
    pub(crate) fn row(&self, y: usize) -> &[f32] {
        &self.pixels()[y * self.stride..][..self.stride]
    }

    /// Calls `fill` in parallel with the first row number and the padded rows of each band.
    pub(crate) fn fill_bands(&mut self, fill: impl Fn(usize, &mut [f32]) + Sync) {
        let bytes = self.storage.as_deref_mut().unwrap_or_default();
        let pixels: &mut [f32] =
            bytemuck::cast_slice_mut(&mut bytes[..4 * self.stride * self.height]);
        let bands = pixels.par_chunks_mut(self.stride * BAND).enumerate();
        bands.for_each(|(band, rows)| fill(band * BAND, rows));
    }

    #[cfg(test)]
    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        shade: impl Fn(usize, usize) -> f32 + Sync,
    ) -> Self {
        let mut plane = Self::default();
        plane.reshape(width, height);
        let stride = plane.stride;
        plane.fill_bands(|top, rows| {
            for (i, pixel) in rows.iter_mut().enumerate() {
                *pixel = shade(i % stride, top + i / stride);
            }
        });
        plane
    }
}

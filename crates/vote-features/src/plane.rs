use std::marker::PhantomData;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::pages::Pages;

/// Rows in one parallel task.
pub(crate) const BAND: usize = 64;
const CACHE_LINE: usize = 64;
const VECTOR: usize = 32;

/// A reusable image whose rows start on cache lines and can be read in whole vectors.
#[derive(Debug, Default)]
pub(crate) struct PaddedPlane<T> {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) stride: usize,
    storage: Option<Pages>,
    pixel: PhantomData<T>,
}

pub(crate) type FloatImage = PaddedPlane<f32>;

impl<T: Pod + Default + Send> PaddedPlane<T> {
    /// Changes the size. The pixels are left as they happen to be.
    pub(crate) fn reshape(&mut self, width: usize, height: usize) {
        // An odd number of cache lines spreads a column over all of the cache's sets.
        let lines = (width * size_of::<T>() + VECTOR).div_ceil(CACHE_LINE) | 1;
        (self.width, self.height) = (width, height);
        self.stride = lines * CACHE_LINE / size_of::<T>();
        let needed = self.bytes();
        if self.storage.as_ref().is_none_or(|storage| storage.len() < needed) {
            // Spare room costs nothing until touched, and saves regrowing for each larger picture.
            self.storage = Some(Pages::zeroed(needed + needed / 4));
        }
    }

    /// All rows, with their padding.
    #[inline(always)]
    pub(crate) fn pixels(&self) -> &[T] {
        bytemuck::cast_slice(&self.storage.as_deref().unwrap_or_default()[..self.bytes()])
    }

    /// Row `y`, followed by at least one vector of padding.
    #[inline(always)]
    pub(crate) fn row(&self, y: usize) -> &[T] {
        &self.pixels()[y * self.stride..][..self.stride]
    }

    /// Calls `fill` in parallel with the first row number and the padded rows of each band.
    pub(crate) fn fill_bands(&mut self, fill: impl Fn(usize, &mut [T]) + Sync) {
        let used = self.bytes();
        let bytes = self.storage.as_deref_mut().unwrap_or_default();
        let pixels: &mut [T] = bytemuck::cast_slice_mut(&mut bytes[..used]);
        let bands = pixels.par_chunks_mut(self.stride * BAND).enumerate();
        bands.for_each(|(band, rows)| fill(band * BAND, rows));
    }

    #[inline(always)]
    fn bytes(&self) -> usize {
        size_of::<T>() * self.stride * self.height
    }

    #[cfg(test)]
    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        shade: impl Fn(usize, usize) -> T + Sync,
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

/// The pixel that stands in for `at`, when a line of `size` is mirrored about its ends.
#[inline(always)]
pub(crate) fn mirror(at: isize, size: usize) -> usize {
    let last = size as isize - 1;
    (last - (last - at.abs()).abs()).max(0) as usize
}

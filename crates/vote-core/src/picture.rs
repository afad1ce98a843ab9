use std::ops::Range;

use fearless_simd::dispatch;

use crate::ShapeError;

/// One plane of 8-bit pixels, row after row. The centre of the top left pixel is (0, 0).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GrayImage {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl GrayImage {
    /// Takes `pixels` as rows of `width`. There must be at least one row.
    ///
    /// ```
    /// # use vote_core::GrayImage;
    /// let image = image::DynamicImage::new_rgb8(4, 3);
    /// let gray = GrayImage::new(image.width() as usize, image.into_luma8().into_raw())?;
    /// assert_eq!((gray.width(), gray.height()), (4, 3));
    /// # Ok::<(), vote_core::ShapeError>(())
    /// ```
    pub fn new(width: usize, pixels: Vec<u8>) -> Result<Self, ShapeError> {
        if pixels.is_empty() || !pixels.len().is_multiple_of(width) {
            return Err(ShapeError { values: pixels.len(), width });
        }
        Ok(Self { width, height: pixels.len() / width, pixels })
    }

    /// An image whose pixel at (x, y) is `shade(x, y)`. A side of 0 is taken as 1.
    pub fn from_fn(width: usize, height: usize, mut shade: impl FnMut(usize, usize) -> u8) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| shade(x, y)));
        }
        Self { width, height, pixels }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// All pixels, row after row.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Gives up the pixels, row after row.
    pub fn into_pixels(self) -> Vec<u8> {
        self.pixels
    }

    /// Row `y`. Panics past the end, as a slice does.
    #[inline]
    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    /// A copy of the pixels in `columns` and `rows`. Panics if they are none, or past the end.
    pub fn crop(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        let pixels = rows.map(|y| &self.row(y)[columns.clone()]).collect::<Vec<_>>().concat();
        Self::new(columns.len(), pixels).expect("a crop has pixels")
    }

    /// The mean of each four pixels. An odd last row or column is left out, so a single one gives `None`.
    pub fn halved(&self) -> Option<Self> {
        let width = self.width / 2;
        let mut pixels = vec![0; width * (self.height / 2)];
        let sum =
            |&pair: &[u8; 2]| (u16::from_le_bytes(pair) & 0xFF) + (u16::from_le_bytes(pair) >> 8);
        dispatch!(crate::simd::level(), _ => for (y, row) in pixels.chunks_mut(width.max(1)).enumerate() {
            let (upper, lower) = (self.row(2 * y).as_chunks().0, self.row(2 * y + 1).as_chunks().0);
            for ((mean, a), b) in row.iter_mut().zip(upper).zip(lower) {
                *mean = ((sum(a) + sum(b) + 2) / 4) as u8;
            }
        });
        Self::new(width, pixels).ok()
    }

    /// The shade at (x, y), interpolated. Outside the image, the nearest edge continues.
    #[inline]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let split = |at: f32, size: usize| {
            let at = at.clamp(0.0, (size - 1) as f32);
            let before = (at as usize).min(size - 1);
            (before, (before + 1).min(size - 1), at - before as f32)
        };
        let (left, right, across) = split(x, self.width);
        let (top, bottom, down) = split(y, self.height);
        let along =
            |row: &[u8]| f32::from(row[left]) * (1.0 - across) + f32::from(row[right]) * across;
        along(self.row(top)) * (1.0 - down) + along(self.row(bottom)) * down
    }
}

/// A picture as JPEG keeps it: brightness, and colour apart from it, often at a lower resolution.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    /// Brightness, at full size.
    pub gray: GrayImage,
    /// The Cb and Cr planes, 128 being neutral. They span the same view as `gray`, at any size.
    pub chroma: Option<[GrayImage; 2]>,
    /// How opaque each pixel of `gray` is, if any is not. The other planes show it laid over white.
    pub alpha: Option<GrayImage>,
}

impl Picture {
    /// Converts rows of `width` pixels, each a red, a green and a blue byte.
    ///
    /// ```
    /// # use vote_core::Picture;
    /// let image = image::DynamicImage::new_rgba8(4, 3);
    /// let picture = Picture::from_rgb(image.width() as usize, &image.into_rgb8())?;
    /// assert_eq!((picture.gray.width(), picture.gray.height()), (4, 3));
    /// # Ok::<(), vote_core::ShapeError>(())
    /// ```
    pub fn from_rgb(width: usize, rgb: &[u8]) -> Result<Self, ShapeError> {
        let (pixels, []) = rgb.as_chunks::<3>() else {
            return Err(ShapeError { values: rgb.len(), width: width.saturating_mul(3) });
        };
        // BT.601 in 16-bit fixed point, as JFIF defines it.
        let plane = |[wr, wg, wb]: [i32; 3], offset: i32| {
            let mix = |&[r, g, b]: &[u8; 3]| {
                let sum = wr * i32::from(r) + wg * i32::from(g) + wb * i32::from(b);
                (((sum + 32767) >> 16) + offset) as u8
            };
            GrayImage::new(width, pixels.iter().map(mix).collect())
        };
        let chroma = [plane([-11059, -21709, 32768], 128)?, plane([32768, -27439, -5329], 128)?];
        Ok(Self { gray: plane([19595, 38470, 7471], 0)?, chroma: Some(chroma), alpha: None })
    }

    /// The same for pixels with a fourth byte, their opacity.
    pub fn from_rgba(width: usize, rgba: &[u8]) -> Result<Self, ShapeError> {
        let (pixels, []) = rgba.as_chunks::<4>() else {
            return Err(ShapeError { values: rgba.len(), width: width.saturating_mul(4) });
        };
        let over_white = |&[r, g, b, alpha]: &[u8; 4]| {
            [r, g, b]
                .map(|shade| 255 - ((u32::from(255 - shade) * u32::from(alpha) + 127) / 255) as u8)
        };
        let rgb: Vec<[u8; 3]> = pixels.iter().map(over_white).collect();
        let is_opaque = pixels.iter().all(|pixel| pixel[3] == 255);
        let alpha = (!is_opaque)
            .then(|| GrayImage::new(width, pixels.iter().map(|pixel| pixel[3]).collect()));
        Ok(Self { alpha: alpha.transpose()?, ..Self::from_rgb(width, rgb.as_flattened())? })
    }

    /// Red, green and blue at (x, y), interpolated.
    pub fn rgb_at(&self, x: f32, y: f32) -> [f32; 3] {
        let luma = self.gray.sample(x, y);
        let Some(chroma) = &self.chroma else { return [luma; 3] };
        let [cb, cr] = chroma.each_ref().map(|plane| {
            let x = (x + 0.5) * plane.width as f32 / self.gray.width as f32 - 0.5;
            let y = (y + 0.5) * plane.height as f32 / self.gray.height as f32 - 0.5;
            plane.sample(x, y)
        });
        Self::rgb_of([luma, cb, cr])
    }

    /// Red, green and blue from the values of the three planes.
    #[inline]
    pub fn rgb_of([luma, cb, cr]: [f32; 3]) -> [f32; 3] {
        let [cb, cr] = [cb - 128.0, cr - 128.0];
        [luma + 1.402 * cr, luma - 0.344_136 * cb - 0.714_136 * cr, luma + 1.772 * cb]
    }
}

impl From<GrayImage> for Picture {
    fn from(gray: GrayImage) -> Self {
        Self { gray, chroma: None, alpha: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_survive_the_round_trip() {
        for rgb in
            [[0, 0, 0], [255, 255, 255], [255, 0, 0], [0, 0, 255], [255, 255, 0], [9, 200, 77]]
        {
            let back = Picture::from_rgb(1, &rgb).unwrap().rgb_at(0.0, 0.0);
            assert!((0..3).all(|c| (back[c] - f32::from(rgb[c])).abs() < 1.5), "{rgb:?} {back:?}");
        }
    }

    #[test]
    fn halving_equals_the_plain_mean_of_four() {
        let image = GrayImage::from_fn(151, 7, |x, y| (x * x * 7 + y * 91) as u8);
        let mean = |x: usize, y: usize| {
            let four = [0, 1].map(|down| &image.row(2 * y + down)[2 * x..][..2]).concat();
            (four.into_iter().map(f32::from).sum::<f32>() / 4.0).round() as u8
        };
        assert_eq!(image.halved(), Some(GrayImage::from_fn(75, 3, mean)));
        assert_eq!(image.crop(0..1, 0..7).halved(), None);
    }

    #[test]
    fn ragged_buffers_are_refused() {
        assert!(GrayImage::new(0, vec![1]).is_err());
        assert!(GrayImage::new(2, vec![1; 3]).is_err());
        assert!(Picture::from_rgb(1, &[1; 4]).is_err());
    }
}

//! Writing JPEG.

use jpeg_encoder::{Encoder, ImageBuffer, JpegColorType, rgb_to_ycbcr};

use super::error::{PictureProblem, damaged, unsupported};

/// A JPEG file of `quality` 1 to 100. The rows of `width` pixels have `channels` bytes a pixel: 1 for
/// grey, 3 for red, green and blue, or 4, of which the last is left out.
pub fn encode_jpeg(
    width: usize,
    channels: usize,
    samples: &[u8],
    quality: u8,
) -> Result<Vec<u8>, PictureProblem> {
    if !matches!(channels, 1 | 3 | 4) {
        return Err(unsupported(format!("a JPEG of {channels} channels")));
    }
    let height = samples.len() / channels / width.max(1);
    let (Ok(width), Ok(height)) = (width.try_into(), height.try_into()) else {
        return Err(unsupported(format!("a JPEG of {width} x {height} pixels")));
    };
    let mut file = Vec::new();
    // `Encoder::encode` would compile the whole encoder again for each of nine colour types.
    Encoder::new(&mut file, quality)
        .encode_image(Interleaved { width, height, channels, samples })
        .map_err(damaged)?;
    Ok(file)
}

struct Interleaved<'a> {
    width: u16,
    height: u16,
    channels: usize,
    samples: &'a [u8],
}

impl ImageBuffer for Interleaved<'_> {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        if self.channels == 1 { JpegColorType::Luma } else { JpegColorType::Ycbcr }
    }

    fn width(&self) -> u16 {
        self.width
    }

    fn height(&self) -> u16 {
        self.height
    }

    fn fill_buffers(&self, y: u16, planes: &mut [Vec<u8>; 4]) {
        let stride = usize::from(self.width) * self.channels;
        let row = &self.samples[usize::from(y) * stride..][..stride];
        match self.channels {
            1 => planes[0].extend_from_slice(row),
            3 => append_ycbcr::<3>(row.as_chunks().0, planes),
            _ => append_ycbcr::<4>(row.as_chunks().0, planes),
        }
    }
}

fn append_ycbcr<const CHANNELS: usize>(row: &[[u8; CHANNELS]], planes: &mut [Vec<u8>; 4]) {
    let pixels = row.iter().map(|pixel| rgb_to_ycbcr(pixel[0], pixel[1], pixel[2]));
    planes[0].extend(pixels.clone().map(|(luma, _, _)| luma));
    planes[1].extend(pixels.clone().map(|(_, cb, _)| cb));
    planes[2].extend(pixels.map(|(_, _, cr)| cr));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::decode;

    #[test]
    fn a_colour_comes_back_from_each_layout() {
        for (pixel, rgb) in [
            (&[90][..], [90; 3]),
            (&[200, 40, 90], [200, 40, 90]),
            (&[9, 99, 199, 0], [9, 99, 199]),
        ] {
            let file = encode_jpeg(21, pixel.len(), &pixel.repeat(21 * 10), 95).unwrap();
            let picture = decode(&file).unwrap();
            assert_eq!((picture.gray.width(), picture.gray.height()), (21, 10));
            let back = picture.rgb_at(20.0, 9.0);
            assert!((0..3).all(|c| (back[c] - rgb[c] as f32).abs() < 3.0), "{rgb:?} {back:?}");
        }
        assert!(encode_jpeg(70_000, 1, &[0; 70_000], 95).is_err());
        assert!(encode_jpeg(0, 1, &[], 95).is_err());
    }
}

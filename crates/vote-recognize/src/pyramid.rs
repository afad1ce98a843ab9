//! Sampling a photo through a pose, at any distance.

use vote_core::{GrayImage, Picture};

use crate::{Homography, Point};

/// A photo's planes at every half size, for sampling at any distance without aliasing.
pub(crate) struct Pyramids<'a> {
    pub(crate) gray: Pyramid<'a>,
    pub(crate) chroma: Option<[Pyramid<'a>; 2]>,
}

pub(crate) struct Pyramid<'a> {
    full: &'a GrayImage,
    halves: Vec<GrayImage>,
    photo_size: [f64; 2],
}

impl<'a> Pyramids<'a> {
    pub(crate) fn of(photo: &'a Picture) -> Self {
        let photo_size = [photo.gray.width() as f64, photo.gray.height() as f64];
        let pyramid = |full: &'a GrayImage| {
            let halves = std::iter::successors(halve(full), halve).collect();
            Pyramid { full, halves, photo_size }
        };
        Self {
            gray: pyramid(&photo.gray),
            chroma: photo.chroma.as_ref().map(|c| c.each_ref().map(pyramid)),
        }
    }
}

impl Pyramid<'_> {
    /// The plane to take samples from that are `spacing` pixels of the photo apart.
    pub(crate) fn level(&self, spacing: f64) -> Level<'_> {
        let zoom = [
            self.full.width() as f64 / self.photo_size[0],
            self.full.height() as f64 / self.photo_size[1],
        ];
        // Its pixels are from 0.6 to 1.2 samples wide: finer would alias, and coarser blur.
        let halvings =
            ((1.2 * spacing * zoom[0].min(zoom[1])).log2() as usize).min(self.halves.len());
        Level {
            plane: halvings.checked_sub(1).map_or(self.full, |half| &self.halves[half]),
            zoom: zoom.map(|zoom| (zoom / f64::from(1 << halvings)) as f32),
        }
    }

    /// Whether `point` is in the photo.
    #[inline]
    pub(crate) fn shows(&self, [x, y]: Point) -> bool {
        (-0.5..=self.photo_size[0] - 0.5).contains(&x)
            && (-0.5..=self.photo_size[1] - 0.5).contains(&y)
    }
}

/// One plane of a pyramid.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub(crate) plane: &'a GrayImage,
    /// Its pixels for each pixel of the photo, along x and y.
    pub(crate) zoom: [f32; 2],
}

impl Level<'_> {
    /// The shade at a place in the photo. Outside it, the nearest edge continues.
    #[inline]
    pub(crate) fn sample(&self, [x, y]: Point) -> f32 {
        self.plane
            .sample((x as f32 + 0.5) * self.zoom[0] - 0.5, (y as f32 + 0.5) * self.zoom[1] - 0.5)
    }

    /// The shades, row after row, of an image of this size whose pixels `pose` puts in the photo.
    pub(crate) fn rectify(&self, pose: &Homography, width: usize, height: usize) -> Vec<f32> {
        let [x_zoom, y_zoom] = self.zoom.map(f64::from);
        let into_plane = Homography([
            [x_zoom, 0.0, (x_zoom - 1.0) / 2.0],
            [0.0, y_zoom, (y_zoom - 1.0) / 2.0],
            [0.0, 0.0, 1.0],
        ]);
        let [to_x, to_y, to_w] = pose.then(&into_plane).0.map(|row| row.map(|entry| entry as f32));
        let (stride, pixels) = (self.plane.width(), self.plane.pixels());
        if stride.min(self.plane.height()) < 2 {
            return vec![pixels[0].into(); width * height];
        }
        let [right, bottom] =
            [stride, self.plane.height()].map(|side| ((side - 1) as f32).next_down());
        let mut shades = Vec::with_capacity(width * height);
        let mut places = vec![[0.0; 2]; width];
        for y in (0..height).map(|y| y as f32) {
            // In a pass of their own, the divisions vectorise.
            for (x, place) in (0..).zip(&mut places) {
                let along = |[a, b, c]: [f32; 3]| a * x as f32 + (b * y + c);
                let scale = 1.0 / along(to_w);
                *place = [
                    (along(to_x) * scale).max(0.0).min(right),
                    (along(to_y) * scale).max(0.0).min(bottom),
                ];
            }
            shades.extend(places.iter().map(|&[x, y]| {
                let (left, top) = (x as u32, y as u32);
                let (across, down) = (x - left as f32, y - top as f32);
                let block = &pixels[top as usize * stride + left as usize..][..stride + 2];
                let between = |a: u8, b: u8| f32::from(a) + across * (f32::from(b) - f32::from(a));
                let (upper, lower) =
                    (between(block[0], block[1]), between(block[stride], block[stride + 1]));
                upper + down * (lower - upper)
            }));
        }
        shades
    }
}

fn halve(image: &GrayImage) -> Option<GrayImage> {
    let (width, height) = (image.width() / 2, image.height() / 2);
    let mut pixels = Vec::with_capacity(width * height);
    for y in 0..height {
        let pairs =
            |y| image.row(y).as_chunks::<2>().0.iter().map(|&pair| u16::from_le_bytes(pair));
        let sums = pairs(2 * y)
            .zip(pairs(2 * y + 1))
            .map(|(a, b)| (a & 255) + (a >> 8) + (b & 255) + (b >> 8));
        pixels.extend(sums.map(|sum| ((sum + 2) / 4) as u8));
    }
    GrayImage::new(width, pixels).ok()
}

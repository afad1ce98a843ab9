//! Cutting what a pose outlines out of a photo, at the size of a thumbnail.

use vote_core::{GrayImage, Picture};

use crate::Homography;

/// A square of shades, row after row; `None` where it lies outside the photo.
pub(crate) type Cells = Vec<Option<f32>>;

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
    /// The means of `side` x `side` cells of a reference's `window`; `None` outside the photo.
    pub(crate) fn cut_out(&self, pose: &Homography, window: [u32; 4], side: usize) -> Cells {
        let [left, top, width, height] = window.map(f64::from);
        let cell = [width / side as f64, height / side as f64];
        let [[a, b], [c, d]] = pose.jacobian([left + width / 2.0, top + height / 2.0]);
        let zoom = [
            self.full.width() as f64 / self.photo_size[0],
            self.full.height() as f64 / self.photo_size[1],
        ];
        let cell_pixels = ((a * d - b * c).abs() * cell[0] * cell[1] * zoom[0] * zoom[1]).sqrt();
        // Each cell is sampled 2 x 2 times, so a pixel should be about half a cell.
        let level = ((cell_pixels / 2.0).log2() as usize).min(self.halves.len());
        let plane = level.checked_sub(1).map_or(self.full, |half| &self.halves[half]);
        let zoom = zoom.map(|zoom| zoom / f64::from(1 << level));

        let sample = |column: f64, row: f64| {
            let [x, y] = pose
                .apply([left + column * cell[0] - 0.5, top + row * cell[1] - 0.5])
                .map(|at| at + 0.5);
            let inside =
                (0.0..=self.photo_size[0]).contains(&x) && (0.0..=self.photo_size[1]).contains(&y);
            inside.then(|| plane.sample((x * zoom[0] - 0.5) as f32, (y * zoom[1] - 0.5) as f32))
        };
        let mean = |at: usize| {
            let (x, y) = ((at % side) as f64, (at / side) as f64);
            let upper = sample(x + 0.25, y + 0.25)? + sample(x + 0.75, y + 0.25)?;
            Some((upper + sample(x + 0.25, y + 0.75)? + sample(x + 0.75, y + 0.75)?) / 4.0)
        };
        (0..side * side).map(mean).collect()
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

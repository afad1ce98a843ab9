//! Renders pictures as prints on a cluttered table, seen by an imperfect camera.

use image::{Rgb, Rgb32FImage, RgbImage};
use vote_core::{Picture, Stream};
use vote_recognize::Homography;

/// A picture and where it lies.
pub(crate) struct Print<'a> {
    pub(crate) picture: &'a Picture,
    pub(crate) pose: Homography,
}

impl<'a> Print<'a> {
    /// `picture` centred at `center`, `length` pixels long, turned by `degrees` and tilted at random.
    pub(crate) fn placed(
        picture: &'a Picture,
        center: [f64; 2],
        length: f64,
        degrees: f64,
        stream: &mut Stream,
    ) -> Self {
        let [width, height] = size_of(picture);
        let side = width.max(height);
        let (sin, cos) = degrees.to_radians().sin_cos();
        let squash = stream.uniform(0.85, 1.0);
        let tilt = [(); 2].map(|()| stream.uniform(-0.25, 0.25));
        let rows = [
            [length * cos + center[0] * tilt[0], -length * sin + center[0] * tilt[1], center[0]],
            [
                length * sin * squash + center[1] * tilt[0],
                length * cos * squash + center[1] * tilt[1],
                center[1],
            ],
            [tilt[0], tilt[1], 1.0],
        ];
        // So far from the print's centre, in its lengths; now from its pixels.
        let from_pixels =
            |[a, b, c]: [f64; 3]| [a / side, b / side, c - (a * width + b * height) / (2.0 * side)];
        Self { picture, pose: Homography(rows.map(from_pixels)) }
    }

    /// Its top left, top right, bottom right and bottom left.
    pub(crate) fn corners(&self) -> [[f64; 2]; 4] {
        let [right, bottom] = size_of(self.picture).map(|side| side - 0.5);
        [[-0.5, -0.5], [right, -0.5], [right, bottom], [-0.5, bottom]]
            .map(|corner| self.pose.apply(corner))
    }

    fn paint(&self, scene: &mut Rgb32FImage, mirrored: bool) {
        const SUBPIXELS: [[f64; 2]; 4] =
            [[-0.125, -0.375], [0.375, -0.125], [0.125, 0.375], [-0.375, 0.125]];
        let Some(back) = self.pose.inverse() else { return };
        let [width, height] = size_of(self.picture);
        let span = |axis: usize, size: u32| {
            let ends = self.corners().map(|corner| corner[axis]);
            let (low, high) =
                (ends.into_iter().fold(f64::MAX, f64::min), ends.into_iter().fold(0.0, f64::max));
            low as u32..(high as u32 + 2).min(size)
        };
        for y in span(1, scene.height()) {
            for x in span(0, scene.width()) {
                let under = scene[(x, y)].0;
                let shades = SUBPIXELS.map(|[dx, dy]| {
                    let [u, v] = back.apply([f64::from(x) + dx, f64::from(y) + dy]);
                    let inside =
                        (-0.5..width - 0.5).contains(&u) && (-0.5..height - 0.5).contains(&v);
                    let u = if mirrored { width - 1.0 - u } else { u };
                    if inside { self.picture.rgb_at(u as f32, v as f32) } else { under }
                });
                scene[(x, y)] =
                    Rgb(std::array::from_fn(|c| shades.iter().map(|shade| shade[c] / 4.0).sum()));
            }
        }
    }
}

/// A photo of a [`table`].
pub(crate) fn scene(
    size: [u32; 2],
    prints: &[Print],
    clutter: &[&Picture],
    stream: &mut Stream,
) -> RgbImage {
    photograph(&table(size, prints, clutter, stream), stream)
}

/// `prints`, later ones on top, over mirror images of `clutter`, which match no picture.
pub(crate) fn table(
    size: [u32; 2],
    prints: &[Print],
    clutter: &[&Picture],
    stream: &mut Stream,
) -> Rgb32FImage {
    let [width, height] = size.map(f64::from);
    let mut scene = Rgb32FImage::from_fn(size[0], size[1], |x, y| {
        let grain = (y as f32 / 5.0 + 3.0 * (x as f32 / 170.0 + y as f32 / 90.0).sin()).sin();
        Rgb([150.0, 108.0, 70.0].map(|shade| shade * (1.0 + 0.07 * grain)))
    });
    for picture in clutter {
        let center = [stream.uniform(0.0, width), stream.uniform(0.0, height)];
        let (length, degrees) = (width * stream.uniform(0.18, 0.3), stream.uniform(0.0, 360.0));
        Print::placed(picture, center, length, degrees, stream).paint(&mut scene, true);
    }
    prints.iter().for_each(|print| print.paint(&mut scene, false));
    scene
}

/// Adds a lamp's falloff and tint, blur and sensor noise.
pub(crate) fn photograph(scene: &Rgb32FImage, stream: &mut Stream) -> RgbImage {
    let (width, height) = (f64::from(scene.width()), f64::from(scene.height()));
    let lamp = [stream.uniform(0.0, width), stream.uniform(0.0, height)];
    let tint = [1.0, stream.uniform(0.9, 1.0), stream.uniform(0.75, 1.0)];
    let sharp = RgbImage::from_fn(scene.width(), scene.height(), |x, y| {
        Rgb(scene[(x, y)].0.map(|shade| shade as u8))
    });
    let mut photo = image::imageops::blur(&sharp, stream.uniform(0.7, 1.3) as f32);
    for (x, y, Rgb(pixel)) in photo.enumerate_pixels_mut() {
        let distance = (f64::from(x) - lamp[0]).hypot(f64::from(y) - lamp[1]) / width;
        let (light, noise) = (1.1 / (1.0 + 1.2 * distance * distance), 2.5 * stream.normal());
        *pixel = std::array::from_fn(|c| (f64::from(pixel[c]) * light * tint[c] + noise) as u8);
    }
    photo
}

fn size_of(picture: &Picture) -> [f64; 2] {
    [picture.gray.width() as f64, picture.gray.height() as f64]
}

//! The demo's plain part, and a photo of a few copies of it beside a cover.

use std::fs;

use anyhow::Result;
use image::{GrayImage, Luma, Rgb, Rgb32FImage};
use serde_json::json;
use vote_core::{Picture, Stream};
use vote_io::picture::encode_jpeg;

use crate::datasets::in_repository;
use crate::render::{self, Print};
use crate::rendered::Stencil;

/// The picture of the gallery that lies beside the gears.
pub(crate) const COVER: &str = "crab";

const SIZE: [u32; 2] = [640, 480];
/// Which of the made-up parts it is: a gear of nine teeth.
const PART: usize = 4;
const REFERENCE_SIDE: u32 = 160;
/// The gear's width in its reference, which leaves a margin.
const REFERENCE_WIDTH: f32 = 140.0;
const STEEL: [f32; 3] = [205.0, 210.0, 220.0];

/// A copy of the gear, with its pose as `vote find` reports one.
struct Gear {
    center: [f32; 2],
    scale: f64,
    degrees: f32,
}

/// The first three touch. Each is at the angle nearest upright of the nine that look the same.
const GEARS: [Gear; 4] = [
    Gear { center: [100.0, 110.0], scale: 0.9, degrees: 0.0 },
    Gear { center: [208.0, 132.0], scale: 0.9, degrees: 4.0 },
    Gear { center: [172.0, 236.0], scale: 0.9, degrees: -12.0 },
    Gear { center: [120.0, 390.0], scale: 0.55, degrees: 15.0 },
];

/// Writes the reference, the photo and its truth.
pub(crate) fn write(cover: &Picture) -> Result<()> {
    let mut stream = Stream::new(1, 0);
    let shape = Stencil::part(PART, &mut stream);
    fs::create_dir_all(in_repository("datasets/parts"))?;
    reference(&shape).save(in_repository("datasets/parts/gear.png"))?;

    let print = Print::placed(cover, [450.0, 290.0], 300.0, -20.0, &mut stream);
    let mut table = render::table(SIZE, &[print], &[], &mut stream);
    GEARS.iter().for_each(|gear| gear.paint(&shape, &mut table));
    let photo = render::photograph(&table, &mut stream);
    let jpeg = encode_jpeg(photo.width() as usize, 3, &photo, 80)?;
    fs::write(in_repository("datasets/scenes/gears.jpg"), jpeg)?;

    let poses = GEARS.map(|Gear { center, scale, degrees }| {
        json!({"center": center, "scale": scale, "angle": degrees})
    });
    fs::write(in_repository("datasets/scenes/gears.json"), format!("{}\n", json!(poses)))?;
    println!("rendered gears.jpg");
    Ok(())
}

/// Black on white, as a drawing would be, though the gears of the photo are light on dark.
fn reference(shape: &Stencil) -> GrayImage {
    let middle = (REFERENCE_SIDE - 1) as f32 / 2.0;
    let upright = Gear { center: [middle; 2], scale: 1.0, degrees: 0.0 };
    GrayImage::from_fn(REFERENCE_SIDE, REFERENCE_SIDE, |x, y| {
        Luma([(255.0 * (1.0 - upright.opacity(shape, x, y))).round() as u8])
    })
}

impl Gear {
    fn paint(&self, shape: &Stencil, table: &mut Rgb32FImage) {
        for (x, y, Rgb(pixel)) in table.enumerate_pixels_mut() {
            let opacity = self.opacity(shape, x, y);
            *pixel = std::array::from_fn(|c| pixel[c] + opacity * (STEEL[c] - pixel[c]));
        }
    }

    /// The share of a pixel that it covers.
    fn opacity(&self, shape: &Stencil, x: u32, y: u32) -> f32 {
        let pixel = 1.0 / (REFERENCE_WIDTH * self.scale as f32);
        let [u, v] = [x as f32 - self.center[0], y as f32 - self.center[1]].map(|at| at * pixel);
        let (sin, cos) = self.degrees.to_radians().sin_cos();
        shape.at([u * cos + v * sin, v * cos - u * sin], pixel).1
    }
}

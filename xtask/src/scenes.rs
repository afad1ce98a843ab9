//! `cargo xtask scenes`: the demo photos, where each object truly is in them, and the demo cloud.

use std::fs;

use anyhow::{Context, Result};
use serde_json::json;
use vote_core::Stream;
use vote_io::picture::encode_jpeg;

use crate::render::{self, Print};
use crate::{datasets, gears};

const SIZE: [u32; 2] = [1280, 960];

/// An id, a centre, a length in pixels and an angle in degrees.
type Placement = (&'static str, [f64; 2], f64, f64);

const SCENES: [(&str, &[Placement]); 3] = [
    (
        "table",
        &[
            ("colosseum", [340.0, 270.0], 480.0, -12.0),
            ("red_panda", [930.0, 290.0], 430.0, 20.0),
            ("hawaMahal", [400.0, 700.0], 420.0, 165.0),
            ("crab", [900.0, 670.0], 460.0, -35.0),
        ],
    ),
    (
        "copies",
        &[
            ("mountRushmore", [260.0, 230.0], 330.0, 8.0),
            ("mountRushmore", [1010.0, 720.0], 280.0, -70.0),
            ("mountRushmore", [680.0, 240.0], 240.0, 130.0),
            ("petra", [420.0, 660.0], 400.0, -10.0),
            ("giraffe", [640.0, 680.0], 340.0, 25.0),
        ],
    ),
    ("unknown", &[]),
];

/// Lopsided subjects, since the mirror image of a symmetrical one is no stranger to the gallery.
pub(crate) const CLUTTER: [&str; 7] = [
    "chateaudeChenonceau",
    "citedeCarcassonne",
    "giraffe",
    "greatWallofChina",
    "mountRushmore",
    "neuschwansteinCastle",
    "red_panda",
];

pub(crate) fn run() -> Result<()> {
    let gallery = datasets::gallery()?;
    let picture = |id: &'static str| {
        gallery.iter().find(|known| known.0 == id).map(|known| &known.1).context(id)
    };
    let folder = datasets::in_repository("datasets/scenes");
    let mut truth = String::new();
    for (number, (name, placements)) in (0..).zip(SCENES) {
        let mut stream = Stream::new(0, number);
        let mut prints = Vec::new();
        for &(id, center, length, degrees) in placements {
            prints.push(Print::placed(picture(id)?, center, length, degrees, &mut stream));
        }
        let clutter: Vec<_> =
            CLUTTER.iter().chain(&CLUTTER).map(|id| picture(id)).collect::<Result<_>>()?;
        let photo = render::scene(SIZE, &prints, &clutter, &mut stream);

        let image = format!("{name}.jpg");
        fs::write(folder.join(&image), encode_jpeg(photo.width() as usize, 3, &photo, 80)?)?;
        let object = |(&(id, ..), print): (&Placement, &Print)| json!({"id": id, "corners": print.corners().map(|at| at.map(|v| (v * 10.0).round() / 10.0))});
        let objects: Vec<_> = placements.iter().zip(&prints).map(object).collect();
        truth += &format!("{}\n", json!({"image": image, "objects": objects}));
        println!("rendered {image}");
    }
    fs::write(folder.join("truth.jsonl"), truth)?;
    gears::write(picture(gears::COVER)?)?;
    Ok(fs::write(datasets::in_repository("datasets/room.csv"), room())?)
}

/// A floor, two walls and a ball, with noise and strays.
fn room() -> String {
    let mut stream = Stream::new(0, 0);
    let point = |number: usize| {
        let [x, y, z] = [4.0, 3.0, 2.0].map(|side| stream.uniform(0.0, side));
        let outwards = [(); 3].map(|()| stream.normal());
        let length = outwards.iter().map(|part| part * part).sum::<f64>().sqrt();
        let exact = match number % 10 {
            0..4 => [x, y, 0.0],
            4..6 => [x, 3.0, z],
            6..8 => [0.0, y, z],
            8 => std::array::from_fn(|axis| [2.0, 1.5, 0.6][axis] + 0.5 * outwards[axis] / length),
            _ => [x, y, z],
        };
        exact.map(|part| format!("{:.3}", part + 0.004 * stream.normal())).join(",") + "\n"
    };
    (0..6000).map(point).fold("x,y,z\n".to_owned(), |text, line| text + &line)
}

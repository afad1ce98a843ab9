//! What the rendered sets share: painting a picture, and taking its photos.

use std::sync::Arc;

use anyhow::Result;
use vote_core::{Picture, Stream};

use crate::labelled::{LabelledSet, lazy, showing};
use crate::render::{self, Print};

/// The name of every rendered set begins with this.
pub(crate) const PREFIX: &str = "rendered-";
pub(super) const PHOTO: [u32; 2] = [640, 480];

/// The picture of `size` whose red, green and blue at each column and row are `paint`'s.
pub(super) fn painted(
    [width, height]: [usize; 2],
    paint: impl Fn(usize, usize) -> [f32; 3],
) -> Picture {
    let pixels = (0..width * height).flat_map(|at| paint(at % width, at / width));
    let rgb: Vec<u8> = pixels.map(|shade| (shade + 0.5) as u8).collect();
    Picture::from_rgb(width, &rgb).expect("it has whole rows")
}

/// The colour at these shares of the width and the height.
pub(super) fn colour_at(picture: &Picture, across: f32, down: f32) -> [f32; 3] {
    picture.rgb_at(across * picture.gray.width() as f32, down * picture.gray.height() as f32)
}

pub(super) fn photo(size: [u32; 2], prints: &[Print], stream: &mut Stream) -> Result<Picture> {
    Ok(Picture::from_rgb(size[0] as usize, &render::scene(size, prints, &[], stream))?)
}

/// `picture` lying near the middle of a photo, and taking up most of its height.
pub(super) fn photo_of(size: [u32; 2], picture: &Picture, stream: &mut Stream) -> Result<Picture> {
    let (length, degrees) = (stream.uniform(0.62, 0.88), stream.uniform(-30.0, 30.0));
    let middle = size.map(|side| f64::from(side) / 2.0);
    photo(
        size,
        &[Print::placed(picture, middle, length * f64::from(size[1]), degrees, stream)],
        stream,
    )
}

/// The set whose references are `pictures`, under their numbers. Photo number `n` shows what `shown`
/// gives for it, and is taken by `shoot`.
pub(super) fn set_of(
    name: &str,
    pictures: &[Picture],
    seed: u64,
    shown: impl Iterator<Item = Vec<usize>>,
    shoot: impl Fn(&[Picture], usize, &mut Stream) -> Result<Picture> + Send + Sync + 'static,
) -> LabelledSet {
    let (pictures, shoot): (Arc<[Picture]>, _) = (pictures.into(), Arc::new(shoot));
    let reference = |number: usize| {
        let pictures = Arc::clone(&pictures);
        (number.to_string(), lazy(move || Ok(pictures[number].clone())))
    };
    let photo = |(number, ids): (usize, Vec<usize>)| {
        let (pictures, shoot) = (Arc::clone(&pictures), Arc::clone(&shoot));
        (
            showing(ids),
            lazy(move || shoot(&pictures, number, &mut Stream::new(seed, number as u64))),
        )
    };
    LabelledSet {
        name: format!("{PREFIX}{name}"),
        references: (0..pictures.len()).map(reference).collect(),
        photos: shown.enumerate().map(photo).collect(),
        is_series: false,
        places: Vec::new(),
    }
}

/// Each of `count` objects in turn, `rounds` times over.
pub(super) fn in_turn(count: usize, rounds: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..count * rounds).map(move |number| vec![number % count])
}

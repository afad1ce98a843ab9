//! The gallery's pictures partly covered, seen from very near, wrapped round cans, and set in one rim.

use vote_core::Picture;

use super::camera::{PHOTO, colour_at, in_turn, painted, photo, photo_of, set_of};
use crate::labelled::LabelledSet;
use crate::render::Print;

/// A band at the top of a known picture, above an unknown one. From 40% of the height it is the known
/// one, partly covered. Up to 28% it is a stranger with the same banner.
pub(super) fn banners(gallery: &[Picture], seed: u64) -> LabelledSet {
    let (known, strangers) = gallery.split_at(gallery.len() / 2);
    let (count, strangers) = (known.len(), strangers.to_vec());
    let is_covered = move |number: usize| (number / count).is_multiple_of(2);
    let shown =
        (0..4 * count).map(|number| Vec::from_iter(is_covered(number).then_some(number % count)));
    set_of("banners", known, seed, shown, move |known, number, stream| {
        let (own, other) = (&known[number % count], &strangers[stream.below(strangers.len())]);
        let band =
            if is_covered(number) { stream.uniform(0.4, 0.7) } else { stream.uniform(0.1, 0.28) };
        let [width, height] = [own.gray.width(), own.gray.height()];
        let joined = painted([width, height], |x, y| {
            let (across, down) = (x as f32 / width as f32, y as f32 / height as f32);
            colour_at(if f64::from(down) < band { own } else { other }, across, down)
        });
        photo_of(PHOTO, &joined, stream)
    })
}

/// A fifth to a half of each picture's side fills the photo.
pub(super) fn close_ups(gallery: &[Picture], seed: u64) -> LabelledSet {
    set_of("close-ups", gallery, seed, in_turn(gallery.len(), 2), |gallery, number, stream| {
        let length = f64::from(PHOTO[0]) / stream.uniform(0.2, 0.5);
        let middle = PHOTO.map(|side| f64::from(side) / 2.0 + length * stream.uniform(-0.12, 0.12));
        let (picture, degrees) = (&gallery[number % gallery.len()], stream.uniform(-20.0, 20.0));
        photo(PHOTO, &[Print::placed(picture, middle, length, degrees, stream)], stream)
    })
}

/// Each picture goes a third to a half of the way round a can, which is turned a little.
pub(super) fn cans(gallery: &[Picture], seed: u64) -> LabelledSet {
    set_of("cans", gallery, seed, in_turn(gallery.len(), 1), |gallery, number, stream| {
        let label = &gallery[number];
        let [arc, turn, sag] = [(2.1, 3.2), (-0.5, 0.5), (-0.08, 0.08)]
            .map(|(low, high)| stream.uniform(low, high) as f32);
        let [width, height] =
            [(2.0 * label.gray.width() as f32 / arc) as usize, label.gray.height()];
        let can = painted([width, height], |x, y| {
            let angle = (2.0 * x as f32 / width as f32 - 1.0).asin();
            let (across, down) =
                (0.5 + (angle - turn) / arc, y as f32 / height as f32 + sag * angle.cos());
            let colour = if (0.0..1.0).contains(&across) {
                colour_at(label, across, down)
            } else {
                [150.0; 3]
            };
            colour.map(|shade| shade * (0.55 + 0.45 * angle.cos()))
        });
        photo_of(PHOTO, &can, stream)
    })
}

/// Faint pictures in a bright disc on black, as through a lens. All that they share is its rim.
pub(super) fn rims(gallery: &[Picture], seed: u64) -> LabelledSet {
    const SIDE: usize = 440;
    let through_lens = |picture: &Picture, [left, top]: [f32; 2]| {
        painted([SIDE; 2], |x, y| {
            let [across, down] = [x, y].map(|at| at as f32 / SIDE as f32);
            let within = (SIDE as f32 * (0.48 - (across - 0.5).hypot(down - 0.5))).clamp(0.0, 1.0);
            let shade = colour_at(picture, left + 0.7 * across, top + 0.7 * down)[1];
            [1.0, 0.55, 0.3].map(|tint| within * tint * (150.0 + 0.2 * shade))
        })
    };
    let references: Vec<_> =
        gallery.iter().map(|picture| through_lens(picture, [0.15; 2])).collect();
    let gallery = gallery.to_vec();
    let set =
        set_of("rims", &references, seed, in_turn(gallery.len(), 1), move |_, number, stream| {
            let corner = [(); 2].map(|()| stream.uniform(0.1, 0.2) as f32);
            photo_of(PHOTO, &through_lens(&gallery[number], corner), stream)
        });
    LabelledSet { is_series: true, ..set }
}

//! Close-ups, patterns that repeat, variants in other colours, and many twins.

use vote_recognize::{FindParams, Homography, Picture, Progress};

use crate::covers::*;

#[test]
fn a_close_up_is_named_though_most_of_it_is_outside_the_photo() {
    let close = photo(&[(&art(1), pose([-250.0, -500.0], 6.0, 5.0))]);
    assert_eq!(ids_in(&numbered(0..4), &close), ["1"]);
    assert_eq!(ids_in(&numbered(2..6), &close), [""; 0]);
}

#[test]
fn a_repeating_pattern_is_aligned_by_what_does_not_repeat() {
    const PERIOD: usize = 12;
    let mut sheet = art(3);
    for row in 24..HEIGHT {
        let source = (24 + row % PERIOD) * WIDTH;
        sheet.copy_within(source..source + WIDTH, row * WIDTH);
    }
    let index = index_of([(0, sheet.clone())]);
    for degrees in (-20..=20).step_by(5) {
        let truth = pose([160.0, 40.0], 1.4, degrees.into());
        let found = index.find(&photo(&[(&sheet, truth)]), &FindParams::default()).unwrap();
        let ([x, y], [u, v]) = (found[0].pose.apply([75.0, 150.0]), truth.apply([75.0, 150.0]));
        assert!(found.len() == 1 && (x - u).hypot(y - v) < 1.0, "at {degrees} degrees: {found:?}");
    }
    let truths = [pose([20.0, 60.0], 1.2, 4.0), pose([270.0, 70.0], 1.2, -5.0)];
    let found =
        index.find(&photo(&truths.map(|truth| (&sheet, truth))), &FindParams::default()).unwrap();
    for [u, v] in truths.map(|truth| truth.apply([75.0, 150.0])) {
        let mut places = found.iter().map(|one| one.pose.apply([75.0, 150.0]));
        assert!(places.any(|[x, y]| (x - u).hypot(y - v) < 1.0), "of two copies: {found:?}");
    }
}

#[test]
fn one_picture_in_other_colours_is_another_object() {
    let tinted = |[cb, cr]: [f32; 2]| -> Art {
        let tint = |(at, [_, green, _]): (usize, [u8; 3])| {
            let is_margin = !(12..WIDTH - 12).contains(&(at % WIDTH));
            let chroma = if is_margin { [128.0; 2] } else { [128.0 + cb, 128.0 + cr] };
            Picture::rgb_of([70.0 + 0.45 * f32::from(green), chroma[0], chroma[1]])
                .map(|shade| shade as u8)
        };
        art(5).into_iter().enumerate().map(tint).collect()
    };
    let colours = [
        ("blue", [35.0, -25.0]),
        ("grey", [0.0; 2]),
        ("red", [-12.0, 45.0]),
        ("green", [-20.0, -35.0]),
    ];
    let variants = colours.map(|(name, chroma)| (name, tinted(chroma)));
    let index = index_of(variants.clone());
    assert_eq!(index.twins(Progress::default()).unwrap(), [[""; 0]; 0]);
    for (name, art) in &variants {
        assert_eq!(ids_in(&index, &photo_of(art)), [*name]);
    }
    assert_eq!(ids_in(&index_of([variants[0].clone()]), &photo_of(&variants[2].1)), [""; 0]);
}

#[test]
fn every_twin_is_listed() {
    let index = index_of((0..20).map(|number| (number, art(1 + number / 17 * number))));
    let found = index.find(&photo_of(&art(1)), &FindParams::default()).unwrap();
    assert_eq!((found.len(), found[0].twins.len()), (1, 16));
}

#[test]
fn the_alignment_error_grows_with_a_bend() {
    let (cover, index) = (art(1), numbered(0..4));
    let wavy = |at: usize| {
        let (x, y) = (at % WIDTH, at / WIDTH);
        cover[y * WIDTH
            + x.saturating_add_signed((1.6 * (y as f64 / 12.0).sin()).round() as isize)
                .min(WIDTH - 1)]
    };
    let bent: Art = (0..WIDTH * HEIGHT).map(wavy).collect();
    let upright = Homography::similarity([0.0; 2], [120.0, 30.0], 1.5, 0.0);
    let [flat, bent] = [&cover, &bent].map(|art| {
        index.find(&photo(&[(art, upright)]), &FindParams::default()).unwrap()[0].alignment_error
    });
    assert!(0.0 < flat && flat < 0.7 && bent > 1.0, "{flat} {bent}");
}

#[test]
fn near_copies_do_not_lose_an_exact_match() {
    let near_copy = |number: u64| {
        let (mut copy, patch) = (art(1), art(10 + number));
        for row in (0..14).map(|row| (30 * number as usize + row) * WIDTH + 60) {
            copy[row..row + 14].copy_from_slice(&patch[row..row + 14]);
        }
        (number, copy)
    };
    let index = index_of([(0, art(1))].into_iter().chain((1..5).map(near_copy)));
    let found = index.find(&picture(&art(1)), &FindParams::default()).unwrap();
    assert!(found[0].label.id == "0" && found[0].score > 0.8, "{found:?}");
}

//! Series, fans, boxes and mirror images.

use vote_recognize::{FindParams, Homography, Outcome, PartState, Progress};

use crate::covers::*;

/// A card of a series: one frame, and its own picture in the middle.
fn card(number: u64) -> Art {
    let (mut card, own) = (art(0), art(100 + number));
    for row in 25..125 {
        let span = row * WIDTH + 15..row * WIDTH + WIDTH - 15;
        card[span.clone()].copy_from_slice(&own[span]);
    }
    card
}

fn mirrored(art: &Art) -> Art {
    art.chunks(WIDTH).flat_map(|row| row.iter().rev().copied()).collect()
}

#[test]
fn one_of_a_series_is_named_and_an_unknown_one_is_not() {
    for known in [1, 12] {
        let index = index_of((0..known).map(|number| (number, card(number))));
        assert_eq!(ids_in(&index, &photo_of(&card(0))), ["0"]);
        assert_eq!(ids_in(&index, &photo_of(&card(50))), [""; 0], "{known} indexed");
    }
}

#[test]
fn a_refusal_is_explained() {
    let index = index_of([(0, card(0))]);
    let findings =
        index.explain(&photo_of(&card(50)), &FindParams::default(), Progress::default()).unwrap();
    assert_eq!(findings[0].outcome, Outcome::Contradicted);
    let [agrees, contradicted] =
        [PartState::Agrees, PartState::Contradicted].map(|state| findings[0].parts.share(state));
    assert!(agrees > 0.35 && contradicted > 0.25, "{agrees} {contradicted}");
}

#[test]
fn every_card_of_a_fan_is_named() {
    let index = index_of((0..12).map(|number| (number, card(number))));
    let hand = [card(3), card(7), card(9)];
    let placed = [0, 1, 2]
        .map(|at| (&hand[at], pose([40.0 + 90.0 * at as f64, 30.0], 1.4, 3.0 * at as f64)));
    assert_eq!(ids_in(&index, &photo(&placed)), ["3", "7", "9"]);
}

#[test]
fn siblings_do_not_lose_a_steep_view() {
    let steep = Homography([[0.62, 0.0, 180.0], [0.25, 1.35, 25.0], [3e-4, 0.0, 1.0]]);
    for known in [1, 16] {
        let index = index_of((0..known).map(|number| (number, card(number))));
        assert_eq!(ids_in(&index, &photo(&[(&card(0), steep)])), ["0"], "{known} indexed");
    }
}

#[test]
fn a_box_with_two_faces_is_named_once() {
    let whole = art(1);
    // The right half lies on a face that falls away from the fold.
    let front = Homography([[1.3, 0.0, 120.0], [0.0, 1.3, 30.0], [0.0, 0.0, 1.0]]);
    let side = Homography([[0.8, 0.0, 157.5], [0.5, 1.3, -7.5], [0.0, 0.0, 1.0]]);
    let [front, side] = [front, side].map(|pose| photo(&[(&whole, pose)]));
    let pixel = |at: usize| {
        if at % 480 < 218 { &front } else { &side }
            .rgb_at((at % 480) as f32, (at / 480) as f32)
            .map(|shade| shade as u8)
    };
    let both =
        vote_recognize::Picture::from_rgb(480, &(0..480 * 360).flat_map(pixel).collect::<Vec<_>>())
            .unwrap();
    let findings =
        numbered(0..4).explain(&both, &FindParams::default(), Progress::default()).unwrap();
    let named: Vec<_> =
        findings.iter().filter(|finding| finding.outcome == Outcome::Named).collect();
    assert!(named.len() == 1 && named[0].parts.share(PartState::Agrees) > 0.7, "{named:?}");
}

#[test]
fn a_mirror_image_is_named_only_when_asked_for() {
    let (index, photo) = (numbered(0..4), photo_of(&mirrored(&art(1))));
    assert_eq!(ids_in(&index, &photo), [""; 0]);
    let found =
        index.find(&photo, &FindParams { mirrored: true, ..FindParams::default() }).unwrap();
    assert!(found.len() == 1 && found[0].label.id == "1" && found[0].mirrored, "{found:?}");
}

#[test]
fn a_mirror_image_gets_no_name_though_much_of_it_is_symmetrical() {
    let mut cover = art(1);
    for row in cover.chunks_mut(WIDTH).take(HEIGHT * 6 / 10) {
        (0..WIDTH / 2).for_each(|x| row[WIDTH - 1 - x] = row[x]);
    }
    let index = index_of([(0, cover.clone())]);
    assert_eq!(ids_in(&index, &photo_of(&cover)), ["0"]);
    assert_eq!(ids_in(&index, &photo_of(&mirrored(&cover))), [""; 0]);
}

#[test]
fn a_band_across_an_object_is_told_from_an_island_in_it() {
    let evidence = |columns: std::ops::Range<usize>| {
        let (mut cover, other) = (art(1), art(2));
        for start in (75..125).map(|row| row * WIDTH) {
            let span = start + columns.start..start + columns.end;
            cover[span.clone()].copy_from_slice(&other[span]);
        }
        let findings =
            numbered(1..2).explain(&photo_of(&cover), &FindParams::default(), Progress::default());
        findings.unwrap()[0].evidence
    };
    let (band, patch) = (evidence(0..WIDTH), evidence(45..105));
    assert!(band.crossing > 4.0 * band.island, "{band:?}");
    assert!(patch.island > 4.0 * patch.crossing, "{patch:?}");
}

#[test]
fn twins_are_listed_and_reported() {
    let index =
        index_of([("a", art(1)), ("b", art(1)), ("c", art(2)), ("d", card(1)), ("e", card(2))]);
    assert_eq!(index.twins(Progress::default()).unwrap(), [["a", "b"]]);
    let found = index.find(&photo_of(&art(1)), &FindParams::default()).unwrap();
    let mut names = [&[found[0].label.id.clone()], &found[0].twins[..]].concat();
    names.sort();
    assert_eq!(names, ["a", "b"]);
}

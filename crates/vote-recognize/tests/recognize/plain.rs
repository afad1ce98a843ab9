//! Objects with an outline and no texture.

use vote_core::Stream;
use vote_recognize::{
    FindParams, GrayImage, Homography, Index, Label, Outcome, PartState, Picture, Progress,
};

use crate::covers::*;
use crate::shapes::*;

#[test]
fn a_pose_is_good_to_a_fraction_of_a_pixel_and_a_tenth_of_a_degree() {
    let (index, mut stream) = (index_of_shapes(&[("key", KEY), ("flag", FLAG)]), Stream::new(0, 0));
    for (id, shape) in [("key", KEY), ("flag", FLAG)].repeat(3) {
        let center = [stream.uniform(150.0, 250.0), stream.uniform(120.0, 180.0)];
        let (size, degrees) = (stream.uniform(90.0, 200.0), stream.uniform(-175.0, 175.0));
        let found = found_in(&index, &table(&[stamp(shape, center, size, degrees)]));
        let [one] = &found[..] else { panic!("{found:?}") };
        // An enlarged shape is only as exact as its reference.
        let miss = (one.center[0] - center[0]).hypot(one.center[1] - center[1]);
        assert!(
            one.label.id == id
                && miss < 0.15 * one.scale.max(1.0)
                && (one.angle - degrees).abs() < 0.1,
            "{miss}, {degrees}, {}",
            one.angle
        );
        assert!((one.scale * SIDE as f64 / size - 1.0).abs() < 0.005, "{one:?}");
    }
}

#[test]
fn any_size_either_polarity_and_a_mild_slant_are_found() {
    let index = index_of_shapes(&[("flag", FLAG)]);
    for size in [19.0, 23.0, 28.0, 34.0, 41.0, 60.0, 130.0, 280.0] {
        let dark = stamp(FLAG, [200.3, 150.0], size, 7.0 * size);
        assert_eq!(ids_in(&index, &table(&[dark])), ["flag"], "at {size}");
        let on_dark = stamped(&blank([400, 300], DARK), &[Stamp { ink: LIGHT, ..dark }]);
        assert_eq!(ids_in(&index, &on_dark), ["flag"], "light, at {size}");
    }
    let pose = Homography([[95.0, 20.0, 200.0], [10.0, 120.0, 150.0], [0.05, 0.03, 1.0]]);
    assert_eq!(ids_in(&index, &table(&[Stamp { shape: FLAG, pose, ink: DARK }])), ["flag"]);
}

#[test]
fn a_bar_is_found_at_any_angle() {
    let bar: Shape = |x, y| x.abs() < 0.46 && y.abs() < 0.04;
    let index = index_of_shapes(&[("bar", bar)]);
    for degrees in [0.0, 20.0, 45.0, 90.0] {
        assert_eq!(ids_in(&index, &table(&[stamp(bar, [200.0, 150.0], 150.0, degrees)])), ["bar"]);
    }
}

#[test]
fn a_hundred_copies_are_each_found_once() {
    let copy = |number: u8| {
        let center = [number % 10, number / 10].map(|at| 25.0 + 36.0 * f64::from(at));
        stamp(ARROW, center, 32.0, 37.0 * f64::from(number))
    };
    let photo = stamped(&blank([380, 380], LIGHT), &Vec::from_iter((0..100).map(copy)));
    assert_eq!(
        ids_in(&index_of_shapes(&[("arrow", ARROW), ("flag", FLAG)]), &photo),
        ["arrow"; 100]
    );
}

#[test]
fn parts_that_overlap_or_are_partly_hidden_are_found() {
    let index = index_of_shapes(&[("key", KEY), ("cross", CROSS)]);
    let crossed = |degrees: u8| {
        let under = stamp(KEY, [190.0, 150.0], 150.0, 20.0);
        ids_in(&index, &table(&[under, stamp(KEY, [225.0, 150.0], 150.0, degrees.into())]))
    };
    let ids = Vec::from_iter((70..150).step_by(10).flat_map(crossed));
    assert!((13..=16).contains(&ids.len()) && ids.iter().all(|id| id == "key"), "{ids:?}");
    let cloth = Stamp {
        ink: [120; 3],
        ..stamp(|x, y| x.abs().max(y.abs()) < 0.4, [290.0, 150.0], 125.0, 0.0)
    };
    assert_eq!(ids_in(&index, &table(&[stamp(KEY, [200.0, 150.0], 150.0, 0.0), cloth])), ["key"]);
}

#[test]
fn edges_that_one_object_explains_serve_no_other() {
    let photo = table(&[stamp(KEY, [200.0, 150.0], 200.0, 0.0)]);
    assert_eq!(ids_in(&index_of_shapes(&[("key", KEY), ("washer", WASHER)]), &photo), ["key"]);
}

#[test]
fn a_symmetrical_shape_is_reported_once_and_nearest_upright() {
    let index = index_of_shapes(&[("cross", CROSS), ("washer", WASHER)]);
    for (shape, degrees, upright) in
        [(CROSS, 110.0, 20.0), (CROSS, -120.0, -30.0), (WASHER, 77.0, 0.0)]
    {
        let found = found_in(&index, &table(&[stamp(shape, [200.0, 150.0], 120.0, degrees)]));
        assert!(found.len() == 1 && (found[0].angle - upright).abs() < 0.2, "{found:?}");
    }
}

#[test]
fn symmetry_is_seen_in_a_reference_of_any_size() {
    let triangle: Shape = |x, y| y < 0.24 && 0.866 * x.abs() - 0.5 * y < 0.24;
    let photo = table(&[stamp(triangle, [200.0, 150.0], 110.0, 100.0)]);
    for side in (36..130).step_by(7) {
        let picture = stamped(
            &blank([side; 2], [255; 3]),
            &[stamp(triangle, [side as f64 / 2.0; 2], side as f64, 0.0)],
        );
        let found = found_in(&with_pictures(numbered(0..0), &[("triangle", picture)]), &photo);
        assert!(found.len() == 1 && (found[0].angle + 20.0).abs() < 1.0, "of {side}: {found:?}");
    }
}

#[test]
fn the_outline_follows_the_shape() {
    let found = found_in(
        &index_of_shapes(&[("cross", CROSS)]),
        &table(&[stamp(CROSS, [200.0, 150.0], 200.0, 0.0)]),
    );
    let sides = found[0].outline.iter().zip(found[0].outline.iter().cycle().skip(1));
    let area = sides.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0;
    let exact = 2.0 * 52.0 * 180.0 - 52.0 * 52.0;
    assert!((area / exact - 1.0).abs() < 0.05, "{area} is not {exact}");
}

#[test]
fn nothing_is_seen_in_clutter_or_in_an_unknown_shape() {
    let index = index_of_shapes(&[("key", KEY), ("flag", FLAG), ("cross", CROSS)]);
    let unknown =
        table(&[stamp(ARROW, [100.0, 150.0], 90.0, 0.0), stamp(WASHER, [300.0, 150.0], 40.0, 0.0)]);
    for photo in [
        unknown,
        photo_of(&art(1)),
        picture(&art(2)),
        blank([400, 300], LIGHT),
        blank([1, 900], DARK),
        blank([3, 3], DARK),
    ] {
        assert_eq!(ids_in(&index, &photo), [""; 0]);
    }
}

#[test]
fn colour_tells_look_alikes_apart_and_twins_are_listed() {
    let (red, blue) = ([200, 30, 30], [30, 60, 200]);
    let pictures = [
        ("red", reference(FLAG, red)),
        ("blue", reference(FLAG, blue)),
        ("navy", reference(FLAG, blue)),
    ];
    let photo = |ink| table(&[Stamp { ink, ..stamp(FLAG, [200.0, 150.0], 80.0, 30.0) }]);
    let index = with_pictures(numbered(0..0), &pictures);
    assert_eq!(ids_in(&index, &photo(red)), ["red"]);
    assert_eq!(index.twins(Progress::default()).unwrap(), [["blue", "navy"]]);
    let found = found_in(&index, &photo(blue));
    assert!(
        found.len() == 1 && found[0].twins.len() == 1 && found[0].label.id != "red",
        "{found:?}"
    );
    assert_eq!(ids_in(&with_pictures(numbered(0..0), &pictures[..1]), &photo(blue)), [""; 0]);
}

#[test]
fn transparency_cuts_a_shape_out_or_masks_a_part_of_it() {
    let with_alpha = |picture: &Picture, alpha: &dyn Fn(usize, usize) -> u8| {
        let pixel = |at: usize| {
            let [red, green, blue] =
                picture.rgb_at((at % SIDE) as f32, (at / SIDE) as f32).map(|shade| shade as u8);
            [red, green, blue, alpha(at % SIDE, at / SIDE)]
        };
        Picture::from_rgba(SIDE, &Vec::from_iter((0..SIDE * SIDE).flat_map(pixel))).unwrap()
    };
    let dark = reference(FLAG, [0; 3]);
    let white = with_alpha(&blank([SIDE; 2], [255; 3]), &|x, y| 255 - dark.gray.row(y)[x]);
    let flag = stamp(FLAG, [200.0, 150.0], 100.0, 40.0);
    let index = with_pictures(numbered(0..0), &[("flag", white)]);
    assert_eq!(
        ids_in(&index, &stamped(&blank([400, 300], DARK), &[Stamp { ink: [255; 3], ..flag }])),
        ["flag"]
    );

    // The cloth has an emblem in the photo, where the reference has a hole.
    let masked = with_alpha(&dark, &|x, y| {
        if (22..60).contains(&x) && (16..52).contains(&y) { 0 } else { 255 }
    });
    let emblem = Homography::similarity([0.0; 2], [-0.09, -0.16], 0.3, 0.3).then(&flag.pose);
    let photo = table(&[flag, Stamp { shape: CROSS, pose: emblem, ink: LIGHT }]);
    assert_eq!(ids_in(&with_pictures(numbered(0..0), &[("flag", masked)]), &photo), ["flag"]);
}

#[test]
fn covers_and_plain_shapes_are_found_together_and_explained() {
    let index = with_pictures(numbered(0..3), &[("key", reference(KEY, DARK))]);
    let key = Stamp { ink: LIGHT, ..stamp(KEY, [80.0, 280.0], 90.0, 25.0) };
    let photo = stamped(&photo_of(&art(1)), &[key]);
    assert_eq!(ids_in(&index, &photo), ["1", "key"]);
    let results = index.search(&photo, &FindParams::default(), 2, Progress::default()).unwrap();
    assert_eq!(results.candidates, results.detections);
    let finding =
        results.findings.iter().find(|finding| finding.detection.label.id == "key").unwrap();
    assert!(finding.outcome == Outcome::Named && finding.edge_evidence.is_some());
    assert!(finding.parts.share(PartState::Agrees) > 0.9);
}

#[test]
fn a_plain_shape_is_found_beside_a_cover_among_hundreds() {
    let mut index = with_pictures(numbered(1..2), &[("key", reference(KEY, DARK))]);
    let (_, other) = described(&index, "", &art(2));
    index
        .add(Vec::from_iter((2..300).map(|id| (Label::new(id.to_string()), other.clone()))))
        .unwrap();
    let key = Stamp { ink: LIGHT, ..stamp(KEY, [80.0, 280.0], 90.0, 25.0) };
    assert_eq!(ids_in(&index, &stamped(&photo_of(&art(1)), &[key])), ["1", "key"]);
}

#[test]
fn the_grain_of_a_large_reference_is_no_texture() {
    let clean = stamped(&blank([800; 2], LIGHT), &[stamp(KEY, [400.0; 2], 760.0, 0.0)]).gray;
    let mut stream = Stream::new(0, 0);
    let grain = Vec::from_iter((0..400 * 400).map(|_| stream.uniform(-8.0, 8.0)));
    let grainy = GrayImage::from_fn(800, 800, |x, y| {
        (f64::from(clean.row(y)[x]) + grain[y / 2 * 400 + x / 2]) as u8
    });
    let index = with_pictures(numbered(0..0), &[("key", grainy.into())]);
    assert_eq!(ids_in(&index, &table(&[stamp(KEY, [200.0, 150.0], 70.0, 40.0)])), ["key"]);
}

#[test]
fn limits_and_mirrors_hold_for_plain_shapes() {
    let index = index_of_shapes(&[("key", KEY)]);
    let photo =
        table(&[stamp(KEY, [100.0, 150.0], 150.0, 0.0), stamp(KEY, [300.0, 150.0], 60.0, 90.0)]);
    let xs = |params: FindParams| {
        Vec::from_iter(index.find(&photo, &params).unwrap().iter().map(|one| one.center[0].round()))
    };
    assert_eq!(
        xs(FindParams { within: Some([261.0, 101.0, 80.0, 90.0]), ..Default::default() }),
        [300.0]
    );
    assert_eq!(xs(FindParams { scale: Some([1.5, 1.5]), ..Default::default() }), [100.0]);
    assert_eq!(xs(FindParams { angle: Some([80.0, 100.0]), ..Default::default() }), [300.0]);

    let index = index_of_shapes(&[("flag", FLAG)]);
    let mirrored = table(&[stamp(|x, y| FLAG(-x, y), [200.0, 150.0], 120.0, 15.0)]);
    let found =
        index.find(&mirrored, &FindParams { mirrored: true, ..Default::default() }).unwrap();
    assert!(
        found.len() == 1 && found[0].mirrored && (found[0].angle - 15.0).abs() < 0.2,
        "{found:?}"
    );
    assert!((found[0].center[0] - 200.0).abs() < 0.2, "{found:?}");
}

#[test]
fn plain_pictures_are_saved_merged_and_erased() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    // No other part of the file has a long run of this shade.
    let pictures = [("key", reference(KEY, [77; 3])), ("flag", reference(FLAG, DARK))];
    let has_the_key = || std::fs::read(&path).unwrap().windows(40).any(|run| run == [77; 40]);
    numbered(0..30).save(&path).unwrap();
    for (id, picture) in &pictures {
        Index::update(&path, |index| index.add(vec![(Label::new(*id), index.describe(picture)?)]))
            .unwrap();
    }
    let photo =
        table(&[stamp(KEY, [100.0, 150.0], 120.0, 0.0), stamp(FLAG, [300.0, 150.0], 80.0, 90.0)]);
    let early = Index::open(&path).unwrap();
    assert_eq!(ids_in(&Index::open(&path).unwrap(), &photo), ["flag", "key"]);
    assert!(has_the_key());

    Index::update(&path, |index| index.remove(&["key"])).unwrap();
    assert!(!has_the_key());
    assert_eq!(ids_in(&Index::open(&path).unwrap(), &photo), ["flag"]);
    assert_eq!(ids_in(&early, &photo), ["flag"]);
}

/// The file has cover 0, the key and the flag, of which the flag was then removed.
#[test]
fn an_index_in_format_3_still_answers() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/index-3.vote");
    let index = Index::open(path).unwrap();
    index.verify().unwrap();
    let kinds = index.entries().unwrap().into_iter().map(|entry| (entry.label.id, entry.is_plain));
    assert_eq!(Vec::from_iter(kinds), [("0".into(), false), ("key".into(), true)]);
    let key = Stamp { ink: LIGHT, ..stamp(KEY, [80.0, 280.0], 90.0, 25.0) };
    assert_eq!(ids_in(&index, &stamped(&photo_of(&art(0)), &[key])), ["0", "key"]);
}

#[test]
fn no_picture_is_too_small_thin_or_odd_to_describe_or_refuse() {
    let photo = table(&[stamp(KEY, [200.0, 150.0], 120.0, 0.0)]);
    let patterns: [fn(usize, usize) -> bool; 4] = [
        |x, _| x < 3,
        |x, y| (x + y) % 2 == 0,
        |x, y| x == 4 && y == 4,
        |x, y| x / 5 % 2 == y / 7 % 2,
    ];
    let mut described = 0;
    for [width, height] in
        [[1, 1], [2, 2], [1, 700], [3000, 3], [9, 9], [16, 16], [700, 12], [200, 200]]
    {
        for is_dark in patterns {
            let picture =
                GrayImage::from_fn(width, height, |x, y| if is_dark(x, y) { 0 } else { 255 })
                    .into();
            if numbered(0..0).describe(&picture).is_ok() {
                described += 1;
                assert!(
                    found_in(&with_pictures(numbered(0..0), &[("odd", picture)]), &photo).len() < 9
                );
            }
        }
    }
    assert!(described > 8, "{described}");
}

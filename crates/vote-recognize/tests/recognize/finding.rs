use vote_recognize::{
    Error, FindParams, Finding, GrayImage, Homography, Index, IndexParams, Label, Outcome, Picture,
};

use crate::covers::*;

#[test]
fn a_gallery_of_one_gives_the_exact_outline() {
    let truth = pose([300.0, 30.0], 1.1, 40.0);
    let found = numbered(0..1).find(&photo(&[(&art(0), truth)]), &FindParams::default()).unwrap();
    let [found] = &found[..] else { panic!("{found:?}") };
    let corners = [[-0.5, -0.5], [149.5, -0.5], [149.5, 199.5], [-0.5, 199.5]];
    for ([x, y], [true_x, true_y]) in
        found.corners.into_iter().zip(corners.map(|at| truth.apply(at)))
    {
        assert!((x - true_x).hypot(y - true_y) < 0.7, "{found:?}");
    }
    assert!((found.angle - 40.0).abs() < 3.0 && (found.scale - 1.1).abs() < 0.05, "{found:?}");
}

#[test]
fn several_objects_and_copies_are_each_found_once() {
    let scene = photo(&[
        (&art(1), pose([10.0, 10.0], 0.75, 0.0)),
        (&art(1), pose([135.0, 10.0], 0.75, 0.0)),
        (&art(1), pose([450.0, 330.0], 0.8, 180.0)),
        (&art(2), pose([20.0, 330.0], 0.9, -90.0)),
        (&art(3), pose([150.0, 170.0], 0.8, 5.0)),
        (&art(99), pose([330.0, 5.0], 0.7, 0.0)),
    ]);
    assert_eq!(ids_in(&numbered(0..6), &scene), ["1", "1", "1", "2", "3"]);
}

#[test]
fn unknown_mirrored_and_blank_photos_get_no_name() {
    let index = numbered(0..6);
    let mirrored = art(1).chunks(WIDTH).flat_map(|row| row.iter().rev().copied()).collect();
    let blank = |width, height| GrayImage::from_fn(width, height, |_, _| 90).into();
    for photo in
        [photo_of(&art(50)), photo_of(&mirrored), blank(300, 200), blank(1, 900), blank(8, 8)]
    {
        assert_eq!(ids_in(&index, &photo), [""; 0]);
    }
    assert_eq!(ids_in(&numbered(0..0), &photo_of(&art(1))), [""; 0]);
}

#[test]
fn a_very_steep_view_gets_an_exact_outline() {
    let truth = Homography([[0.5, 0.1, 170.0], [0.35, 1.3, 20.0], [6e-4, 0.0, 1.0]]);
    let found = numbered(0..3).find(&photo(&[(&art(1), truth)]), &FindParams::default()).unwrap();
    let ([x, y], [true_x, true_y]) = (found[0].corners[2], truth.apply([149.5, 199.5]));
    assert!(found[0].inliers > 100 && (x - true_x).hypot(y - true_y) < 1.0, "{found:?}");
}

/// `photo` with each pixel changed, by its column, its row and its colour.
fn relit(photo: &Picture, light: impl Fn(f32, f32, [f32; 3]) -> [f32; 3]) -> Picture {
    let pixel = |at: usize| {
        let (x, y) = ((at % 480) as f32, (at / 480) as f32);
        light(x, y, photo.rgb_at(x, y)).map(|shade| shade as u8)
    };
    Picture::from_rgb(480, &(0..480 * 360).flat_map(pixel).collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_highlight_hides_parts_and_contradicts_none() {
    let glossy = relit(&photo_of(&art(1)), |x, y, colour| {
        let wrinkles = 0.7 + 0.3 * (x / 3.0 + (y / 7.0).sin()).sin();
        let highlight = 230.0 * wrinkles * (-((x - 250.0).hypot(y - 185.0) / 65.0).powi(6)).exp();
        colour.map(|shade| 0.7 * shade + highlight)
    });
    let findings =
        numbered(0..3).explain(&glossy, &FindParams::default(), Default::default()).unwrap();
    let Finding { outcome, evidence, .. } = &findings[0];
    assert!(*outcome == Outcome::Named && evidence.contradicted < 5.0, "{evidence:?}");
    assert!(evidence.agreeing < 0.85 * evidence.whole, "the highlight should hide much");
}

#[test]
fn a_green_lamp_changes_no_hue() {
    // Pale inks, on paper that shows between them.
    let pale: Art = art(1)
        .iter()
        .enumerate()
        .map(|(at, ink)| match at / WIDTH % 50 < 20 {
            true => [ink[1]; 3],
            false => ink.map(|shade| ink[1] / 2 + shade / 2),
        })
        .collect();
    let green = relit(&photo_of(&pale), |_, _, [r, g, b]| [0.55 * r, g, 0.7 * b]);
    let findings =
        index_of([(1, pale)]).explain(&green, &FindParams::default(), Default::default()).unwrap();
    let Finding { outcome, evidence, .. } = &findings[0];
    assert!(*outcome == Outcome::Named && evidence.other_hue < 10.0, "{evidence:?}");
}

#[test]
fn a_shared_banner_names_nothing() {
    let mut stranger = art(50);
    stranger[..WIDTH * HEIGHT / 5].copy_from_slice(&art(1)[..WIDTH * HEIGHT / 5]);
    assert_eq!(ids_in(&numbered(0..3), &photo_of(&stranger)), [""; 0]);
}

#[test]
fn one_design_in_two_colours_is_told_apart() {
    // Mirroring the chroma keeps the brightness, and so every interest point.
    let recoloured = |&[r, g, b]: &[u8; 3]| {
        let luma = 0.299 * f32::from(r) + 0.587 * f32::from(g) + 0.114 * f32::from(b);
        [r, g, b].map(|shade| (luma - 0.5 * (f32::from(shade) - luma)) as u8)
    };
    let (first, second) = (art(1), art(1).iter().map(recoloured).collect::<Art>());
    let index = index_of([("first", first.clone()), ("second", second.clone())]);
    assert_eq!(ids_in(&index, &photo_of(&first)), ["first"]);
    assert_eq!(ids_in(&index, &photo_of(&second)), ["second"]);
}

#[test]
fn the_right_one_of_many_near_twins_wins() {
    let volume = |number: u64| {
        let mut cover = art(0);
        cover[..WIDTH * HEIGHT / 4].copy_from_slice(&art(100 + number)[..WIDTH * HEIGHT / 4]);
        cover
    };
    let index = index_of((0..30).map(|number| (number, volume(number))));
    for number in [0, 13, 29] {
        assert_eq!(ids_in(&index, &photo_of(&volume(number))), [number.to_string()]);
    }
}

#[test]
fn any_picture_of_an_object_names_it_once() {
    let index = index_of([("box", art(1)), ("box", art(1)), ("box", art(2)), ("other", art(3))]);
    for side in [1, 2] {
        assert_eq!(ids_in(&index, &photo_of(&art(side))), ["box"]);
    }
}

#[test]
fn bad_input_is_an_error() {
    let index = Index::new(IndexParams::default()).unwrap();
    let blank = GrayImage::from_fn(99, 99, |_, _| 0).into();
    assert!(matches!(index.describe(&blank), Err(Error::TooPlain { found: 0, .. })));
    let params = FindParams { min_score: f64::NAN, ..FindParams::default() };
    assert!(matches!(index.find(&blank, &params), Err(Error::Param(_))));
}

#[test]
fn raising_the_least_score_only_drops_detections() {
    // Two rivals for one place. The small one has the right colours and wins, with the lower score.
    let mut tinted = art(1);
    tinted[..WIDTH * HEIGHT / 2].iter_mut().for_each(|[r, _, b]| std::mem::swap(r, b));
    let photo = photo_of(&art(1));
    let gray = picture(&art(1)).gray;
    for width in [36, 42, 48, 54] {
        let small = Picture::from(vote_features::resize(&gray, width, width * 4 / 3));
        let mut index = Index::new(IndexParams::default()).unwrap();
        let tinted = Picture { gray: gray.clone(), ..picture(&tinted) };
        let references = [("tinted", tinted), ("small", small)]
            .map(|(id, picture)| (Label::new(id), index.describe(&picture).unwrap()));
        index.add(references.to_vec()).unwrap();

        let find = |min_score| {
            index.find(&photo, &FindParams { min_score, ..Default::default() }).unwrap()
        };
        let mut expected = find(0.0);
        for min_score in [0.5, expected[0].score, expected[0].score.next_up()] {
            expected.retain(|found| found.score >= min_score);
            assert_eq!(find(min_score), expected, "{width} pixels, from {min_score}");
        }
    }
}

#[test]
fn a_picture_described_with_other_settings_is_refused() {
    let mut params = IndexParams::default();
    params.features.descriptor = vote_features::DescriptorKind::Sift;
    let foreign = described(&Index::new(params).unwrap(), "foreign", &art(1));
    let mut index = numbered(0..1);
    assert!(index.add(vec![foreign]).is_err() && index.len() == 1);
}

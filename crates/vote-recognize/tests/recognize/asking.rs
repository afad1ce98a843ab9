//! Rankings, limits on what is sought, and leaving objects out.

use vote_recognize::{Detection, Error, FindParams, Picture, Progress};

use crate::covers::*;

fn ids(found: &[Detection]) -> Vec<&str> {
    found.iter().map(|one| one.label.id.as_str()).collect()
}

/// An upright 1 on the left, and on the right a smaller 1 upside down above a 2 on its side.
fn three_covers() -> Picture {
    photo(&[
        (&art(1), pose([20.0, 60.0], 1.2, 0.0)),
        (&art(1), pose([420.0, 170.0], 0.75, 180.0)),
        (&art(2), pose([270.0, 330.0], 0.8, -90.0)),
    ])
}

#[test]
fn one_search_gives_the_detections_the_reasons_and_each_object_once() {
    let (index, photo, usual) = (numbered(0..4), three_covers(), FindParams::default());
    let results = index.search(&photo, &usual, 2, Progress::default()).unwrap();
    assert_eq!(results.detections, index.find(&photo, &usual).unwrap());
    assert_eq!(results.findings, index.explain(&photo, &usual, Progress::default()).unwrap());
    assert_eq!((results.detections.len(), &results.candidates[0]), (3, &results.detections[0]));
    let mut ranked = ids(&results.candidates);
    ranked.sort_unstable();
    assert_eq!(ranked, ["1", "2"]);

    let strict = FindParams { min_score: 1.0, ..usual };
    let unnamed = index.search(&photo, &strict, 1, Progress::default()).unwrap();
    assert_eq!((unnamed.detections.len(), &unnamed.candidates[..]), (0, &results.candidates[..1]));
}

#[test]
fn limits_choose_among_objects_and_leave_positions_alone() {
    let (index, photo, usual) = (numbered(0..4), three_covers(), FindParams::default());
    let all = index.find(&photo, &usual).unwrap();
    let only = |params: FindParams, id: &str, degrees: f64| {
        let results = index.search(&photo, &params, 9, Progress::default()).unwrap();
        let [found] = &results.detections[..] else { panic!("{params:?}: {results:?}") };
        let is_same = |one: &&Detection| (one.angle.abs() - degrees).abs() < 5.0;
        let [x, y] = all.iter().find(is_same).unwrap().center;
        assert!((found.center[0] - x).hypot(found.center[1] - y) < 0.5, "{params:?}: {found:?}");
        assert_eq!((ids(&results.detections), &results.candidates[0]), (vec![id], found));
    };
    only(FindParams { within: Some([250.0, 190.0, 900.0, 900.0]), ..usual }, "2", 90.0);
    // The box takes in a third of the upright cover too, but not its middle.
    only(FindParams { within: Some([140.0, -20.0, 340.0, 200.0]), ..usual }, "1", 180.0);
    only(FindParams { angle: Some([0.0, 0.0]), ..usual }, "1", 0.0);
    only(FindParams { angle: Some([170.0, -170.0]), ..usual }, "1", 180.0);
    only(FindParams { angle: Some([260.0, 280.0]), ..usual }, "2", 90.0);
    only(FindParams { scale: Some([1.1, 1.4]), ..usual }, "1", 0.0);
}

#[test]
fn a_screenshot_is_found_at_exactly_its_scale_and_angle() {
    let exact = FindParams { scale: Some([1.0; 2]), angle: Some([0.0; 2]), ..Default::default() };
    let found = |params| numbered(0..3).find(&picture(&art(2)), &params).unwrap();
    assert_eq!(ids(&found(exact)), ["2"]);
    assert_eq!(found(FindParams { scale: Some([1.15; 2]), ..exact }), []);
    assert_eq!(found(FindParams { angle: Some([8.0; 2]), ..exact }), []);
    assert_eq!(found(FindParams { within: Some([149.0, 199.0, 1.0, 1.0]), ..exact }), []);
}

#[test]
fn a_mirror_image_has_the_angle_of_its_up() {
    let mirrored = art(1).chunks(WIDTH).flat_map(|row| row.iter().rev().copied()).collect();
    let photo = photo(&[(&mirrored, pose([260.0, 40.0], 1.1, 40.0))]);
    let found = |angle| {
        let params = FindParams { mirrored: true, angle: Some(angle), ..Default::default() };
        numbered(0..3).find(&photo, &params).unwrap().len()
    };
    assert_eq!([found([35.0, 45.0]), found([-45.0, -35.0])], [1, 0]);
}

#[test]
fn limits_that_mean_nothing_are_refused() {
    let (index, photo, usual) = (numbered(0..1), picture(&art(0)), FindParams::default());
    for (params, name) in [
        (FindParams { within: Some([0.0, 0.0, 0.0, 9.0]), ..usual }, "within"),
        (FindParams { within: Some([f64::NAN, 0.0, 9.0, 9.0]), ..usual }, "within"),
        (FindParams { within: Some([150.0, 0.0, 9.0, 9.0]), ..usual }, "within"),
        (FindParams { within: Some([0.0, -1e300, 9.0, 9.0]), ..usual }, "within"),
        (FindParams { scale: Some([2.0, 1.0]), ..usual }, "scale"),
        (FindParams { scale: Some([0.0, 0.0]), ..usual }, "scale"),
        (FindParams { angle: Some([0.0, f64::NAN]), ..usual }, "angle"),
    ] {
        let refusal = index.find(&photo, &params);
        assert!(matches!(refusal, Err(Error::Param(error)) if error.name == name), "{params:?}");
    }
}

#[test]
fn pictures_that_are_left_out_do_not_crowd_the_nearest_neighbours() {
    // The copies come first, so they win every tie with the one that stays.
    let copies = (0..24).map(|_| ("copy".to_owned(), art(1)));
    let index = index_of(copies.chain((1..5).map(|seed| (seed.to_string(), art(seed)))));
    let smaller = index.without(&["copy", "2", "never there"]).unwrap();
    assert_eq!((smaller.len(), index.len()), (3, 28));
    assert_eq!(ids_in(&smaller, &photo_of(&art(1))), ["1"]);
    assert_eq!(ids_in(&smaller, &photo_of(&art(2))), [""; 0]);
    assert_eq!(ids_in(&index, &photo_of(&art(2))), ["2"]);
}

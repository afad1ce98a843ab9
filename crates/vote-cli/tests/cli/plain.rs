//! Plain objects, which are found by their edges, beside covers.

use std::fs;

use serde_json::{Value, json};
use vote_jobs::picture;

use crate::sandbox::*;

const ALL: [&str; 5] = ["crab", "gear", "gear", "gear", "gear"];

/// With `gears.jpg`, and a folder `gallery` of the gear and the cover in it.
fn workshop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("gallery/crab.jpg", "gallery/crab.jpg");
    sandbox.copy("parts/gear.png", "gallery/gear.png");
    sandbox.copy("scenes/gears.jpg", "gears.jpg");
    sandbox
}

fn detections(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    items(&sandbox.json(&format!("find {arguments}"))[0]["detections"]).to_vec()
}

fn fields(object: &Value) -> Vec<&String> {
    object.as_object().unwrap().keys().collect()
}

#[test]
fn touching_gears_are_each_found_once_with_the_fields_of_a_cover() {
    let found = detections(&workshop(), "gallery gears.jpg");
    assert_eq!(ids(&found), ALL);
    assert!(found.iter().all(|one| fields(one) == fields(&found[0])));
    assert!(found.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));

    let truth: Value =
        serde_json::from_slice(&fs::read(dataset("scenes/gears.json")).unwrap()).unwrap();
    for pose in items(&truth) {
        let is_near = |one: &Value| {
            [("center", 0.1), ("angle", 0.1), ("scale", 0.005)]
                .into_iter()
                .all(|(field, most)| furthest(&one[field], &pose[field]) < most)
        };
        assert!(found.iter().any(is_near), "{pose}");
    }
}

#[test]
fn limits_on_place_scale_and_angle_hold_for_gears() {
    let sandbox = workshop();
    for (limit, center) in [
        ("--within 0,0,150,200", [100, 110]),
        ("--scale 0.5,0.6", [120, 390]),
        ("--angle -14,-10", [172, 236]),
    ] {
        let found = detections(&sandbox, &format!("gallery gears.jpg {limit}"));
        assert_eq!(ids(&found), ["gear"], "{limit}");
        assert!(furthest(&found[0]["center"], &json!(center)) < 1.0, "{limit}");
    }
}

#[test]
fn no_gear_is_seen_among_covers() {
    let sandbox = workshop();
    sandbox.copy("scenes/table.jpg", "table.jpg");
    assert_eq!(ids(&detections(&sandbox, "gallery table.jpg")), ["crab"]);
}

#[test]
fn a_gear_is_explained_by_its_edges_and_a_cover_is_not() {
    let sandbox = workshop();
    let line = &sandbox.json("find gallery gears.jpg --explain")[0];
    let named = || items(&line["explanation"]).iter().filter(|one| one["verdict"] == "named");
    assert_eq!(ids(named()), ALL);
    for finding in named() {
        assert_eq!(finding["evidence"]["edges"].is_number(), finding["id"] == "gear", "{finding}");
        assert!(finding["parts"]["agree"].as_f64() > Some(0.7), "{finding}");
        assert!(items(&finding["map"]).iter().any(|row| row.as_str().unwrap().contains('+')));
    }
    let text = sandbox.ok("find gallery/gear.png gears.jpg --explain").out;
    assert!(text.contains("The parts of gear:"), "{text}");
}

#[test]
fn each_gear_is_cropped_about_its_hole() {
    let sandbox = workshop();
    let found = detections(&sandbox, "gallery gears.jpg --crop crops");
    assert_eq!(fs::read_dir(sandbox.path("crops")).unwrap().count(), ALL.len());
    for (number, _) in (1..).zip(&found).filter(|(_, one)| one["id"] == "gear") {
        let crop = picture::read(sandbox.path(&format!("crops/gears.{number}.gear.jpg"))).unwrap();
        let [width, height] = [crop.gray.width(), crop.gray.height()].map(|side| side as f32);
        // The table is brown and the gears are steel, so blue tells them apart.
        let blue = |x: f32, y: f32| crop.rgb_at(x * width, y * height)[2];
        let body = [blue(0.23, 0.5), blue(0.77, 0.5), blue(0.5, 0.23), blue(0.5, 0.77)];
        assert!(body.iter().all(|&steel| steel > 2.0 * blue(0.5, 0.5)), "{number}: {body:?}");
    }
}

#[test]
fn the_drawn_outline_follows_the_gear_and_not_its_reference() {
    let sandbox = workshop();
    let found = detections(&sandbox, "gallery/gear.png gears.jpg --scale 0.5,0.6 --draw drawn");
    let [photo, drawing] = ["gears.jpg", "drawn/gears.found.jpg"]
        .map(|name| picture::read(sandbox.path(name)).unwrap());
    let is_painted = |point: &&Value| {
        let [x, y] = [0, 1].map(|axis| numbers(point)[axis].round() as f32);
        photo.rgb_at(x, y).iter().zip(drawing.rgb_at(x, y)).any(|(a, b)| (a - b).abs() > 40.0)
    };
    let outline = items(&found[0]["outline"]);
    assert!(outline.len() >= 9 && outline.iter().all(|point| is_painted(&point)));
    // The teeth reach 38 pixels from the middle, and the reference's corners 62.
    let reach = |point| {
        numbers(point).iter().zip([120.0, 390.0]).fold(0.0, |sum, (a, b)| (a - b).hypot(sum))
    };
    assert!(outline.iter().all(|point| reach(point) < 42.0), "{outline:?}");
}

#[test]
fn a_gear_is_added_to_covers_and_removed() {
    let sandbox = workshop();
    sandbox.copy("gallery/petra.jpg", "petra.jpg");
    sandbox.ok("index build gallery/crab.jpg petra.jpg -o a.vote");
    let covers_alone = detections(&sandbox, "a.vote gears.jpg");
    assert_eq!(ids(&covers_alone), ["crab"]);

    sandbox.ok("index add a.vote gallery/gear.png");
    assert_eq!(ids(&detections(&sandbox, "a.vote gears.jpg")), ALL);
    sandbox.ok("index remove a.vote petra");
    assert_eq!(ids(&detections(&sandbox, "a.vote gears.jpg")), ALL);
    sandbox.ok("index remove a.vote gear");
    assert_eq!(ids(&detections(&sandbox, "a.vote gears.jpg")), ["crab"]);
}

#[test]
fn sync_follows_a_gear_that_comes_is_renamed_and_goes() {
    let sandbox = workshop();
    sandbox.ok("index build gallery/crab.jpg -o a.vote");
    let assert_synced = |said: &str, found: &[&str]| {
        let run = sandbox.ok("index sync a.vote gallery");
        assert!(run.err.starts_with(said), "{}", run.err);
        assert_eq!(ids(&detections(&sandbox, "a.vote gears.jpg")), found);
    };
    assert_synced("added 1 picture", &ALL);
    assert_synced("nothing changed", &ALL);
    fs::rename(sandbox.path("gallery/gear.png"), sandbox.path("gallery/cog.png")).unwrap();
    assert_synced("relabelled 1 picture;", &["cog", "cog", "cog", "cog", "crab"]);
    fs::remove_file(sandbox.path("gallery/cog.png")).unwrap();
    assert_synced("removed 1 picture;", &["crab"]);
}

#[test]
fn a_blank_picture_is_named_and_left_out_but_a_bare_square_is_kept() {
    let sandbox = workshop();
    let pgm = |ink: u8| {
        let is_inside = |at: usize| [at % 64, at / 64].iter().all(|at| (16..48).contains(at));
        let pixels = (0..64 * 64).map(|at| if is_inside(at) { ink } else { 200 });
        Vec::from_iter(b"P5 64 64 255 ".iter().copied().chain(pixels))
    };
    sandbox.write("gallery/blank.pgm", pgm(200));
    sandbox.write("gallery/square.pgm", pgm(20));
    for command in ["index build gallery -o a.vote", "index sync a.vote gallery"] {
        let said = sandbox.ok(&format!("{command} --quiet")).err;
        assert!(said.lines().count() == 1 && said.contains("blank.pgm: left out"), "{said}");
        assert_eq!(ids(&sandbox.json("index list a.vote")), ["crab", "gear", "square"]);
    }
}

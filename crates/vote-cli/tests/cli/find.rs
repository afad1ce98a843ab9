use std::fs;

use serde_json::Value;
use vote_jobs::picture::{self, encode_jpeg};

use crate::sandbox::*;

#[test]
fn the_demo_scenes_show_what_was_rendered_into_them() {
    let sandbox = Sandbox::new();
    for file in fs::read_dir(dataset("gallery")).unwrap() {
        let name = format!("gallery/{}", file.unwrap().file_name().display());
        sandbox.copy(&name, &name);
    }
    sandbox.ok("index build gallery -o demo.vote");
    for line in fs::read_to_string(dataset("scenes/truth.jsonl")).unwrap().lines() {
        let truth: Value = serde_json::from_str(line).unwrap();
        sandbox.copy(&format!("scenes/{}", truth["image"].as_str().unwrap()), "scene.jpg");
        let found = &sandbox.json("find demo.vote scene.jpg")[0]["detections"];
        assert_eq!(ids(items(found)), ids(items(&truth["objects"])));
        for object in items(&truth["objects"]) {
            assert!(
                items(found).iter().any(|one| furthest(&one["corners"], &object["corners"]) < 4.0),
                "{object}"
            );
        }
    }
}

#[test]
fn a_photo_stored_sideways_is_outlined_upright() {
    let sandbox = Sandbox::with_gallery();
    let upright = picture::read(sandbox.path("table.jpg")).unwrap();
    let turned = |at: usize| upright.rgb_at((1279 - at / 960) as f32, (at % 960) as f32);
    let rgb: Vec<u8> = (0..960 * 1280).flat_map(turned).map(|shade| shade.round() as u8).collect();
    let mut sideways = encode_jpeg(960, 3, &rgb, 95).unwrap();
    let exif =
        b"\xFF\xE1\0\x22Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    sideways.splice(2..2, *exif);
    fs::write(sandbox.path("sideways.jpg"), sideways).unwrap();

    let lines = sandbox.json("find gallery/animals table.jpg sideways.jpg");
    assert!(
        furthest(&lines[0]["detections"][0]["corners"], &lines[1]["detections"][0]["corners"])
            < 2.0
    );
}

// Elsewhere the limit would count an emulator's memory too.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_50_megapixel_photo_needs_less_than_a_gigabyte() {
    let sandbox = Sandbox::with_gallery();
    let small = picture::read(sandbox.path("table.jpg")).unwrap().gray;
    let large = vote_jobs::features::resize(&small, 8192, 6144);
    fs::write(sandbox.path("large.jpg"), encode_jpeg(8192, 1, large.pixels(), 80).unwrap())
        .unwrap();

    let script =
        "ulimit -d 1000000 && exec \"$0\" find gallery large.jpg --thorough --json --threads 2";
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", script, env!("CARGO_BIN_EXE_vote")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    let line: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(ids(items(&line["detections"])), ["animals/crab", "colosseum"]);
}

#[test]
fn a_bad_photo_is_named_and_the_rest_are_done_in_order() {
    let sandbox = Sandbox::with_gallery();
    sandbox.write("cut.jpg", &sandbox.read("table.jpg")[..50_000]);
    sandbox.write("tiny.pgm", "P2 1 3 255 0 9 200");
    let run = sandbox.run("find gallery table.jpg cut.jpg absent.jpg tiny.pgm --json");
    assert_eq!(run.status, 1);
    assert!(run.err.contains("cut.jpg: damaged") && run.err.contains("absent.jpg"), "{}", run.err);
    let lines = run.lines();
    assert_eq!(
        lines.iter().map(|line| &line["image"]).collect::<Vec<_>>(),
        ["table.jpg", "tiny.pgm"]
    );
    assert!(items(&lines[1]["detections"]).is_empty());

    assert_eq!(sandbox.ok("find gallery tiny.pgm").out, "tiny.pgm: unknown\n");
    sandbox.refused("find gallery cut.jpg", &["cut.jpg: damaged"]);
    sandbox.write("notes.txt", "to read");
    sandbox.refused("find notes.txt table.jpg", &["notes.txt: not a vote index"]);
    sandbox.refused("find gallery table.jpg --min-score NaN", &["from 0.0 to 1.0"]);
}

#[test]
fn photos_with_one_name_get_a_drawing_each() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("scenes/unknown.jpg", "other/table.jpg");
    let found =
        &sandbox.json("find gallery table.jpg other/table.jpg --draw drawn")[0]["detections"][0];
    let corner = numbers(&found["corners"][2]);
    let is_outline = |name| {
        let drawing = picture::read(sandbox.path(name)).unwrap();
        let [red, green, _] = drawing.rgb_at(corner[0].round() as f32, corner[1].round() as f32);
        green > 170.0 && red < 100.0
    };
    assert!(is_outline("drawn/table.found.jpg") && !is_outline("drawn/table-2.found.jpg"));
}

#[test]
fn features_are_listed_strongest_first() {
    let sandbox = Sandbox::with_gallery();
    let line = &sandbox.json("features table.jpg --max 20 --descriptors sift --draw .")[0];
    let strengths: Vec<f64> =
        items(&line["features"]).iter().map(|f| f["strength"].as_f64().unwrap()).collect();
    assert!(strengths.len() == 20 && strengths.is_sorted_by(|a, b| a >= b));
    assert_eq!(items(&line["features"][0]["descriptor"]).len(), 128);
    assert!(sandbox.path("table.features.jpg").is_file());
}

#[test]
fn a_recipe_runs_on_a_gallery() {
    let sandbox = Sandbox::with_gallery();
    let found =
        &sandbox.json("find gallery gallery/animals/crab.jpg --recipe centers")[0]["detections"][0];
    assert!(found["id"] == "animals/crab" && furthest(&found["scale"], &1.into()) < 0.1, "{found}");
    sandbox.refused("find a.vote table.jpg --recipe poses", &["needs a gallery folder"]);
    sandbox.refused("find gallery table.jpg --recipe magic", &["small-leaves"]);
}

#[test]
fn csv_has_a_row_for_each_detection_and_ids_stay_text() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("scenes/unknown.jpg", "unknown.jpg");
    sandbox.write("meta.csv", "file,id,score\ncrab.jpg,=../../x,\"1,2\"\n");
    sandbox.ok("index build gallery/animals -o a.vote --meta meta.csv");
    let out = sandbox.ok("find a.vote table.jpg unknown.jpg --csv --crop crops").out;
    let [header, found, unknown] = out.lines().collect::<Vec<_>>()[..] else { panic!("{out}") };
    assert!(header.starts_with("image,frame,id,score,") && header.ends_with(",meta_score"));
    assert!(found.starts_with("table.jpg,,'=../../x,") && found.ends_with(",\"1,2\""), "{found}");
    let cells: Vec<&str> = found.split(',').collect();
    assert!(cells[9] == "crab.jpg" && (0.01..3.0).contains(&cells[11].parse::<f64>().unwrap()));
    assert_eq!(unknown, "unknown.jpg,,,,,,,,,,,,");
    assert!(sandbox.path("crops/table.1.-------x.jpg").is_file());
}

#[test]
fn one_picture_is_found_and_matched_in_another() {
    let sandbox = Sandbox::with_gallery();
    let found = &sandbox.json("find gallery/animals/crab.jpg table.jpg")[0]["detections"][0];
    let matched = &sandbox.json("match gallery/animals/crab.jpg table.jpg --draw .")[0];
    let origin =
        |homography: &Value| [2, 5].map(|at| numbers(homography)[at] / numbers(homography)[8]);
    assert!(
        furthest(&origin(&found["homography"]).into(), &origin(&matched["homography"]).into())
            < 3.0
    );
    assert!(
        items(&matched["matches"]).len() > 30 && sandbox.path("crab.table.matches.jpg").is_file()
    );
    assert!(
        sandbox.json("match gallery/animals/crab.jpg gallery/colosseum.JPG")[0]["homography"]
            .is_null()
    );
}

#[test]
fn top_lists_candidates_in_every_form_and_leaves_the_detections_alone() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery -o a.vote");
    let plain = &sandbox.json("find a.vote table.jpg")[0];
    let ranked = &sandbox.json("find a.vote table.jpg --top 1")[0];
    assert!(plain.get("candidates").is_none() && plain["detections"] == ranked["detections"]);
    assert_eq!(items(&ranked["candidates"]), &items(&plain["detections"])[..1]);

    let best = plain["detections"][0]["id"].as_str().unwrap();
    let text = sandbox.ok("find a.vote table.jpg --top 1 --min-score 1").out;
    assert!(text.starts_with("table.jpg: unknown\n  candidate") && text.contains(best), "{text}");
    let csv = sandbox.ok("find a.vote table.jpg --top 1 --min-score 1 --csv").out;
    let [header, unknown, candidate] = csv.lines().collect::<Vec<_>>()[..] else { panic!("{csv}") };
    assert!(header.ends_with(",candidate") && unknown.trim_end_matches(',') == "table.jpg");
    assert!(candidate.starts_with(&format!("table.jpg,,{best},")) && candidate.ends_with(",1"));
}

#[test]
fn a_box_a_scale_and_an_angle_limit_what_is_found() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery -o a.vote");
    let found = |limits: &str| {
        let line = &sandbox.json(&format!("find a.vote table.jpg {limits}"))[0];
        ids(items(&line["detections"])).join(" ")
    };
    assert_eq!(found("--within 0,0,640,480"), "colosseum");
    assert_eq!(found("--angle -40,-22"), "animals/crab");
    assert_eq!(found("--scale 3,4"), "");

    sandbox.refused("find a.vote table.jpg --scale 2,1", &["--scale is 2,1", "smaller first"]);
    sandbox.refused("find a.vote table.jpg --within 1,2,3", &["4 numbers"]);
    sandbox.refused("find gallery table.jpg --recipe poses --angle 0,0", &["--angle"]);
    sandbox.write("tiny.pgm", "P2 1 3 255 0 9 200");
    let run = sandbox.run("find a.vote tiny.pgm table.jpg --within 590,470,600,450");
    assert!(run.status == 1 && run.out.contains("animals/crab"), "{}", run.out);
    assert!(run.err.contains("tiny.pgm: --within is 590,470,600,450"), "{}", run.err);
}

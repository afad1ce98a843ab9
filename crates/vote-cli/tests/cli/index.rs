use std::process::Stdio;
use std::time::Instant;

use serde_json::json;

use crate::sandbox::*;

#[test]
fn build_add_replace_remove_and_info() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("gallery/red_panda.jpg", "new/panda.jpg");
    sandbox.ok("index build gallery -o a.vote");
    sandbox.ok("index add a.vote new/panda.jpg");
    sandbox.refused("index add a.vote new", &["\"panda\"", "--replace"]);
    sandbox.ok("index add a.vote new --replace");
    sandbox.refused("index remove a.vote colosseum typo", &["\"typo\"", "nothing was removed"]);
    sandbox.ok("index remove a.vote colosseum");

    assert_eq!(ids(&sandbox.json("index list a.vote")), ["animals/crab", "panda"]);
    assert_eq!(
        ids(items(&sandbox.json("find a.vote table.jpg")[0]["detections"])),
        ["animals/crab", "panda"]
    );
    let info = &sandbox.json("info a.vote")[0];
    assert_eq!(
        [&info["kind"], &info["pictures"], &info["format"]],
        [&json!("index"), &json!(2), &json!(1)]
    );
}

#[test]
fn a_messy_gallery_is_indexed_and_what_is_left_out_is_named() {
    let sandbox = Sandbox::with_gallery();
    sandbox.write("gallery/blank.pgm", [&b"P5 64 64 255 "[..], &[200; 4096]].concat());
    sandbox.write("gallery/notes.txt", "to read");
    sandbox.write("gallery/.DS_Store", "Bud1");
    let run = sandbox.ok("index build gallery -o a.vote --quiet");
    assert!(
        run.err.lines().count() == 1 && run.err.contains("blank.pgm: left out: too little detail"),
        "{}",
        run.err
    );

    sandbox.write("gallery/cut.jpg", &sandbox.read("table.jpg")[..90_000]);
    sandbox.write("gallery/phone.HEIC", "\0\0\0\x18ftypheic\0\0\0\0");
    let run = sandbox.run("index build gallery -o a.vote");
    assert_eq!(run.status, 1);
    assert!(
        run.err.contains("cut.jpg: damaged") && run.err.contains("phone.HEIC: HEIC"),
        "{}",
        run.err
    );
    assert_eq!(ids(&sandbox.json("index list a.vote")), ["animals/crab", "colosseum"]);
}

#[test]
fn one_id_for_two_files_must_be_asked_for() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("gallery/petra.jpg", "gallery/colosseum.png");
    sandbox.refused("index build gallery -o a.vote", &["colosseum.JPG", "colosseum.png"]);

    sandbox.write(
        "meta.csv",
        "file,id,title\ncolosseum.JPG,ruins,\ngallery\\colosseum.png,ruins,\"Old, café\"\n",
    );
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    assert_eq!(sandbox.json("index list a.vote")[1]["pictures"], 2);
    let found = &sandbox.json("find a.vote table.jpg")[0]["detections"];
    let ruins = items(found).iter().find(|one| one["id"] == "ruins").unwrap();
    assert_eq!(ruins["meta"], json!({"title": "Old, café"}));
}

#[test]
fn a_table_that_fits_no_picture_is_refused() {
    let sandbox = Sandbox::with_gallery();
    for (table, words) in [
        ("name,title\ncrab.jpg,A\n", "no column \"file\""),
        ("file,title\nlobster.jpg,A\n", "none of the pictures"),
        ("file,title\ncrab.jpg,A\nanimals/crab,B\n", "two rows"),
    ] {
        sandbox.write("meta.csv", table);
        sandbox.refused("index build gallery -o a.vote --meta meta.csv", &["meta.csv", words]);
    }
}

#[test]
fn a_kill_during_add_loses_nothing() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery -o a.vote");
    sandbox.copy("gallery/petra.jpg", "0.jpg");
    let start = Instant::now();
    sandbox.ok("index add a.vote 0.jpg");
    let whole_run = start.elapsed();

    let mut known = sandbox.json("index list a.vote");
    for attempt in 1..=30 {
        sandbox.copy("gallery/petra.jpg", &format!("{attempt}.jpg"));
        let mut add = sandbox.command(&format!("index add a.vote {attempt}.jpg"));
        let mut child = add.stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * (10 + attempt) / 30);
        child.kill().unwrap();
        let finished = child.wait().unwrap().success();

        sandbox.ok("info a.vote");
        let now = sandbox.json("index list a.vote");
        assert!(known.iter().all(|object| now.contains(object)));
        assert!(now.len() == known.len() + 1 || !finished && now.len() == known.len());
        known = now;
    }
    sandbox.ok("index add a.vote table.jpg");
}

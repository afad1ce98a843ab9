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
    sandbox.refused("index add a.vote new", &["\"panda\"", "--replace", "--to"]);
    sandbox.ok("index add a.vote new --replace");
    sandbox.refused("index remove a.vote colosseum typo", &["\"typo\"", "nothing was changed"]);
    sandbox.ok("index remove a.vote colosseum");

    assert_eq!(ids(&sandbox.json("index list a.vote")), ["animals/crab", "panda"]);
    assert_eq!(
        ids(items(&sandbox.json("find a.vote table.jpg")[0]["detections"])),
        ["animals/crab", "panda"]
    );
    let info = &sandbox.json("info a.vote")[0];
    assert_eq!(
        [&info["kind"], &info["pictures"], &info["format"]],
        [&json!("index"), &json!(2), &json!(3)]
    );
}

#[test]
fn indexes_are_merged_without_their_pictures() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("gallery/red_panda.jpg", "new/panda.jpg");
    sandbox.ok("index build gallery -o a.vote --memory 20MB");
    sandbox.ok("index build new -o b.vote");
    std::fs::remove_dir_all(sandbox.path("new")).unwrap();
    sandbox.ok("index merge a.vote b.vote -o a.vote");
    let found = sandbox.json("find a.vote table.jpg --memory 20MB");
    let mut found = ids(items(&found[0]["detections"]));
    found.sort_unstable();
    assert_eq!(found, ["animals/crab", "colosseum", "panda"]);

    let merged = sandbox.read("a.vote");
    sandbox.refused("index merge a.vote b.vote -o a.vote", &["a.vote and b.vote", "\"panda\""]);
    sandbox.refused("index merge b.vote -o table.jpg", &["not a vote index"]);
    sandbox.refused("index merge b.vote -o a.vote --memory 300", &["--memory", "16 MB"]);
    assert!(sandbox.read("a.vote") == merged);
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
        run.err.contains("cut.jpg: damaged") && run.err.contains("phone.HEIC: damaged"),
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

#[test]
fn views_are_appended_and_replacing_keeps_metadata_and_says_what_went() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("gallery/petra.jpg", "back.jpg");
    sandbox.write("meta.csv", "file,title\ncolosseum.JPG,Rome\n");
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    sandbox.refused("index add a.vote back.jpg --to typo", &["\"typo\" is not in the index"]);
    sandbox.ok("index add a.vote back.jpg --to colosseum");
    let found = &sandbox.json("find a.vote back.jpg")[0]["detections"][0];
    assert_eq!(
        [&found["id"], &found["meta"]["title"], &found["reference"]],
        ["colosseum", "Rome", "back.jpg"]
    );

    let said = sandbox.ok("index add a.vote gallery/colosseum.JPG --replace").err;
    assert!(said.contains("replaced 1 picture, removed 1 picture"), "{said}");
    let listed = &sandbox.json("index list a.vote")[1];
    assert_eq!(
        [&listed["meta"], &listed["sources"]],
        [&json!({"title": "Rome"}), &json!(["colosseum.JPG"])]
    );
}

#[test]
fn an_index_and_a_model_do_not_replace_each_other() {
    let sandbox = Sandbox::with_gallery();
    sandbox.write("a.csv", "x,kind\n1,a\n2,a\n8,b\n9,b\n");
    sandbox.ok("index build gallery -o index.vote");
    sandbox.ok("train a.csv -o model.vote");
    sandbox.refused("index build gallery -o model.vote", &["holds a vote model"]);
    sandbox.refused("train a.csv -o index.vote", &["holds a vote index"]);
}

#[test]
fn a_kill_during_merge_leaves_one_whole_state() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery -o a.vote");
    sandbox.ok("index build table.jpg -o b.vote");
    let (before, merge) = (sandbox.read("a.vote"), "index merge a.vote b.vote -o a.vote");
    let start = Instant::now();
    sandbox.ok(merge);
    let (whole_run, after) = (start.elapsed(), sandbox.read("a.vote"));
    for attempt in 1..=20 {
        sandbox.write("a.vote", &before);
        let mut child = sandbox.command(merge).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * attempt / 20);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([&before, &after].contains(&&sandbox.read("a.vote")));
    }
}

#[test]
fn a_kill_during_remove_or_sync_leaves_one_whole_state() {
    let sandbox = Sandbox::with_gallery();
    (0..10).for_each(|number| sandbox.copy("gallery/petra.jpg", &format!("gallery/{number}.jpg")));
    sandbox.copy("gallery/red_panda.jpg", "gallery/3.jpg");
    sandbox.write("meta.csv", "file,title\n3.jpg,A secret title\n");
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    let (whole, before) = (sandbox.read("a.vote"), sandbox.json("index list a.vote"));
    std::fs::remove_file(sandbox.path("gallery/3.jpg")).unwrap();
    std::fs::rename(sandbox.path("gallery/4.jpg"), sandbox.path("gallery/four.jpg")).unwrap();
    for change in ["index remove a.vote 3", "index sync a.vote gallery"] {
        sandbox.write("a.vote", &whole);
        let start = Instant::now();
        sandbox.ok(change);
        let (whole_run, after) = (start.elapsed(), sandbox.json("index list a.vote"));
        for attempt in 1..=20 {
            sandbox.write("a.vote", &whole);
            let mut child = sandbox.command(change).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole_run * attempt / 20);
            child.kill().unwrap();
            child.wait().unwrap();
            sandbox.ok("info a.vote");
            let now = sandbox.json("index list a.vote");
            assert!(now == before || now == after);
            // Doing it again finishes any erasing, even if there is nothing left to remove.
            sandbox.run(change);
            assert!(!sandbox.read("a.vote").windows(6).any(|window| window == b"secret"));
        }
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_stray_file() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery -o a.vote");
    (0..200).for_each(|number| sandbox.copy("gallery/petra.jpg", &format!("gallery/{number}.jpg")));
    let mut child = sandbox.command("index sync a.vote gallery --threads 1").spawn().unwrap();
    while !sandbox.path(".a.vote.lock").exists() {
        assert!(child.try_wait().unwrap().is_none());
    }
    std::thread::sleep(std::time::Duration::from_millis(50));
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    assert!(!child.wait().unwrap().success() && !sandbox.path(".a.vote.lock").exists());
    assert_eq!(sandbox.json("index list a.vote").len(), 2);
}

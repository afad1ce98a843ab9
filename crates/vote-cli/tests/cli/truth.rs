//! `vote test` on an index.

use serde_json::json;

use crate::sandbox::*;

/// Objects `007`, `a` and `b`, and in `set/photos` a picture of each and of a stranger.
fn labelled() -> Sandbox {
    let sandbox = Sandbox::new();
    for (picture, id) in [("crab", "007"), ("petra", "a"), ("giraffe", "b")] {
        sandbox.copy(&format!("gallery/{picture}.jpg"), &format!("gallery/{id}.jpg"));
    }
    for picture in ["crab", "petra", "giraffe", "colosseum"] {
        sandbox.copy(&format!("gallery/{picture}.jpg"), &format!("set/photos/{picture}.jpg"));
    }
    sandbox.ok("index build gallery -o a.vote");
    sandbox
}

#[test]
fn finds_wrong_names_and_strangers_are_counted_and_listed() {
    let sandbox = labelled();
    // The second row is wrong on purpose, and so is the third.
    let rows = "photo;id\ncrab.jpg;007\nphotos/petra.jpg;b\ngiraffe.jpg;\ncolosseum.jpg;gone\n";
    sandbox.write("set/truth.csv", rows);
    let run = sandbox.ok("test a.vote set/truth.csv --json");
    assert!(run.err.contains("the index lacks 1 of its ids, such as \"gone\""), "{}", run.err);
    let report = &run.lines()[0];
    let counts = json!({
        "objects": 2, "found": 1, "known": 2, "first_wrong": 1, "unknown": 4, "unknown_named": 2,
    });
    assert_eq!((&report["counts"], &report["left_out"]["unknown"]), (&counts, &json!(2)));
    assert!(["found", "first_wrong", "unknown_named"].iter().all(|share| report[share] == 0.5));
    assert_eq!(ids(items(&report["wrong_names"]).iter().map(|one| &one["named"])), ["a", "a", "b"]);
    let [miss] = items(&report["misses"]) else { panic!("{report}") };
    assert!(miss["id"] == "b" && miss["nearest"]["id"] == "a", "{miss}");
    assert_eq!(&sandbox.json("test gallery set/truth.csv")[0], report);

    let text = sandbox.ok("test a.vote set/truth.csv").out;
    for words in ["1 of 2 objects", "(chosen)", "b (left out)", "nothing known", "nearest"] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn the_chosen_least_score_gives_just_what_find_gives() {
    let sandbox = Sandbox::with_gallery();
    let table = sandbox.path("table.jpg").display().to_string();
    sandbox.write("truth.csv", format!("photo,id\ntable.jpg,animals/crab\n{table},colosseum\n"));
    let weaker = sandbox.json("find gallery table.jpg")[0]["detections"][1]["score"].clone();
    let weaker = weaker.as_f64().unwrap();
    for min_score in [weaker, weaker + 1e-9] {
        let found = &sandbox.json(&format!("find gallery table.jpg --min-score {min_score}"))[0];
        let report = &sandbox.json(&format!("test gallery truth.csv --min-score {min_score}"))[0];
        assert_eq!(report["counts"]["found"], items(&found["detections"]).len());
        assert_eq!(items(&report["by_min_score"]).last().unwrap()["counts"], report["counts"]);
        assert!(report["photos"] == 1 && report["by_min_score"][0]["found"] == 1.0, "{report}");
    }
}

#[test]
fn a_bystander_is_no_mistake_and_the_only_object_is_never_left_out() {
    let sandbox = labelled();
    sandbox.write("set/truth.csv", "Photo,ID,Also visible\npetra.jpg,b,x a\n");
    let report = &sandbox.json("test a.vote set/truth.csv")[0];
    assert!(report["first_wrong"] == 0.0 && report["unknown_named"].is_null(), "{report}");
    sandbox.write("set/truth.csv", "photo,id\npetra.jpg,a\n");
    let report = &sandbox.json("test gallery/a.jpg set/truth.csv")[0];
    assert!(report["found"] == 1.0 && report["unknown_named"].is_null(), "{report}");
}

#[test]
fn bad_rows_are_named_and_ids_cannot_move_the_cursor() {
    let sandbox = labelled();
    sandbox.write("set/truth.csv", "photo,id\ncrab.jpg,x\u{1b}[2J\nabsent.jpg,a\n");
    let run = sandbox.run("test a.vote set/truth.csv");
    assert!(run.status == 1 && run.err.contains("truth.csv, row 3: "), "{}", run.err);
    assert!(run.out.contains("x\\u{1b}[2J") && !(run.out + &run.err).contains('\u{1b}'));

    sandbox.refused("test a.vote set/truth.csv --label id", &["--label is for a model"]);
    sandbox.write("gap.csv", "photo,id\ncrab.jpg,007\n,a\n");
    sandbox.refused("test a.vote gap.csv", &["gap.csv: row 3, column \"photo\""]);
    sandbox.write("other.csv", "file,id\ncrab.jpg,007\n");
    sandbox.refused("test a.vote other.csv", &["no column \"photo\""]);
}

use serde_json::{Value, json};

use crate::sandbox::*;

const METHODS: [&str; 6] = ["forest", "tree", "knn", "tvbc1", "tvbc2", "tensor-metric"];

/// Sorted by label and numbered, with a category, gaps, and labels that need care in CSV.
fn shop() -> Sandbox {
    let row = |id: usize| {
        let (kind, colour) = [("=1+1", "red"), ("-1", "green"), ("\"b, c\"", "blue")][id / 20];
        let size =
            if id.is_multiple_of(7) { "NA".into() } else { (id / 20 * 10 + id % 5).to_string() };
        format!("{id},{size},{colour},5,{kind}\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "shop.csv",
        String::from("id,size,colour,tax,kind\n") + &(0..60).map(row).collect::<String>(),
    );
    sandbox.write("new.csv", "colour,note,tax,size\nred,@a,5,2\ngreen,b,5,\nmauve,c,5,24\n");
    sandbox
}

#[test]
fn every_method_matches_columns_by_name_and_spells_labels_as_typed() {
    let sandbox = shop();
    for method in METHODS {
        let run = sandbox.ok(&format!("train shop.csv -o m.vote --method {method}"));
        assert!(
            run.err.contains("last column, \"kind\"")
                && run.err.contains("left out the column \"id\"")
        );
        let run = sandbox.ok("predict m.vote new.csv --keep note");
        assert!(
            run.out.starts_with("note,prediction\n'@a,'=1+1\nb,-1\nc,"),
            "{method}: {}",
            run.out
        );
        assert!(run.err.contains("1 cell held a category not seen"));
        let lines = sandbox.json("predict m.vote new.csv --proba");
        assert!(
            lines[0]["prediction"] == "=1+1"
                && lines[0]["probabilities"]["=1+1"].as_f64() > Some(0.4)
        );
        assert_eq!(sandbox.json("info m.vote")[0]["method"], method);
    }
}

#[test]
fn the_same_model_bytes_come_on_any_threads() {
    let sandbox = Sandbox::new();
    sandbox.copy("tables/liver.csv", "liver.csv");
    for method in METHODS {
        for threads in [1, 4] {
            sandbox.ok(&format!(
                "train liver.csv -o {threads}.vote --method {method} --threads {threads}"
            ));
        }
        assert!(sandbox.read("1.vote") == sandbox.read("4.vote"), "{method}");
    }
}

#[test]
fn train_reports_and_cv_compares_with_the_floor() {
    let sandbox = Sandbox::new();
    sandbox.copy("tables/iris.csv", "iris.csv");
    let report = sandbox.ok("train iris.csv -o m.vote").out;
    let first_important = report.lines().find(|line| line.starts_with("most important")).unwrap();
    assert!(
        report.contains("out-of-bag accuracy  9") && first_important.contains("petal"),
        "{report}"
    );
    assert_eq!(sandbox.json("info m.vote")[0]["trees"], 100);

    let scores = sandbox.json("cv iris.csv --method forest");
    assert!(scores[0]["accuracy"].as_f64() > Some(0.93));
    assert_eq!(
        [&scores[1]["method"], &scores[1]["accuracy"]],
        [&json!("majority"), &json!(1.0 / 3.0)]
    );

    sandbox.ok("train iris.csv -o m.vote --method tree --ignore petal_width");
    assert!(
        sandbox
            .ok("info m.vote --rules")
            .out
            .starts_with("if petal_length <= 2.45: setosa\nelse:\n")
    );
}

#[test]
fn tables_without_names_are_matched_by_position() {
    let sandbox = Sandbox::new();
    sandbox.write("train.svm", "+1 1:5 3:1\n-1 2:4\n".repeat(10));
    sandbox.write("narrow.svm", "0 2:4\n");
    sandbox.write("plain.csv", "5,0,1\n0,4,0\n");
    sandbox.write("short.csv", "5,0\n0,4\n");
    sandbox.ok("train train.svm -o m.vote");
    assert_eq!(sandbox.ok("predict m.vote narrow.svm").out, "prediction\n-1\n");
    assert_eq!(sandbox.ok("predict m.vote plain.csv").out, "prediction\n+1\n-1\n");
    sandbox.refused("predict m.vote short.csv", &["short.csv", "by position"]);
}

#[test]
fn bad_input_is_named_and_leaves_the_model_whole() {
    let sandbox = shop();
    sandbox.ok("train shop.csv -o m.vote");
    let model = sandbox.read("m.vote");
    let text = String::from_utf8(sandbox.read("shop.csv")).unwrap();
    sandbox.write("word.csv", text.replace("\n3,3,", "\n3,three,"));
    sandbox.write("one.csv", "size,kind\n1,a\n2,a\n");
    sandbox.write("lacking.csv", "size,tax\n1,5\n");
    sandbox.refused("train word.csv -o m.vote", &["word.csv: row 5, column \"size\": \"three\""]);
    sandbox.refused("train one.csv -o m.vote", &["one.csv", "two classes"]);
    sandbox.refused("train shop.csv -o m.vote --label sort", &["no column \"sort\""]);
    sandbox.refused("train shop.csv -o m.vote --trees 0", &["from 1 to"]);
    sandbox.refused("train shop.csv -o shop.csv", &["both an input and the output"]);
    sandbox.refused("predict m.vote lacking.csv", &["lacking.csv", "no column \"colour\""]);
    sandbox.refused("find m.vote shop.csv", &["holds a vote model"]);
    assert!(model == sandbox.read("m.vote"));

    sandbox.write("rare.csv", text + "60,1,red,5,rare\n61,1,red,5,\n");
    let warnings = sandbox.ok("cv rare.csv").err;
    assert!(
        warnings.contains("\"rare\" has only 1 row")
            && warnings.contains("no label, such as row 63")
    );
}

/// The files were saved by the first release, from the table of `shop`. Beside each is what that release
/// answered.
#[test]
fn models_in_format_1_still_answer() {
    let sandbox = shop();
    sandbox
        .write("probe.csv", "size,colour,tax\n2,red,5\n7,green,5\n16,red,5\n,blue,5\n13,mauve,5\n");
    for method in METHODS {
        let saved = format!("{}/tests/formats/{method}-1.vote", env!("CARGO_MANIFEST_DIR"));
        sandbox.write("m.vote", std::fs::read(&saved).unwrap());
        let answers = sandbox.json("predict m.vote shop.csv --keep kind,size");
        let is_right = |row: &Value| row["kind"] == row["prediction"] || row["size"] == "NA";
        assert!(answers.len() == 60 && answers.iter().all(is_right), "{method}");

        let released = std::fs::read_to_string(saved.replace(".vote", ".jsonl")).unwrap();
        let answers = sandbox.json("predict m.vote probe.csv --proba");
        assert_eq!(answers.len(), released.lines().count());
        for (now, then) in answers.iter().zip(released.lines()) {
            let then: Value = serde_json::from_str(then).unwrap();
            let shares = |row: &Value| {
                Value::from_iter(row["probabilities"].as_object().unwrap().values().cloned())
            };
            assert_eq!(now["prediction"], then["prediction"], "{method}");
            assert!(furthest(&shares(now), &shares(&then)) < 1e-5, "{method}: {now} {then}");
        }
    }
}

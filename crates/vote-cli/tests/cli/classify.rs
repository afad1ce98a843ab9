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
        assert!(
            run.err.contains("\"colour\": 1 cell held") && run.err.contains("\"mauve\" in row 4")
        );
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

        assert_answers_as_saved(&sandbox, &format!("{method}-1"), "probe.csv");
    }
}

/// Checks the model `NAME.vote` against the answers for `table` in `NAME.jsonl`.
fn assert_answers_as_saved(sandbox: &Sandbox, name: &str, table: &str) {
    let saved = format!("{}/tests/formats/{name}", env!("CARGO_MANIFEST_DIR"));
    sandbox.write("m.vote", std::fs::read(format!("{saved}.vote")).unwrap());
    let released = std::fs::read_to_string(format!("{saved}.jsonl")).unwrap();
    let answers = sandbox.json(&format!("predict m.vote {table} --proba"));
    assert_eq!(answers.len(), released.lines().count());
    for (now, then) in answers.iter().zip(released.lines()) {
        let then: Value = serde_json::from_str(then).unwrap();
        let shares = |row: &Value| {
            Value::from_iter(row["probabilities"].as_object().unwrap().values().cloned())
        };
        assert_eq!(now["prediction"], then["prediction"], "{name}");
        assert!(furthest(&shares(now), &shares(&then)) < 1e-5, "{name}: {now} {then}");
    }
}

/// It has `Yes` and `yes` as two classes, and took its dates for words.
#[test]
fn a_model_in_format_1_reads_its_columns_as_it_did() {
    let sandbox = Sandbox::new();
    let rows = "Male,2024-01-01\nmale,2024-01-01\nMALE,2024-01-02\nFemale,2024-01-03\n";
    sandbox.write("probe.csv", format!("sex,day\n{rows}"));
    assert_answers_as_saved(&sandbox, "spellings-1", "probe.csv");
}

const DATED_PROBE: &str = "size,colour,sold\n\
    2,RED,01/02/2024 08:00\n16,green,03/04/2024 13:30\n,blue,05/06/2024 22:00\n9,mauve,\n";

/// They have a category, and dates with the day first. The wide one has a subspace.
#[test]
fn models_in_format_2_still_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("probe.csv", DATED_PROBE);
    for method in METHODS {
        assert_answers_as_saved(&sandbox, &format!("{method}-2"), "probe.csv");
    }
    let line =
        |row: usize| (0..160).map(|column| ((row * column) % 7).to_string()).collect::<Vec<_>>();
    sandbox.write("wide.csv", (1..5).map(|row| line(row).join(",") + "\n").collect::<String>());
    assert_answers_as_saved(&sandbox, "wide-2", "wide.csv");
}

/// Format 3 changed the schema, for which one distance method stands for all. They have a category, and dates with the day first.
#[test]
fn models_in_format_3_still_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("probe.csv", DATED_PROBE);
    for name in ["forest-3", "knn-3"] {
        assert_answers_as_saved(&sandbox, name, "probe.csv");
        assert_eq!(sandbox.json("info m.vote")[0]["format"], 3);
    }
    sandbox.copy("../crates/vote-cli/tests/formats/regression-3.vote", "m.vote");
    let answers = sandbox.json("predict m.vote probe.csv --interval 0.8");
    let saved = include_str!("../formats/regression-3.jsonl").lines();
    assert_eq!(answers, Vec::from_iter(saved.map(|line| line.parse::<Value>().unwrap())));
}

#[test]
fn test_scores_a_labelled_table() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", format!("x,kind\n{}", "1,low\n9,high\n".repeat(10)));
    sandbox.write("test.csv", "kind,x\nlow,1\nLow,1\nlow,9\nhigh,9\nodd,9\n,1\n");
    sandbox.ok("train train.csv -o m.vote");
    let run = sandbox.ok("test m.vote test.csv --json");
    assert!(run.err.contains("\"odd\"") && run.err.contains("no label, such as row 7"));
    let expected = json!({
        "rows": 5, "accuracy": 0.6, "classes": ["high", "low", "odd"],
        "confusion": [[1, 0, 0], [1, 2, 0], [1, 0, 0]],
        "precision": {"high": 1.0 / 3.0, "low": 1.0, "odd": null},
        "recall": {"high": 1.0, "low": 2.0 / 3.0, "odd": 0.0},
        "class_auc": {"high": 0.75, "low": 5.0 / 6.0, "odd": null},
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&run.lines()[0][field], value, "{field}");
    }
    let report = sandbox.ok("test m.vote test.csv").out;
    assert!(
        report.contains("accuracy  60.0%")
            && report.contains("low    3     100.0%     66.7%   0.833")
    );
    sandbox.refused("test m.vote test.csv --mirrored", &["m.vote is a model"]);
    sandbox.refused("test m.vote test.csv --label x", &["\"x\" holds none of the labels"]);
}

#[test]
fn cv_goes_on_past_a_limit_and_prints_the_same_bytes_each_time() {
    let sandbox = Sandbox::new();
    let row = |row: usize| format!("{},c{}\n", row / 2, row / 2);
    sandbox.write("many.csv", String::from("x,kind\n") + &(0..402).map(row).collect::<String>());
    for format in ["", " --json"] {
        let command = format!("cv many.csv --method tvbc1,tree --folds 2{format}");
        let run = sandbox.ok(&command);
        assert!(run.err.contains("left out tvbc1") && run.out.contains("tree"));
        assert!(run.out.contains("recall") && !run.out.contains("seconds"));
        assert_eq!(run.out, sandbox.ok(&format!("{command} --threads 1")).out);
    }
    sandbox.refused("cv many.csv --method tvbc1", &["tvbc1", "to 200"]);
}

#[test]
fn a_table_or_a_model_may_come_on_standard_input() {
    let sandbox = shop();
    sandbox.ok("train shop.csv -o m.vote");
    for (command, input) in [
        ("train - -o other.vote", "shop.csv"),
        ("cv - --method tree", "shop.csv"),
        ("test m.vote -", "shop.csv"),
        ("predict m.vote -", "new.csv"),
        ("predict - new.csv", "m.vote"),
    ] {
        let stdin = std::fs::File::open(sandbox.path(input)).unwrap();
        let output = sandbox.command(command).stdin(stdin).output().unwrap();
        let from_file = sandbox.ok(&command.replacen(" -", &format!(" {input}"), 1));
        assert_eq!(String::from_utf8(output.stdout).unwrap(), from_file.out, "{command}");
    }
}

#[test]
fn doubts_name_the_option_that_settles_them() {
    let sandbox = Sandbox::new();
    sandbox.write("days.csv", "day,kind\n01/02/2024,a\n03/04/2024,A\n05/06/2024,b\n");
    sandbox.refused("train days.csv -o m.vote", &["01/02/2024", "--dates"]);
    assert!(sandbox.ok("train days.csv -o m.vote --dates day-first").err.contains("--as-typed"));
    sandbox.ok("train days.csv -o m.vote --dates day-first --as-typed");
    assert_eq!(sandbox.json("info m.vote")[0]["classes"], json!(["A", "a", "b"]));
}

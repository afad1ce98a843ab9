//! What a table's columns mean to a model.
#![cfg(feature = "models")]

use vote_core::Stream;
use vote_io::model::{Examples, Roles, Schema};
use vote_io::table::{DateOrder, Table, TableProblem};

fn table(text: &str) -> Table {
    Table::parse(text.as_bytes(), "t.csv", &Default::default()).unwrap()
}

fn schema(text: &str) -> Schema {
    Examples::new(&table(text), &Roles::default()).unwrap().schema().clone()
}

/// As text, in which NaN equals NaN.
fn encoded(schema: &Schema, text: &str) -> String {
    format!("{:?}", schema.encode(&table(text)).unwrap().rows().values())
}

fn labelled(labels: &[&str]) -> String {
    labels.iter().fold("x;label\n".to_owned(), |text, label| text + &format!("1.5;{label}\n"))
}

#[test]
fn spellings_of_one_label_are_one_class_spelled_as_it_mostly_is() {
    for labels in [
        ["yes", "Yes", "YES"],
        ["1", "1.0", "+1"],
        ["0", "-0,0", "0.000000000000000000e+00"],
        ["caf\u{e9}", "cafe\u{301}", "CAF\u{c9}"],
        ["old tea", "old  tea", "\u{ff4f}ld tea"],
    ] {
        let text = labelled(&[labels[1], labels[0], labels[2], labels[0]]);
        assert_eq!(schema(&text).classes, labels[..1]);
        let as_typed = Examples::as_typed(&table(&text), &Roles::default()).unwrap();
        assert_eq!(as_typed.schema().classes.len(), 3);
    }
    let different = ["-1", "1", "007", "7", "10", "9007199254740992", "9007199254740993", "1,000"];
    assert_eq!(schema(&labelled(&different)).classes, different);
}

#[test]
fn a_category_is_known_in_any_case_and_an_unseen_one_is_named() {
    let schema = schema("sex,label\nmale,a\nfemale,b\nmale,a\nfemale,b\n");
    let new = "n,sex\n1,Male\n2,FEMALE\n3,NA\n4,other\n5,none\n";
    assert_eq!(encoded(&schema, new), "[1.0, 0.0, NaN, NaN, NaN]");
    let unseen = &schema.encode(&table(new)).unwrap().unseen[0];
    assert_eq!(
        (&*unseen.column, &*unseen.value, unseen.line, unseen.cells),
        ("sex", "other", 5, 2)
    );
}

#[test]
fn arff_has_the_classes_that_it_declares_and_weighs_its_rows() {
    let text =
        "@relation r\n@attribute a real\n@attribute c {NA,a,A}\n@data\n1,NA\n2,a,{3}\n3,?\n4,A\n";
    let examples = Examples::new(&table(text), &Roles::default()).unwrap();
    assert_eq!(examples.schema().classes, ["A", "NA", "a"]);
    assert_eq!(examples.training().unwrap().weights().unwrap(), [1.0, 3.0, 1.0]);
}

#[test]
fn an_empty_column_is_not_asked_for_later() {
    assert_eq!(encoded(&schema("x,remarks,label\n1,,a\n2,,b\n"), "x\n3\n"), "[3.0]");
}

#[test]
fn libsvm_columns_meet_whichever_index_each_file_counts_from() {
    let from_one = "1 1:5 2:6 3:7\n0 2:1\n";
    let from_zero = "1 0:5 1:6 2:7\n0 1:1\n";
    for (trained, new) in [(from_one, from_zero), (from_zero, from_one), (from_zero, from_zero)] {
        assert_eq!(encoded(&schema(trained), new), "[5.0, 6.0, 7.0, 0.0, 1.0, 0.0]");
    }
    // Both count from 0, and one has nothing but zeros there.
    assert_eq!(encoded(&schema(from_zero), "1 1:6 2:7\n"), "[0.0, 6.0, 7.0]");
    assert_eq!(encoded(&schema("1 1:6 2:7\n0 1:1\n"), from_zero), "[6.0, 7.0, 1.0, 0.0]");
}

const STAMPS: &str = "at|label\n2023-01-02 03:00:00|a\n2024-05-19 18:45:00|b\n";

#[test]
fn a_timestamp_in_any_form_gives_its_instant_month_weekday_and_hour() {
    let schema = schema(STAMPS);
    let names: Vec<&str> = schema.features.iter().map(|feature| &*feature.name).collect();
    assert_eq!(names, ["at", "at (month)", "at (weekday)", "at (hour)"]);
    for stamp in [
        "2024-03-15 13:30",
        "2024-03-15T13:30:00.000Z",
        "2024/03/15 13:30:00 UTC",
        "15/03/2024 13:30",
        "3/15/24 1:30 PM",
        "15.03.2024 13:30",
        "15-Mar-2024 13:30",
        "March 15, 2024 1:30:00 pm",
        "Fri Mar 15 13:30:00 2024",
        "20240315T133000Z",
    ] {
        let text = format!("n|at\n1|{stamp}\n2|\n");
        let expected = "[1710509400.0, 3.0, 5.0, 13.5, NaN, NaN, NaN, NaN]";
        assert_eq!(encoded(&schema, &text), expected, "{stamp}");
    }
    let abroad = encoded(&schema, "n|at\n1|2024-03-15T15:30+02:00\n");
    assert_eq!(abroad, "[1710509400.0, 3.0, 5.0, 15.5]");
}

#[test]
fn times_of_day_are_hours_but_versions_and_scores_are_categories() {
    let text =
        "at,version,score,label\n09:30,1.2.10,1:0,a\n17:15,1.3.11,2:1,b\n09:30,1.2.10,1:0,a\n";
    assert_eq!(encoded(&schema(text), text), "[9.5, 0.0, 0.0, 17.25, 1.0, 1.0, 9.5, 0.0, 0.0]");
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    let doubtful = "at,label\n01/02/2024,a\n03/04/2024,b\n";
    let error = Examples::new(&table(doubtful), &Roles::default()).unwrap_err();
    assert!(matches!(error.problem, TableProblem::AmbiguousDate { line: 2, .. }));
    assert!(schema(STAMPS).encode(&table(doubtful)).is_err());

    let month = |schema: &Schema| schema.encode(&table(doubtful)).unwrap().rows().row(0)[1];
    assert_eq!(month(&schema(&format!("{doubtful}25/12/2024,a\n"))), 2.0);
    assert_eq!(month(&schema(&format!("{doubtful}12/25/2024,a\n"))), 1.0);
    let told = table(doubtful).with_date_order(DateOrder::MonthFirst);
    assert_eq!(month(Examples::new(&told, &Roles::default()).unwrap().schema()), 1.0);

    let stray = format!("at,label\n{}soon,b\n", "2024-01-01,a\n".repeat(20));
    let error = Examples::new(&table(&stray), &Roles::default()).unwrap_err().to_string();
    assert!(error.contains("row 22, column \"at\": \"soon\" is not a date"), "{error}");
}

/// Whether a table is refused whose rows `row` makes from their number and three normal draws.
fn holds_measurements(rows: u64, row: impl Fn(u64, [f64; 3]) -> ([f64; 2], f64)) -> bool {
    let mut stream = Stream::new(0, 0);
    let line = |number| {
        let ([x, y], label) = row(number, [(); 3].map(|()| stream.normal()));
        format!("{x},{y},{}\n", label.round())
    };
    let table = table(&("x,y,target\n".to_owned() + &(0..rows).map(line).collect::<String>()));
    let insisted = Roles { categorical: vec!["target".to_owned()], ..Roles::default() };
    assert!(Examples::new(&table, &insisted).is_ok());
    let outcome = Examples::new(&table, &Roles::default());
    outcome.is_err_and(|error| matches!(error.problem, TableProblem::Measurements { .. }))
}

#[test]
fn whole_measurements_are_refused_but_numbered_classes_are_not() {
    let unrelated_grams = |_, [x, y, z]: [f64; 3]| ([x, y], 3000.0 + 500.0 * z);
    let ages = |_, [x, y, z]: [f64; 3]| ([x, y], 50.0 + 8.0 * x + 8.0 * z);
    assert!(holds_measurements(400, unrelated_grams) && holds_measurements(5000, ages));

    let product = |class: u64, [x, y, _]: [f64; 3]| {
        let mut own = Stream::new(1, class);
        ([own.normal() + 0.2 * x, own.normal() + 0.2 * y], own.below(1 << 30) as f64)
    };
    let in_order =
        |row: u64, [x, y, _]: [f64; 3]| ([(row / 3) as f64 + 0.3 * x, y], (row / 3) as f64);
    let grades = |_, [x, y, z]: [f64; 3]| ([x, y], 20.0 + 3.0 * x + 3.0 * z);
    assert!(!holds_measurements(6000, |row, noise| product(row / 2, noise)));
    assert!(!holds_measurements(6000, in_order) && !holds_measurements(2000, grades));
}

//! A table's spelling is settled from the columns that are used, and a model keeps it.
#![cfg(feature = "models")]

use vote_io::model::{Examples, Finding, Roles, Schema};
use vote_io::table::{Table, TableProblem};

fn table(text: &str) -> Table {
    Table::parse(text.as_bytes(), "t.csv", &Default::default()).unwrap()
}

fn examples(text: &str) -> Examples {
    Examples::new(&table(text), &Roles::default()).unwrap()
}

/// A table whose column `x` has `cell` of each of 0 to 39.
fn column(cell: impl Fn(usize) -> String) -> String {
    let rows = (0..40).map(|row| format!("{}|{}|{}\n", cell(row), row % 7, row % 2));
    String::from("x|other|label\n") + &String::from_iter(rows)
}

fn first_values(text: &str) -> Vec<f64> {
    let examples = examples(text);
    examples.training().unwrap().rows().iter().map(|row| row[0]).take(3).collect()
}

fn findings(text: &str) -> Vec<Finding> {
    examples(text).remarks().iter().map(|remark| remark.finding.clone()).collect()
}

fn first_of(schema: &Schema, text: &str) -> f64 {
    schema.encode(&table(text)).unwrap().rows().values()[0]
}

#[test]
fn only_columns_of_numbers_that_are_used_show_the_decimal_mark() {
    let text = "x|tags|host|price|label\n18.948|1,2|192.168.100.101|1,5|a\n17.001|none|10.100.100.101|2|b\n";
    let roles = Roles { ignore: vec!["price".into()], ..Roles::default() };
    let without_price = Examples::new(&table(text), &roles).unwrap();
    assert_eq!(without_price.training().unwrap().rows().values()[0], 18.948);
    assert_eq!(first_values(text)[0], 18948.0);
}

#[test]
fn other_rows_never_change_a_value() {
    let trained = examples("price;rate;class\n1.100;1,5;dear\n12;2;cheap\n");
    let schema = trained.schema();
    for below in ["", "7;1,5\n"] {
        assert_eq!(first_of(schema, &format!("price;rate\n3.250;2\n{below}")), 3250.0);
    }
    let error = schema.encode(&table("price;rate\n3.250;2\n7;1.5\n")).unwrap_err();
    assert!(matches!(error.problem, TableProblem::Respelled { line: 2, is_date: false, .. }));
    assert_eq!(first_of(schema, "price,rate\n3.250,2\n7,1.5\n"), 3.25);

    let trained = examples("at,label\n25/12/2024,a\n01/03/2024,b\n");
    let error = trained.schema().encode(&table("n,at\n1,01/02/2024\n2,12/25/2024\n")).unwrap_err();
    assert!(matches!(error.problem, TableProblem::Respelled { line: 2, is_date: true, .. }));
}

#[test]
fn one_unit_beside_every_number_is_passed_over() {
    for form in ["{}.5 kg", "{},5m2", "USD {}.50", "R$ {},50", "{}.5 ₽", "Rs. {}.5", "{}.5°C"] {
        let text = column(|row| form.replace("{}", &row.to_string()));
        assert_eq!(first_values(&text), [0.5, 1.5, 2.5], "{form}");
    }
    let days = column(|row| format!("{} day{}", row % 30, if row == 1 { "" } else { "s" }));
    assert_eq!(first_values(&days), [0.0, 1.0, 2.0]);
    for form in ["A{}", "SKU {}", "iOS 4.{}", "v1.{}", "{}-50", "{}+"] {
        let text = column(|row| form.replace("{}", &(row / 4).to_string()));
        assert_eq!(examples(&text).schema().features[0].categories.len(), 10, "{form}");
    }
}

#[test]
fn every_column_that_is_not_learned_from_is_named() {
    let mixed = Finding::MixedUnits { usual: "kg".into(), text: "1 lb".into(), line: 3 };
    let errors = Finding::SheetErrors { text: "#DIV/0!".into(), line: 2, cells: 10 };
    let cases: [(&dyn Fn(usize) -> String, Finding); 8] = [
        (&|row| format!("name{row}"), Finding::Identifier),
        (&|row| format!("it came {} days late, and broken", row % 30), Finding::FreeText),
        (&|row| format!("{}A", 1000 + row), Finding::Identifier),
        (&|_| String::new(), Finding::Empty),
        (&|_| "7".into(), Finding::Constant),
        (&|row| format!("{row} {}", ["kg", "lb"][row % 2]), mixed),
        (&|row| format!("{:03}", row % 9 + 1), Finding::LeadingZeros("001".into())),
        (&|row| if row % 4 == 0 { "#DIV/0!".into() } else { row.to_string() }, errors),
    ];
    for (cell, finding) in cases {
        assert_eq!(findings(&column(cell)), [finding]);
    }
}

#[test]
fn a_column_that_has_changed_its_unit_or_is_empty_is_named() {
    let said = |trained: &str, new: &str| {
        let [trained, new] =
            [trained, new].map(|form| column(|row| form.replace("{}", &row.to_string())));
        match examples(&trained).schema().encode(&table(&new)) {
            Ok(encoded) => {
                String::from_iter(encoded.remarks.iter().map(|it| format!("warning: {it}")))
            }
            Err(error) => error.to_string(),
        }
    };
    assert_eq!(said("{}.5 kg", "{}KG"), "");
    assert!(said("{}.5 mW", "{} MW").contains("is in \"MW\""));
    assert!(said("{}.5 kg", "{}").starts_with("warning: column \"x\" has lost the unit \"kg\""));
    assert!(said("{}.5 kg", "{} lb").starts_with("t.csv: column \"x\" is in \"lb\""));
    assert!(said("{}%", "0.{}").starts_with("warning: column \"x\" has lost the percent sign"));
    assert!(said("{}%", "{}").starts_with("t.csv: column \"x\" has lost the percent sign"));
    assert!(said("{}", "{}%").starts_with("t.csv: column \"x\" has a percent sign"));
    assert!(said("{}", "").starts_with("warning: column \"x\" is empty"));
}

#[test]
fn months_short_years_and_lap_times_are_instants() {
    let trained = examples("at|label\n1950-01-02 03:00|a\n2024-05-19|b\n");
    let instant = |cell: &str| first_of(trained.schema(), &format!("at|n\n{cell}|1\n"));
    for (cell, same) in [
        ("2003-12", "2003-12-01"),
        ("Dec-2003", "2003-12-01"),
        ("12/2003", "2003-12-01"),
        ("Dec-03", "2003-12-01"),
        ("15-Mar-65", "1965-03-15"),
        ("15-Mar-29", "2029-03-15"),
        ("21 Sept 2021", "2021-09-21"),
        ("Sept. 3rd, 2021", "2021-09-03"),
    ] {
        assert_eq!(instant(cell), instant(same), "{cell}");
    }
    let due = examples("at|label\n2025-01-02|a\n2044-05-19|b\n");
    assert_eq!(first_of(due.schema(), "at|n\n15-Mar-35|1\n"), instant("2035-03-15"));
    assert_eq!(first_values(&column(|row| format!("1:{row:02}.5")))[0], 60.5 / 3600.0);
    let seasons = column(|row| format!("20{:02}-{:02}", row / 2, row / 2 + 1));
    assert_eq!(examples(&seasons).schema().features[0].categories.len(), 20);
}

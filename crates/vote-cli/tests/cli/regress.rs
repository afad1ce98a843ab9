use serde_json::Value;

use crate::sandbox::*;

/// `price` is 3 for each unit of `size`, and 50 more in red.
fn with_prices() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |row: usize| {
        let (size, is_red) = (row * 37 % 200, row.is_multiple_of(3));
        let price = 3.0 * size as f64 + 50.0 * f64::from(is_red) + (row % 7) as f64 / 4.0;
        format!(
            "{size},{},2024-{:02}-01,${price}\n",
            if is_red { "red" } else { "blue" },
            row % 11 + 1
        )
    };
    sandbox.write(
        "prices.csv",
        "size,colour,sold,price\n".to_owned() + &String::from_iter((0..600).map(row)),
    );
    sandbox
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_measurement_is_regressed_scored_bounded_and_explained() {
    let sandbox = with_prices();
    assert!(sandbox.ok("train prices.csv -o m.vote").err.contains("so it is regressed"));
    let test = &sandbox.json("test m.vote prices.csv")[0];
    assert!(
        number(&test["r2"]) > 0.99 && number(&test["mae"]) < number(&test["mean"]["mae"]) / 10.0
    );

    sandbox.write("new.csv", "size,colour,sold\n150,red,2024-05-01\n");
    let row = &sandbox.json("predict m.vote new.csv --interval 0.9 --explain")[0];
    let [low, answer, high] = ["low", "prediction", "high"].map(|key| number(&row[key]));
    assert!(low < answer && answer < high && (answer - 500.0).abs() < 15.0, "{row}");
    let parts = row["contributions"].as_object().unwrap();
    assert!(
        (number(&row["baseline"]) + parts.values().map(number).sum::<f64>() - answer).abs() < 1e-6
    );
    let written = sandbox.ok("predict m.vote new.csv --interval 0.9 --explain").out;
    assert!(written.starts_with(&format!(
        "prediction,low,high,baseline,by_size,by_colour,by_sold\n{answer},"
    )));
    sandbox.refused("predict m.vote new.csv --proba", &["--proba is for classes"]);
    sandbox.refused("predict m.vote new.csv --interval 90", &["--interval is 90"]);
}

#[test]
fn the_choice_can_be_overruled_and_distance_methods_only_classify() {
    let sandbox = with_prices();
    let compared = sandbox.json("cv prices.csv");
    assert_eq!(
        Vec::from_iter(compared.iter().map(|line| &line["method"])),
        ["forest", "tree", "mean"]
    );
    assert!(number(&compared[0]["r2"]) > 0.98 && number(&compared[2]["r2"]) <= 0.0);
    sandbox.refused(
        "train prices.csv -o m.vote --method knn",
        &["knn only classifies", "--categorical"],
    );
    assert!(sandbox.ok("train prices.csv -o m.vote --categorical price").out.contains("classes"));
    sandbox
        .refused("predict m.vote prices.csv --interval 0.9", &["--interval is for measurements"]);

    sandbox.write("stars.csv", "x,stars\n1,1\n2,1\n3,4\n4,4\n");
    let run = sandbox.ok("train stars.csv -o m.vote --regress --method tree --k 3");
    assert!(run.err.contains("--k does nothing here"));
    assert_eq!(sandbox.ok("info m.vote --rules").out, "if x <= 2.5 or missing: 1\nelse: 4\n");
}

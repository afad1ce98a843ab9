//! The default forest's probabilities and regression, by cross-validation.

use std::f64::consts::PI;

use anyhow::{Context, Result};
use serde_json::json;
use vote_core::{Progress, Rows, Stream};
use vote_io::model::{Examples, Roles};
use vote_io::table::Table;
use vote_jobs::classify::{Settings, Training, cross_validated_errors, cross_validated_scores};

use super::report::Report;
use crate::datasets::in_repository;

const FOLDS: usize = 5;
const GENERATED_ROWS: usize = 2000;

pub(super) fn run(report: &mut Report) -> Result<()> {
    probabilities(report)?;
    regression(report)
}

fn probabilities(report: &mut Report) -> Result<()> {
    let mut rows = vec![vec![String::new(), "log loss".to_owned()]];
    let mut results = Vec::new();
    for name in ["flare_solar", "iris", "liver", "svmguide3"] {
        let path = in_repository("datasets/tables").join(format!("{name}.csv"));
        let examples = Examples::new(&Table::read(path, &Default::default())?, &Roles::default())?;
        let (training, settings) = (examples.training()?, Settings::default());
        let loss =
            cross_validated_scores(&training, &settings, FOLDS, Progress::default())?.log_loss;
        // Tracked figures are percentages that must not fall: here, the true class's geometric mean.
        report.accuracies.insert(format!("forests/likelihood/{name}"), 100.0 * (-loss).exp());
        rows.push(vec![name.to_owned(), format!("{loss:.4}")]);
        results.push(json!({"task": name, "log_loss": loss}));
    }
    report.table("A forest's probabilities", "On bundled tables. Lower is better.", &rows);
    Ok(report.record("probabilities", results)?)
}

fn regression(report: &mut Report) -> Result<()> {
    const WIDTH: usize = 10;
    let mut rows = vec![vec![String::new(), "R2".to_owned(), "RMSE".to_owned()]];
    let mut results = Vec::new();
    for (name, noise) in [("friedman", 1.0), ("noisy-friedman", 5.0)] {
        let mut stream = Stream::new(0, 0);
        let values: Vec<f64> =
            (0..GENERATED_ROWS * WIDTH).map(|_| stream.uniform(0.0, 1.0)).collect();
        let measure = |row| friedman(row) + noise * stream.normal();
        let labels: Vec<f64> = values.chunks(WIDTH).map(measure).collect();
        let training = Training::measured(Rows::new(&values, WIDTH)?, &labels)?;
        let errors =
            cross_validated_errors(&training, &Settings::default(), FOLDS, Progress::default())?;
        let r2 = errors.r2.context("the generated labels are all alike")?;
        report.accuracies.insert(format!("forests/r2/{name}"), 100.0 * r2);
        rows.push(vec![name.to_owned(), format!("{r2:.4}"), format!("{:.3}", errors.rmse)]);
        results.push(json!({"task": name, "errors": errors}));
    }
    let text =
        "On Friedman's first function, with five idle columns and noise of deviation 1 or 5.";
    report.table("A forest's regression", text, &rows);
    Ok(report.record("regression", results)?)
}

/// Friedman's first function: an interaction, a curve and two slopes.
fn friedman(x: &[f64]) -> f64 {
    10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4]
}

//! `cargo xtask history`: the results of `bench` over many commits, with a chart.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::bench::{Results, default_results};
use crate::plot::{BLACK, BLUE, Plot, Point};

const PANEL: Point = [300.0, 170.0];
const COLUMNS: usize = 4;
const PAGE: &str = "# Benchmark history\n\nMillions of instructions for each hot path, and the mean of the \
    accuracies of `cargo xtask eval`, commit by commit. `history.jsonl` has every figure.\n\n![The chart](history.svg)\n";

/// Add the last results of bench to a history, and draw its chart
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where history.jsonl, history.svg and README.md are kept
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The results to add [default: target/bench/results.json]
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let newest = Results::read(&args.results.clone().unwrap_or_else(default_results))?;
    let [log, picture, page] =
        ["history.jsonl", "history.svg", "README.md"].map(|name| args.folder.join(name));
    fs::create_dir_all(&args.folder)?;
    writeln!(
        File::options().create(true).append(true).open(&log)?,
        "{}",
        serde_json::to_string(&newest)?
    )?;
    let history: Result<Vec<Results>, _> =
        fs::read_to_string(&log)?.lines().map(serde_json::from_str).collect();
    fs::write(&picture, chart(&history.with_context(|| log.display().to_string())?))?;
    if !page.exists() {
        fs::write(page, PAGE)?;
    }
    println!("drew {}", picture.display());
    Ok(())
}

fn chart(history: &[Results]) -> String {
    let mut series = BTreeMap::<&str, Vec<Point>>::new();
    for (number, results) in history.iter().enumerate() {
        let counts =
            results.instructions.iter().map(|(name, &count)| (name.as_str(), count as f64 / 1e6));
        for (name, value) in counts.chain(results.mean_accuracy().map(|mean| ("accuracy, %", mean)))
        {
            series.entry(name).or_default().push([number as f64, value]);
        }
    }
    let [width, height] =
        [COLUMNS as f64 * PANEL[0], series.len().div_ceil(COLUMNS) as f64 * PANEL[1]];
    let place = |(number, (name, points)): (usize, (&str, Vec<Point>))| {
        let [x, y] = [(number % COLUMNS) as f64 * PANEL[0], (number / COLUMNS) as f64 * PANEL[1]];
        format!("<g transform='translate({x} {y})'>{}</g>", panel(name, &points, history).svg())
    };
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif'>\
         <rect width='100%' height='100%' fill='white'/>{}</svg>",
        series.into_iter().enumerate().map(place).collect::<String>()
    )
}

fn panel(name: &str, points: &[Point], history: &[Results]) -> Plot {
    let values = || points.iter().map(|point| point[1]);
    // With room around them, so that a change of no account looks like none.
    let (low, high) =
        (0.95 * values().fold(f64::MAX, f64::min), 1.05 * values().fold(0.0, f64::max));
    let last = history.len() - 1;
    let commits =
        [0, last].map(|number| (number as f64, history[number].commit.chars().take(7).collect()));
    let levels =
        [low, high].map(|level| (level, format!("{level:.0$}", usize::from(high < 100.0))));
    let margin = 0.1 * last.max(1) as f64;
    let mut plot = Plot::new(PANEL, [-margin, low], [last as f64 + margin, high])
        .with_axes(["", ""], [&commits, &levels]);
    plot.label([last as f64 / 2.0, high - 0.03 * (high - low)], name, BLACK);
    plot.line(points, 1.5, BLUE);
    plot.dots(points.iter().copied(), 2.0, BLUE);
    plot
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_adds_a_line_and_a_point() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        for count in [1000, 2000] {
            let results = format!(
                r#"{{"commit": "c", "instructions": {{"<b>": {count}}}, "accuracies": {{}}}}"#
            );
            fs::write(path("new.json"), results).unwrap();
            run(&Args { folder: folder.path().into(), results: Some(path("new.json")) }).unwrap();
        }
        let [log, chart] =
            ["history.jsonl", "history.svg"].map(|name| fs::read_to_string(path(name)).unwrap());
        assert_eq!((log.lines().count(), chart.matches("h0").count()), (2, 2));
        assert!(chart.contains("&lt;b&gt;"));
    }
}

use std::borrow::Cow;
use std::io::{BufWriter, Write};

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value};
use vote_jobs::classify::{Explanation, Model};
use vote_jobs::table::csv_cell;
use vote_jobs::{Progress, Rows, Watch};

use crate::console::{Console, json_line};
use crate::tables::{Applied, tell_encoding};

/// Predict a class or a measurement for each row of a table, as CSV
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote predict flowers.vote new.csv --keep id --proba > answers.csv\n  vote predict prices.vote new.csv --interval 0.9 --explain"
)]
pub(crate) struct Args {
    /// Columns to copy to the output
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    keep: Vec<String>,
    /// Add each class's probability
    #[arg(long)]
    proba: bool,
    /// Add bounds that hold about this share of new measurements, such as 0.9
    #[arg(long, value_name = "SHARE")]
    interval: Option<f64>,
    /// Add a baseline and each column's contribution, which add up to the measurement or to the probability of the class
    #[arg(long)]
    explain: bool,
    /// Print one JSON object for each row
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    applied: Applied,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch) -> Result<()> {
    const NUMBERS_AT_ONCE: usize = 1 << 22;
    const ROWS_AT_ONCE: usize = 1 << 16;
    let (model, table) = args.applied.open(console)?;
    let schema = model.schema();
    ensure!(
        !(args.proba && schema.is_regression()),
        "--proba is for classes, and this model gives measurements; try --interval 0.9"
    );
    ensure!(
        args.interval.is_none() || schema.is_regression(),
        "--interval is for measurements, and this model gives classes; try --proba"
    );
    let kept: Vec<usize> =
        args.keep.iter().map(|name| table.column(name)).collect::<Result<_, _>>()?;
    let encoded = schema.encode(&table)?;
    tell_encoding(console, &model, &table, &encoded);

    let added = added_names(args, &model);
    let kept_names = || kept.iter().map(|&column| table.name(column));
    if let Some(name) = kept_names().find(|name| added.iter().any(|own| own == name)) {
        bail!(
            "{}: the column \"{name}\" cannot be kept, since the output has one of that name",
            table.path().display()
        );
    }
    // Written with the first answers, so that a refusal prints nothing.
    let mut heading = (!args.json).then(|| {
        Vec::from_iter(kept_names().chain(added.iter().map(String::as_str)).map(csv_cell)).join(",")
    });

    let (mut out, mut rows) = (BufWriter::new(std::io::stdout()), 0..table.rows());
    let stage = watch.progress.stage("predicting", table.rows())?;
    let numbers_a_row = schema.classes.len() + if args.explain { schema.features.len() } else { 1 };
    for block in encoded.rows().blocks((NUMBERS_AT_ONCE / numbers_a_row).min(ROWS_AT_ONCE)) {
        let answers = Answers::of(block, &model, args, stage.nested())?;
        console.suspend(|| {
            heading.take().map_or(Ok(()), |heading| writeln!(out, "{heading}"))?;
            for (at, row) in (0..block.len()).zip(&mut rows) {
                let cells = kept.iter().map(|&column| table.cell(row, column));
                let line = match args.json {
                    true => json_line(&answers.json(at, kept_names().zip(cells)))?,
                    false => answers.csv(at, cells),
                };
                writeln!(out, "{line}")?;
            }
            out.flush()
        })?;
        stage.advance(block.len())?;
    }
    Ok(())
}

/// The columns or keys that follow those that are kept.
fn added_names(args: &Args, model: &Model) -> Vec<String> {
    let schema = model.schema();
    let group =
        |key: &str, columns: Vec<String>| if args.json { vec![key.to_owned()] } else { columns };
    let mut names = vec!["prediction".to_owned()];
    if args.proba {
        names.extend(group(
            "probabilities",
            schema.classes.iter().map(|class| format!("p_{class}")).collect(),
        ));
    }
    if args.interval.is_some() {
        names.extend(["low", "high"].map(String::from));
    }
    if args.explain {
        names.push("baseline".to_owned());
        names.extend(group(
            "contributions",
            schema.by_columns(&[]).map(|(column, _)| format!("by_{column}")).collect(),
        ));
    }
    names
}

/// Those for a block of rows. What was not asked for is empty.
struct Answers<'a> {
    model: &'a Model,
    classes: Vec<u32>,
    probabilities: Vec<f32>,
    estimates: Vec<f64>,
    intervals: Vec<[f64; 2]>,
    explanations: Vec<Explanation>,
}

impl<'a> Answers<'a> {
    fn of(rows: Rows, model: &'a Model, args: &Args, progress: Progress) -> Result<Self> {
        let explanations = if args.explain { model.explain(rows)? } else { Vec::new() };
        let (classes, probabilities, estimates, intervals) = Default::default();
        let none = Self { model, classes, probabilities, estimates, intervals, explanations };
        if model.schema().is_regression() {
            let estimates = model.estimate(rows, progress)?;
            let intervals =
                args.interval.map(|share| model.intervals(&estimates, share)).transpose()?;
            return Ok(Self { estimates, intervals: intervals.unwrap_or_default(), ..none });
        }
        let given = if args.proba {
            model.probabilities(rows, progress)?
        } else {
            model.predict_all(rows, progress)?
        };
        Ok(Self { classes: given.classes, probabilities: given.probabilities, ..none })
    }

    fn class(&self, row: usize) -> Option<&str> {
        self.classes.get(row).map(|&class| self.model.schema().classes[class as usize].as_str())
    }

    /// As text, so that 0.97 is not widened to 0.9700000286102295.
    fn probabilities(&self, row: usize) -> impl Iterator<Item = String> {
        let classes = self.model.schema().classes.len();
        let own = self.probabilities.get(row * classes..(row + 1) * classes).unwrap_or_default();
        own.iter().map(|&share| {
            if share > 0.0 && share < 1e-5 { format!("{share:e}") } else { share.to_string() }
        })
    }

    fn contributions(&self, own: &Explanation) -> impl Iterator<Item = (&str, f64)> {
        Vec::from_iter(self.model.schema().by_columns(&own.contributions)).into_iter()
    }

    fn csv<'b>(&self, row: usize, kept: impl Iterator<Item = Cow<'b, str>>) -> String {
        let class = self.class(row).map(|class| csv_cell(class).into_owned());
        let texts = kept.map(|cell| csv_cell(&cell).into_owned()).chain(class);
        let explained = self.explanations.get(row).into_iter().flat_map(|own| {
            [own.baseline].into_iter().chain(self.contributions(own).map(|(_, part)| part))
        });
        let bounds = self.intervals.get(row).into_iter().flatten();
        let numbers = self.estimates.get(row).into_iter().chain(bounds).copied().chain(explained);
        let cells =
            texts.chain(self.probabilities(row)).chain(numbers.map(|number| number.to_string()));
        Vec::from_iter(cells).join(",")
    }

    fn json<'b>(&self, row: usize, kept: impl Iterator<Item = (&'b str, Cow<'b, str>)>) -> Value {
        let mut object =
            Value::from(Map::from_iter(kept.map(|(name, cell)| (name.to_owned(), cell.into()))));
        object["prediction"] =
            self.class(row).map_or_else(|| self.estimates[row].into(), Value::from);
        if !self.probabilities.is_empty() {
            let shares = self.probabilities(row).map(|share| share.parse::<f64>().ok());
            object["probabilities"] = self.model.schema().classes.iter().zip(shares).collect();
        }
        if let Some(&[low, high]) = self.intervals.get(row) {
            (object["low"], object["high"]) = (low.into(), high.into());
        }
        if let Some(own) = self.explanations.get(row) {
            object["baseline"] = own.baseline.into();
            object["contributions"] = self.contributions(own).collect();
        }
        object
    }
}

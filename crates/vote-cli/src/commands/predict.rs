use std::io::{BufWriter, Write};

use anyhow::{Result, bail};
use serde_json::{Map, Value};
use vote_jobs::Watch;
use vote_jobs::table::csv_cell;

use crate::console::{Console, json_line};
use crate::tables::{Applied, tell_encoding};

/// Predict a label for each row of a table, as CSV
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  vote predict flowers.vote new.csv --keep id --proba > answers.csv"
)]
pub(crate) struct Args {
    /// Columns to copy to the output
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    keep: Vec<String>,
    /// Add each class's share of the vote
    #[arg(long)]
    proba: bool,
    /// Print one JSON object for each row
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    applied: Applied,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch) -> Result<()> {
    let (model, table) = args.applied.open(console)?;
    let classes = &model.schema().classes;
    let kept: Vec<usize> =
        args.keep.iter().map(|name| table.column(name)).collect::<Result<_, _>>()?;
    let encoded = model.schema().encode(&table)?;
    tell_encoding(console, &model, &table, &encoded);

    let mut added = vec!["prediction".to_owned()];
    match (args.proba, args.json) {
        (false, _) => {}
        (true, true) => added.push("probabilities".to_owned()),
        (true, false) => added.extend(classes.iter().map(|class| format!("p_{class}"))),
    }
    let kept_names = || kept.iter().map(|&column| table.name(column));
    if let Some(name) = kept_names().find(|name| added.iter().any(|own| own == name)) {
        bail!(
            "{}: the column \"{name}\" cannot be kept, since the output has one of that name",
            table.path().display()
        );
    }
    let mut out = BufWriter::new(std::io::stdout());
    if !args.json {
        writeln!(
            out,
            "{}",
            kept_names()
                .chain(added.iter().map(String::as_str))
                .map(csv_cell)
                .collect::<Vec<_>>()
                .join(",")
        )?;
    }

    let stage = watch.progress.stage("predicting", table.rows())?;
    let mut rows = 0..table.rows();
    const SHARES_AT_ONCE: usize = 1 << 22;
    const ROWS_AT_ONCE: usize = 1 << 16;
    for block in encoded.rows().blocks((SHARES_AT_ONCE / classes.len()).min(ROWS_AT_ONCE)) {
        let answers = match args.proba {
            true => model.probabilities(block, stage.nested())?,
            false => model.predict_all(block, stage.nested())?,
        };
        let mut shares = answers.probabilities.chunks(classes.len());
        console.suspend(|| {
            for (&answer, row) in answers.classes.iter().zip(&mut rows) {
                let cells = kept
                    .iter()
                    .map(|&column| table.cell(row, column))
                    .chain([classes[answer as usize].as_str().into()]);
                // Through text, so that 0.97 is not widened to 0.9700000286102295.
                let shares = shares.next().into_iter().flatten().map(f32::to_string);
                let line = if args.json {
                    let mut object: Map<_, _> = kept_names()
                        .chain(["prediction"])
                        .map(String::from)
                        .zip(cells.map(Value::from))
                        .collect();
                    if args.proba {
                        let shares =
                            classes.iter().zip(shares.map(|share| share.parse::<f64>().ok()));
                        object.insert("probabilities".into(), shares.collect());
                    }
                    json_line(&object)?
                } else {
                    cells
                        .map(|cell| csv_cell(&cell).into_owned())
                        .chain(shares)
                        .collect::<Vec<_>>()
                        .join(",")
                };
                writeln!(out, "{line}")?;
            }
            out.flush()
        })?;
        stage.advance(block.len())?;
    }
    Ok(())
}

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::{Map, Value};
use vote_core::classify::winner;
use vote_io::model::Model;
use vote_io::table::csv_cell;

use crate::console::{Console, counted, json_line};
use crate::methods::{Method, MethodName, with_method};
use crate::tables::Reading;

/// Predict a label for each row of a table, as CSV
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  vote predict flowers.vote new.csv --keep id --proba > answers.csv"
)]
pub(crate) struct Args {
    model: PathBuf,
    /// Its columns are matched to the model's by name
    table: PathBuf,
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
    reading: Reading,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<()> {
    with_method!(MethodName::saved_in(&args.model)?, C => predict(args, &Model::<C>::open(&args.model)?, console))
}

fn predict<C: Method>(args: &Args, model: &Model<C>, console: &Console) -> Result<()> {
    let (table, classes) = (args.reading.read(console, &args.table)?, &model.schema().classes);
    let kept: Vec<usize> =
        args.keep.iter().map(|name| table.column(name)).collect::<Result<_, _>>()?;
    let encoded = model.schema().encode(&table)?;
    if encoded.by_position {
        console.note("the columns were matched by position, for want of names");
    }
    if encoded.unseen_categories > 0 {
        console.warn(format_args!(
            "{} held a category not seen in training, which counts as missing",
            counted(encoded.unseen_categories, "cell")
        ));
    }
    if C::FILLS_MISSING && encoded.missing() > 0 {
        console.note(format_args!(
            "filled {} with the training mean",
            counted(encoded.missing(), "missing value")
        ));
    }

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
            args.table.display()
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

    let (bar, mut rows) = (console.bar("predicting", table.rows()), 0..table.rows());
    for block in encoded.rows().blocks(((1 << 22) / classes.len()).min(1 << 16)) {
        let shares = if args.proba { model.classifier().probabilities(block)? } else { Vec::new() };
        let answers = if args.proba {
            shares.chunks(classes.len()).map(winner).collect()
        } else {
            model.classifier().predict_all(block)?
        };
        let mut shares = shares.chunks(classes.len());
        bar.suspend(|| {
            for (answer, row) in answers.into_iter().zip(&mut rows) {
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
        bar.inc(block.len() as u64);
    }
    Ok(())
}

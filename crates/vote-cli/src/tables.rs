//! The options for reading tables, and saying what was made of them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use vote_jobs::classify::{self, Encoded, Examples, Goal, Model, Remark, Roles};
use vote_jobs::table::{DateOrder, Decimal, Encoding, Table, TableOptions};
use vote_jobs::{Error, Source};

use crate::console::{Console, counted};

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Reading tables")]
pub(crate) struct Reading {
    /// The encoding of text that is not UTF-8 and has no byte-order mark, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Whether the first row holds names [default: decided from the rows]
    #[arg(long, value_name = "yes|no", hide_possible_values = true, value_parser = clap::builder::BoolishValueParser::new())]
    header: Option<bool>,
    /// The decimal mark [default: decided from the cells]
    #[arg(long, value_name = "MARK")]
    decimal: Option<Mark>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

/// The options for a table that a model learns from or answers.
#[derive(clap::Args)]
pub(crate) struct WithDates {
    #[command(flatten)]
    reading: Reading,
    /// Which comes first in a date such as 01/02/2024 [default: decided from the cells]
    #[arg(long, value_name = "ORDER")]
    dates: Option<Order>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    DayFirst,
    MonthFirst,
}

/// A model, and a table for it to answer.
#[derive(clap::Args)]
pub(crate) struct Applied {
    /// A model that `train` wrote
    model: PathBuf,
    /// Its columns are matched to the model's by name; - is standard input
    table: PathBuf,
    #[command(flatten)]
    reading: WithDates,
}

/// A table to learn from.
#[derive(clap::Args)]
pub(crate) struct Labelled {
    /// CSV or other delimited text, a spreadsheet, Parquet, JSON Lines, ARFF, LIBSVM or npy; - is standard input
    pub(crate) table: PathBuf,
    /// The column to predict [default: the last]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Columns to take as categories, though they look like numbers or dates; the label may be one
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    categorical: Vec<String>,
    /// Take the label for a measurement, whatever it looks like [default: decided from the rows]
    #[arg(long)]
    regress: bool,
    /// Keep apart categories and labels that differ only in case or in a number's form
    #[arg(long)]
    as_typed: bool,
    #[command(flatten)]
    reading: WithDates,
}

pub(crate) fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(name.as_bytes())
        .ok_or("not an encoding; try windows-1252, utf-16le or shift_jis")
}

impl Reading {
    pub(crate) fn options(&self) -> TableOptions {
        let decimal = self.decimal.map(|mark| match mark {
            Mark::Point => Decimal::Point,
            Mark::Comma => Decimal::Comma,
        });
        TableOptions { encoding: self.encoding, header: self.header, decimal }
    }

    pub(crate) fn read(&self, console: &Console, path: &Path) -> Result<Table> {
        let table = console.spinning("reading", || Table::read(path, &self.options()))?;
        if table.skipped_lines() > 0 {
            console.note(format_args!(
                "{}: passed over {} above the table",
                path.display(),
                counted(table.skipped_lines(), "line")
            ));
        }
        if !table.has_header() {
            console.note(format_args!(
                "{}: no header, so the columns are column1, column2 and so on",
                path.display()
            ));
        }
        Ok(table)
    }
}

impl WithDates {
    /// For a table of text whose columns are known by name. Its rows could not show that it has a header.
    pub(crate) fn read_with_header(&self, console: &Console, path: &Path) -> Result<Table> {
        Reading { header: self.reading.header.or(Some(true)), ..self.reading }.read(console, path)
    }

    pub(crate) fn read(&self, console: &Console, path: &Path) -> Result<Table> {
        let table = self.reading.read(console, path)?;
        Ok(match self.dates {
            Some(Order::DayFirst) => table.with_date_order(DateOrder::DayFirst),
            Some(Order::MonthFirst) => table.with_date_order(DateOrder::MonthFirst),
            None => table,
        })
    }
}

impl Applied {
    pub(crate) fn open(&self, console: &Console) -> Result<(Model, Table)> {
        refuse_both_piped(&self.model, &self.table)?;
        let model = saved_from(&self.model, Model::open, Model::from_bytes)?;
        Ok((model, self.reading.read(console, &self.table)?))
    }
}

impl Labelled {
    pub(crate) fn examples(&self, console: &Console) -> Result<Examples> {
        let roles = Roles {
            label: self.label.clone(),
            ignore: self.ignore.clone(),
            categorical: self.categorical.clone(),
        };
        let goal = if self.regress { Goal::Measurements } else { Goal::Either };
        let table = self.reading.read(console, &self.table)?;
        let examples = classify::examples_for(&table, &roles, goal, self.as_typed)?;
        let (name, schema) = (self.table.display(), examples.schema());
        if self.label.is_none() {
            console.note(format_args!(
                "the label is the last column, \"{}\"; --label picks another",
                schema.label
            ));
        }
        if schema.is_regression() && !self.regress {
            let label = &schema.label;
            console.note(format_args!("\"{label}\" is a measurement, so it is regressed; --categorical takes it for classes"));
        }
        tell_remarks(console, &self.table, examples.remarks());
        for respelling in examples.respellings() {
            console.warn(format_args!("{name}: {respelling}; --as-typed keeps them apart"));
        }
        warn_unlabelled(console, &self.table, examples.unlabelled_lines());
        Ok(examples)
    }
}

/// What is saved at `path`, which may be `-`.
pub(crate) fn saved_from<'a, T>(
    path: &'a Path,
    open: impl FnOnce(&'a Path) -> Result<T, Error>,
    from_bytes: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T> {
    if !is_standard_input(path) {
        return Ok(open(path)?);
    }
    Ok(from_bytes(&Source::open(path)?.into_bytes()?)
        .map_err(|error| error.about("standard input"))?)
}

pub(crate) fn refuse_both_piped(saved: &Path, table: &Path) -> Result<()> {
    if is_standard_input(saved) && is_standard_input(table) {
        bail!("the model or index and the table cannot both come from standard input");
    }
    Ok(())
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn tell_remarks(console: &Console, table: &Path, remarks: &[Remark]) {
    for remark in remarks {
        let text = format_args!("{}: {remark}", table.display());
        if remark.is_warning() { console.warn(text) } else { console.note(text) }
    }
}

pub(crate) fn warn_unlabelled(console: &Console, table: &Path, lines: &[usize]) {
    if let [first, ..] = lines {
        console.warn(format_args!(
            "{}: left out {} with no label, such as row {first}",
            table.display(),
            counted(lines.len(), "row")
        ));
    }
}

/// Says what `model` made of `table`.
pub(crate) fn tell_encoding(console: &Console, model: &Model, table: &Table, encoded: &Encoded) {
    let name = table.path().display();
    if encoded.by_position {
        console.note("the columns were matched by position, for want of names");
    }
    if let Some(first) = encoded.counts_from {
        let outcome = match model.schema().renumbers() {
            true => "they were shifted to match",
            false => "a model from format 1 does not shift them, so train it again",
        };
        console.warn(format_args!(
            "{name}: its indices seem to count from {first}, unlike those of training; {outcome}"
        ));
    }
    encoded.unseen.iter().for_each(|unseen| console.warn(format_args!("{name}: {unseen}")));
    tell_remarks(console, table.path(), &encoded.remarks);
    if model.method().fills_missing() && encoded.missing() > 0 {
        console.note(format_args!(
            "filled {} with the training mean",
            counted(encoded.missing(), "missing value")
        ));
    }
}

//! The options for reading tables, and saying what was made of them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use vote_jobs::classify::{self, Examples, Roles};
use vote_jobs::table::{Decimal, Encoding, Table, TableOptions};

use crate::console::{Console, counted};

#[derive(clap::Args)]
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

/// A table to learn from.
#[derive(clap::Args)]
pub(crate) struct Labelled {
    /// CSV or other delimited text, a spreadsheet, ARFF, LIBSVM or npy
    pub(crate) table: PathBuf,
    /// The column to predict [default: the last]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Columns to take as categories, though they look like numbers
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    categorical: Vec<String>,
    #[command(flatten)]
    reading: Reading,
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

impl Labelled {
    pub(crate) fn examples(&self, console: &Console) -> Result<Examples> {
        let roles = Roles {
            label: self.label.clone(),
            ignore: self.ignore.clone(),
            categorical: self.categorical.clone(),
        };
        let examples = classify::examples(&self.reading.read(console, &self.table)?, &roles)?;
        let (name, schema) = (self.table.display(), examples.schema());
        if self.label.is_none() {
            console.note(format_args!(
                "the label is the last column, \"{}\"; --label picks another",
                schema.label
            ));
        }
        for column in examples.identifiers() {
            console.warn(format_args!(
                "{name}: left out the column \"{column}\", which only identifies rows"
            ));
        }
        if let lines @ [first, ..] = examples.unlabelled_lines() {
            console.warn(format_args!(
                "{name}: left out {} with no label, such as row {first}",
                counted(lines.len(), "row")
            ));
        }
        Ok(examples)
    }
}

use std::path::{Path, PathBuf};

/// A table that could not be read or used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct TableError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: TableProblem,
}

/// What can be wrong with a table.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableProblem {
    /// The system refused to read it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is not text in the encoding assumed, but seems to be in UTF-16.
    #[error("not a table, unless it is UTF-16 without a byte-order mark; name its encoding")]
    NotText,
    /// It is another kind of file.
    #[error("not a table: it is {what}")]
    Foreign {
        /// Its kind, and what to do.
        what: &'static str,
    },
    /// Its bytes are not of the encoding assumed. They cannot show which code page was meant.
    #[error("line {line} is not {encoding} text; save it as UTF-8, or name its encoding")]
    Encoding {
        /// The first line with such bytes.
        line: usize,
        /// The encoding assumed.
        encoding: &'static str,
    },
    /// It has no rows.
    #[error("there are no rows of data")]
    Empty,
    /// A row has another length than the table.
    #[error(
        "line {line} has {found} cells, but the table has {expected} columns; look for a stray separator or quote"
    )]
    Ragged {
        /// The row's line.
        line: usize,
        /// Its cells.
        found: usize,
        /// The table's columns.
        expected: usize,
    },
    /// A line breaks the rules of its format.
    #[error("line {line}: {why}")]
    Line {
        /// The line.
        line: usize,
        /// What is wrong.
        why: &'static str,
    },
    /// A binary file is damaged, or holds something other than a table.
    #[error("cannot be read as {format}: {cause}")]
    Format {
        /// The format that it begins as.
        format: &'static str,
        /// What is wrong.
        cause: String,
    },
    /// It has too many cells.
    #[error("{rows} rows of {columns} columns are over the limit of {limit} cells for this file")]
    TooLarge {
        /// Its rows.
        rows: usize,
        /// Its columns.
        columns: usize,
        /// [`MAX_CELLS`](super::MAX_CELLS), or less for a file that is nearly all gaps.
        limit: usize,
    },
    /// Two columns have one name.
    #[error("two columns are called \"{name}\"; rename one")]
    TwinColumns {
        /// The name.
        name: String,
    },
    /// A column that is needed is absent.
    #[error("there is no column \"{name}\" among {present}")]
    NoColumn {
        /// The name sought.
        name: String,
        /// The first few names that it has.
        present: String,
    },
    /// A column cannot be used as asked.
    #[error("column \"{name}\" {why}")]
    Column {
        /// The column.
        name: String,
        /// What is wrong, and what to do.
        why: String,
    },
    /// The column taken as the label holds no classes.
    #[error("column \"{name}\" {why}; name the column of classes")]
    Label {
        /// The column.
        name: String,
        /// What it holds instead.
        why: String,
    },
    /// The column taken as the label measures something.
    #[error(
        "column \"{name}\" holds measurements ({values} different values), not classes; name the column of classes, or say that this one is categorical"
    )]
    Measurements {
        /// The column.
        name: String,
        /// How many different values it has.
        values: usize,
    },
    /// Fewer than two columns are coordinates.
    #[error("cannot be read as points: it needs two or more columns of coordinates; name them")]
    NoAxes,
    /// The cells do not show whether a comma, or a point, is the decimal mark.
    #[error(
        "row {line}, column \"{column}\": \"{text}\" may have a decimal {mark} or a thousands {mark}; say which mark is decimal",
        mark = if text.contains(',') { "comma" } else { "point" }
    )]
    AmbiguousComma {
        /// The line of the first such cell.
        line: usize,
        /// Its column.
        column: String,
        /// What it holds.
        text: String,
    },
    /// The table spells numbers or dates otherwise than a model's training did, so a cell has two readings.
    #[error(
        "row {line}, column \"{column}\": \"{text}\" has two readings, since other cells have another {} than in training; say which this table has",
        if *is_date { "order of day and month" } else { "decimal mark" }
    )]
    Respelled {
        /// The line of the first such cell.
        line: usize,
        /// Its column.
        column: String,
        /// What it holds.
        text: String,
        /// Whether it is a date, and not a number.
        is_date: bool,
    },
    /// The cells do not show whether the day or the month comes first.
    #[error(
        "row {line}, column \"{column}\": \"{text}\" may have the day or the month first; say which"
    )]
    AmbiguousDate {
        /// The line of the first such cell.
        line: usize,
        /// Its column.
        column: String,
        /// What it holds.
        text: String,
    },
    /// A workbook was written by a program that does not calculate.
    #[error(
        "cell {cell} holds a formula with no saved value; recalculate the workbook in a spreadsheet program, and save it"
    )]
    Formula {
        /// The first such cell, as the sheet names it.
        cell: String,
    },
    /// A cell cannot be used.
    #[error("row {line}, column \"{column}\": \"{text}\" {why}")]
    Cell {
        /// Its line in the file, which is its row in a spreadsheet.
        line: usize,
        /// Its column.
        column: String,
        /// What it holds.
        text: String,
        /// What is wrong, and what to do.
        why: &'static str,
    },
}

impl TableProblem {
    /// This problem as an error about the file at `path`.
    pub fn at(self, path: &Path) -> TableError {
        TableError { path: path.to_owned(), problem: self }
    }

    #[cfg_attr(
        not(any(
            feature = "npy",
            feature = "xlsx",
            feature = "clouds",
            feature = "gzip",
            feature = "parquet"
        )),
        allow(dead_code)
    )]
    pub(crate) fn format(format: &'static str, cause: impl ToString) -> Self {
        Self::Format { format, cause: cause.to_string() }
    }
}

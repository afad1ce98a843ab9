//! Tables: delimited or aligned text, ARFF, LIBSVM, spreadsheets and NumPy arrays, told apart by
//! their contents.
//!
//! Cells are kept as they were typed. What they mean is decided a column at a time, on request.

mod arff;
mod column;
mod delimited;
mod error;
mod foreign;
mod layout;
mod libsvm;
#[cfg(feature = "npy")]
mod npy;
mod numbers;
#[cfg(feature = "xlsx")]
mod sheet;
mod write;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::source::Source;
pub(crate) use column::Cells;
pub use encoding_rs::Encoding;
pub use error::{TableError, TableProblem};
#[cfg(feature = "models")]
pub(crate) use numbers::is_no_number;
pub use numbers::{Decimal, is_missing};
pub use write::csv_cell;

/// The most cells that a table may have, counting those that a sparse format leaves out.
pub const MAX_CELLS: usize = 1_000_000_000;

/// Named columns of equal length.
#[derive(Debug, Default)]
pub struct Table {
    path: PathBuf,
    pub(crate) columns: Vec<Column>,
    /// The line of the file that each row is on; empty if rows are simply numbered.
    lines: Vec<u32>,
    has_header: bool,
    /// Columns that the file does not mention are 0.
    is_sparse: bool,
    skipped_lines: usize,
    decimal: OnceLock<Option<Decimal>>,
    date_order: Option<DateOrder>,
    weights: Option<Vec<f64>>,
}

#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) cells: Cells,
    /// The file says that it holds categories, even if they look like numbers.
    pub(crate) is_nominal: bool,
}

/// What a file cannot always say for itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct TableOptions {
    /// The encoding of text that has no byte-order mark; UTF-8 if not given.
    pub encoding: Option<&'static Encoding>,
    /// Whether the first row holds names; decided from the rows if not given.
    pub header: Option<bool>,
    /// The decimal mark; decided from the cells if not given.
    pub decimal: Option<Decimal>,
}

/// Which comes first in a date such as 01/02/2024.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

impl Table {
    /// Reads the table at `path`, which may be a pipe or `-`. Of a workbook, the first sheet that
    /// holds anything.
    pub fn read(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self, TableError> {
        let path = path.as_ref();
        let source = Source::open(path).map_err(|error| TableProblem::Io(error).at(path))?;
        Self::from_source(source, path, options)
    }

    /// Reads an input that is already open. `name` is for messages.
    pub fn from_source(
        source: Source,
        name: impl AsRef<Path>,
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        let name = name.as_ref();
        let bytes = source.into_bytes().map_err(|error| TableProblem::Io(error).at(name))?;
        Self::parse(&bytes, name, options)
    }

    /// Reads the contents of a table file. `name` is for messages.
    pub fn parse(
        bytes: &[u8],
        name: impl AsRef<Path>,
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        let table = parse(bytes, options).and_then(|table| table.finished(name.as_ref()));
        let table = table.map_err(|problem| problem.at(name.as_ref()))?;
        if options.decimal.is_some() {
            table.decimal.get_or_init(|| options.decimal);
        }
        Ok(table)
    }

    /// Says how its dates are written, for when none of them shows it.
    pub fn with_date_order(self, order: DateOrder) -> Self {
        Self { date_order: Some(order), ..self }
    }

    /// How its dates are written, if the caller or the file has said.
    pub fn date_order(&self) -> Option<DateOrder> {
        self.date_order
    }

    /// What each row counts for, if the file says, as ARFF can.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of rows, at least 1.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// The number of columns, at least 1.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The name of `column`. One that the file does not name is `column1`, `column2` and so on.
    pub fn name(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    /// The names of all columns.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Whether the file names its columns.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// Whether the format leaves out cells that are 0, and so may leave out whole columns.
    pub fn is_sparse(&self) -> bool {
        self.is_sparse
    }

    /// How many lines of title were passed over above the table.
    pub fn skipped_lines(&self) -> usize {
        self.skipped_lines
    }

    /// The position of the column called `name`, or else of the only one that differs just in case.
    pub fn column(&self, name: &str) -> Result<usize, TableError> {
        let loosely = || {
            let name = name.to_lowercase();
            let mut alike =
                (0..self.width()).filter(|&column| self.name(column).to_lowercase() == name);
            alike.next().filter(|_| alike.next().is_none())
        };
        self.names().position(|own| own == name).or_else(loosely).ok_or_else(|| {
            let more = if self.width() > 12 { ", ..." } else { "" };
            let present = self.names().take(12).collect::<Vec<_>>().join(", ") + more;
            TableProblem::NoColumn { name: name.to_owned(), present }.at(&self.path)
        })
    }

    /// A cell as it was typed, without the spaces around it.
    pub fn cell(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.columns[column].cells.text(row)
    }

    /// The line of the file that `row` is on, from 1; in a binary file, its number.
    pub fn line(&self, row: usize) -> usize {
        self.lines.get(row).map_or(row + 1, |&line| line as usize)
    }

    /// The error that says what is wrong with a cell.
    pub fn bad_cell(&self, row: usize, column: usize, why: &'static str) -> TableError {
        let (line, column, text) = self.cite(row, column);
        TableProblem::Cell { line, column, text, why }.at(&self.path)
    }

    /// A cell's line, column and text, as a message gives them.
    pub(crate) fn cite(&self, row: usize, column: usize) -> (usize, String, String) {
        let text = self.cell(row, column).chars().take(60).collect();
        (self.line(row), self.name(column).to_owned(), text)
    }

    /// A table of named columns, checked.
    pub(crate) fn finished(mut self, path: &Path) -> Result<Self, TableProblem> {
        // A separator at the end of each line, or a margin in a sheet, is no column.
        let is_blank = |column: &Column| column.name.is_empty() && column.cells.is_blank();
        let last = self.columns.iter().rposition(|column| !is_blank(column));
        self.columns.truncate(last.map_or(0, |last| last + 1));
        if self.has_header {
            self.columns.retain(|column| !is_blank(column));
        }
        if self.rows() == 0 {
            return Err(TableProblem::Empty);
        }
        let mut taken = HashSet::new();
        for (position, column) in self.columns.iter_mut().enumerate() {
            if column.name.is_empty() {
                column.name = format!("column{}", position + 1);
            }
            if !taken.insert(column.name.clone()) {
                return Err(TableProblem::TwinColumns { name: column.name.clone() });
            }
        }
        Ok(Self { path: path.to_owned(), ..self })
    }

    /// A table of `columns`, which have names of their own if `has_header`.
    pub(crate) fn of(columns: impl IntoIterator<Item = (String, Cells)>, has_header: bool) -> Self {
        let columns =
            columns.into_iter().map(|(name, cells)| Column { name, cells, is_nominal: false });
        Self { columns: columns.collect(), has_header, ..Self::default() }
    }
}

fn parse(bytes: &[u8], options: &TableOptions) -> Result<Table, TableProblem> {
    match bytes {
        #[cfg(feature = "npy")]
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => return npy::parse(bytes),
        #[cfg(feature = "xlsx")]
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return sheet::parse(bytes, options);
        }
        _ => foreign::check(bytes)?,
    }
    let (text, encoding, is_malformed) =
        options.encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(foreign::binary(bytes, options.encoding.is_some()));
    }
    if is_malformed {
        let line =
            text.split('\u{FFFD}').next().map_or(0, |before| before.matches('\n').count()) + 1;
        return Err(TableProblem::Encoding { line, encoding: encoding.name() });
    }
    if arff::is_arff(&text) {
        arff::parse(&text)
    } else if libsvm::is_libsvm(&text) {
        libsvm::parse(&text)
    } else {
        delimited::parse(&text, options)
    }
}

/// The share of `whole` that `part` is; NaN of nothing.
pub(crate) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// Refuses a table that is too large, or that a small file would blow up into, before making it.
fn check_cells(rows: usize, columns: usize, file_bytes: usize) -> Result<(), TableProblem> {
    let limit = file_bytes.saturating_mul(100).clamp(20_000_000, MAX_CELLS);
    match rows.max(16).checked_mul(columns) {
        Some(cells) if cells <= limit => Ok(()),
        _ => Err(TableProblem::TooLarge { rows, columns, limit }),
    }
}

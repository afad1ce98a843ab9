//! A table that has been read.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::column::{Cells, Column};
use super::{DateOrder, Decimal, TableError, TableProblem};

/// Named columns of equal length.
#[derive(Debug, Default)]
pub struct Table {
    pub(super) path: PathBuf,
    pub(crate) columns: Vec<Column>,
    /// The line of the file that each row is on; empty if rows are simply numbered.
    pub(super) lines: Vec<u32>,
    pub(super) has_header: bool,
    /// Columns that the file does not mention are 0.
    pub(super) is_sparse: bool,
    pub(super) skipped_lines: usize,
    /// As the caller or the format gives it.
    pub(crate) decimal: Option<Decimal>,
    pub(super) decimal_of_all: OnceLock<Option<Decimal>>,
    /// What is between the cells, if it is text of several columns.
    #[cfg_attr(not(feature = "models"), allow(dead_code))]
    pub(crate) separator: Option<u8>,
    #[cfg_attr(not(feature = "models"), allow(dead_code))]
    pub(crate) is_sheet: bool,
    pub(super) date_order: Option<DateOrder>,
    pub(super) weights: Option<Vec<f64>>,
}

impl Table {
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

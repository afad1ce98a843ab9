//! Where in a grid of cells the table is: below any title, with or without a header.

use std::collections::HashSet;

use rayon::prelude::*;

use super::column::Texts;
use super::missing::is_no_number;
use super::numeral::is_number;
use super::{Cells, Table, TableProblem};
use crate::share;

/// How many rows are looked at to decide.
pub(super) const SAMPLE_ROWS: usize = 300;

pub(super) struct Layout {
    /// Empty strings if there is no header.
    pub(super) names: Vec<String>,
    /// How many of the sample's rows come before the data.
    pub(super) data_start: usize,
    has_header: bool,
}

impl Layout {
    /// Decides from the first rows that are not blank.
    pub(super) fn of(sample: &[Vec<String>], header: Option<bool>) -> Result<Self, TableProblem> {
        let width = usual(sample.iter().map(Vec::len)).ok_or(TableProblem::Empty)?.0;
        let filled = |row: &[String]| row.iter().filter(|cell| !cell.is_empty()).count();
        let usually_filled = usual(sample.iter().map(|row| filled(row))).map_or(0, |usual| usual.0);
        let may_be_header = header != Some(false);
        let is_title = |row: &[String]| {
            let starts_as_data =
                row.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| is_number(cell));
            let lacks_cells = row.len() + 1 < width;
            let is_nearly_empty = may_be_header && filled(row) <= 2.min(usually_filled / 2);
            let is_short = lacks_cells || is_nearly_empty;
            let is_remark = row[0].starts_with(['#', '%']) && row.len() != width;
            let is_caption = is_short && !starts_as_data;
            is_remark || is_caption
        };
        let mut top = sample.iter().position(|row| !is_title(row)).unwrap_or(0);
        // A title with separators in it can be as long as a row, but then a header follows it.
        let better = |&next: &usize| {
            sample[next].len() == width && names_numbers(&sample[next], &sample[next + 1..])
        };
        let has_no_number = |row: &Vec<String>| !row.iter().any(|cell| is_number(cell));
        let words = sample[top..].iter().take_while(|row| has_no_number(row)).count();
        if sample[top].len() != width || (may_be_header && filled(&sample[top]) < usually_filled) {
            top = (top + 1..top + words).find(better).unwrap_or(top);
        }

        // R writes no name above its row names.
        let mut names = sample[top].clone();
        let lacks_one_name = names.len() + 1 == width && has_no_number(&names);
        if lacks_one_name && filled_to_the_end(&sample[top + 1..], width) {
            names.insert(0, String::new());
        }
        if names.len() == width + 1 && names[0] == "#" {
            names.remove(0);
        }
        let has_header = header.unwrap_or_else(|| is_header(&names, &sample[top + 1..]));
        if has_header {
            names[0] = names[0].trim_start_matches("# ").trim_start_matches("//").to_owned();
        } else {
            names = vec![String::new(); width];
        }
        Ok(Self { names, data_start: top + usize::from(has_header), has_header })
    }

    pub(super) fn into_table(self, body: Body) -> Table {
        let table = Table::of(
            self.names.into_iter().zip(body.columns.into_iter().map(Cells::Text)),
            self.has_header,
        );
        Table {
            lines: body.lines,
            skipped_lines: self.data_start - usize::from(self.has_header),
            ..table
        }
    }
}

/// The rows below the header, a column at a time.
pub(super) struct Body {
    pub(super) columns: Vec<Texts>,
    pub(super) lines: Vec<u32>,
}

impl Body {
    pub(super) fn new(width: usize) -> Self {
        Self { columns: vec![Texts::default(); width], lines: Vec::new() }
    }

    /// Adds the rows of `others`, in order.
    pub(super) fn append(&mut self, others: Vec<Self>) {
        others.iter().for_each(|other| self.lines.extend(&other.lines));
        self.columns.par_iter_mut().enumerate().for_each(|(position, column)| {
            others.iter().for_each(|other| column.append(&other.columns[position]));
        });
    }

    /// Adds the row on `line`, unless it is blank. Empty cells past its end are let go.
    #[inline]
    pub(super) fn push<'a>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<(), TableProblem> {
        if cells.clone().all(str::is_empty) {
            return Ok(());
        }
        let (mut found, mut rest) = (0, cells);
        for (column, cell) in self.columns.iter_mut().zip(&mut rest) {
            column.push(cell);
            found += 1;
        }
        let expected = self.columns.len();
        if found < expected || rest.clone().any(|cell| !cell.is_empty()) {
            return Err(TableProblem::Ragged { line, found: found + rest.count(), expected });
        }
        self.lines.push(line as u32);
        Ok(())
    }
}

/// The most common of `lengths`, the larger if two are, and how common it is.
pub(super) fn usual(lengths: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut lengths: Vec<usize> = lengths.collect();
    lengths.sort_unstable();
    lengths.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).max_by_key(|run| run.1)
}

fn filled_to_the_end(rows: &[Vec<String>], width: usize) -> bool {
    rows.iter().any(|row| row.get(width - 1).is_some_and(|cell| !cell.is_empty()))
}

fn cells_below(rows: &[Vec<String>], column: usize) -> Vec<&str> {
    rows.iter()
        .filter_map(|row| row.get(column))
        .map(String::as_str)
        .filter(|cell| !is_no_number(cell))
        .collect()
}

fn mostly_numbers(cells: &[&str]) -> bool {
    let cells = &cells[..cells.len().min(40)];
    share(cells.iter().filter(|cell| is_number(cell)).count(), cells.len()) > 0.5
}

/// Whether `first` has a word above some column of numbers.
fn names_numbers(first: &[String], rest: &[Vec<String>]) -> bool {
    let is_word = |cell: &str| !is_number(cell) && !is_no_number(cell);
    first
        .iter()
        .enumerate()
        .any(|(column, cell)| is_word(cell) && mostly_numbers(&cells_below(rest, column)))
}

/// Whether the usual value comes at least twice.
fn are_categories(cells: &[&str]) -> bool {
    cells.iter().collect::<HashSet<_>>().len() <= cells.len() / 2
}

fn is_header(first: &[String], rest: &[Vec<String>]) -> bool {
    if !first.iter().any(|cell| is_number(cell)) && names_numbers(first, rest) {
        return true;
    }
    // Above categories, a name is a word that does not come again.
    let (mut recurring, mut unique) = (0, 0);
    for (column, cell) in
        first.iter().enumerate().filter(|(_, cell)| !is_number(cell) && !is_no_number(cell))
    {
        let below = cells_below(rest, column);
        match below.iter().filter(|other| *other == cell).count() {
            0 if are_categories(&below) => unique += 1,
            0 => {}
            _ => recurring += 1,
        }
    }
    let numbers: Vec<&String> = first.iter().filter(|cell| is_number(cell)).collect();
    if numbers.is_empty() {
        return recurring <= unique;
    }
    // A data frame with no names has 0, 1, 2 and so on.
    let counts_off = first.len() > 3
        && first.iter().enumerate().all(|(column, cell)| *cell == column.to_string());
    if counts_off {
        return true;
    }
    if recurring > 0 {
        return false;
    }
    // Years or wavelengths as names rise from left to right.
    let values: Vec<f64> = numbers.iter().filter_map(|cell| cell.parse().ok()).collect();
    let numbers_rise = values.len() == numbers.len() && values.is_sorted_by(|a, b| a < b);
    let is_mostly_words = share(numbers.len(), first.len()) <= 0.5;
    let names_a_measurement = names_numbers(first, rest) && (numbers_rise || is_mostly_words);
    let names_a_series = unique > 0 && numbers_rise && values.len() > 2;
    names_a_measurement || names_a_series
}

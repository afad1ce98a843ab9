//! What each column of a training table gives: numbers, dates, categories or nothing.

use rayon::prelude::*;
use vote_core::classify::MAX_CATEGORIES;

use super::Feature;
use super::categories::{Categories, Numbered};
use super::dates::{DatePart, Dates, Part};
use super::notation::Notation;
use super::remark::Finding;
use crate::share;
use crate::table::{Cells, Decimal, Readings, Table, TableError, is_missing};

/// A column with no more different values than this can always be categories.
const FEW_VALUES: usize = 20;
/// Cells with this many words on average are sentences, not names.
const WORDS_OF_TEXT: f64 = 5.0;

/// What one column gives.
#[derive(Default)]
pub(super) struct Learned {
    /// With their values. A column that is left out gives none, and one of dates several.
    pub(super) features: Vec<(Feature, Vec<f64>)>,
    /// A spelling that was merged, and the category that it went into.
    pub(super) merged: Option<[String; 2]>,
    pub(super) findings: Vec<Finding>,
}

/// The columns of a table that are learned from.
pub(super) struct Columns<'a> {
    pub(super) table: &'a Table,
    pub(super) used: &'a [usize],
    /// Those that are categories, whatever they look like.
    pub(super) categorical: &'a [usize],
    pub(super) as_typed: bool,
}

impl Columns<'_> {
    /// In the order of the `used`. They and any numbers of the `label` alone settle the decimal mark.
    pub(super) fn read(
        &self,
        label: Option<&Readings>,
    ) -> Result<(Vec<Learned>, Option<Decimal>), TableError> {
        let readings = |column: &usize| match self.categorical.contains(column) {
            true => Ok(None),
            false => self.table.readings_if_any(*column),
        };
        let readings: Vec<_> = self.used.par_iter().map(readings).collect();
        let decimal = self.table.decimal_of(readings.iter().flatten().flatten().chain(label));
        let read = |(&column, readings): (&usize, Result<Option<Readings>, TableError>)| {
            let read = match readings? {
                Some(readings) => self.numbers(column, readings, decimal)?,
                None => self.words(column)?,
            };
            Ok(self.checked(column, read))
        };
        let read: Vec<_> = self.used.par_iter().zip(readings).map(read).collect();
        Ok((read.into_iter().collect::<Result<_, _>>()?, decimal))
    }

    fn numbers(
        &self,
        column: usize,
        readings: Readings,
        decimal: Option<Decimal>,
    ) -> Result<Learned, TableError> {
        let table = self.table;
        let (values, notation) = Notation::learn(table, column, readings, decimal)?;
        if table.numbers_its_rows(column, &values) || (notation.has_unit() && count_off(&values)) {
            return Ok(Learned::left_out(Finding::Identifier));
        }
        let is_text = matches!(table.columns[column].cells, Cells::Text(_));
        let is_code = |cell: &str| {
            cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|b| b.is_ascii_digit())
        };
        let mut cells =
            (0..if is_text { table.rows() } else { 0 }).map(|row| table.cell(row, column));
        let code = cells.find(|cell| is_code(cell)).map(|cell| Finding::LeadingZeros(cell.into()));
        let feature = Feature { notation, ..Feature::plain(table.name(column)) };
        Ok(Learned {
            features: vec![(feature, values)],
            merged: None,
            findings: Vec::from_iter(code),
        })
    }

    fn words(&self, column: usize) -> Result<Learned, TableError> {
        let (table, name) = (self.table, self.table.name(column));
        let is_declared = self.categorical.contains(&column);
        let may_be_dates = !is_declared && !table.columns[column].is_nominal;
        if let Some(dates) =
            may_be_dates.then(|| Dates::if_any(table, column, self.used)).transpose()?.flatten()
        {
            return Ok(Learned { features: date_features(name, &dates), ..Learned::default() });
        }
        let Categories { names, merged } = Categories::of(table, column, self.as_typed);
        let are_many = names.len() > FEW_VALUES && !is_declared;
        let words: usize = names.iter().map(|name| name.split_whitespace().count()).sum();
        let present =
            || (0..table.rows()).filter(|&row| !is_missing(&table.cell(row, column))).count();
        let are_sentences = share(words, names.len()) >= WORDS_OF_TEXT;
        if are_many && are_sentences && share(names.len(), present()) > 0.5 {
            return Ok(Learned::left_out(Finding::FreeText));
        }
        let mixed = are_many.then(|| table.mixed_units(column)).flatten().map(|(usual, row)| {
            let (line, _, text) = table.cite(row, column);
            Finding::MixedUnits { usual, text, line }
        });
        if are_many && share(names.len(), table.rows()) > 0.9 {
            return Ok(Learned::left_out(mixed.unwrap_or(Finding::Identifier)));
        }
        if names.len() > MAX_CATEGORIES {
            return Ok(Learned::left_out(Finding::TooManyCategories));
        }
        let values = Numbered::of(table, column, &names, self.as_typed).values;
        let feature = Feature { categories: names, ..Feature::plain(name) };
        Ok(Learned { features: vec![(feature, values)], merged, findings: Vec::from_iter(mixed) })
    }

    /// Leaves out a column that is empty, and notes errors and constants.
    fn checked(&self, column: usize, mut read: Learned) -> Learned {
        let Some((_, values)) = read.features.first() else { return read };
        read.findings.extend(Finding::sheet_errors(self.table, column, values));
        if values.iter().all(|value| value.is_nan()) {
            read.features.clear();
            read.findings.push(Finding::Empty);
        } else if !self.table.is_sparse() && values.iter().all(|value| *value == values[0]) {
            read.findings.push(Finding::Constant);
        }
        read
    }
}

/// Whether they are whole numbers that rise by one, as the serial numbers `1000A`, `1001A` are.
fn count_off(values: &[f64]) -> bool {
    values.len() > FEW_VALUES
        && values.windows(2).all(|pair| pair[1] - pair[0] == 1.0 && pair[0].fract() == 0.0)
}

impl Learned {
    fn left_out(why: Finding) -> Self {
        Self { findings: vec![why], ..Self::default() }
    }
}

/// The parts that vary, or else the first that there is.
fn date_features(column: &str, dates: &Dates) -> Vec<(Feature, Vec<f64>)> {
    let first_year = dates.first_year();
    let with_values = |part: Part| {
        let date = DatePart { column: column.to_owned(), part, is_day_first: dates.is_day_first };
        let notation = Notation::Dates { first_year };
        let feature = Feature { date: Some(date), notation, ..Feature::plain(&part.name(column)) };
        (feature, dates.values(part))
    };
    let (varying, constant): (Vec<_>, Vec<_>) =
        Part::ALL.into_iter().map(with_values).partition(|(_, values)| {
            let mut present = values.iter().filter(|value| !value.is_nan());
            present.next().is_some_and(|first| present.any(|other| other != first))
        });
    let is_present = |(_, values): &(Feature, Vec<f64>)| values.iter().any(|value| !value.is_nan());
    if varying.is_empty() {
        constant.into_iter().filter(is_present).take(1).collect()
    } else {
        varying
    }
}

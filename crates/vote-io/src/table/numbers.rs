//! Columns of numbers, and telling them from columns of words.

use std::collections::{HashMap, HashSet};
use std::net::Ipv4Addr;

use super::column::Texts;
use super::missing::is_no_number;
use super::numeral::unit_of;
use super::readings::{Numbers, Readings};
use super::unit::Unit;
use super::{Cells, Decimal, Table, TableError};

impl Table {
    /// The values of `column`, with NaN for missing ones; or `None` if it holds words.
    ///
    /// A word astray among numbers is an error that names its cell.
    pub fn numbers_if_any(&self, column: usize) -> Result<Option<Vec<f64>>, TableError> {
        self.readings_if_any(column)?
            .map(|readings| self.settled_by_the_table(readings, column))
            .transpose()
    }

    /// The values of `column`, with NaN for missing ones. Any word is an error that names its cell.
    /// If it does not show its decimal mark, the table's other columns of numbers do.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, TableError> {
        self.settled_by_the_table(self.readings(column)?, column)
    }

    fn settled_by_the_table(
        &self,
        readings: Readings,
        column: usize,
    ) -> Result<Vec<f64>, TableError> {
        let decimal = readings.is_open().then(|| self.decimal_of_all()).flatten();
        self.finite(readings.settle(decimal)?, column)
    }

    /// The decimal mark that the caller gave, or else the one that the `used` columns agree on.
    #[cfg(any(feature = "clouds", feature = "models"))]
    pub(crate) fn decimal_of<'a, 'b: 'a>(
        &self,
        used: impl IntoIterator<Item = &'a Readings<'b>>,
    ) -> Option<Decimal> {
        self.agreed(used.into_iter().filter_map(Readings::shown))
    }

    /// The same, where it is not known which columns are used.
    pub(crate) fn decimal_of_all(&self) -> Option<Decimal> {
        let shown = |column| self.readings_if_any(column).ok()??.shown();
        *self.decimal_of_all.get_or_init(|| self.agreed((0..self.width()).filter_map(shown)))
    }

    fn agreed(&self, mut shown: impl Iterator<Item = Decimal>) -> Option<Decimal> {
        self.decimal.or_else(|| shown.next().filter(|&first| shown.all(|other| other == first)))
    }

    /// `None` if `column` holds words.
    pub(crate) fn readings_if_any(
        &self,
        column: usize,
    ) -> Result<Option<Readings<'_>>, TableError> {
        let Cells::Text(texts) = &self.columns[column].cells else {
            return self.readings(column).map(Some);
        };
        if self.columns[column].is_nominal || self.holds_addresses(column) {
            return Ok(None);
        }
        match self.readings(column) {
            Err(_) if holds_words(texts) => Ok(None),
            readings => readings.map(Some),
        }
    }

    /// `192.168.100.101` would pass for a number with grouped thousands.
    pub(crate) fn holds_addresses(&self, column: usize) -> bool {
        let Cells::Text(texts) = &self.columns[column].cells else { return false };
        let mut cells = present(texts).peekable();
        cells.peek().is_some() && cells.all(|cell| cell.parse::<Ipv4Addr>().is_ok())
    }

    pub(crate) fn finite(&self, numbers: Numbers, column: usize) -> Result<Vec<f64>, TableError> {
        match numbers.values.iter().position(|number| number.is_infinite()) {
            Some(row) => Err(self.bad_cell(
                row,
                column,
                "is infinite; put a number there, or leave it empty",
            )),
            None => Ok(numbers.values.into_owned()),
        }
    }

    /// Where nearly every cell of `column` has a unit: the usual one, and the first row without it.
    #[cfg(feature = "models")]
    pub(crate) fn mixed_units(&self, column: usize) -> Option<(String, usize)> {
        let Cells::Text(texts) = &self.columns[column].cells else { return None };
        let units =
            Vec::from_iter(present(texts).filter_map(unit_of).filter(|unit| !unit.is_bare()));
        if crate::share(units.len(), present(texts).count()) < 0.9 {
            return None;
        }
        let usual = *by_frequency(units).first()?;
        let is_odd =
            |cell| !is_no_number(cell) && !unit_of(cell).is_some_and(|unit| unit.is(usual));
        Some((usual.name(), texts.iter().position(is_odd)?))
    }

    /// Whether `column`, which holds `values`, is a row number or an id by its name and its contents.
    #[cfg(any(feature = "clouds", feature = "models"))]
    pub(crate) fn numbers_its_rows(&self, column: usize, values: &[f64]) -> bool {
        let is_unnamed = self.has_header() && column == 0 && self.name(column) == "column1";
        // By their text: neighbouring 64-bit ids are one float.
        let mut seen = HashSet::new();
        (is_unnamed || self.is_called_id(column))
            && values.len() > 2
            && values.iter().all(|value| value.fract() == 0.0)
            && (0..values.len()).all(|row| seen.insert(self.cell(row, column)))
    }

    #[cfg(any(feature = "clouds", feature = "models"))]
    pub(crate) fn is_called_id(&self, column: usize) -> bool {
        let name = self.name(column);
        let lower = name.to_lowercase();
        ["id", "index", "row", "no", "no.", "#", "unnamed: 0"].contains(&lower.as_str())
            || ["_id", " id", ".id"].iter().any(|end| lower.ends_with(end))
            || name.ends_with("Id")
            || name.ends_with("ID")
    }
}

fn present(texts: &Texts) -> impl Iterator<Item = &str> {
    texts.iter().filter(|cell| !is_no_number(cell))
}

/// Whether a column that is not all numbers is one of categories, such as "2, 3, 4, more", and not
/// one of numbers with a mistake in it.
fn holds_words(texts: &Texts) -> bool {
    const FEW: usize = 12;
    let cells: Vec<(&str, Option<Unit>)> =
        present(texts).map(|cell| (cell, unit_of(cell))).collect();
    let usual = by_frequency(cells.iter().filter_map(|(_, unit)| *unit)).first().copied();
    // A word beside the numbers is a unit only if it is beside all: "4.1 and up, 4.0.3 and up".
    let Some(usual) = usual.filter(|usual| usual.is_only_signs()) else { return true };
    let is_usual = |unit: Unit| unit.is(usual) || unit.is_bare();
    let (numbers, words): (Vec<_>, Vec<_>) =
        cells.into_iter().partition(|(_, unit)| unit.is_some_and(is_usual));
    let kinds =
        |cells: &[(&str, _)]| HashSet::<&str>::from_iter(cells.iter().map(|cell| cell.0)).len();
    let words_are_common = 10 * words.len() > numbers.len();
    let words_recur = || words.len() > 2 * kinds(&words);
    match kinds(&numbers) > FEW {
        true => words_are_common && kinds(&words) > FEW,
        false => words.len() >= numbers.len() || (words_are_common && words_recur()),
    }
}

/// The different `units`, the most common first.
fn by_frequency<'a>(units: impl IntoIterator<Item = Unit<'a>>) -> Vec<Unit<'a>> {
    let mut counts: HashMap<Unit, usize> = HashMap::new();
    units.into_iter().for_each(|unit| *counts.entry(unit).or_default() += 1);
    let mut units = Vec::from_iter(counts);
    units.sort_by_key(|&(unit, count)| (usize::MAX - count, unit.before, unit.after));
    units.into_iter().map(|(unit, _)| unit).collect()
}

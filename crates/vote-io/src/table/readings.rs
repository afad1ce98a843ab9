//! The ways in which a column can be read as numbers, before its decimal mark is settled.

use std::borrow::Cow;

use super::column::Texts;
use super::missing::is_no_number;
use super::numeral::{self, is_number, unit_of};
use super::unit::Unit;
use super::{Cells, Decimal, Table, TableError, TableProblem};

/// A column of numbers, with NaN for a missing one.
#[derive(Debug, Clone)]
pub(crate) struct Numbers<'a> {
    pub(crate) values: Cow<'a, [f64]>,
    /// What stands beside them, if anything.
    #[cfg_attr(not(any(feature = "clouds", feature = "models")), allow(dead_code))]
    pub(crate) unit: String,
    /// Of the cells of text that have none, the furthest value from 0.
    #[cfg_attr(not(feature = "models"), allow(dead_code))]
    pub(crate) largest_bare: f64,
}

pub(crate) struct Readings<'a> {
    table: &'a Table,
    column: usize,
    ways: Ways<'a>,
}

enum Ways<'a> {
    /// The mark makes no difference.
    Unmarked(Numbers<'a>),
    Only(Decimal, Numbers<'a>),
    /// With a decimal point, and with a decimal comma.
    Either([Numbers<'a>; 2]),
}

impl Table {
    /// Any word in `column` is an error that names its cell.
    pub(crate) fn readings(&self, column: usize) -> Result<Readings<'_>, TableError> {
        let ways = match &self.columns[column].cells {
            Cells::Numbers(values) => Ways::Unmarked(Numbers {
                values: values.into(),
                unit: String::new(),
                largest_bare: 0.0,
            }),
            Cells::Text(texts) => ways(texts).map_err(|row| self.no_number(row, column, texts))?,
        };
        Ok(Readings { table: self, column, ways })
    }

    fn no_number(&self, row: usize, column: usize, texts: &Texts) -> TableError {
        let cell = self.cell(row, column);
        let first = texts.iter().filter_map(unit_of).find(|unit| !unit.is_bare());
        let has_the_usual_unit = |unit: Unit| first.is_none_or(|first| first.is(unit));
        let may_be_bare = first.is_none_or(Unit::is_only_signs);
        let why = match unit_of(&cell) {
            None => "is not a number, unlike the rest of its column; correct it, or leave it empty",
            Some(unit)
                if is_number(&cell)
                    && may_be_bare
                    && (unit.is_bare() || has_the_usual_unit(unit)) =>
            {
                "has another decimal mark than the cells above it; use one throughout"
            }
            Some(_) => {
                "differs from the rest of its column in its unit or decimal mark; use one throughout"
            }
        };
        self.bad_cell(row, column, why)
    }
}

impl<'a> Readings<'a> {
    /// The decimal mark, if the column can be read with only one.
    pub(crate) fn shown(&self) -> Option<Decimal> {
        if let Ways::Only(decimal, _) = self.ways { Some(decimal) } else { None }
    }

    /// Whether a word, and not just a sign, stands beside the numbers.
    #[cfg(feature = "clouds")]
    pub(crate) fn has_named_unit(&self) -> bool {
        let (Ways::Unmarked(numbers) | Ways::Only(_, numbers) | Ways::Either([numbers, _])) =
            &self.ways;
        numbers.unit.contains(char::is_alphabetic)
    }

    /// Whether the column can be read with both marks, to different values.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.ways, Ways::Either(_))
    }

    /// The first row that alone would have another value with each mark.
    pub(crate) fn doubtful_row(&self) -> Option<usize> {
        let Cells::Text(texts) = &self.table.columns[self.column].cells else { return None };
        let is_doubtful = |cell: &str| match Decimal::BOTH.map(|mark| numeral::parse(cell, mark)) {
            [Some((with_point, _)), Some((with_comma, _))] => {
                with_point.total_cmp(&with_comma).is_ne()
            }
            _ => false,
        };
        texts.untyped().find(|(_, cell)| is_doubtful(cell)).map(|(row, _)| row)
    }

    /// With the mark that the column shows, or else `decimal`. Failing both, a point is decimal and a
    /// comma an error.
    pub(crate) fn settle(self, decimal: Option<Decimal>) -> Result<Numbers<'a>, TableError> {
        let Self { table, column, .. } = self;
        let doubtful = (decimal.is_none() && self.is_open()).then(|| self.doubtful_row()).flatten();
        if let Some(row) = doubtful.filter(|&row| table.cell(row, column).contains(',')) {
            let (line, column, text) = table.cite(row, column);
            return Err(TableProblem::AmbiguousComma { line, column, text }.at(table.path()));
        }
        Ok(match self.ways {
            Ways::Either([_, numbers]) if decimal == Some(Decimal::Comma) => numbers,
            Ways::Unmarked(numbers) | Ways::Only(_, numbers) | Ways::Either([numbers, _]) => {
                numbers
            }
        })
    }
}

/// The error is the row at which the better attempt failed.
fn ways(texts: &Texts) -> Result<Ways<'static>, usize> {
    let is_marked = |(_, cell): (usize, &str)| cell.contains(['.', ',']) && !is_no_number(cell);
    if !(texts.has_marks() && texts.untyped().any(is_marked)) {
        return read(texts, Decimal::Point).map(Ways::Unmarked);
    }
    let are_equal = |a: &Numbers, b: &Numbers| {
        a.values.iter().zip(&*b.values).all(|(a, b)| a.total_cmp(b).is_eq())
    };
    match Decimal::BOTH.map(|mark| read(texts, mark)) {
        [Ok(with_point), Ok(with_comma)] if are_equal(&with_point, &with_comma) => {
            Ok(Ways::Unmarked(with_point))
        }
        [Ok(with_point), Ok(with_comma)] => Ok(Ways::Either([with_point, with_comma])),
        [Ok(numbers), _] => Ok(Ways::Only(Decimal::Point, numbers)),
        [_, Ok(numbers)] => Ok(Ways::Only(Decimal::Comma, numbers)),
        [Err(with_point), Err(with_comma)] => Err(with_point.max(with_comma)),
    }
}

/// Every number must have one unit, though 0 needs none.
fn read(texts: &Texts, decimal: Decimal) -> Result<Numbers<'static>, usize> {
    let mut values = Vec::with_capacity(texts.len());
    // The first row with a unit and the first with none, and by how many the former kind leads.
    let (mut dressed, mut bare) = (None::<(usize, Unit)>, None);
    let (mut dressed_lead, mut largest_bare) = (0isize, 0f64);
    for (row, cell) in texts.iter().enumerate() {
        let typed = texts.typed(row).map(|value| (value, Unit::default()));
        let Some((value, unit)) = typed.or_else(|| numeral::parse(cell, decimal)) else {
            values.push(is_no_number(cell).then_some(f64::NAN).ok_or(row)?);
            continue;
        };
        if !unit.is_bare() {
            if !dressed.get_or_insert((row, unit)).1.is(unit) {
                return Err(row);
            }
            dressed_lead += 1;
        } else if value.abs() > 0.0 {
            bare.get_or_insert(row);
            dressed_lead -= 1;
            largest_bare = if value.abs() > largest_bare { value.abs() } else { largest_bare };
        }
        values.push(value);
    }
    match (dressed, bare) {
        (Some((dressed, unit)), Some(bare)) if !unit.is_only_signs() => {
            Err(if dressed_lead > 0 { bare } else { dressed })
        }
        _ => {
            let unit = dressed.map(|(_, unit)| unit.name()).unwrap_or_default();
            Ok(Numbers { values: values.into(), unit, largest_bare })
        }
    }
}

//! How a column was spelled in training, and reading its numbers the same way later.

use serde::{Deserialize, Serialize};

use super::remark::Finding;
use crate::table::{Decimal, Readings, Table, TableError, TableProblem, is_same_unit};

/// Bare numbers of training that reached this were no fractions.
const BOUND_OF_WHOLE_PERCENTS: u64 = 10;

/// It is saved as it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Notation {
    /// Of categories, of an array, or of a model from before format 3.
    Unknown,
    Numbers(NumberNotation),
    /// A year of two digits is one of the hundred from `first_year`.
    Dates {
        first_year: i32,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct NumberNotation {
    /// None if the table showed no mark.
    has_decimal_comma: Option<bool>,
    /// That of the table. One with another separator is from another source, with a mark of its own.
    separator: Option<u8>,
    unit: String,
    /// No value was further from 0.
    bound: u64,
}

impl Notation {
    /// The values of a column in training, where the used columns show `decimal`, and their notation.
    pub(super) fn learn(
        table: &Table,
        column: usize,
        readings: Readings,
        decimal: Option<Decimal>,
    ) -> Result<(Vec<f64>, Self), TableError> {
        let used = readings.shown().or(decimal).or(readings.is_open().then_some(Decimal::Point));
        let mut numbers = readings.settle(decimal)?;
        let unit = std::mem::take(&mut numbers.unit);
        let values = table.finite(numbers, column)?;
        let notation = NumberNotation {
            has_decimal_comma: used.map(|mark| mark == Decimal::Comma),
            separator: table.separator,
            unit,
            bound: values.iter().fold(0.0, |most: f64, value| most.max(value.abs())).ceil() as u64,
        };
        Ok((values, Self::Numbers(notation)))
    }

    pub(super) fn has_unit(&self) -> bool {
        matches!(self, Self::Numbers(own) if own.unit.contains(char::is_alphabetic))
    }

    pub(super) fn first_year(&self) -> Option<i32> {
        if let Self::Dates { first_year } = *self { Some(first_year) } else { None }
    }

    /// The decimal mark of training, if `table` may be from the same source and has been given none.
    fn mark_for(&self, table: &Table) -> Option<Decimal> {
        let Self::Numbers(own) = self else { return None };
        let is_other_source = own.separator.zip(table.separator).is_some_and(|(a, b)| a != b);
        let has_comma =
            own.has_decimal_comma.filter(|_| !is_other_source && table.decimal.is_none())?;
        Some(if has_comma { Decimal::Comma } else { Decimal::Point })
    }
}

/// What the columns of numbers that a model reads show of a table's decimal mark.
pub(super) struct Marks {
    shown: Option<Decimal>,
    /// Whether one has another mark than it had in training.
    has_changed: bool,
}

impl Marks {
    pub(super) fn of(table: &Table, columns: &[(&Notation, &Readings)]) -> Self {
        let has_changed = |(notation, readings): &(&Notation, &Readings)| {
            notation.mark_for(table).zip(readings.shown()).is_some_and(|(then, now)| then != now)
        };
        Self {
            shown: table.decimal_of(columns.iter().map(|&(_, readings)| readings)),
            has_changed: columns.iter().any(has_changed),
        }
    }

    /// The values of `column`. No cell's value depends on other rows, though they may make it an error.
    pub(super) fn read(
        &self,
        table: &Table,
        column: usize,
        readings: Readings,
        notation: &Notation,
    ) -> Result<(Vec<f64>, Option<Finding>), TableError> {
        let Notation::Numbers(trained) = notation else {
            let decimal = readings.is_open().then(|| table.decimal_of_all()).flatten();
            return Ok((table.finite(readings.settle(decimal)?, column)?, None));
        };
        let kept = notation.mark_for(table);
        let is_in_doubt = kept.is_some() && self.has_changed;
        if let Some(row) = is_in_doubt.then(|| readings.doubtful_row()).flatten() {
            let (line, column, text) = table.cite(row, column);
            return Err(
                TableProblem::Respelled { line, column, text, is_date: false }.at(table.path())
            );
        }
        // Semicolons go with decimal commas, so there a point may as well group thousands.
        let is_unsettled = kept.or(self.shown).is_none() && table.separator == Some(b';');
        if let Some(row) =
            (is_unsettled && readings.is_open()).then(|| readings.doubtful_row()).flatten()
        {
            let (line, column, text) = table.cite(row, column);
            return Err(TableProblem::AmbiguousComma { line, column, text }.at(table.path()));
        }
        let mut numbers = readings.settle(kept.or(self.shown))?;
        let (unit, largest_bare) = (std::mem::take(&mut numbers.unit), numbers.largest_bare);
        let values = table.finite(numbers, column)?;
        let finding = trained.compare(&unit, &values, largest_bare).map_err(|why| {
            TableProblem::Column { name: table.name(column).to_owned(), why }.at(table.path())
        })?;
        Ok((values, finding))
    }
}

impl NumberNotation {
    /// The error says why `values` in `unit` cannot be meant as those of training were.
    fn compare(
        &self,
        unit: &str,
        values: &[f64],
        largest_bare: f64,
    ) -> Result<Option<Finding>, String> {
        let largest = values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let largest_bare = if unit.is_empty() { largest } else { largest_bare };
        match (self.unit.as_str(), unit) {
            ("%", _) if largest_bare > 2.0 * self.bound as f64 => Err(
                "has lost the percent sign that it had in training; put it back, or divide by 100"
                    .into(),
            ),
            (trained, found) if largest == 0.0 || is_same_unit(trained, found) => Ok(None),
            ("", "%") if self.bound >= BOUND_OF_WHOLE_PERCENTS => Err(
                "has a percent sign, which it lacked in training; 12% would be 0.12, so remove it"
                    .into(),
            ),
            (trained, found) if trained.is_empty() || found.is_empty() => {
                Ok(Some(Finding::OtherUnit {
                    trained: trained.to_owned(),
                    found: found.to_owned(),
                }))
            }
            (trained, found) => {
                Err(format!("is in \"{found}\", but was in \"{trained}\" in training; convert it"))
            }
        }
    }
}

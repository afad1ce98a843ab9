//! Numbers as people type them, and telling a column of them from a column of words.

use std::borrow::Cow;
use std::collections::HashSet;

use super::column::Texts;
use super::{Cells, Decimal, Table, TableError, TableProblem};

/// Whether a cell says that its value is unknown.
pub fn is_missing(cell: &str) -> bool {
    matches!(
        cell,
        "" | "?" | "NA" | "N/A" | "n/a" | "NaN" | "nan" | "NAN" | "#N/A" | "<NA>" | "NULL" | "null"
    )
}

/// Among numbers these mean missing too, though among words they may be categories.
pub(crate) fn is_no_number(cell: &str) -> bool {
    is_missing(cell)
        || matches!(
            cell,
            "NaT" | "None" | "na" | "-nan" | "-" | "\u{2013}" | "\u{2014}" | "." | "\\N"
        )
}

/// Whether `cell` is a number with either decimal mark.
pub(super) fn is_number(cell: &str) -> bool {
    parse(cell, Decimal::Point).or_else(|| parse(cell, Decimal::Comma)).is_some_and(f64::is_finite)
}

impl Table {
    /// The values of `column`, with NaN for missing ones; or `None` if it holds words.
    ///
    /// A word astray among numbers is an error that names its cell.
    pub fn numbers_if_any(&self, column: usize) -> Result<Option<Vec<f64>>, TableError> {
        if self.columns[column].is_nominal {
            return Ok(None);
        }
        match (self.numbers(column), &self.columns[column].cells) {
            (Err(_), Cells::Text(texts)) if holds_words(texts) => Ok(None),
            (numbers, _) => numbers.map(Some),
        }
    }

    /// The values of `column`, with NaN for missing ones. Any word is an error that names its cell.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, TableError> {
        let numbers = self.numbers_or_infinities(column)?.into_owned();
        match numbers.iter().position(|number| number.is_infinite()) {
            Some(row) => Err(self.bad_cell(
                row,
                column,
                "is infinite; put a number there, or leave it empty",
            )),
            None => Ok(numbers),
        }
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

    pub(crate) fn numbers_or_infinities(
        &self,
        column: usize,
    ) -> Result<Cow<'_, [f64]>, TableError> {
        match &self.columns[column].cells {
            Cells::Numbers(numbers) => Ok(numbers.into()),
            Cells::Text(texts) => self.parse_column(texts, column).map(Cow::from),
        }
    }

    fn parse_column(&self, texts: &Texts, column: usize) -> Result<Vec<f64>, TableError> {
        let read = |decimal| -> Result<Vec<f64>, usize> {
            let mut numbers = Vec::with_capacity(self.rows());
            for (row, cell) in texts.iter().enumerate() {
                let number = texts.typed(row).or_else(|| parse(cell, decimal));
                let number = number.or_else(|| is_no_number(cell).then_some(f64::NAN));
                numbers.push(number.ok_or(row)?);
            }
            Ok(numbers)
        };
        // Whole numbers read the same both ways, and most others can be read in only one.
        let is_marked = |cell: &str| cell.contains(['.', ',']) && !is_no_number(cell);
        let marked = texts.has_marks().then(|| texts.untyped().find(|cell| is_marked(cell.1)));
        let marked = marked.flatten().map(|(row, _)| row);
        match (read(Decimal::Point), marked.map(|row| (row, read(Decimal::Comma)))) {
            (Ok(with_point), Some((row, Ok(with_comma)))) => match self.decimal() {
                Some(Decimal::Comma) => Ok(with_comma),
                None if self.cell(row, column).contains(',') => {
                    let (line, column, text) = self.cite(row, column);
                    Err(TableProblem::AmbiguousComma { line, column, text }.at(self.path()))
                }
                _ => Ok(with_point),
            },
            (Ok(numbers), _) | (_, Some((_, Ok(numbers)))) => Ok(numbers),
            (Err(row), with_comma) => {
                let row =
                    with_comma.and_then(|(_, read)| read.err()).map_or(row, |other| other.max(row));
                Err(self.bad_cell(row, column, match is_number(&self.cell(row, column)) {
                    true => "has another decimal mark than the cells above it; use one throughout",
                    false => "is not a number, unlike the rest of its column; correct it, or leave it empty",
                }))
            }
        }
    }

    /// The decimal mark of the first cell in the table that can be read in only one way.
    fn decimal(&self) -> Option<Decimal> {
        let telling =
            |cell: &str| match [Decimal::Point, Decimal::Comma].map(|mark| parse(cell, mark)) {
                [Some(_), None] => Some(Decimal::Point),
                [None, Some(_)] => Some(Decimal::Comma),
                _ => None,
            };
        *self.decimal.get_or_init(|| {
            self.columns.iter().find_map(|column| match &column.cells {
                Cells::Text(texts) => texts.untyped().find_map(|(_, cell)| telling(cell)),
                Cells::Numbers(_) => None,
            })
        })
    }
}

/// Whether a column that is not all numbers is one of categories, such as "2, 3, 4, more", and not
/// one of numbers with a mistake in it.
fn holds_words(texts: &Texts) -> bool {
    const FEW: usize = 12;
    let (numbers, words): (Vec<&str>, Vec<&str>) =
        texts.iter().filter(|cell| !is_no_number(cell)).partition(|cell| is_number(cell));
    let kinds = |cells: &[&str]| cells.iter().collect::<HashSet<_>>().len();
    let words_are_common = 10 * words.len() > numbers.len();
    let words_recur = || words.len() > 2 * kinds(&words);
    match kinds(&numbers) > FEW {
        true => words_are_common && kinds(&words) > FEW,
        false => words.len() >= numbers.len() || (words_are_common && words_recur()),
    }
}

#[inline]
fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    let mark = if decimal == Decimal::Point { b'.' } else { b',' };
    let plain = || if decimal == Decimal::Point { cell.parse().ok() } else { None };
    parse_short(cell.as_bytes(), mark).or_else(plain).or_else(|| parse_dressed(cell, decimal))
}

/// The usual cell, quickly. Up to 15 digits and their power of ten are exact as floats, so their
/// quotient is rounded once, and rightly.
#[inline]
fn parse_short(cell: &[u8], mark: u8) -> Option<f64> {
    let unsigned = cell.strip_prefix(b"-").unwrap_or(cell);
    if unsigned.len() > 15 || !unsigned.first()?.is_ascii_digit() {
        return None;
    }
    // The scale is 0 up to the mark.
    let (mut digits, mut scale) = (0i64, 0i64);
    for &byte in unsigned {
        match byte {
            b'0'..=b'9' => (digits, scale) = (10 * digits + i64::from(byte - b'0'), 10 * scale),
            _ if byte == mark && scale == 0 => scale = 1,
            _ => return None,
        }
    }
    let value = digits as f64 / scale.max(1) as f64;
    Some(if unsigned.len() < cell.len() { -value } else { value })
}

/// A number with grouped thousands, a currency or percent sign, or an accountant's brackets.
fn parse_dressed(cell: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let undress = |text: &'_ str| -> String {
        text.trim_matches(|c: char| "$€£¥₹".contains(c) || c.is_whitespace()).to_owned()
    };
    if !cell.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (cell, exponent) = cell.strip_suffix('%').map_or((cell, ""), |number| (number, "e-2"));
    let cell = undress(cell);
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = bracketed.or(cell.strip_prefix(['-', '\u{2212}']));
    let digits = undress(negated.unwrap_or(&cell));

    let (whole, fraction) = digits.split_once(mark).unwrap_or((&digits, ""));
    let groups: Vec<&str> =
        whole.split([other, ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // Groups of two are Indian lakhs.
        let grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && last.len() == 3
            && middle.iter().all(|group| (2..=3).contains(&group.len()))
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        if !grouped {
            return None;
        }
    }
    let (sign, point) =
        (if negated.is_some() { "-" } else { "" }, if fraction.is_empty() { "" } else { "." });
    format!("{sign}{}{point}{fraction}{exponent}", groups.concat()).parse().ok()
}

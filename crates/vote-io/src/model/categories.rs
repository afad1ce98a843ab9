//! Cells as categories or labels, whichever way each is spelled.

use std::borrow::Cow;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::table::{Table, is_missing};

/// The categories of a column in training.
pub(super) struct Categories {
    /// Sorted: numbers by value, then words. Each is spelled as it mostly is.
    pub(super) names: Vec<String>,
    /// A spelling that was merged, and the name that it went into.
    pub(super) merged: Option<[String; 2]>,
}

impl Categories {
    /// Unless `as_typed`, spellings of one thing are one category. Those that a file declares stay apart.
    pub(super) fn of(table: &Table, column: usize, as_typed: bool) -> Self {
        let mut counts: FxHashMap<Cow<str>, usize> = FxHashMap::default();
        (0..table.rows()).for_each(|row| *counts.entry(cell(table, row, column)).or_default() += 1);
        let mut spellings: Vec<_> =
            counts.into_iter().filter(|(cell, _)| !is_absent(table, column, cell)).collect();
        spellings.sort_unstable_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));

        let as_typed = as_typed || table.columns[column].is_nominal;
        let mut names: FxHashMap<String, &str> = FxHashMap::default();
        let mut merged = None;
        for (spelling, _) in &spellings {
            let key = if as_typed { spelling.to_string() } else { folded(spelling) };
            let name = *names.entry(key).or_insert(spelling);
            if name != spelling && merged.is_none() {
                merged = Some([spelling.to_string(), name.to_owned()]);
            }
        }
        let valued = |name: &str| (name.parse().unwrap_or(f64::INFINITY), name.to_owned());
        let mut names: Vec<(f64, String)> = names.into_values().map(valued).collect();
        names.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        Self { names: names.into_iter().map(|(_, name)| name).collect(), merged }
    }
}

/// A column's cells as positions among some categories.
pub(super) struct Numbered {
    /// NaN for a cell that is missing, or is none of them.
    pub(super) values: Vec<f64>,
    /// The rows whose cells are none of them.
    pub(super) unseen: Vec<usize>,
}

impl Numbered {
    /// A cell is the category that is spelled like it or else, unless `as_typed`, the only one that
    /// differs just in spelling.
    pub(super) fn of(table: &Table, column: usize, names: &[String], as_typed: bool) -> Self {
        let mut known: FxHashMap<Cow<str>, Option<usize>> = FxHashMap::default();
        for (number, name) in names.iter().enumerate() {
            if let Some(time) = time_of_day_in_format_1(name) {
                known.entry(time.into()).or_insert(Some(number));
            }
            known.insert(name.into(), Some(number));
        }
        let mut alike: FxHashMap<String, Option<usize>> = FxHashMap::default();
        for (number, name) in names.iter().enumerate().filter(|_| !as_typed) {
            alike.entry(folded(name)).and_modify(|only| *only = None).or_insert(Some(number));
        }

        let are_truths = names.iter().all(|name| truth_value(name).is_some());
        for (number, name) in names.iter().enumerate().filter(|_| are_truths && !as_typed) {
            alike.extend(truth_value(name).map(|value| (value.to_string(), Some(number))));
        }

        let mut numbered = Self { values: Vec::with_capacity(table.rows()), unseen: Vec::new() };
        for row in 0..table.rows() {
            let cell = cell(table, row, column);
            let is_absent = is_absent(table, column, &cell);
            let number = *known.entry(cell).or_insert_with_key(|cell| {
                if is_absent { None } else { *alike.get(&folded(cell))? }
            });
            numbered.unseen.extend((number.is_none() && !is_absent).then_some(row));
            numbered.values.push(number.map_or(f64::NAN, |number| number as f64));
        }
        numbered
    }
}

/// A cell as a category. Text copied from a web page has no-break spaces that nobody can see.
pub(super) fn cell(table: &Table, row: usize, column: usize) -> Cow<'_, str> {
    let cell = table.cell(row, column);
    if !cell.is_ascii() && cell.contains('\u{a0}') {
        cell.replace('\u{a0}', " ").into()
    } else {
        cell
    }
}

/// 1 for `true` and 0 for `false`, in any case.
pub(super) fn truth_value(cell: &str) -> Option<f64> {
    ["false", "true"]
        .iter()
        .position(|word| cell.eq_ignore_ascii_case(word))
        .map(|value| value as f64)
}

/// Format 1 has a sheet's times of day as moments of the first day of its calendar.
fn time_of_day_in_format_1(name: &str) -> Option<&str> {
    let time = ["1899-12-31", "1904-01-01"].iter().find_map(|day| name.strip_prefix(day))?;
    if time.is_empty() { Some("00:00:00") } else { time.strip_prefix(' ') }
}

fn is_absent(table: &Table, column: usize, cell: &str) -> bool {
    if table.columns[column].is_nominal { matches!(cell, "" | "?") } else { is_missing(cell) }
}

/// What all spellings of a category share: case, the encoding of accents and wide letters, runs of spaces and a number's form
/// make no difference.
pub(super) fn folded(cell: &str) -> String {
    plain_number(cell).unwrap_or_else(|| {
        // By way of capitals, so that ß meets SS.
        let words = cell.split_whitespace().collect::<Vec<_>>().join(" ");
        words.to_uppercase().to_lowercase().nfkc().collect()
    })
}

/// A number with no plus sign and no zeros at the end of its fraction. It is done on the digits, since
/// long ids differ where floats do not; and 007 is a code, so it stays apart from 7.
fn plain_number(cell: &str) -> Option<String> {
    // NumPy writes 1 as 1.000000000000000000e+00.
    if cell.contains('.') && cell.contains(['e', 'E']) {
        return Some((cell.parse::<f64>().ok()? + 0.0).to_string());
    }
    let unsigned = cell.strip_prefix(['+', '-', '\u{2212}']).unwrap_or(cell);
    let (whole, fraction) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, ""));
    let digits = || whole.bytes().chain(fraction.bytes());
    let may_group_thousands = unsigned.contains(',') && fraction.len() == 3;
    let is_numeral = digits().next().is_some() && digits().all(|b| b.is_ascii_digit());
    if !is_numeral || may_group_thousands {
        return None;
    }
    let is_negative = cell.starts_with(['-', '\u{2212}']) && digits().any(|digit| digit != b'0');
    let sign = if is_negative { "-" } else { "" };
    let whole = if whole.is_empty() { "0" } else { whole };
    Some(match fraction.trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        fraction => format!("{sign}{whole}.{fraction}"),
    })
}

//! The cells that stand for no value.

/// Whether a cell says that its value is unknown, or holds a spreadsheet's error.
pub fn is_missing(cell: &str) -> bool {
    matches!(
        cell,
        "" | "?"
            | "NA"
            | "N/A"
            | "n/a"
            | "NaN"
            | "nan"
            | "NAN"
            | "#N/A"
            | "#NV"
            | "#N/D"
            | "#N/B"
            | "<NA>"
            | "NULL"
            | "null"
    ) || is_sheet_error(cell)
}

/// Among numbers these mean missing too, though among words they may be categories.
pub(crate) fn is_no_number(cell: &str) -> bool {
    is_missing(cell)
        || matches!(
            cell,
            "NaT" | "None" | "na" | "-nan" | "-" | "\u{2013}" | "\u{2014}" | "." | "\\N"
        )
}

/// Excel's `#DIV/0!` or `#NAME?` in any language, and LibreOffice's `Err:502`.
pub(crate) fn is_sheet_error(cell: &str) -> bool {
    let name = cell.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    let is_in_capitals =
        |name: &str| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    let code = cell.strip_prefix("Err:");
    name.is_some_and(is_in_capitals) || code.is_some_and(|code| code.parse::<u16>().is_ok())
}

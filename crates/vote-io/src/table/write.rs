use std::borrow::Cow;

use super::numeral::is_number;

/// `text` as one cell of a CSV file, where it stays text.
///
/// What a spreadsheet would run as a formula gets a leading apostrophe, and what a terminal would
/// obey is spelled out as an escape.
///
/// ```
/// use vote_io::table::csv_cell;
/// assert_eq!(["=1+1", "-1", "a,\"b\""].map(csv_cell), ["'=1+1", "-1", "\"a,\"\"b\"\"\""]);
/// ```
pub fn csv_cell(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    // A spreadsheet takes `-12%` for a number, and `+1 555 123` for a formula.
    let is_plain_number = || is_number(text) && !text.contains(char::is_whitespace);
    let is_formula =
        text.len() > 1 && text.trim_start().starts_with(['=', '+', '-', '@']) && !is_plain_number();
    let needs_quotes = text.contains([',', ';', '"', '\n', '\t']);
    if !(is_formula || needs_quotes || text.contains(is_command)) {
        return text.into();
    }
    let mut cell = String::from(if is_formula { "'" } else { "" });
    for c in text.replace("\r\n", "\n").chars() {
        match is_command(c) {
            true => cell.extend(c.escape_default()),
            false => cell.push(c),
        }
    }
    if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }.into()
}

//! One number, as people type it.

use super::Decimal;
use super::unit::Unit;

/// Besides the mark that is not decimal, these may group thousands.
const GROUPERS: [char; 5] = [' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}'];
const MINUSES: [char; 2] = ['-', '\u{2212}'];

/// Whether `cell` is a number with either decimal mark, and with no more than signs beside it.
pub(super) fn is_number(cell: &str) -> bool {
    unit_of(cell).is_some_and(Unit::is_only_signs)
}

/// What stands beside the number in `cell`, if it holds one with either decimal mark.
pub(super) fn unit_of(cell: &str) -> Option<Unit<'_>> {
    either_way(cell).map(|(_, unit)| unit)
}

/// The number in `cell`, with a decimal point if it can have one.
#[cfg(feature = "models")]
pub(crate) fn number_in(cell: &str) -> Option<f64> {
    either_way(cell).map(|(value, _)| value)
}

fn either_way(cell: &str) -> Option<(f64, Unit<'_>)> {
    let read = parse(cell, Decimal::Point).or_else(|| parse(cell, Decimal::Comma));
    read.filter(|(value, _)| value.is_finite())
}

/// The value of `cell`, and its unit. 12% is 0.12.
#[inline]
pub(super) fn parse(cell: &str, decimal: Decimal) -> Option<(f64, Unit<'_>)> {
    let plain = || (decimal == Decimal::Point || !cell.contains('.')).then(|| cell.parse().ok())?;
    match parse_short(cell.as_bytes(), decimal.marks()[0] as u8).or_else(plain) {
        Some(value) => Some((value, Unit::default())),
        None => parse_dressed(cell, decimal),
    }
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

/// A number with grouped thousands, a unit, or an accountant's brackets.
fn parse_dressed(cell: &str, decimal: Decimal) -> Option<(f64, Unit<'_>)> {
    let [head, numeral, tail] = split(cell)?;
    let is_bracketed = head.contains('(');
    let minuses = head.matches(MINUSES).count() + usize::from(is_bracketed);
    if is_bracketed != tail.contains(')') || minuses > 1 {
        return None;
    }
    let before =
        head.trim_matches(|c: char| c.is_whitespace() || "(+".contains(c) || MINUSES.contains(&c));
    let after = tail.trim_matches(|c: char| c.is_whitespace() || c == ')');
    let is_phone_number = head.contains('+') && numeral.contains(' ');
    let unit = Unit::new(before, after).filter(|_| !is_phone_number)?;

    let sign = if minuses == 1 { "-" } else { "" };
    let hundredths = if before == "%" || after == "%" { "e-2" } else { "" };
    Some(([sign, &ungrouped(numeral, decimal)?, hundredths].concat().parse().ok()?, unit))
}

/// What comes before the first numeral of `cell`, that numeral, and the rest.
fn split(cell: &str) -> Option<[&str; 3]> {
    let is_digit = |c: char| c.is_ascii_digit();
    let first = cell.find(is_digit)?;
    // `.5` begins with its mark, and `Rs.500` does not.
    let at_mark = cell[..first].strip_suffix(['.', ',']);
    let start = at_mark.filter(|head| !head.ends_with(char::is_alphabetic)).map_or(first, str::len);
    let mut rest = cell[first..].trim_start_matches(is_digit);
    loop {
        let exponent =
            rest.strip_prefix(['e', 'E']).map(|e| e.strip_prefix(['+', '-']).unwrap_or(e));
        let grouped = rest.strip_prefix(|c| GROUPERS.contains(&c) || c == '.' || c == ',');
        match exponent.or(grouped).filter(|next| next.starts_with(is_digit)) {
            Some(next) => rest = next.trim_start_matches(is_digit),
            None => return Some([&cell[..start], &cell[start..cell.len() - rest.len()], rest]),
        }
    }
}

/// `numeral` as Rust reads it, if its groups are in order.
fn ungrouped(numeral: &str, decimal: Decimal) -> Option<String> {
    let [mark, other] = decimal.marks();
    let (whole, fraction) = numeral.split_once(mark).unwrap_or((numeral, ""));
    let groups: Vec<&str> = whole.split(|c| c == other || GROUPERS.contains(&c)).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // Groups of two are Indian lakhs.
        let are_in_order = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && last.len() == 3
            && middle.iter().all(|group| (2..=3).contains(&group.len()))
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        if !are_in_order {
            return None;
        }
    }
    let point = if fraction.is_empty() { "" } else { "." };
    Some([&groups.concat(), point, fraction].concat())
}

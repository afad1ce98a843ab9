//! Weka's ARFF, dense or sparse.

use rustc_hash::FxHashSet;

use super::layout::Body;
use super::limits::check_cells;
use super::{Cells, DateOrder, Decimal, Table, TableProblem, is_missing};

/// To Weka, commas and spaces alike separate values.
const SEPARATORS: &[char] = &[',', ' ', '\t'];
/// Files that Weka never wrote have values with bare spaces in them, and empty ones.
const COMMAS: &[char] = &[',', '\t'];

struct Attribute {
    name: String,
    /// Its categories, if it is nominal.
    declared: Option<FxHashSet<String>>,
    /// What a sparse row means by leaving it out.
    zero: String,
    date_order: Option<DateOrder>,
}

pub(super) fn is_arff(text: &str) -> bool {
    content(text).next().is_some_and(|(_, line)| after_keyword(line, "@relation").is_some())
}

pub(super) fn parse(text: &str) -> Result<Table, TableProblem> {
    let at = |line| move |why| TableProblem::Line { line, why };
    let mut lines = content(text);
    let mut attributes = Vec::new();
    for (line, text) in
        lines.by_ref().take_while(|(_, text)| after_keyword(text, "@data").is_none())
    {
        if let Some(declaration) = after_keyword(text, "@attribute") {
            attributes.push(Attribute::parse(declaration).map_err(at(line))?);
        }
    }
    check_cells(lines.clone().count(), attributes.len(), text.len())?;

    let mut body = Body::new(attributes.len());
    let mut weights = Vec::new();
    for (line, row) in lines {
        let (mut values, rest) = match row.strip_prefix('{') {
            Some(entries) => sparse_row(entries, &attributes).map_err(at(line))?,
            None => dense_row(row, attributes.len()),
        };
        // A category that is declared is one, even if it is called NA.
        for (value, attribute) in values.iter_mut().zip(&attributes) {
            let is_undeclared = |declared: &FxHashSet<String>| !declared.contains(value);
            if is_missing(value) && attribute.declared.as_ref().is_some_and(is_undeclared) {
                *value = "?".to_owned();
            }
        }
        body.push(line, values.iter().map(String::as_str))?;
        weights.resize(body.lines.len(), weight(rest).map_err(at(line))?);
    }

    let names = attributes.iter().map(|attribute| attribute.name.clone());
    let mut table = Table {
        lines: body.lines,
        decimal: Some(Decimal::Point),
        date_order: attributes.iter().find_map(|attribute| attribute.date_order),
        weights: weights.iter().any(|&weight| weight != weights[0]).then_some(weights),
        ..Table::of(names.zip(body.columns.into_iter().map(Cells::Text)), true)
    };
    for (column, attribute) in table.columns.iter_mut().zip(attributes) {
        column.is_nominal = attribute.declared.is_some();
    }
    Ok(table)
}

impl Attribute {
    fn parse(declaration: &str) -> Result<Self, &'static str> {
        let (name, kind) = value(declaration.trim_start(), SEPARATORS);
        let kind = kind.trim_start();
        if after_keyword(kind, "relational").is_some() {
            return Err("a relational attribute holds a table in each cell, which cannot be used");
        }
        let categories = kind.strip_prefix('{').map(|list| match values(list, COMMAS).0 {
            several if several.len() > 1 => several,
            _ => values(list, SEPARATORS).0,
        });
        let pattern =
            after_keyword(kind, "date").map(|rest| value(rest.trim_start(), SEPARATORS).0);
        let date_order = pattern.and_then(|pattern| match pattern.chars().next()? {
            'd' => Some(DateOrder::DayFirst),
            'M' => Some(DateOrder::MonthFirst),
            _ => None,
        });
        let zero = categories.iter().flatten().next().map_or("0", String::as_str).to_owned();
        Ok(Self { name, zero, declared: categories.map(FxHashSet::from_iter), date_order })
    }
}

/// The values, and what follows them.
fn dense_row(row: &str, width: usize) -> (Vec<String>, &str) {
    let by_commas = values(row, COMMAS);
    if by_commas.0.len() == width {
        return by_commas;
    }
    let as_weka = values(row, SEPARATORS);
    if as_weka.0.len() == width || by_commas.0.len() == 1 { as_weka } else { by_commas }
}

/// The same, from the text after the opening brace.
fn sparse_row<'a>(
    mut entries: &'a str,
    attributes: &[Attribute],
) -> Result<(Vec<String>, &'a str), &'static str> {
    let mut values: Vec<String> = attributes.iter().map(|one| one.zero.clone()).collect();
    loop {
        entries = entries.trim_start_matches(SEPARATORS);
        if let Some(rest) = entries.strip_prefix('}') {
            return Ok((values, rest));
        }
        let (index, rest) = value(entries, SEPARATORS);
        let cell = index.parse().ok().and_then(|index: usize| values.get_mut(index));
        let cell = cell.ok_or("a sparse entry names no attribute")?;
        (*cell, entries) = value(rest.trim_start(), SEPARATORS);
        let has_bare_space = entries.trim_start().starts_with(char::is_alphabetic);
        if has_bare_space {
            (*cell, entries) = value(rest.trim_start(), COMMAS);
        }
    }
}

/// A row's weight, from what follows its values.
fn weight(rest: &str) -> Result<f64, &'static str> {
    let rest = rest.trim_start_matches(SEPARATORS);
    if rest.is_empty() || rest.starts_with('%') {
        return Ok(1.0);
    }
    let inside = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    let weight = inside.and_then(|(number, _)| number.trim().parse().ok());
    weight
        .filter(|weight| (0.0..=1e100).contains(weight))
        .ok_or("braces after a row must hold its weight, a number of 0 or more")
}

/// The values up to a brace or a comment, and the text from there on.
fn values<'a>(mut text: &'a str, separators: &[char]) -> (Vec<String>, &'a str) {
    let mut values = Vec::new();
    let is_spare_comma = |c: char| c == ',' && separators == SEPARATORS;
    let is_gap = |c: char| c.is_whitespace() || is_spare_comma(c);
    let mut is_expected = false;
    loop {
        text = text.trim_start_matches(is_gap);
        let is_used_up = text.is_empty() && !is_expected;
        if text.starts_with(['{', '}', '%']) || is_used_up {
            return (values, text);
        }
        let (found, rest) = value(text, separators);
        values.push(found);
        let after_comma = rest.trim_start().strip_prefix(',');
        is_expected = after_comma.is_some() && separators == COMMAS;
        text = after_comma.unwrap_or(rest);
    }
}

/// The quoted text that `text` starts with, or else the text up to a separator, a brace or a
/// comment; and the rest.
fn value<'a>(text: &'a str, separators: &[char]) -> (String, &'a str) {
    let Some(quote) = text.chars().next().filter(|c| ['\'', '"'].contains(c)) else {
        let is_end = |&(at, c): &(usize, char)| {
            // In `5%,` the sign is part of the value.
            let is_percent = || {
                let after = text[at + 1..].chars().next();
                !text[..at].ends_with(' ') && after.is_none_or(|c| c == ',' || c == '}')
            };
            let starts_comment = || c == '%' && !is_percent();
            separators.contains(&c) || c == '{' || c == '}' || starts_comment()
        };
        let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
        return (text[..end].trim_end().to_owned(), &text[end..]);
    };
    let (mut value, mut rest) = (String::new(), text[1..].chars());
    while let Some(c) = rest.next().filter(|&c| c != quote) {
        value.extend(if c == '\\' { unescape(&mut rest) } else { Some(c) });
    }
    (value, rest.as_str())
}

/// What the text after a backslash stands for.
fn unescape(rest: &mut std::str::Chars) -> Option<char> {
    match rest.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'u' => {
            let coded = rest.as_str().split_at_checked(4).and_then(|(digits, after)| {
                Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after))
            });
            let (c, after) = coded.unwrap_or(('u', rest.as_str()));
            *rest = after.chars();
            Some(c)
        }
        other => Some(other),
    }
}

/// The lines that are neither blank nor comments, with their numbers.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    (1..)
        .zip(text.split(line_end).map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('%'))
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    line.split_at_checked(keyword.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(keyword))
        .map(|(_, rest)| rest)
}

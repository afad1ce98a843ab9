//! Weka's ARFF, dense or sparse.

use super::layout::Body;
use super::{Cells, Table, TableProblem, check_cells};

pub(super) fn is_arff(text: &str) -> bool {
    content(text).next().is_some_and(|(_, line)| after_keyword(line, "@relation").is_some())
}

pub(super) fn parse(text: &str) -> Result<Table, TableProblem> {
    let mut lines = content(text);
    // Each attribute's name and, if it is nominal, its first category.
    let mut attributes: Vec<(String, Option<String>)> = Vec::new();
    for (_, line) in lines.by_ref().take_while(|(_, line)| after_keyword(line, "@data").is_none()) {
        if let Some(declaration) = after_keyword(line, "@attribute") {
            let (name, kind) = word(declaration, &[' ', '\t', '{']);
            attributes.push((name, kind.strip_prefix('{').map(|list| word(list, &[',', '}']).0)));
        }
    }
    check_cells(lines.clone().count(), attributes.len(), text.len())?;

    let mut body = Body::new(attributes.len());
    for (line, row) in lines {
        let mut cells = Vec::new();
        if let Some(mut entries) = row.strip_prefix('{') {
            cells.extend(
                attributes.iter().map(|(_, first)| first.clone().unwrap_or("0".to_owned())),
            );
            while !entries.trim_start().starts_with('}') {
                let (index, rest) = word(entries, &[' ', '\t']);
                let cell = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
                (
                    *cell.ok_or(TableProblem::Line {
                        line,
                        why: "a sparse entry names no attribute",
                    })?,
                    entries,
                ) = word(rest, &[',', '}']);
                entries = entries.strip_prefix(',').unwrap_or(entries);
            }
        } else {
            let mut rest = Some(row);
            while let Some((cell, after)) = rest.map(|rest| word(rest, &[',', '\t'])) {
                cells.push(cell);
                rest = after
                    .strip_prefix(',')
                    .or(Some(after).filter(|after| !after.is_empty() && !after.starts_with('%')));
            }
        }
        body.push(line, cells.iter().map(String::as_str))?;
    }
    let names = attributes.iter().map(|(name, _)| name.clone());
    let mut table = Table {
        lines: body.lines,
        ..Table::of(names.zip(body.columns.into_iter().map(Cells::Text)), true)
    };
    table
        .columns
        .iter_mut()
        .zip(attributes)
        .for_each(|(column, (_, first))| column.is_nominal = first.is_some());
    Ok(table)
}

/// The lines that are neither blank nor comments, with their numbers.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('%'))
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    line.split_at_checked(keyword.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(keyword))
        .map(|(_, rest)| rest)
}

/// The quoted text that `text` starts with, or else the text up to one of `ends`; and the rest.
fn word<'a>(text: &'a str, ends: &[char]) -> (String, &'a str) {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|c| ['\'', '"'].contains(c)) else {
        let (word, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return (word.trim_end().to_owned(), rest.trim_start());
    };
    let (mut word, mut rest) = (String::new(), text[1..].chars());
    while let Some(c) = rest.next().filter(|&c| c != quote) {
        word.extend(if c == '\\' { rest.next() } else { Some(c) });
    }
    (word, rest.as_str().trim_start())
}

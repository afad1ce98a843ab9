//! Wavefront OBJ: its vertices, and their colours if all have one.

use super::Columns;
use crate::table::TableProblem;

pub(super) fn parse(bytes: &[u8]) -> Result<Columns, TableProblem> {
    let mut columns: Columns =
        ["x", "y", "z", "red", "green", "blue"].map(|name| (name.to_owned(), Vec::new())).into();
    // Only names and comments can be in a code page, and those are not read.
    for (line, text) in (1..).zip(encoding_rs::UTF_8.decode(bytes).0.lines()) {
        let mut words = text.split('#').next().unwrap_or_default().split_whitespace();
        if words.next() != Some("v") {
            continue;
        }
        let values = words
            .map(str::parse)
            .collect::<Result<Vec<f64>, _>>()
            .ok()
            .filter(|values| values.len() >= 3);
        let values =
            values.ok_or(TableProblem::Line { line, why: "a vertex needs three numbers" })?;
        columns.truncate(if values.len() >= 6 { 6 } else { 3 });
        columns.iter_mut().zip(values).for_each(|((_, column), value)| column.push(value));
    }
    Ok(columns)
}

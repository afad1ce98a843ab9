//! Wavefront OBJ: its vertices, and their colours if all have one.

use super::field::Records;
use super::parsed::{Extras, Parsed};
use super::scalar::Scalar;
use crate::table::TableProblem;

/// Whether the first statement is one of OBJ's, and a vertex soon follows.
pub(super) fn is_obj(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let mut statements = start.lines().map(statement).filter(|words| !words.is_empty());
    let is_preamble = |words: &Vec<&str>| ["mtllib", "usemtl", "o", "g", "s"].contains(&words[0]);
    statements
        .find(|words| !is_preamble(words))
        .is_some_and(|words| words[0] == "v" && vertex(&words).is_some())
}

pub(super) fn parse(bytes: &[u8]) -> Parsed {
    let names = ["x", "y", "z", "red", "green", "blue"];
    let (mut records, mut width) = (Vec::new(), names.len());
    // Only names and comments can be in a code page, and those are not read.
    for (line, text) in (1..).zip(encoding_rs::UTF_8.decode(bytes).0.lines()) {
        if text.split_whitespace().next() != Some("v") {
            continue;
        }
        let mut values = vertex(&statement(text))
            .ok_or(TableProblem::Line { line, why: "a vertex needs three numbers" })?;
        if values.len() < names.len() {
            width = 3;
        }
        values.resize(names.len(), 0.0);
        records.extend(values.into_iter().flat_map(f64::to_le_bytes));
    }
    let layout = names.into_iter().take(width).map(|name| (name, Scalar::F64));
    Ok((Records::filling(records, 8 * names.len()).fields(layout), Extras::default()))
}

fn statement(line: &str) -> Vec<&str> {
    line.split('#').next().unwrap_or_default().split_whitespace().collect()
}

fn vertex(words: &[&str]) -> Option<Vec<f64>> {
    let values: Vec<f64> =
        words[1..].iter().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    (values.len() >= 3).then_some(values)
}

//! Esri's ASCII grid of heights: a point at the centre of each cell, row by row from the north.

use std::collections::HashMap;

use super::field::Records;
use super::parsed::{Extras, Parsed};
use super::scalar::Scalar;
use crate::table::TableProblem;

pub(super) fn is_grid(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).to_lowercase();
    let words: Vec<&str> = start.split_whitespace().take(3).collect();
    matches!(words[..], ["ncols", _, "nrows"] | ["nrows", _, "ncols"])
}

pub(super) fn parse(bytes: &[u8]) -> Parsed {
    let bad = |cause: String| TableProblem::format("an Esri ASCII grid", cause);
    let number =
        |word: &str| word.parse::<f64>().map_err(|_| bad(format!("\"{word}\" is not a number")));
    let text = String::from_utf8_lossy(bytes);
    let mut words = text.split_whitespace().peekable();
    let mut header = HashMap::new();
    while let Some(key) = words.next_if(|word| word.parse::<f64>().is_err()) {
        header.insert(key.to_lowercase(), number(words.next().unwrap_or_default())?);
    }
    let entry =
        |key: &str| header.get(key).copied().ok_or_else(|| bad(format!("its header has no {key}")));
    let [columns, rows] = [entry("ncols")? as usize, entry("nrows")? as usize];
    let step = |key| entry(key).or_else(|_| entry("cellsize"));
    let [dx, dy] = [step("dx")?, step("dy")?];
    let west = entry("xllcenter").or_else(|_| entry("xllcorner").map(|edge| edge + dx / 2.0))?;
    let south = entry("yllcenter").or_else(|_| entry("yllcorner").map(|edge| edge + dy / 2.0))?;
    if Some(words.clone().count()) != columns.checked_mul(rows) {
        return Err(bad(format!("it does not have {rows} rows of {columns} heights")));
    }
    let (no_data, mut records) = (entry("nodata_value").unwrap_or(-9999.0), Vec::new());
    for (cell, word) in words.enumerate() {
        let height = Some(number(word)?).filter(|&height| height != no_data).unwrap_or(f64::NAN);
        let point = [
            west + dx * (cell % columns) as f64,
            south + dy * (rows - 1 - cell / columns) as f64,
            height,
        ];
        records.extend(point.into_iter().flat_map(f64::to_le_bytes));
    }
    let fields =
        Records::filling(records, 24).fields(["x", "y", "z"].map(|name| (name, Scalar::F64)));
    Ok((fields, Extras::default()))
}

//! Tables of text.

use std::path::Path;

/// Reads the rows of a CSV file, header first.
pub fn read_rows(path: &Path) -> Result<Vec<Vec<String>>, csv::Error> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_path(path)?;
    reader.records().map(|row| Ok(row?.iter().map(str::to_owned).collect())).collect()
}

//! JSON Lines, or one array of objects. Each key is a column.

use rustc_hash::FxHashMap;
use serde_json::{Deserializer, Map, Value};

use super::column::Texts;
use super::limits::check_cells;
use super::{Cells, Table, TableProblem};

type Record = Map<String, Value>;

pub(super) fn parse(text: &str) -> Result<Table, TableProblem> {
    let mut columns = Records { file_bytes: text.len(), ..Records::default() };
    let mut lines = Vec::new();
    if text.trim_start().starts_with('[') {
        let records: Vec<Record> = serde_json::from_str(text).map_err(problem)?;
        records.into_iter().try_for_each(|record| columns.push(record))?;
    } else {
        let (mut records, mut line, mut read) = (Deserializer::from_str(text).into_iter(), 1, 0);
        while let Some(record) = records.next() {
            let record: Record = record.map_err(problem)?;
            let is_nested = |value: &Value| value.is_object() || value.is_array();
            if lines.is_empty() && record.values().all(is_nested) {
                return Err(TableProblem::Foreign {
                    what: "JSON by columns; save it as JSON Lines",
                });
            }
            columns.push(record)?;
            line += text[read..records.byte_offset()].matches('\n').count() as u32;
            read = records.byte_offset();
            lines.push(line);
        }
    }
    // The first row's last key stays last, since that is the default label.
    columns.list[columns.first_width.saturating_sub(1)..].rotate_left(columns.first_width.min(1));
    let columns = columns.list.into_iter().map(|(name, texts)| (name, Cells::Text(texts)));
    Ok(Table { lines, ..Table::of(columns, true) })
}

fn problem(error: serde_json::Error) -> TableProblem {
    let why = match error.is_data() {
        true => "a row of JSON must be an object, with a key for each column",
        false => "it is not valid JSON, in which a missing value is null and never NaN",
    };
    TableProblem::Line { line: error.line(), why }
}

#[derive(Default)]
struct Records {
    list: Vec<(String, Texts)>,
    positions: FxHashMap<String, usize>,
    rows: usize,
    first_width: usize,
    file_bytes: usize,
}

impl Records {
    /// A key that a row lacks is an empty cell.
    fn push(&mut self, record: Record) -> Result<(), TableProblem> {
        for (key, value) in record {
            let position = *self.positions.entry(key).or_insert_with_key(|key| {
                self.list.push((key.clone(), Texts::default()));
                self.list.len() - 1
            });
            check_cells(self.rows, self.list.len(), self.file_bytes)?;
            let column = &mut self.list[position].1;
            pad(column, self.rows);
            column.typed.push(value.as_f64().unwrap_or(f64::NAN));
            match value {
                Value::Null => column.push(""),
                Value::String(text) => column.push(text.trim()),
                other => column.push(&other.to_string()),
            }
        }
        self.first_width = if self.rows == 0 { self.list.len() } else { self.first_width };
        self.rows += 1;
        self.list.iter_mut().for_each(|(_, column)| pad(column, self.rows));
        Ok(())
    }
}

fn pad(column: &mut Texts, rows: usize) {
    (column.len()..rows).for_each(|_| column.push(""));
    column.typed.resize(rows, f64::NAN);
}

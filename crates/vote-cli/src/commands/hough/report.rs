//! Shapes as a table, as JSON and as CSV.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::kinds::Shown;
use crate::console::{Console, counted};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Table,
    Json,
    Csv,
}

impl Format {
    /// Prints what comes before the first input's shapes.
    pub(super) fn begin<S: Shown<N>, const N: usize>(self, console: &Console) -> io::Result<()> {
        match self {
            Self::Csv => console.csv(header::<S, N>()),
            Self::Table | Self::Json => Ok(()),
        }
    }

    pub(super) fn print<S: Shown<N>, const N: usize>(
        self,
        console: &Console,
        path: &Path,
        shapes: &[Value],
    ) -> io::Result<()> {
        match self {
            Self::Table => table(console, path, S::NAME, shapes),
            Self::Json => console.json(
                &json!({"input": path.to_string_lossy(), "count": shapes.len(), S::NAME: shapes}),
            ),
            Self::Csv => rows(console, path, header::<S, N>().len(), shapes),
        }
    }
}

fn header<S: Shown<N>, const N: usize>() -> Vec<String> {
    let names = [&["input", "shape"], S::COLUMNS, &["votes", "tolerance", "significance"]];
    names.concat().into_iter().map(String::from).collect()
}

/// An input without shapes has a row too, so that a count of 0 is not lost.
fn rows(console: &Console, path: &Path, width: usize, shapes: &[Value]) -> io::Result<()> {
    fn numbers(value: &Value) -> Vec<String> {
        match value {
            Value::Array(items) => items.iter().flat_map(numbers).collect(),
            Value::Object(fields) => fields.values().flat_map(numbers).collect(),
            number => vec![number.to_string()],
        }
    }
    let print = |cells: Vec<String>| {
        let mut row = [vec![path.display().to_string()], cells].concat();
        row.resize(width, String::new());
        console.csv(row)
    };
    if shapes.is_empty() {
        return print(Vec::new());
    }
    (1..).zip(shapes).try_for_each(|(number, shape)| print(numbers(&json!([number, shape]))))
}

fn table(console: &Console, path: &Path, name: &str, shapes: &[Value]) -> io::Result<()> {
    let count = counted(shapes.len(), name.trim_end_matches('s'));
    console.line(format_args!("{}: {count}", path.display()))?;
    let cell = |(name, value): (&String, &Value)| match (name.as_str(), value.as_f64()) {
        ("theta", Some(radians)) => format!("{:.2}°", radians.to_degrees()),
        ("angle", Some(degrees)) => format!("{degrees:.2}°"),
        _ => short(value),
    };
    let indented = |cells: Vec<String>| [vec![String::new()], cells].concat();
    let objects = || shapes.iter().filter_map(Value::as_object);
    let header = objects().take(1).map(|fields| fields.keys().cloned().collect());
    let rows = objects().map(|fields| fields.iter().map(cell).collect());
    console.table(header.chain(rows).map(indented))?;
    // The first line has scrolled away by now.
    if shapes.len() > 20 { console.line(format_args!("  {count} in all")) } else { Ok(()) }
}

fn short(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("({})", items.iter().map(short).collect::<Vec<_>>().join(", "))
        }
        Value::Number(number) if number.is_f64() => {
            let number = number.as_f64().unwrap_or_default();
            format!("{number:.0$}", if number.abs() < 10.0 { 4 } else { 2 })
        }
        other => other.to_string(),
    }
}

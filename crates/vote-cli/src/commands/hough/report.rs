//! Shapes as a table, as JSON and as CSV.

use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::console::{Console, counted};

/// A polygon has any number of corners, so only JSON holds it.
const ONLY_IN_JSON: &str = "outline";

/// The shapes of one input.
pub(super) struct Report {
    pub(super) columns: &'static [&'static str],
    pub(super) shapes: Vec<Value>,
    pub(super) height_scale: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) enum Format {
    Table,
    Json,
    Csv,
}

pub(super) struct Printer<'a> {
    console: &'a Console,
    format: Format,
    name: &'a str,
    /// Those of the CSV header, once it is printed. Shapes in space have others than in the plane.
    columns: Option<&'static [&'static str]>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(console: &'a Console, format: Format, name: &'a str) -> Self {
        Self { console, format, name, columns: None }
    }

    pub(super) fn print(&mut self, path: &Path, report: Report) -> Result<()> {
        let (console, name, shapes) = (self.console, self.name, report.shapes);
        match self.format {
            Format::Table => table(console, path, name, &shapes)?,
            Format::Json => {
                let mut line = json!({"input": path.to_string_lossy(), "count": shapes.len()});
                // Moved in, where the macro would copy them.
                line[name] = shapes.into();
                console.json(&line)?;
            }
            Format::Csv => {
                let header = header(report.columns);
                match self.columns.replace(report.columns) {
                    None => console.csv(header.clone())?,
                    Some(earlier) if earlier == report.columns => {}
                    Some(_) => bail!(
                        "{}: {name} in space and in the plane have different columns; use --json, or a run for each",
                        path.display()
                    ),
                }
                rows(console, path, header.len(), &shapes)?;
            }
        }
        Ok(())
    }
}

fn header(columns: &[&str]) -> Vec<String> {
    let names = [&["input", "shape"], columns, &["votes", "tolerance", "significance"]];
    names.concat().into_iter().map(String::from).collect()
}

/// The fields of `shape` that have columns.
fn tabular(shape: &Value) -> impl Iterator<Item = (&String, &Value)> {
    shape.as_object().into_iter().flatten().filter(|(name, _)| *name != ONLY_IN_JSON)
}

/// An input without shapes has a row too, so that a count of 0 is not lost.
fn rows(console: &Console, path: &Path, width: usize, shapes: &[Value]) -> io::Result<()> {
    fn numbers(value: &Value) -> Vec<String> {
        match value {
            Value::Array(items) => items.iter().flat_map(numbers).collect(),
            Value::Object(_) => tabular(value).flat_map(|(_, field)| numbers(field)).collect(),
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
    let names = |shape| tabular(shape).map(|(name, _)| name.clone()).collect();
    let header = shapes.iter().take(1).map(names);
    let rows = shapes.iter().map(|shape| tabular(shape).map(cell).collect());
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

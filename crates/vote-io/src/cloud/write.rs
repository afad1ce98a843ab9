//! Writing a cloud with all of its columns, and no loss in any number.

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;

use super::Cloud;
use crate::table::{Cells, TableError, TableProblem, csv_cell};

impl Cloud {
    /// Writes the points at `rows` as CSV. NaN is an empty cell.
    pub fn write_csv(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.table.names().map(csv_cell).collect::<Vec<_>>().join(","))?;
        // Numbers are written plainly, however they were typed, or 1,5 would need quotes. Whole
        // numbers stay as typed: they may be codes such as 007, or too long for a float.
        let plain = |column: usize| {
            let Cells::Text(_) = self.table.columns[column].cells else { return None };
            let is_plain = (0..self.table.rows())
                .all(|row| self.table.cell(row, column).parse::<f64>().is_ok());
            (!is_plain)
                .then(|| self.table.numbers_if_any(column).ok().flatten().map(Cells::Numbers))
                .flatten()
        };
        let respelled: Vec<Option<Cells>> =
            (0..self.table.width()).into_par_iter().map(plain).collect();
        write_rows(rows, out, |row, bytes| {
            for (column, respelled) in self.table.columns.iter().zip(&respelled) {
                let text = respelled.as_ref().unwrap_or(&column.cells).text(row);
                let is_number = matches!(text, Cow::Owned(_));
                bytes
                    .extend(if is_number { Cow::from(&*text) } else { csv_cell(&text) }.as_bytes());
                bytes.push(b',');
            }
            bytes.pop();
            bytes.push(b'\n');
        })
    }

    /// Checks that [`write_ply`](Self::write_ply) can keep every column: PLY holds only numbers.
    pub fn check_ply(&self) -> Result<(), TableError> {
        self.number_columns().map(drop)
    }

    /// Writes the points at `rows` as binary PLY. Coordinates are doubles, and each other column has
    /// the smallest usual type that holds it exactly.
    pub fn write_ply(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let columns = self.number_columns().map_err(io::Error::other)?;
        let kind = |(column, values): (usize, &Cow<[f64]>)| {
            if self.axes.contains(&column) { Kind::Double } else { Kind::of(values) }
        };
        let kinds: Vec<Kind> = columns.par_iter().enumerate().map(kind).collect();
        writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", rows.len())?;
        let mut taken = std::collections::HashSet::new();
        for (column, kind) in kinds.iter().enumerate() {
            let mut name =
                self.table.name(column).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            if ["X", "Y", "Z"].contains(&name.as_str()) && self.axes.contains(&column) {
                name.make_ascii_lowercase();
            }
            while name.starts_with(|c: char| c.is_ascii_digit()) || !taken.insert(name.clone()) {
                name.insert(0, '_');
            }
            writeln!(out, "property {} {name}", format!("{kind:?}").to_lowercase())?;
        }
        writeln!(out, "end_header")?;
        write_rows(rows, out, |row, bytes| {
            for (value, kind) in columns.iter().map(|values| values[row]).zip(&kinds) {
                match kind {
                    Kind::UChar => bytes.push(value as u8),
                    Kind::Int => bytes.extend((value as i32).to_le_bytes()),
                    Kind::Float => bytes.extend((value as f32).to_le_bytes()),
                    Kind::Double => bytes.extend(value.to_le_bytes()),
                }
            }
        })
    }

    fn number_columns(&self) -> Result<Vec<Cow<'_, [f64]>>, TableError> {
        let refusal = |column| {
            let (name, why) = (
                self.table.name(column).to_owned(),
                "holds text, which PLY cannot; write CSV instead".to_owned(),
            );
            TableProblem::Column { name, why }.at(self.table.path())
        };
        (0..self.table.width())
            .map(|column| self.table.numbers_or_infinities(column).map_err(|_| refusal(column)))
            .collect()
    }
}

/// PLY's types, under its names.
#[derive(Debug, Clone, Copy)]
enum Kind {
    UChar,
    Int,
    Float,
    Double,
}

impl Kind {
    fn of(values: &[f64]) -> Self {
        if values.iter().all(|&value| value == f64::from(value as u8)) {
            Self::UChar
        } else if values.iter().all(|&value| value == f64::from(value as i32)) {
            Self::Int
        } else if values.iter().all(|&value| value == f64::from(value as f32) || value.is_nan()) {
            Self::Float
        } else {
            Self::Double
        }
    }
}

/// Formats rows on all threads, a batch at a time, and writes them in order.
fn write_rows(
    rows: &[usize],
    out: &mut dyn Write,
    format: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    for batch in rows.chunks(1 << 16) {
        let format_part = |rows: &[usize]| {
            let mut bytes = Vec::new();
            rows.iter().for_each(|&row| format(row, &mut bytes));
            bytes
        };
        batch
            .par_chunks(1024)
            .map(format_part)
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}

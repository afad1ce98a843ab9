//! Writing a cloud as CSV, with no loss in any number.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Cloud;
use super::batches::write_rows;
use super::scalar::Number;
use crate::table::csv_cell;

impl Cloud {
    /// Writes the points at `rows` as CSV. NaN is an empty cell.
    pub fn write_csv(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.names().map(csv_cell).collect::<Vec<_>>().join(","))?;
        let parse = |column: usize| match self.fields[column].packed {
            Some(_) => None,
            None => self.table().numbers_if_any(column).ok().flatten(),
        };
        let parsed: Vec<Option<Vec<f64>>> =
            (0..self.fields.len()).into_par_iter().map(parse).collect();
        let lines = |rows: &[usize]| {
            let mut bytes = Vec::new();
            for &row in rows {
                for (column, (field, parsed)) in self.fields.iter().zip(&parsed).enumerate() {
                    match &field.packed {
                        Some(packed) => add_number(packed.get(row), &mut bytes),
                        None => add_cell(
                            &self.table().cell(row, column),
                            parsed.as_ref().map(|all| all[row]),
                            &mut bytes,
                        ),
                    }
                    bytes.push(b',');
                }
                bytes.pop();
                bytes.push(b'\n');
            }
            bytes
        };
        write_rows(rows, lines, |bytes| out.write_all(&bytes))
    }
}

/// A cell stays as it was typed, since it may be a code such as 007, or too long for a float. Only a
/// `number` that another program would not read so, such as 1,5, is spelled anew.
fn add_cell(typed: &str, number: Option<f64>, out: &mut Vec<u8>) {
    match number {
        Some(number) if typed.parse() != Ok(number) => add_number(Number::Real(number), out),
        Some(_) => out.extend(typed.as_bytes()),
        None => out.extend(csv_cell(typed).as_bytes()),
    }
}

fn add_number(number: Number, out: &mut Vec<u8>) {
    match number {
        Number::Whole(whole) => write!(out, "{whole}"),
        Number::Real(real) if real.is_nan() => Ok(()),
        Number::Real(real) if real == 0.0 || (1e-5..1e16).contains(&real.abs()) => {
            write!(out, "{real}")
        }
        Number::Real(real) => write!(out, "{real:e}"),
    }
    .expect("memory can be written");
}

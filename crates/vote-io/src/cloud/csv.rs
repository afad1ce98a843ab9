//! Writing a cloud as CSV, with no loss in any number.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Cloud;
use super::batches::write_rows;
use super::field::Packed;
use super::scalar::Number;
use crate::table::{Decimal, csv_cell, is_missing};

impl Cloud {
    /// Writes the points at `rows` as CSV. NaN is an empty cell.
    pub fn write_csv(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.names().map(csv_cell).collect::<Vec<_>>().join(","))?;
        let spellings: Vec<Spelling> =
            (0..self.fields.len()).into_par_iter().map(|column| self.spelling(column)).collect();
        let lines = |rows: &[usize]| {
            let mut bytes = Vec::new();
            for &row in rows {
                for (column, spelling) in spellings.iter().enumerate() {
                    let typed = || self.table().cell(row, column);
                    match *spelling {
                        Spelling::Packed(packed) => add_number(packed.get(row), &mut bytes),
                        Spelling::Axis(axis) => {
                            add_coordinate(&typed(), self.points().row(row)[axis], &mut bytes)
                        }
                        Spelling::WithPoints => bytes.extend(typed().replace(',', ".").as_bytes()),
                        Spelling::AsTyped => bytes.extend(csv_cell(&typed()).as_bytes()),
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

    fn spelling(&self, column: usize) -> Spelling<'_> {
        if let Some(packed) = &self.fields[column].packed {
            return Spelling::Packed(packed);
        }
        if let Some(axis) = self.axes.iter().position(|&axis| axis == column) {
            return Spelling::Axis(axis);
        }
        let is_decimal = |cell: &str| {
            is_missing(cell)
                || (!cell.contains('.') && cell.replace(',', ".").parse::<f64>().is_ok())
        };
        let table = self.table();
        let has_decimal_commas = self.decimal == Some(Decimal::Comma)
            && (0..table.rows()).all(|row| is_decimal(&table.cell(row, column)));
        if has_decimal_commas { Spelling::WithPoints } else { Spelling::AsTyped }
    }
}

/// How a column is written.
enum Spelling<'a> {
    Packed(&'a Packed),
    /// The coordinate at this position.
    Axis(usize),
    /// As typed, but with the decimal point that the coordinates get.
    WithPoints,
    /// It may hold codes such as 007, or anything else.
    AsTyped,
}

/// Only one that another program would not read so, such as 1,5, is spelled anew.
fn add_coordinate(typed: &str, value: f64, out: &mut Vec<u8>) {
    match typed.parse() == Ok(value) {
        true => out.extend(typed.as_bytes()),
        false => add_number(Number::Real(value), out),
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

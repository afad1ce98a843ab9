//! Writing PLY.

use std::io::{self, Write};

use super::types::name;
use crate::cloud::Cloud;
use crate::cloud::binary::{self, Column};
use crate::cloud::field::Packed;
use crate::cloud::scalar::{Number, Scalar};
use crate::cloud::viewed::XYZ;

impl Cloud {
    /// Writes the points at `rows` as binary PLY. Coordinates are doubles called x, y and z, colours
    /// are bytes, and each other column keeps its type. Integers that no double holds become
    /// `NAME_high` and `NAME_low`.
    pub fn write_ply(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let (mut columns, units) = self.viewed_columns("PLY").map_err(io::Error::other)?;
        for column in &mut columns {
            if column.is_coordinate || XYZ.contains(&column.name.as_str()) {
                column.scalar = Scalar::F64;
            }
        }
        binary::colours_to_bytes(&mut columns);
        let mut columns: Vec<Column> =
            columns.into_iter().flat_map(without_long_integers).collect();
        binary::make_names_words(&mut columns);

        writeln!(out, "ply\nformat binary_little_endian 1.0")?;
        if let Some(comment) = units.comment() {
            writeln!(out, "comment {comment}")?;
        }
        writeln!(out, "element vertex {}", rows.len())?;
        for column in &columns {
            writeln!(out, "property {} {}", name(column.scalar), column.name)?;
        }
        writeln!(out, "end_header")?;
        binary::write_records(&columns, rows, out)
    }
}

fn without_long_integers(column: Column) -> Vec<Column> {
    let Column { name, scalar: own @ (Scalar::U64 | Scalar::I64), values, .. } = &column else {
        return vec![column];
    };
    if (0..values.len()).all(|row| Scalar::F64.holds(values.get(row))) {
        return vec![Column { scalar: Scalar::F64, ..column }];
    }
    let half = |suffix: &str, scalar, shift: u32| {
        let value = |row| match values.get(row) {
            Number::Whole(whole) => Number::Whole(whole >> shift),
            real => real,
        };
        Column::new(format!("{name}_{suffix}"), Packed::new(scalar, values.len(), value))
    };
    let high = if *own == Scalar::I64 { Scalar::I32 } else { Scalar::U32 };
    vec![half("high", high, 32), half("low", Scalar::U32, 0)]
}

//! What the writers of binary formats share.

use std::collections::HashSet;
use std::io::{self, Write};

use rayon::prelude::*;

use super::Cloud;
use super::batches::write_rows;
use super::field::Packed;
use super::scalar::{Number, Scalar};
use crate::table::{TableError, TableProblem};

/// A column as it is to be written.
pub(super) struct Column {
    pub(super) name: String,
    pub(super) scalar: Scalar,
    pub(super) values: Packed,
    /// Then it is no colour, whatever it is called.
    pub(super) is_coordinate: bool,
}

impl Column {
    pub(super) fn new(name: String, values: Packed) -> Self {
        Self { name, scalar: values.scalar(), values, is_coordinate: false }
    }
}

impl Cloud {
    /// Every column, for a `format` that holds only numbers.
    pub(super) fn binary_columns(&self, format: &str) -> Result<Vec<Column>, TableError> {
        let column = |column: usize| {
            let name = self.fields[column].name.clone();
            let values = self.packed(column).map_err(|error| match error.problem {
                TableProblem::AmbiguousComma { .. } => error,
                _ => {
                    let why = format!("holds text, which {format} cannot; write CSV instead");
                    TableProblem::Column { name: name.clone(), why }.at(&self.path)
                }
            })?;
            let is_coordinate = self.axes.contains(&column);
            Ok(Column { is_coordinate, ..Column::new(name, values.into_owned()) })
        };
        let columns: Vec<_> = (0..self.fields.len()).into_par_iter().map(column).collect();
        columns.into_iter().collect()
    }
}

/// The columns of red, green and blue, and the value that stands for full brightness in them.
pub(super) fn colours(columns: &[Column]) -> Option<([usize; 3], f64)> {
    let position = |name: &str| {
        columns
            .iter()
            .position(|column| !column.is_coordinate && column.name.eq_ignore_ascii_case(name))
    };
    let [red, green, blue] = [["red", "green", "blue"], ["r", "g", "b"]]
        .into_iter()
        .find_map(|[red, green, blue]| Some([position(red)?, position(green)?, position(blue)?]))?;
    Some(([red, green, blue], full_brightness(&[red, green, blue].map(|at| &columns[at].values))?))
}

/// Many LAS files hold 8-bit colours in their 16-bit fields, so the values decide, not their type.
/// `None` if they are no colours.
fn full_brightness(channels: &[&Packed]) -> Option<f64> {
    let values = || {
        channels.iter().flat_map(|channel| (0..channel.len()).map(|row| channel.get(row).real()))
    };
    let (least, most) =
        values().fold((0.0, 0.0), |(least, most), value| (value.min(least), value.max(most)));
    let has_floats =
        channels.iter().any(|channel| matches!(channel.scalar(), Scalar::F32 | Scalar::F64));
    let ranges = [1.0, 255.0, 65535.0].into_iter().skip(usize::from(!has_floats));
    ranges.into_iter().find(|&full| least >= 0.0 && most <= full)
}

/// `values` from 0 to `full`, stretched over the range of the unsigned `scalar`.
pub(super) fn rescaled(values: &Packed, full: f64, scalar: Scalar) -> Packed {
    let scale = (256f64.powi(scalar.size() as i32) - 1.0) / full;
    Packed::new(scalar, values.len(), |row| Number::Real((values.get(row).real() * scale).round()))
}

/// Viewers take colours only as bytes, and under these names.
pub(super) fn colours_to_bytes(columns: &mut [Column]) {
    let Some((channels, full)) = colours(columns) else { return };
    for (at, name) in channels.into_iter().zip(["red", "green", "blue"]) {
        columns[at] = Column::new(name.to_owned(), rescaled(&columns[at].values, full, Scalar::U8));
    }
    if let Some(alpha) =
        columns.iter_mut().find(|column| !column.is_coordinate && column.name == "alpha")
        && let Some(full) = full_brightness(&[&alpha.values])
    {
        *alpha = Column::new(alpha.name.clone(), rescaled(&alpha.values, full, Scalar::U8));
    }
}

/// Makes the names different words of letters, digits and underscores, which any reader takes.
pub(super) fn make_names_words(columns: &mut [Column]) {
    let mut taken = HashSet::new();
    for Column { name, .. } in columns {
        *name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        // In PCD, a lone underscore is padding.
        while name.starts_with(|c: char| c.is_ascii_digit())
            || name == "_"
            || !taken.insert(name.clone())
        {
            name.insert(0, '_');
        }
    }
}

pub(super) fn length(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.scalar.size()).sum()
}

/// Fills each of `records`, of `length` bytes, with `columns` from `offset` on.
pub(super) fn fill(
    columns: &[Column],
    rows: &[usize],
    records: &mut [u8],
    length: usize,
    mut offset: usize,
) {
    for column in columns {
        let slots = records.chunks_exact_mut(length).map(|record| &mut record[offset..]);
        column.values.copy_to(rows, column.scalar, slots);
        offset += column.scalar.size();
    }
}

pub(super) fn write_records(
    columns: &[Column],
    rows: &[usize],
    out: &mut dyn Write,
) -> io::Result<()> {
    let length = length(columns);
    let records = |rows: &[usize]| {
        let mut records = vec![0; rows.len() * length];
        fill(columns, rows, &mut records, length, 0);
        records
    };
    write_rows(rows, records, |bytes| out.write_all(&bytes))
}

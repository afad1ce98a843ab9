//! A cloud that has been read, and the columns that are added to it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use vote_core::Rows;

use super::field::{Field, Packed};
use super::parsed::Extras;
use super::scalar::{Number, Scalar};
use crate::table::{Cells, Decimal, Table, TableError};

/// Points in their file's order, with the file's other columns in their own types.
#[derive(Debug)]
pub struct Cloud {
    pub(super) path: PathBuf,
    pub(super) fields: Vec<Field>,
    /// There from the start if the file was a table; otherwise made on request.
    pub(super) table: OnceLock<Table>,
    pub(super) axes: Vec<usize>,
    pub(super) coordinates: Vec<f64>,
    /// The decimal mark of the coordinates, if they were text and showed one.
    pub(super) decimal: Option<Decimal>,
    /// Which coordinates are longitude and latitude, if any are.
    pub(super) degrees: Option<[usize; 2]>,
    pub(super) extras: Extras,
}

impl Cloud {
    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The coordinates, as the file has them. A missing one is NaN.
    pub fn points(&self) -> Rows<'_> {
        Rows::new(&self.coordinates, self.axes.len()).expect("whole rows were read")
    }

    /// The names of the coordinates.
    pub fn axes(&self) -> impl Iterator<Item = &str> {
        self.axes.iter().map(|&axis| self.fields[axis].name.as_str())
    }

    /// The names of all columns.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }

    /// Where the sensor was, if the file says.
    pub fn viewpoint(&self) -> Option<[f64; 3]> {
        let is_xyz = self.axes().eq(["x", "y", "z"]);
        self.extras.pose.filter(|_| is_xyz).map(|[x, y, z, ..]| [x, y, z])
    }

    /// Every column. For a binary file this makes a copy, at 8 bytes a value.
    pub fn table(&self) -> &Table {
        self.table.get_or_init(|| {
            let columns = self
                .fields
                .iter()
                .filter_map(|field| Some((field.name.clone(), cells(field.packed.as_ref()?))));
            Table::of(columns, true)
                .finished(&self.path)
                .expect("there are rows, and the names differ")
        })
    }

    /// Adds a column with `value` for each point, in the smallest usual type that holds them all. One
    /// that had the name stays, as `input_NAME`.
    pub fn push(&mut self, name: &str, value: impl Fn(usize) -> f64 + Sync + Send) {
        let (count, value) = (self.points().len(), |row| Number::Real(value(row)));
        self.add(name, Packed::new(Scalar::holding(count, value), count, value));
    }

    /// [`push`](Self::push), for measurements, which stay floats even if all are whole.
    pub fn push_floats(&mut self, name: &str, value: impl Fn(usize) -> f32 + Sync + Send) {
        let value = |row| Number::Real(value(row).into());
        self.add(name, Packed::new(Scalar::F32, self.points().len(), value));
    }

    pub(super) fn add(&mut self, name: &str, packed: Packed) {
        let mut former = name.to_owned();
        while self.names().any(|taken| taken == former) {
            former.insert_str(0, "input_");
        }
        let namesake = self.names().position(|taken| taken == name);
        if let Some(table) = self.table.get_mut() {
            namesake.inspect(|&column| table.columns[column].name.clone_from(&former));
            table.columns.extend(Table::of([(name.to_owned(), cells(&packed))], true).columns);
        }
        if let Some(column) = namesake {
            self.fields[column].name = former;
        }
        self.fields.push(Field { name: name.to_owned(), packed: Some(packed) });
    }

    /// The column called `name`, or else the only one that differs just in case.
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|own| own == name).or_else(|| {
            let mut alike = (0..self.fields.len())
                .filter(|&at| self.fields[at].name.eq_ignore_ascii_case(name));
            alike.next().filter(|_| alike.next().is_none())
        })
    }

    /// The values of `column`. Those of a table are parsed. Any word is an error, and so is a unit
    /// beside anything but a coordinate, since it would be lost.
    pub(super) fn packed(&self, column: usize) -> Result<Cow<'_, Packed>, TableError> {
        if let Some(packed) = &self.fields[column].packed {
            return Ok(Cow::Borrowed(packed));
        }
        let table = self.table();
        let numbers = table.readings(column)?.settle(self.decimal)?;
        if !(numbers.unit.is_empty() || self.axes.contains(&column))
            || table.holds_addresses(column)
        {
            return Err(table.bad_cell(0, column, "is text"));
        }
        let numbers = numbers.values;
        // Past this, a float has lost digits of an id or a time stamp.
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let value = |row: usize| {
            let typed = (numbers[row].abs() >= EXACT)
                .then(|| Number::parse_whole(&table.cell(row, column)));
            typed.flatten().unwrap_or(Number::Real(numbers[row]))
        };
        Ok(Cow::Owned(Packed::new(Scalar::holding(numbers.len(), value), numbers.len(), value)))
    }
}

pub(super) fn cells(packed: &Packed) -> Cells {
    Cells::Numbers((0..packed.len()).into_par_iter().map(|row| packed.get(row).real()).collect())
}

//! Point clouds: PLY, PCD, LAS, LAZ, OBJ, XYZ and any table. A cloud is a table, some of whose
//! columns are coordinates.

#[cfg(feature = "las")]
mod las;
#[cfg(feature = "las")]
mod las_sizes;
mod obj;
#[cfg(feature = "pcd")]
mod pcd;
#[cfg(feature = "ply")]
mod ply;
mod write;

use std::path::Path;

use rayon::prelude::*;
use vote_core::Rows;

use crate::table::{Cells, Column, Table, TableError, TableOptions, TableProblem};

/// Points in their file's order, with the file's other columns.
#[derive(Debug)]
pub struct Cloud {
    table: Table,
    axes: Vec<usize>,
    coordinates: Vec<f64>,
}

type Columns = Vec<(String, Vec<f64>)>;

impl Cloud {
    /// Reads the cloud at `path`. The coordinates are the columns named in `axes` or, if that is
    /// empty, `x`, `y` and `z`; in a table without those, all columns of numbers but a row number.
    pub fn read(
        path: impl AsRef<Path>,
        axes: &[String],
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| TableProblem::Io(error).at(path))?;
        Self::parse(&bytes, path, axes, options)
    }

    /// Reads the contents of a cloud file. `name` is for messages, and its extension tells OBJ and XYZ.
    pub fn parse(
        bytes: &[u8],
        name: impl AsRef<Path>,
        axes: &[String],
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        let table = parse_table(bytes, name.as_ref(), options)?;
        let axes = match axes {
            [] => find_axes(&table)?,
            names => names.iter().map(|name| table.column(name)).collect::<Result<_, _>>()?,
        };
        if axes.len() < 2 {
            return Err(TableProblem::NoAxes.at(table.path()));
        }
        let columns: Vec<_> =
            axes.par_iter().map(|&axis| table.numbers_or_infinities(axis)).collect();
        let columns: Vec<_> = columns.into_iter().collect::<Result<_, _>>()?;
        let mut coordinates = Vec::with_capacity(table.rows() * axes.len());
        (0..table.rows())
            .for_each(|row| coordinates.extend(columns.iter().map(|column| column[row])));
        drop(columns);
        Ok(Self { table, axes, coordinates })
    }

    /// The coordinates. A missing one is NaN.
    pub fn points(&self) -> Rows<'_> {
        Rows::new(&self.coordinates, self.axes.len()).expect("whole rows were read")
    }

    /// The names of the coordinates.
    pub fn axes(&self) -> impl Iterator<Item = &str> {
        self.axes.iter().map(|&axis| self.table.name(axis))
    }

    /// Every column.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Adds a column with `value` for each point. One that had the name stays, as `input_NAME`.
    pub fn push(&mut self, name: &str, value: impl Fn(usize) -> f64 + Sync + Send) {
        let mut former = name.to_owned();
        while self.table.names().any(|taken| taken == former) {
            former.insert_str(0, "input_");
        }
        if let Some(column) = self.table.columns.iter_mut().find(|column| column.name == name) {
            column.name = former;
        }
        let cells = Cells::Numbers((0..self.table.rows()).into_par_iter().map(value).collect());
        self.table.columns.push(Column { name: name.to_owned(), cells, is_nominal: false });
    }
}

fn parse_table(bytes: &[u8], path: &Path, options: &TableOptions) -> Result<Table, TableError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let columns = match bytes {
        #[cfg(feature = "ply")]
        [b'p', b'l', b'y', b'\n' | b'\r', ..] => ply::parse(bytes),
        #[cfg(feature = "las")]
        [b'L', b'A', b'S', b'F', ..] => las::parse(bytes),
        #[cfg(feature = "pcd")]
        _ if bytes.starts_with(b"# .PCD")
            || bytes.starts_with(b"VERSION ")
            || extension == "pcd" =>
        {
            pcd::parse(bytes)
        }
        _ if extension == "obj" => obj::parse(bytes),
        _ => {
            let is_xyz = ["xyz", "xyzn", "xyzrgb", "asc"].iter().any(|known| extension == *known);
            let mut table = Table::parse(bytes, path, options)?;
            if is_xyz && !table.has_header() {
                table
                    .columns
                    .iter_mut()
                    .zip(["x", "y", "z"])
                    .for_each(|(column, name)| column.name = name.to_owned());
            }
            return Ok(table);
        }
    };
    let as_table = |columns: Columns| {
        Table::of(columns.into_iter().map(|(name, values)| (name, Cells::Numbers(values))), true)
    };
    columns.and_then(|columns| as_table(columns).finished(path)).map_err(|problem| problem.at(path))
}

fn find_axes(table: &Table) -> Result<Vec<usize>, TableError> {
    let named: Vec<usize> =
        ["x", "y", "z"].into_iter().map_while(|name| table.column(name).ok()).collect();
    if named.len() >= 2 {
        return Ok(named);
    }
    let mut axes = Vec::new();
    for column in 0..table.width() {
        let is_axis = |values: Vec<f64>| {
            values.iter().any(|v| !v.is_nan()) && !table.numbers_its_rows(column, &values)
        };
        axes.extend(table.numbers_if_any(column)?.is_some_and(is_axis).then_some(column));
    }
    Ok(axes)
}

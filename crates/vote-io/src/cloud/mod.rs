//! Point clouds: PLY, PCD, LAS, LAZ, OBJ, XYZ, PTS, KITTI frames, Esri grids and any table. A cloud
//! is a table, some of whose columns are coordinates.

mod axes;
mod batches;
mod binary;
mod csv;
mod data;
mod field;
mod grid;
mod kitti;
#[cfg(feature = "las")]
mod las;
mod obj;
mod parsed;
#[cfg(feature = "pcd")]
mod pcd;
mod ply;
mod read;
mod scalar;
mod units;
mod viewed;
mod write;
mod xyz;

use std::path::Path;
use std::sync::OnceLock;

use crate::source::Source;
use crate::table::{TableError, TableOptions, TableProblem};
pub use data::Cloud;
use field::Field;
use parsed::Extras;
pub use write::CloudFormat;

impl Cloud {
    /// Reads the cloud at `path`, which may be a pipe or `-`. The coordinates are the columns named in
    /// `axes` or, if that is empty, `x`, `y` and `z`; in a table without those, longitude, latitude and
    /// height, or else all columns of numbers but a row number.
    pub fn read(
        path: impl AsRef<Path>,
        axes: &[String],
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        Self::read_as(path, None, axes, options)
    }

    /// [`read`](Self::read), as if the name ended in `extension`. Only that tells XYZ, PTS and KITTI
    /// frames from other files, and a pipe has none.
    pub fn read_as(
        path: impl AsRef<Path>,
        extension: Option<&str>,
        axes: &[String],
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        let path = path.as_ref();
        let bytes = Source::open(path).and_then(Source::into_bytes);
        let bytes = bytes.map_err(|error| TableProblem::Io(error).at(path))?;
        Self::of(read::contents(bytes.into(), path, extension, options)?, path, axes)
    }

    /// Reads the contents of a cloud file. `name` is for messages, and for its extension.
    pub fn parse(
        bytes: &[u8],
        name: impl AsRef<Path>,
        axes: &[String],
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        Self::of(read::contents(bytes.into(), name.as_ref(), None, options)?, name.as_ref(), axes)
    }

    /// [`parse`](Self::parse), which keeps `bytes` in place of a copy.
    pub fn from_bytes(
        bytes: Vec<u8>,
        name: impl AsRef<Path>,
        axes: &[String],
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        Self::of(read::contents(bytes.into(), name.as_ref(), None, options)?, name.as_ref(), axes)
    }

    fn of(contents: read::Contents, path: &Path, axes: &[String]) -> Result<Self, TableError> {
        let (fields, table, extras) = match contents {
            read::Contents::Packed(fields, extras) => (fields, OnceLock::new(), *extras),
            read::Contents::Table(table) => {
                let fields =
                    table.names().map(|name| Field { name: name.to_owned(), packed: None });
                (fields.collect(), (*table).into(), Extras::default())
            }
        };
        let path = path.to_owned();
        let mut cloud = Self {
            path,
            fields,
            table,
            axes: Vec::new(),
            coordinates: Vec::new(),
            decimal: None,
            degrees: None,
            extras,
        };
        cloud.choose_axes(axes)?;
        Ok(cloud)
    }
}

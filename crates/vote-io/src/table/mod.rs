//! Tables: delimited or aligned text, ARFF, LIBSVM, JSON Lines, spreadsheets, Parquet and NumPy
//! arrays, told apart by their contents.
//!
//! Cells are kept as they were typed. What they mean is decided a column at a time, on request.

mod arff;
mod built;
mod column;
mod data;
mod delimited;
mod error;
mod foreign;
#[cfg(feature = "gzip")]
pub(crate) mod gzip;
#[cfg(feature = "json")]
mod json;
mod layout;
mod libsvm;
mod limits;
mod missing;
#[cfg(feature = "npy")]
mod npy;
mod numbers;
mod numeral;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod readings;
#[cfg(feature = "xlsx")]
mod sheet;
mod unit;
mod write;

use std::path::Path;

use crate::source::Source;
pub use built::CellList;
pub(crate) use column::Cells;
pub use data::Table;
pub use encoding_rs::Encoding;
pub use error::{TableError, TableProblem};
pub use limits::MAX_CELLS;
pub use missing::is_missing;
pub use options::{DateOrder, Decimal, TableOptions};
pub use write::csv_cell;
#[cfg(feature = "models")]
pub(crate) use {
    missing::{is_no_number, is_sheet_error},
    numeral::number_in,
    readings::Readings,
    unit::is_same_unit,
};

impl Table {
    /// Reads the table at `path`, which may be a pipe or `-`. Of a workbook, the first sheet that
    /// holds anything.
    pub fn read(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self, TableError> {
        let path = path.as_ref();
        let source = Source::open(path).map_err(|error| TableProblem::Io(error).at(path))?;
        Self::from_source(source, path, options)
    }

    /// Reads an input that is already open. `name` is for messages.
    pub fn from_source(
        source: Source,
        name: impl AsRef<Path>,
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        let name = name.as_ref();
        let bytes = source.into_bytes().map_err(|error| TableProblem::Io(error).at(name))?;
        Self::parse(&bytes, name, options)
    }

    /// Reads the contents of a table file. `name` is for messages.
    pub fn parse(
        bytes: &[u8],
        name: impl AsRef<Path>,
        options: &TableOptions,
    ) -> Result<Self, TableError> {
        let table = parse(bytes, options).and_then(|table| table.finished(name.as_ref()));
        let table = table.map_err(|problem| problem.at(name.as_ref()))?;
        Ok(Self { decimal: table.decimal.or(options.decimal), ..table })
    }
}

fn parse(bytes: &[u8], options: &TableOptions) -> Result<Table, TableProblem> {
    #[cfg(feature = "gzip")]
    let unpacked = gzip::unpacked(bytes)?;
    #[cfg(feature = "gzip")]
    let bytes = unpacked.as_deref().unwrap_or(bytes);
    match bytes {
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', 0x15, ..] => return parquet::parse(bytes),
        #[cfg(feature = "npy")]
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => return npy::parse(bytes),
        #[cfg(feature = "xlsx")]
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return sheet::parse(bytes, options);
        }
        _ => foreign::check(bytes)?,
    }
    let (text, encoding, is_malformed) =
        options.encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(foreign::binary(bytes, options.encoding.is_some()));
    }
    if is_malformed {
        let line =
            text.split('\u{FFFD}').next().map_or(0, |before| before.matches('\n').count()) + 1;
        return Err(TableProblem::Encoding { line, encoding: encoding.name() });
    }
    if foreign::is_json(&text) {
        #[cfg(feature = "json")]
        return json::parse(&text);
        #[cfg(not(feature = "json"))]
        return Err(TableProblem::Foreign { what: "JSON; save it as CSV" });
    }
    if arff::is_arff(&text) {
        arff::parse(&text)
    } else if libsvm::is_libsvm(&text) {
        libsvm::parse(&text)
    } else {
        delimited::parse(&text, options)
    }
}

//! Parquet. Numbers stay numbers, and dates become the text that CSV would have.

use std::borrow::Cow;

use bytes::Bytes;
use chrono::{DateTime, NaiveDateTime, TimeDelta};
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit, Type};
use parquet::data_type::{self as physical, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;
use rayon::prelude::*;
use serde_json::Value;

use super::limits::check_cells;
use super::{Cells, Table, TableProblem};

type File = SerializedFileReader<Bytes>;

/// So many rows are read at once, which bounds what a damaged count can allocate.
const BATCH: usize = 1 << 16;
const NANOS: i64 = 1_000_000_000;

pub(super) fn parse(bytes: &[u8]) -> Result<Table, TableProblem> {
    let refused = |cause: &str| TableProblem::format("Parquet", cause);
    let damaged = |_| refused("it is cut short, damaged or encrypted");
    let file = crate::guarded(|| File::new(Bytes::copy_from_slice(bytes))).map_err(damaged)?;
    let groups = file.metadata().row_groups();
    let is_unread = |codec| matches!(codec, Compression::BROTLI(_) | Compression::LZO);
    if groups.iter().flat_map(|group| group.columns()).any(|chunk| is_unread(chunk.compression())) {
        return Err(refused("it is packed with Brotli or LZO; save it with Snappy, zstd or gzip"));
    }
    let schema = file.metadata().file_metadata().schema_descr();
    let rows = usize::try_from(file.metadata().file_metadata().num_rows()).unwrap_or(usize::MAX);
    // Repeated values take no room at all.
    check_cells(rows, schema.num_columns(), bytes.len().saturating_mul(10))?;
    if let Some(list) = schema.columns().iter().find(|column| column.max_rep_level() > 0) {
        let name = &list.path().parts()[0];
        return Err(refused(&format!("column \"{name}\" holds lists; save the table without it")));
    }
    let read = |(position, about): (usize, &std::sync::Arc<ColumnDescriptor>)| {
        let column = StoredColumn { file: &file, position, about, rows };
        Ok((about.path().string(), crate::guarded(|| column.cells())?))
    };
    let columns: Result<Vec<_>, String> =
        schema.columns().par_iter().enumerate().map(read).collect();
    // pandas saves its index last, where it would be taken for the label. In CSV it comes first.
    let (mut columns, index) = (columns.map_err(damaged)?, pandas_index(&file).unwrap_or_default());
    columns.retain(|(name, _)| !name.starts_with("__index_level_"));
    columns.sort_by_key(|(name, _)| !index.iter().any(|own| own == name));
    Ok(Table::of(columns, true))
}

fn pandas_index(file: &File) -> Option<Vec<Value>> {
    let notes = file.metadata().file_metadata().key_value_metadata()?;
    let note = notes.iter().find(|note| note.key == "pandas")?.value.as_ref()?;
    serde_json::from_str::<Value>(note).ok()?.get("index_columns")?.as_array().cloned()
}

/// The double that has the digits of `single`, as in CSV: 0.1, and not 0.10000000149.
fn widened(single: f32) -> f64 {
    single.to_string().parse().unwrap_or(single.into())
}

/// Text as it is, and anything else, such as a UUID, in hexadecimal.
fn spelled(bytes: &[u8], is_text: bool) -> Cow<'_, str> {
    let hexadecimal = || String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).into();
    str::from_utf8(bytes).ok().filter(|_| is_text).map_or_else(hexadecimal, Cow::from)
}

struct StoredColumn<'a> {
    file: &'a File,
    position: usize,
    about: &'a ColumnDescriptor,
    rows: usize,
}

impl StoredColumn<'_> {
    fn cells(&self) -> Result<Cells, ParquetError> {
        let numbers = |values: Vec<Option<f64>>| {
            Cells::Numbers(values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
        };
        let is_unsigned =
            matches!(self.about.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        Ok(match self.about.physical_type() {
            Type::BOOLEAN => {
                texts(self.read::<physical::BoolType, _>(|it| it)?, |it| it.to_string())
            }
            Type::FLOAT => numbers(self.read::<physical::FloatType, _>(widened)?),
            Type::DOUBLE => numbers(self.read::<physical::DoubleType, _>(|it| it)?),
            Type::INT32 => self.of_integers(self.read::<physical::Int32Type, _>(|it| {
                if is_unsigned { it.cast_unsigned().into() } else { it.into() }
            })?),
            Type::INT64 => self.of_integers(self.read::<physical::Int64Type, _>(|it| {
                if is_unsigned { it.cast_unsigned().into() } else { it.into() }
            })?),
            Type::INT96 => {
                let micros = self.read::<physical::Int96Type, _>(|it| it.to_micros().into())?;
                moments(micros, 1000, |moment| moment.to_string())
            }
            Type::BYTE_ARRAY => self.of_bytes(self.read::<physical::ByteArrayType, _>(|it| it)?),
            Type::FIXED_LEN_BYTE_ARRAY => {
                self.of_bytes(self.read::<physical::FixedLenByteArrayType, _>(Into::into)?)
            }
        })
    }

    /// `None` for each null.
    fn read<T: DataType, V>(
        &self,
        convert: impl Fn(T::T) -> V,
    ) -> Result<Vec<Option<V>>, ParquetError> {
        let wrong = || ParquetError::General("a column has the wrong length or type".into());
        let (mut cells, mut levels, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for group in 0..self.file.num_row_groups() {
            let reader = self.file.get_row_group(group)?.get_column_reader(self.position)?;
            let mut reader = T::get_column_reader(reader).ok_or_else(wrong)?;
            while cells.len() <= self.rows {
                let (rows, ..) =
                    reader.read_records(BATCH, Some(&mut levels), None, &mut values)?;
                if rows == 0 {
                    break;
                }
                // A column with no nulls has no levels.
                levels.resize(rows, self.about.max_def_level());
                let mut values = values.drain(..).map(&convert);
                let cell = |level| (level == self.about.max_def_level()).then(|| values.next())?;
                cells.extend(levels.drain(..).map(cell));
            }
        }
        if cells.len() == self.rows { Ok(cells) } else { Err(wrong()) }
    }

    fn of_integers(&self, values: Vec<Option<i128>>) -> Cells {
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        let whole = |moment: NaiveDateTime| moment.to_string();
        match (self.about.logical_type_ref(), self.about.converted_type()) {
            (Some(LogicalType::Timestamp(kind)), _) => moments(values, nanos(&kind.unit), whole),
            (Some(LogicalType::Time(kind)), _) => {
                moments(values, nanos(&kind.unit), |moment| moment.time().to_string())
            }
            (_, ConvertedType::TIMESTAMP_MILLIS) => {
                moments(values, nanos(&TimeUnit::MILLIS), whole)
            }
            (_, ConvertedType::TIMESTAMP_MICROS) => {
                moments(values, nanos(&TimeUnit::MICROS), whole)
            }
            (_, ConvertedType::DATE) => {
                moments(values, 86_400 * NANOS, |moment| moment.date().to_string())
            }
            (_, ConvertedType::DECIMAL) if self.about.type_scale() > 0 => {
                let scale = 10f64.powi(self.about.type_scale());
                let value = |units: Option<i128>| units.map_or(f64::NAN, |it| it as f64 / scale);
                Cells::Numbers(values.into_iter().map(value).collect())
            }
            _ => Cells::whole(values.iter().copied()),
        }
    }

    fn of_bytes(&self, values: Vec<Option<physical::ByteArray>>) -> Cells {
        let bytes = values.iter().map(|value| value.as_ref().map(physical::ByteArray::data));
        if self.about.converted_type() == ConvertedType::DECIMAL {
            // Big-endian, in two's complement.
            let units = |bytes: &[u8]| {
                let sign = if bytes.first().is_some_and(|&first| first >= 0x80) { -1 } else { 0 };
                bytes.iter().fold(sign, |all: i128, &byte| all << 8 | i128::from(byte))
            };
            return self.of_integers(bytes.map(|bytes| bytes.map(units)).collect());
        }
        if self.about.logical_type_ref() == Some(&LogicalType::Float16) {
            let value =
                |bytes: &[u8]| Some(half::f16::from_le_bytes(bytes.try_into().ok()?).into());
            return Cells::Numbers(
                bytes.map(|it| it.and_then(value).unwrap_or(f64::NAN)).collect(),
            );
        }
        let is_text = self.about.logical_type_ref() != Some(&LogicalType::Uuid);
        Cells::Text(bytes.map(|bytes| spelled(bytes.unwrap_or_default(), is_text)).collect())
    }
}

fn texts<T>(values: Vec<Option<T>>, spell: impl Fn(T) -> String) -> Cells {
    Cells::Text(values.into_iter().map(|value| value.map(&spell).unwrap_or_default()).collect())
}

/// `ticks` of `nanos` each, since 1970. One beyond the calendar stays a number.
fn moments(ticks: Vec<Option<i128>>, nanos: i64, spell: fn(NaiveDateTime) -> String) -> Cells {
    let moment = |ticks: i128| {
        let (all, second) = (ticks.checked_mul(nanos.into())?, i128::from(NANOS));
        let since =
            TimeDelta::new(all.div_euclid(second).try_into().ok()?, all.rem_euclid(second) as u32)?;
        DateTime::UNIX_EPOCH.naive_utc().checked_add_signed(since)
    };
    texts(ticks, |ticks| moment(ticks).map_or_else(|| ticks.to_string(), spell))
}

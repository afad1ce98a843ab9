//! Writing LAS and LAZ: the points' own records, with the other columns as extra dimensions.

use std::io::{self, Cursor, Write};

use las::{Builder, Header, Vlr, raw};
use laz::LasZipCompressor;

use super::extra::{self, Descriptor};
use super::original::{Original, Outcome, plainly};
use super::{fresh, layout};
use crate::cloud::Cloud;
use crate::cloud::batches::write_rows;
use crate::cloud::binary::{self, Column};
use crate::cloud::field::{Packed, Records};
use crate::cloud::scalar::{Number, Scalar};
use crate::table::{TableError, TableProblem};

/// ASPRS's class for low points and noise.
const NOISE: u8 = 7;

impl Cloud {
    /// Gives the points that are `noise` the `classification` 7. The others keep theirs, or get 1.
    pub fn mark_noise(&mut self, noise: impl Fn(usize) -> bool + Sync) -> Result<(), TableError> {
        let count = self.points().len();
        let column = self.position("classification");
        let before = column.map(|column| self.packed(column)).transpose()?;
        let class = |row| match (noise(row), &before) {
            (true, _) => Number::Whole(NOISE.into()),
            (_, Some(before)) => before.get(row),
            (_, None) => Number::Whole(1),
        };
        let classes = Packed::new(Scalar::holding(count, class), count, class);
        if let Some(original) = &mut self.extras.las {
            original.noise = (0..count)
                .map(|row| noise(row) || original.noise.get(row) == Some(&true))
                .collect();
        }
        match column {
            None => self.add("classification", classes),
            Some(column) => {
                if let Some(table) = self.table.get_mut() {
                    table.columns[column].cells = crate::cloud::data::cells(&classes);
                }
                self.fields[column].packed = Some(classes);
            }
        }
        Ok(())
    }

    pub(in crate::cloud) fn las_columns(&self) -> Result<Vec<Column>, TableError> {
        if self.extras.las.is_none() && self.axes.len() != 3 {
            let cause = format!(
                "LAS needs three coordinates, and there are {}; write CSV or PLY instead",
                self.axes.len()
            );
            return Err(TableProblem::format("points in space", cause).at(&self.path));
        }
        self.binary_columns("LAS")
    }

    /// Points that are not finite are left out.
    pub(in crate::cloud) fn write_las(
        &self,
        rows: &[usize],
        is_compressed: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut columns = self.las_columns().map_err(io::Error::other)?;
        let written = match &self.extras.las {
            Some(original) => {
                let added = columns.split_off(original.width);
                file(original, &added, rows, is_compressed, out)
            }
            None => {
                let is_finite =
                    |&row: &usize| self.points().row(row).iter().all(|part| part.is_finite());
                let rows: Vec<usize> = rows.iter().copied().filter(is_finite).collect();
                fresh::records(self, columns, &rows).and_then(|(original, added)| {
                    file(&original, &added, &rows, is_compressed, out)
                })
            }
        };
        written.map_err(|error| error.downcast().map_or_else(io::Error::other, |own| *own))
    }
}

/// The library's own writer needs to seek, and panics on a sixth return in LAS 1.2, which is common.
fn file(
    original: &Original,
    added: &[Column],
    rows: &[usize],
    is_compressed: bool,
    out: &mut dyn Write,
) -> Outcome<()> {
    let header = header(original, added, is_compressed)?;
    let format = *header.point_format();
    let (kept, length) = (original.records.length, usize::from(format.len()));
    let records = |rows: &[usize]| {
        let mut records = vec![0; rows.len() * length];
        for (&row, record) in rows.iter().zip(records.chunks_exact_mut(length)) {
            record[..kept].copy_from_slice(original.records.get(row));
            if original.noise.get(row) == Some(&true) {
                layout::set_class(&format, record, NOISE);
            }
        }
        binary::fill(added, rows, &mut records, length, kept);
        records
    };
    let mut start = Vec::new();
    header.write_to(&mut start).map_err(plainly)?;
    let mut finished = counted(&header, &original.records, rows)?;
    let mut finish = |start: &mut [u8], points_end: usize| {
        let number_of_evlrs = header.evlrs().len() as u32;
        let extended =
            raw::header::Evlr { start_of_first_evlr: points_end as u64, number_of_evlrs };
        finished.evlr = (number_of_evlrs > 0).then_some(extended);
        finished.write_to(start)
    };
    if is_compressed {
        let mut file = Cursor::new(Vec::new());
        file.write_all(&start)?;
        let mut compressor = LasZipCompressor::new(file, header.laz_vlr()?)?;
        compressor.reserve_offset_to_chunk_table()?;
        write_rows(rows, records, |bytes| compressor.compress_many(&bytes))?;
        compressor.done()?;
        let mut file = compressor.into_inner().into_inner();
        let end = file.len();
        finish(&mut file, end)?;
        out.write_all(&file)?;
    } else {
        let end = start.len() + rows.len() * length;
        finish(&mut start, end)?;
        out.write_all(&start)?;
        write_rows(rows, records, |bytes| out.write_all(&bytes))?;
    }
    Ok(header.evlrs().iter().try_for_each(|vlr| vlr.clone().into_raw(true)?.write_to(&mut *out))?)
}

/// `header` with the counts and the bounds of the points at `rows`.
fn counted(header: &Header, records: &Records, rows: &[usize]) -> Outcome<raw::Header> {
    let is_extended = header.point_format().is_extended;
    let las::Vector { x, y, z } = *header.transforms();
    let mut by_return = [0u64; 16];
    let mut bounds = [[f64::NAN; 2]; 3];
    for record in rows.iter().map(|&row| records.get(row)) {
        by_return[usize::from(record[14] & if is_extended { 15 } else { 7 })] += 1;
        for (axis, transform) in [x, y, z].iter().enumerate() {
            let value =
                Scalar::I32.read(&record[4 * axis..]).real() * transform.scale + transform.offset;
            bounds[axis] = [value.min(bounds[axis][0]), value.max(bounds[axis][1])];
        }
    }
    let mut raw = header.clone().into_raw().map_err(plainly)?;
    [[raw.min_x, raw.max_x], [raw.min_y, raw.max_y], [raw.min_z, raw.max_z]] =
        if rows.is_empty() { [[0.0; 2]; 3] } else { bounds };
    if !is_extended {
        raw.number_of_point_records = rows.len().try_into()?;
        raw.number_of_points_by_return = std::array::from_fn(|at| by_return[at + 1] as u32);
    }
    raw.large_file = Some(raw::header::LargeFile {
        number_of_point_records: rows.len() as u64,
        number_of_points_by_return: std::array::from_fn(|at| by_return[at + 1]),
    });
    Ok(raw)
}

/// The header of the new file, with no points yet.
fn header(original: &Original, added: &[Column], is_compressed: bool) -> Outcome<Header> {
    /// As many descriptors as one record holds.
    const MAX_EXTRA: usize = 341;
    let mut descriptors = Descriptor::all(&original.header);
    for column in added {
        // As in the cloud, the newer of two namesakes has the plain name.
        let mut name = column.name.clone();
        let mut moving = Descriptor::new(&name, column.scalar);
        for older in descriptors.iter_mut().rev() {
            if older.name() == moving.name() {
                name.insert_str(0, "input_");
                moving.rename(&name);
                older.rename(&name);
            }
        }
        descriptors.push(Descriptor::new(&column.name, column.scalar));
    }
    let mut builder = Builder::from(original.header.clone());
    let length = usize::from(builder.point_format.len()) + binary::length(added);
    if descriptors.len() > MAX_EXTRA || length > usize::from(u16::MAX) {
        return Err(format!(
            "LAS holds at most {MAX_EXTRA} extra columns; write CSV or PLY instead"
        )
        .into());
    }
    builder.point_format.extra_bytes += binary::length(added) as u16;
    builder.point_format.is_compressed = is_compressed;
    builder.generating_software = format!("vote {}", env!("CARGO_PKG_VERSION"));
    builder.point_padding.clear();
    keep_ascii(&mut builder.system_identifier);
    // These describe the bytes of the old file, and would be wrong in the new one.
    let is_stale = |vlr: &Vlr| {
        extra::is_list(vlr) || ["laszip encoded", "copc"].contains(&vlr.user_id.as_str())
    };
    for records in [&mut builder.vlrs, &mut builder.evlrs] {
        records.retain(|vlr| !is_stale(vlr));
        records
            .iter_mut()
            .flat_map(|vlr| [&mut vlr.user_id, &mut vlr.description])
            .for_each(keep_ascii);
    }
    builder.vlrs.extend((!descriptors.is_empty()).then(|| Descriptor::list(&descriptors)));
    let mut header = builder.into_header().map_err(plainly)?;
    header.clear();
    if is_compressed {
        header = with_laz_record(header)?;
    }
    Ok(header)
}

/// The library calls its wave packets version 2, which LASzip refuses. They are coded as in version 1.
fn with_laz_record(mut header: Header) -> Outcome<Header> {
    const ITEMS_START: usize = 34;
    const WAVE_PACKET: u16 = 9;
    header.add_laz_vlr()?;
    let mut builder = Builder::from(header);
    let record = builder.vlrs.last_mut().expect("one was just added");
    // An item is its type, its size and its version.
    for item in record.data[ITEMS_START..].as_chunks_mut::<6>().0 {
        if item.starts_with(&WAVE_PACKET.to_le_bytes()) {
            item[4..].copy_from_slice(&1u16.to_le_bytes());
        }
    }
    Ok(builder.into_header().map_err(plainly)?)
}

/// The library reads any text in a header, but writes only ASCII.
fn keep_ascii(text: &mut String) {
    *text = text.replace(|c: char| !c.is_ascii(), "?");
}

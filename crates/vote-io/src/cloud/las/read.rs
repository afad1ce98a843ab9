//! Reading LAS and LAZ.

use std::io::{Cursor, Seek, SeekFrom};
use std::sync::Arc;

use las::{Builder, Header, Reader, Vlr};

use super::extra::Descriptor;
use super::original::{DAMAGED, Original, Outcome, plainly};
use super::{layout, sizes, system};
use crate::cloud::field::{Coding, Field, Records};
use crate::cloud::parsed::{Extras, Parsed};
use crate::cloud::scalar::Scalar;
use crate::table::TableProblem;

/// The reader wants to own what it reads.
struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub(in crate::cloud) fn parse(bytes: Vec<u8>) -> Parsed {
    crate::guarded(|| read(bytes.into())).map_err(|cause| TableProblem::format("LAS", cause))
}

fn read(bytes: Arc<Vec<u8>>) -> Outcome<(Vec<Field>, Extras)> {
    const VERSION: std::ops::Range<usize> = 24..26;
    if bytes.get(VERSION) == Some(&[1, 5]) {
        return Err("version 1.5 is not read; save it as LAS 1.4".into());
    }
    if !sizes::tables_fit(&bytes) {
        return Err(DAMAGED.into());
    }
    let mut reader = Reader::new(Cursor::new(Shared(bytes.clone()))).map_err(plainly)?;
    if !sizes::points_fit(&bytes, reader.header()) {
        return Err(DAMAGED.into());
    }
    let raw = las::raw::Header::read_from(&bytes[..])?;
    let header = with_all_extended_records(reader.header(), &raw, &bytes)?;
    let (count, length) =
        (usize::try_from(header.number_of_points())?, usize::from(header.point_format().len()));
    let records = if header.point_format().is_compressed {
        let mut unpacked = Vec::new();
        // In batches, so that a wrong count in the header cannot ask for memory.
        while unpacked.len() / length < count {
            let batch = reader.read_points(4096).map_err(plainly)?;
            unpacked
                .extend(Some(batch.raw_bytes()).filter(|bytes| !bytes.is_empty()).ok_or(DAMAGED)?);
        }
        Records::filling(unpacked, length)
    } else {
        Records::within(bytes, raw.offset_to_point_data as usize, length, count).ok_or(DAMAGED)?
    };
    let fields = fields(&header, &records);
    let units = system::units(&header);
    let las = Some(Original { header, records, width: fields.len(), noise: Vec::new() });
    Ok((fields, Extras { units, las, ..Extras::default() }))
}

/// The library reads only the first, and the coordinate system may be in another.
fn with_all_extended_records(
    header: &Header,
    raw: &las::raw::Header,
    bytes: &[u8],
) -> Outcome<Header> {
    let Some(extended) = raw.evlr.filter(|extended| extended.number_of_evlrs > 1) else {
        return Ok(header.clone());
    };
    let mut builder = Builder::from(header.clone());
    let mut file = Cursor::new(bytes);
    file.seek(SeekFrom::Start(extended.start_of_first_evlr))?;
    builder.evlrs.clear();
    for _ in 0..extended.number_of_evlrs {
        if !sizes::extended_record_fits(bytes, file.position() as usize) {
            return Err(DAMAGED.into());
        }
        builder.evlrs.push(Vlr::new(las::raw::Vlr::read_from(&mut file, true)?));
    }
    Ok(builder.into_header().map_err(plainly)?)
}

fn fields(header: &Header, records: &Records) -> Vec<Field> {
    let transforms = header.transforms();
    let axes = [("x", 0, transforms.x), ("y", 4, transforms.y), ("z", 8, transforms.z)];
    let axes = axes.map(|(name, at, las::Transform { scale, offset })| {
        (name, at, Scalar::I32, Coding::Scaled { scale, offset })
    });
    let standard = axes.into_iter().chain(layout::attributes(header.point_format()));
    let mut fields: Vec<Field> = standard
        .map(|(name, at, scalar, coding)| records.field(name, at, scalar, coding))
        .collect();
    let mut offset = records.length - usize::from(header.point_format().extra_bytes);
    fields.extend(
        Descriptor::all(header).iter().flat_map(|extra| extra.fields(records, &mut offset)),
    );
    fields
}

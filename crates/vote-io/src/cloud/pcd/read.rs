//! PCD's three encodings.

use std::io::BufRead;

use pcd_rs::{DataKind, FieldDef, PcdDeserialize, PcdMeta, Reader, Schema, ValueKind};

use super::colours::{CHANNEL_BYTES, CHANNELS};
use crate::cloud::field::{Coding, Field, Records};
use crate::cloud::parsed::{Extras, Parsed};
use crate::cloud::scalar::Scalar;
use crate::cloud::units::Units;
use crate::table::TableProblem;

const DAMAGED: &str = "it is cut short, or its header is wrong";

pub(in crate::cloud) fn parse(bytes: Vec<u8>) -> Parsed {
    read(bytes).map_err(|cause| TableProblem::format("PCD", cause))
}

fn read(bytes: Vec<u8>) -> Result<(Vec<Field>, Extras), Box<dyn std::error::Error>> {
    let units = Units::in_comment(&bytes);
    let mut body = &bytes[..];
    let meta = PcdMeta::from_reader(&mut body)?;
    if !sizes_agree(&meta, body) {
        return Err(DAMAGED.into());
    }
    let (start, length, count) =
        (bytes.len() - body.len(), length(&meta.field_defs), meta.num_points as usize);
    let records = match meta.data {
        _ if length == 0 => return Err(DAMAGED.into()),
        DataKind::Binary => Records::within(bytes.into(), start, length, count).ok_or(DAMAGED)?,
        DataKind::Ascii => Records::filling(read_lines(&meta, body)?, length),
        DataKind::BinaryCompressed => {
            let mut records = Vec::new();
            for record in Reader::from_bytes(&bytes)?.take(count) {
                let Record(record) = record?;
                records.extend(record);
            }
            Records::filling(records, length)
        }
    };

    let (mut fields, mut offset) = (Vec::new(), 0);
    for field in meta.field_defs.iter() {
        let own = scalar(field.kind);
        let part = |name: String, at: usize, scalar| {
            records.field(name, offset + at, scalar, Coding::Plain)
        };
        match (channels(field), field.count as usize) {
            _ if field.is_padding() => {}
            (Some(count), _) => fields.extend(
                (0..count).map(|at| part(CHANNELS[at].into(), CHANNEL_BYTES[at], Scalar::U8)),
            ),
            (None, 1) => fields.push(part(field.name.clone(), 0, own)),
            (None, count) => fields.extend(
                (0..count).map(|at| part(format!("{}_{at}", field.name), at * own.size(), own)),
            ),
        }
        offset += own.size() * field.count as usize;
    }

    let pcd_rs::ViewPoint { tx, ty, tz, qw, qx, qy, qz } = meta.viewpoint;
    let is_picture =
        meta.height > 1 && meta.width.checked_mul(meta.height) == Some(meta.num_points);
    // Every file has a viewpoint, so the default one means nothing unless a camera made the file.
    let is_known = is_picture || meta.viewpoint != pcd_rs::ViewPoint::default();
    let pose = Some([tx, ty, tz, qw, qx, qy, qz])
        .filter(|pose| is_known && pose.iter().all(|part| part.is_finite()));
    let grid_width = is_picture.then_some(meta.width as usize);
    #[cfg_attr(not(feature = "las"), allow(clippy::needless_update))]
    Ok((fields, Extras { pose, grid_width, units, ..Extras::default() }))
}

fn read_lines(meta: &PcdMeta, body: &[u8]) -> Result<Vec<u8>, String> {
    let text = String::from_utf8_lossy(body);
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut records = Vec::new();
    for point in 1..=meta.num_points {
        let unfit = || format!("the values of point {point} do not fit the header");
        let mut words = lines.next().ok_or(DAMAGED)?.split_ascii_whitespace();
        for field in meta.field_defs.iter().flat_map(|field| (0..field.count).map(move |_| field)) {
            let word = words.next().ok_or_else(unfit)?;
            // PCL prints a colour's bits as an integer, even where the header calls it a float.
            match channels(field).and_then(|_| word.parse::<u32>().ok()) {
                Some(bits) => records.extend(bits.to_le_bytes()),
                None => scalar(field.kind).parse_onto(word, &mut records).ok_or_else(unfit)?,
            }
        }
        words.next().map_or(Ok(()), |_| Err(unfit()))?;
    }
    Ok(records)
}

fn length(fields: &Schema) -> usize {
    fields.iter().map(|field| field.kind.byte_size() * field.count as usize).sum()
}

fn scalar(kind: ValueKind) -> Scalar {
    match kind {
        ValueKind::U8 => Scalar::U8,
        ValueKind::U16 => Scalar::U16,
        ValueKind::U32 => Scalar::U32,
        ValueKind::U64 => Scalar::U64,
        ValueKind::I8 => Scalar::I8,
        ValueKind::I16 => Scalar::I16,
        ValueKind::I32 => Scalar::I32,
        ValueKind::I64 => Scalar::I64,
        ValueKind::F32 => Scalar::F32,
        ValueKind::F64 => Scalar::F64,
    }
}

/// The reader believes the sizes in a file, so they are checked against what is there.
fn sizes_agree(meta: &PcdMeta, body: &[u8]) -> bool {
    /// The most that LZF can expand.
    const MAX_EXPANSION: u128 = 100;
    let total = |size: &dyn Fn(&FieldDef) -> usize| {
        let record: u128 =
            meta.field_defs.iter().map(|field| size(field) as u128 * u128::from(field.count)).sum();
        record.saturating_mul(meta.num_points.max(1).into())
    };
    let (needed, present) = (total(&|field| field.kind.byte_size()), body.len() as u128);
    match (meta.data, body.as_chunks().0) {
        (DataKind::Ascii, _) => total(&|_| 1) <= present,
        (DataKind::Binary, _) => needed <= present,
        (DataKind::BinaryCompressed, &[packed, unpacked, ..]) => {
            let [packed, unpacked] =
                [packed, unpacked].map(|size| u128::from(u32::from_le_bytes(size)));
            packed <= present && unpacked == needed && unpacked <= MAX_EXPANSION * packed
        }
        (DataKind::BinaryCompressed, _) => false,
    }
}

/// How many colour channels are packed into `field`, if it holds a colour.
fn channels(field: &FieldDef) -> Option<usize> {
    let is_packed = field.count == 1 && field.kind.byte_size() == 4;
    matches!(field.name.as_str(), "rgb" | "rgba").then_some(field.name.len()).filter(|_| is_packed)
}

/// A point's bytes, which is how the library's decompressor is got at.
struct Record(Vec<u8>);

impl PcdDeserialize for Record {
    fn is_dynamic() -> bool {
        true
    }

    fn read_spec() -> Vec<(Option<String>, ValueKind, Option<usize>)> {
        Vec::new()
    }

    fn read_chunk<R: BufRead>(reader: &mut R, fields: &Schema) -> pcd_rs::Result<Self> {
        let mut bytes = vec![0; length(fields)];
        reader.read_exact(&mut bytes)?;
        Ok(Self(bytes))
    }

    fn read_line<R: BufRead>(_: &mut R, _: &Schema) -> pcd_rs::Result<Self> {
        Err(std::io::Error::from(std::io::ErrorKind::Unsupported).into())
    }
}

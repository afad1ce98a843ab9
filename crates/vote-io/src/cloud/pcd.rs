//! PCL's PCD, in its three encodings.

use std::io::{self, BufRead};

use pcd_rs::{DataKind, FieldDef, PcdDeserialize, PcdMeta, Reader, Schema, ValueKind};

use super::Columns;
use crate::table::TableProblem;

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

pub(super) fn parse(bytes: &[u8]) -> Result<Columns, TableProblem> {
    let bad = |error| TableProblem::format("PCD", error);
    let mut body = bytes;
    let meta = PcdMeta::from_reader(&mut body).map_err(bad)?;
    if !sizes_agree(&meta, body) {
        return Err(TableProblem::format("PCD", "it is cut short, or its header is wrong"));
    }
    let mut columns = Columns::new();
    for field in meta.field_defs.iter().filter(|field| !field.is_padding()) {
        let names: Vec<String> = match (channels(field), field.count) {
            (Some(count), _) => CHANNELS[..count].iter().map(|&name| name.to_owned()).collect(),
            (None, 1) => vec![field.name.clone()],
            (None, count) => (0..count).map(|part| format!("{}_{part}", field.name)).collect(),
        };
        columns.extend(names.into_iter().map(|name| (name, Vec::new())));
    }
    for point in Reader::from_bytes(bytes).map_err(bad)?.take(meta.num_points as usize) {
        let Point(values) = point.map_err(bad)?;
        columns.iter_mut().zip(values).for_each(|((_, column), value)| column.push(value));
    }
    Ok(columns)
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

/// A point's values. The library's own record allocates for each field, which takes most of its time.
struct Point(Vec<f64>);

impl Point {
    /// `next` gives each value in turn, with its low four bytes, where a colour is packed.
    fn of(
        fields: &Schema,
        mut next: impl FnMut(ValueKind) -> io::Result<(f64, [u8; 4])>,
    ) -> pcd_rs::Result<Self> {
        let mut values = Vec::with_capacity(8);
        for field in fields.iter() {
            for _ in 0..field.count {
                let (value, [blue, green, red, alpha]) = next(field.kind)?;
                match channels(field) {
                    Some(count) => {
                        values.extend(&[red, green, blue, alpha].map(f64::from)[..count])
                    }
                    None if field.is_padding() => {}
                    None => values.push(value),
                }
            }
        }
        Ok(Self(values))
    }
}

impl PcdDeserialize for Point {
    fn is_dynamic() -> bool {
        true
    }

    fn read_spec() -> Vec<(Option<String>, ValueKind, Option<usize>)> {
        Vec::new()
    }

    fn read_chunk<R: BufRead>(reader: &mut R, fields: &Schema) -> pcd_rs::Result<Self> {
        Self::of(fields, |kind| {
            let bits = match kind.byte_size() {
                1 => read_bits::<1>(reader),
                2 => read_bits::<2>(reader),
                4 => read_bits::<4>(reader),
                _ => read_bits::<8>(reader),
            }?;
            let value = match kind {
                ValueKind::F32 => f32::from_bits(bits as u32).into(),
                ValueKind::F64 => f64::from_bits(bits),
                ValueKind::I8 => (bits as i8).into(),
                ValueKind::I16 => (bits as i16).into(),
                ValueKind::I32 => (bits as i32).into(),
                ValueKind::I64 => bits as i64 as f64,
                ValueKind::U8 | ValueKind::U16 | ValueKind::U32 | ValueKind::U64 => bits as f64,
            };
            Ok((value, (bits as u32).to_le_bytes()))
        })
    }

    fn read_line<R: BufRead>(reader: &mut R, fields: &Schema) -> pcd_rs::Result<Self> {
        let mut line = String::new();
        reader.read_line(&mut line)?;
        let (mut words, unfit) = (line.split_whitespace(), || {
            io::Error::other("a point's values do not fit the header")
        });
        let point = Self::of(fields, |kind| {
            let value = words.next().and_then(|word| match kind {
                ValueKind::F32 => {
                    word.parse().ok().map(|value: f32| (value.into(), value.to_le_bytes()))
                }
                _ => {
                    word.parse().ok().map(|value: f64| (value, (value as i64 as u32).to_le_bytes()))
                }
            });
            value.ok_or_else(unfit)
        })?;
        words.next().map_or(Ok(point), |_| Err(unfit().into()))
    }
}

fn read_bits<const SIZE: usize>(reader: &mut impl BufRead) -> io::Result<u64> {
    let mut bytes = [0; 8];
    reader.read_exact(&mut bytes[..SIZE])?;
    Ok(u64::from_le_bytes(bytes))
}

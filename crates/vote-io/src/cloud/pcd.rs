//! PCL's PCD, in its three encodings.

use pcd_rs::{DataKind, DynReader, Field, PcdMeta};

use super::Columns;
use crate::table::TableProblem;

pub(super) fn parse(bytes: &[u8]) -> Result<Columns, TableProblem> {
    let bad = |error| TableProblem::format("PCD", error);
    let mut body = bytes;
    let meta = PcdMeta::from_reader(&mut body).map_err(bad)?;
    if !sizes_agree(&meta, body) {
        return Err(TableProblem::format("PCD", "it is cut short, or its header is wrong"));
    }
    let mut columns = Columns::new();
    for field in meta.field_defs.iter().filter(|field| !field.is_padding()) {
        let names: Vec<String> = match (field.name.as_str(), field.count, field.kind.byte_size()) {
            ("rgb", 1, 4) => ["red", "green", "blue"].map(String::from).into(),
            ("rgba", 1, 4) => ["red", "green", "blue", "alpha"].map(String::from).into(),
            (name, 1, _) => vec![name.to_owned()],
            (name, count, _) => (0..count).map(|part| format!("{name}_{part}")).collect(),
        };
        columns.extend(names.into_iter().map(|name| (name, Vec::new())));
    }
    let mut values = Vec::new();
    for record in DynReader::from_bytes(bytes).map_err(bad)?.take(meta.num_points as usize) {
        values.clear();
        for (field, definition) in record
            .map_err(bad)?
            .0
            .iter()
            .zip(meta.field_defs.iter())
            .filter(|(_, d)| !d.is_padding())
        {
            push_values(field, &definition.name, &mut values);
        }
        if values.len() != columns.len() {
            return Err(TableProblem::format("PCD", "a point has the wrong number of values"));
        }
        columns.iter_mut().zip(&values).for_each(|((_, column), &value)| column.push(value));
    }
    Ok(columns)
}

/// The reader believes the sizes in a file, so they are checked against what is there.
fn sizes_agree(meta: &PcdMeta, body: &[u8]) -> bool {
    /// The most that LZF can expand.
    const MAX_EXPANSION: u128 = 100;
    let total = |size: &dyn Fn(&pcd_rs::FieldDef) -> usize| {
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

fn push_values(field: &Field, name: &str, values: &mut Vec<f64>) {
    let packed_color = match field {
        Field::F32(bits) if bits.len() == 1 => Some(bits[0].to_bits()),
        Field::U32(bits) if bits.len() == 1 => Some(bits[0]),
        Field::I32(bits) if bits.len() == 1 => Some(bits[0].cast_unsigned()),
        _ => None,
    };
    if let (Some(color), "rgb" | "rgba") = (packed_color, name) {
        let [blue, green, red, alpha] = color.to_le_bytes().map(f64::from);
        return values.extend(&[red, green, blue, alpha][..name.len()]);
    }
    match field {
        Field::I8(own) => values.extend(own.iter().copied().map(f64::from)),
        Field::I16(own) => values.extend(own.iter().copied().map(f64::from)),
        Field::I32(own) => values.extend(own.iter().copied().map(f64::from)),
        Field::I64(own) => values.extend(own.iter().map(|&value| value as f64)),
        Field::U8(own) => values.extend(own.iter().copied().map(f64::from)),
        Field::U16(own) => values.extend(own.iter().copied().map(f64::from)),
        Field::U32(own) => values.extend(own.iter().copied().map(f64::from)),
        Field::U64(own) => values.extend(own.iter().map(|&value| value as f64)),
        Field::F32(own) => values.extend(own.iter().copied().map(f64::from)),
        Field::F64(own) => values.extend(own),
    }
}

//! LAS 1.4 records for a cloud that came from another format.

use las::point::Format;
use las::{Builder, Transform, Vector};

use super::original::{Original, Outcome, plainly};
use super::{layout, system};
use crate::cloud::Cloud;
use crate::cloud::binary::{self, Column};
use crate::cloud::field::{Coding, Packed, Records};
use crate::cloud::scalar::{Number, Scalar};
use crate::cloud::units::Units;
use crate::cloud::viewed::XYZ;

/// Records for the finite points at `rows`, and the columns that have no place in them.
pub(super) fn records(
    cloud: &Cloud,
    mut columns: Vec<Column>,
    rows: &[usize],
) -> Outcome<(Original, Vec<Column>)> {
    let points = cloud.points();
    let order = cloud.east_first();
    let axes = [order[0], order[1], order[2]];
    cloud.reorder_directions(&mut columns);
    let transforms = axes.map(|axis| transform(rows.iter().map(|&row| points.row(row)[axis])));
    let others = columns.into_iter().enumerate().filter(|(at, _)| !cloud.axes.contains(at));
    let mut columns: Vec<Column> = others.map(|(_, column)| column).collect();

    let colours = binary::colours(&columns);
    if let Some((channels, full)) = colours {
        for (at, name) in channels.into_iter().zip(["red", "green", "blue"]) {
            columns[at] = Column::new(
                name.to_owned(),
                binary::rescaled(&columns[at].values, full, Scalar::U16),
            );
        }
    }
    let has_nir = columns.iter().any(|column| column.name.eq_ignore_ascii_case("nir"));
    let format = Format::new(if colours.is_none() { 6 } else { 7 + u8::from(has_nir) })?;
    let length = usize::from(format.len());
    let mut records = vec![0; points.len() * length];
    for (point, record) in points.iter().zip(records.chunks_exact_mut(length)) {
        for (at, (axis, Transform { scale, offset })) in
            axes.into_iter().zip(transforms).enumerate()
        {
            Scalar::I32.write(
                Number::Real(((point[axis] - offset) / scale).round()),
                &mut record[4 * at..],
            );
        }
        // The only return of its pulse.
        record[14] = 0x11;
    }
    for attribute in layout::attributes(&format) {
        let Some(at) =
            columns.iter().position(|column| column.name.eq_ignore_ascii_case(attribute.0))
        else {
            continue;
        };
        if store(attribute, &columns[at].values, rows, &mut records, length) {
            columns.remove(at);
        } else {
            // Readers refuse an extra dimension that is named as a standard one.
            columns[at].name.insert_str(0, "input_");
        }
    }

    let mut builder = Builder::from((1, 4));
    let [x, y, z] = transforms;
    builder.transforms = Vector { x, y, z };
    builder.point_format = format;
    builder.vlrs.extend(system::record(units(cloud)));
    let header = builder.into_header().map_err(plainly)?;
    Ok((
        Original {
            header,
            records: Records::filling(records, length),
            width: 0,
            noise: Vec::new(),
        },
        columns,
    ))
}

/// Those of the coordinates, which need not be the columns that the source gave units for.
fn units(cloud: &Cloud) -> Units {
    let own = if cloud.axes().eq(XYZ) { cloud.extras.units } else { Units::default() };
    Units { is_geographic: Some(cloud.is_geographic()), ..own }
}

/// The finest power of ten at which 32 bits span `values`.
fn transform(values: impl Iterator<Item = f64>) -> Transform {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let offset = low.midpoint(high).round();
    let reach = (high - offset).max(offset - low).max(1.0);
    Transform { scale: 10f64.powi((reach / 2e9).log10().ceil() as i32), offset }
}

/// Puts `values` in the place of a standard attribute, if it holds them all exactly.
fn store(
    (name, offset, scalar, coding): layout::Attribute,
    values: &Packed,
    rows: &[usize],
    records: &mut [u8],
    length: usize,
) -> bool {
    let stored = |row: usize, before: u8| {
        let value = values.get(row).real();
        let byte = value as u8;
        Number::Real(match name {
            "return_number" => (before & 0xF0 | byte & 15).into(),
            "number_of_returns" => (before & 0x0F | byte << 4).into(),
            "flags" => (before & 0x30 | byte & 15 | (byte >> 4) << 6).into(),
            "scanner_channel" => (before & 0xCF | (byte & 3) << 4).into(),
            "scan_angle" => (value / layout::DEGREES_A_STEP).round(),
            _ => value,
        })
    };
    let fits = |&row: &usize| match (coding, stored(row, 0)) {
        (Coding::Bits(pick), byte) => f64::from(pick(byte.real() as u16)) == values.get(row).real(),
        (Coding::Plain, _) => scalar.holds(values.get(row)),
        (Coding::Scaled { .. }, steps) => scalar.holds(steps),
    };
    if !rows.iter().all(fits) {
        return false;
    }
    for &row in rows {
        let slot = &mut records[row * length + offset..];
        scalar.write(stored(row, slot[0]), slot);
    }
    true
}

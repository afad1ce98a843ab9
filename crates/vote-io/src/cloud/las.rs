//! LAS and LAZ: the standard attributes of each point, and any extra bytes.

use std::io::Cursor;
use std::sync::Arc;

use las::{Point, Reader};

use super::{Columns, las_sizes};
use crate::table::TableProblem;

type Attribute = fn(&Point) -> Option<f64>;

const ATTRIBUTES: [(&str, Attribute); 17] = [
    ("x", |point| Some(point.x)),
    ("y", |point| Some(point.y)),
    ("z", |point| Some(point.z)),
    ("intensity", |point| Some(point.intensity.into())),
    ("return_number", |point| Some(point.return_number.into())),
    ("number_of_returns", |point| Some(point.number_of_returns.into())),
    ("classification", |point| Some(u8::from(point.classification).into())),
    ("flags", |point| Some(flags(point).into())),
    ("scanner_channel", |point| Some(point.scanner_channel.into())),
    ("scan_angle", |point| Some(point.scan_angle.into())),
    ("user_data", |point| Some(point.user_data.into())),
    ("point_source_id", |point| Some(point.point_source_id.into())),
    ("gps_time", |point| point.gps_time),
    ("red", |point| point.color.map(|color| color.red.into())),
    ("green", |point| point.color.map(|color| color.green.into())),
    ("blue", |point| point.color.map(|color| color.blue.into())),
    ("nir", |point| point.nir.map(f64::from)),
];

/// As in LAS 1.4, from the lowest bit: synthetic, key point, withheld and overlap; then scan direction and edge.
fn flags(point: &Point) -> u8 {
    let rightwards = point.scan_direction == las::point::ScanDirection::LeftToRight;
    let bits = [
        point.is_synthetic,
        point.is_key_point,
        point.is_withheld,
        point.is_overlap,
        rightwards,
        point.is_edge_of_flight_line,
    ];
    bits.into_iter().rev().fold(0, |flags, bit| flags << 1 | u8::from(bit))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Columns, TableProblem> {
    crate::guarded(|| read(bytes.into())).map_err(|cause| TableProblem::format("LAS", cause))
}

fn read(bytes: Arc<[u8]>) -> Result<Columns, Box<dyn std::error::Error>> {
    const DAMAGED: &str = "it is damaged or cut short";
    las_sizes::tables_fit(&bytes).then_some(()).ok_or(DAMAGED)?;
    let mut reader = Reader::new(Cursor::new(bytes.clone()))?;
    las_sizes::points_fit(&bytes, reader.header()).then_some(()).ok_or(DAMAGED)?;
    let (claimed, extra_bytes) =
        (reader.header().number_of_points(), reader.header().point_format().extra_bytes);
    let names = ATTRIBUTES
        .iter()
        .map(|&(name, _)| name.to_owned())
        .chain((0..extra_bytes).map(|byte| format!("extra_byte_{byte}")));
    let mut columns: Columns = names.map(|name| (name, Vec::new())).collect();
    // In batches, so that a wrong count in the header cannot ask for memory.
    while (columns[0].1.len() as u64) < claimed {
        let batch = reader.read_points(4096)?;
        if batch.is_empty() {
            return Err("it is cut short".into());
        }
        for point in batch.points() {
            let point = point?;
            let values = ATTRIBUTES
                .iter()
                .map(|(_, read)| read(&point))
                .chain(point.extra_bytes.iter().map(|&byte| Some(byte.into())));
            columns.iter_mut().zip(values).for_each(|((_, column), value)| column.extend(value));
        }
    }
    columns.retain(|(_, column)| !column.is_empty());
    Ok(columns)
}

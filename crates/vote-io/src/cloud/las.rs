//! LAS and LAZ: the standard attributes of each point, and any extra bytes.

use las::{Point, Reader};

use super::Columns;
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

pub(super) fn parse(bytes: Vec<u8>) -> Result<Columns, TableProblem> {
    if claims_too_much(&bytes) == Some(true) {
        return Err(TableProblem::format("LAS", "it is damaged or cut short"));
    }
    // The LAZ decoder panics on some damaged files.
    std::panic::catch_unwind(|| read(bytes))
        .unwrap_or_else(|_| Err(TableProblem::format("LAS", "it is damaged")))
}

/// The readers allocate by two counts in the file, so those are checked against its size first.
fn claims_too_much(bytes: &[u8]) -> Option<bool> {
    let number = |at: usize, size: usize| {
        Some(
            bytes
                .get(at..)?
                .get(..size)?
                .iter()
                .rev()
                .fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
        )
    };
    let chunks = || {
        let is_compressed = *bytes.get(104)? >= 128;
        let start = number(96, 4).filter(|_| is_compressed)?;
        // A writer that cannot go back puts the table's place at the end of the file.
        let table = number(start, 8)
            .filter(|&table| table > start && table <= isize::MAX as usize)
            .or(number(bytes.len() - 8, 8))?;
        number(table.checked_add(4)?, 4)
    };
    let extended_record = || {
        let has_records = *bytes.get(25)? >= 4 && number(243, 4)? > 0;
        number(number(235, 8).filter(|_| has_records)?.checked_add(20)?, 8)
    };
    Some(chunks().max(extended_record())? > bytes.len())
}

fn read(bytes: Vec<u8>) -> Result<Columns, TableProblem> {
    let bad = |error| TableProblem::format("LAS", error);
    let mut reader = Reader::new(std::io::Cursor::new(bytes)).map_err(bad)?;
    let (claimed, extra_bytes) =
        (reader.header().number_of_points(), reader.header().point_format().extra_bytes);
    let names = ATTRIBUTES
        .iter()
        .map(|&(name, _)| name.to_owned())
        .chain((0..extra_bytes).map(|byte| format!("extra_byte_{byte}")));
    let mut columns: Columns = names.map(|name| (name, Vec::new())).collect();
    // In batches, so that a wrong count in the header cannot ask for memory.
    while (columns[0].1.len() as u64) < claimed {
        let batch = reader.read_points(4096).map_err(bad)?;
        if batch.is_empty() {
            return Err(TableProblem::format("LAS", "it is cut short"));
        }
        for point in batch.points() {
            let point = point.map_err(bad)?;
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

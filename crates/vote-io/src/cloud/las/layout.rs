//! Where the standard attributes are in a point's record.

use las::point::Format;

use crate::cloud::field::Coding::{self, Bits, Plain, Scaled};
use crate::cloud::scalar::Scalar::{self, F32, F64, I8, I16, U8, U16, U32, U64};

/// A name, an offset, and how the value is stored there.
pub(super) type Attribute = (&'static str, usize, Scalar, Coding);

/// In both, `flags` is as in LAS 1.4, from the lowest bit: synthetic, key point, withheld and overlap;
/// then scan direction and edge.
const LEGACY: [Attribute; 9] = [
    ("intensity", 12, U16, Plain),
    ("return_number", 14, U8, Bits(|byte| byte & 7)),
    ("number_of_returns", 14, U8, Bits(|byte| byte >> 3 & 7)),
    ("classification", 15, U8, Bits(|byte| byte & 31)),
    ("flags", 14, U16, Bits(legacy_flags)),
    ("scanner_channel", 15, U8, Bits(|_| 0)),
    ("scan_angle", 16, I8, Plain),
    ("user_data", 17, U8, Plain),
    ("point_source_id", 18, U16, Plain),
];
const EXTENDED: [Attribute; 9] = [
    ("intensity", 12, U16, Plain),
    ("return_number", 14, U8, Bits(|byte| byte & 15)),
    ("number_of_returns", 14, U8, Bits(|byte| byte >> 4)),
    ("classification", 16, U8, Plain),
    ("flags", 15, U8, Bits(extended_flags)),
    ("scanner_channel", 15, U8, Bits(|byte| byte >> 4 & 3)),
    ("scan_angle", 18, I16, Scaled { scale: DEGREES_A_STEP, offset: 0.0 }),
    ("user_data", 17, U8, Plain),
    ("point_source_id", 20, U16, Plain),
];

fn legacy_flags(both_bytes: u16) -> u16 {
    let (of_class, of_scan) = (both_bytes >> 13, both_bytes >> 6 & 3);
    of_class | of_scan << 4
}

fn extended_flags(byte: u16) -> u16 {
    let (of_class, of_scan) = (byte & 15, byte >> 6);
    of_class | of_scan << 4
}

/// The unit of the scan angle in LAS 1.4.
pub(super) const DEGREES_A_STEP: f64 = 0.006;

/// All but the coordinates and the extra bytes.
pub(super) fn attributes(format: &Format) -> Vec<Attribute> {
    let waveform = [
        ("wavepacket_index", U8),
        ("wavepacket_offset", U64),
        ("wavepacket_size", U32),
        ("return_point_wave_location", F32),
        ("x_t", F32),
        ("y_t", F32),
        ("z_t", F32),
    ];
    let optional: [(bool, &[(&str, Scalar)]); 4] = [
        (format.has_gps_time, &[("gps_time", F64)]),
        (format.has_color, &[("red", U16), ("green", U16), ("blue", U16)]),
        (format.has_nir, &[("nir", U16)]),
        (format.has_waveform, &waveform),
    ];
    let (mut attributes, mut offset) =
        if format.is_extended { (EXTENDED.to_vec(), 22) } else { (LEGACY.to_vec(), 20) };
    for &(name, scalar) in optional.into_iter().filter(|&(has, _)| has).flat_map(|(_, parts)| parts)
    {
        attributes.push((name, offset, scalar, Plain));
        offset += scalar.size();
    }
    attributes
}

/// Sets a record's class, and keeps its flags.
pub(super) fn set_class(format: &Format, record: &mut [u8], class: u8) {
    match format.is_extended {
        true => record[16] = class,
        false => record[15] = record[15] & !31 | class,
    }
}

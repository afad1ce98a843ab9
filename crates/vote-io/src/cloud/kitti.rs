//! A scanner's frame as bare floats: four a point in KITTI, and five in nuScenes.

use super::field::Records;
use super::parsed::{Extras, Parsed};
use super::scalar::Scalar;
use crate::table::TableProblem;

/// Whether `bytes` are neither text nor a table with a signature.
pub(super) fn is_raw(bytes: &[u8]) -> bool {
    let signatures: [&[u8]; 3] = [b"\x93NUMPY", b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
    bytes.iter().take(4096).any(|&byte| byte < b'\t')
        && !signatures.iter().any(|start| bytes.starts_with(start))
}

pub(super) fn parse(bytes: Vec<u8>, has_ring: bool) -> Parsed {
    let names = &["x", "y", "z", "intensity", "ring"][..4 + usize::from(has_ring)];
    // Nothing marks the format, so the values must be a scanner's: any other file has wild ones,
    // and another layout puts negative coordinates where the intensity should be.
    let is_return = |record: &[u8]| {
        let value = |at: usize| Scalar::F32.read(&record[4 * at..]).real();
        let is_tame =
            |value: f64| value.is_nan() || value == 0.0 || (1e-20..1e7).contains(&value.abs());
        (0..names.len()).map(value).all(is_tame) && (value(3) >= 0.0 || value(3).is_nan())
    };
    let length = 4 * names.len();
    if !bytes.len().is_multiple_of(length) || !bytes.chunks(length).all(is_return) {
        let cause = format!("it is not {} as 32-bit floats", names.join(", "));
        return Err(TableProblem::format(
            if has_ring { "a nuScenes frame" } else { "a KITTI frame" },
            cause,
        ));
    }
    let fields =
        Records::filling(bytes, length).fields(names.iter().map(|&name| (name, Scalar::F32)));
    Ok((fields, Extras { pose: Some([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]), ..Extras::default() }))
}

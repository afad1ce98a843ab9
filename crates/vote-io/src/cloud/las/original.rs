//! What reading and writing share.

use las::Header;

use crate::cloud::field::Records;

/// A LAS file as it was read.
#[derive(Debug)]
pub(in crate::cloud) struct Original {
    pub(super) header: Header,
    pub(super) records: Records,
    /// How many of the cloud's columns are in the records.
    pub(super) width: usize,
    /// The points to be written as noise.
    pub(super) noise: Vec<bool>,
}

pub(super) const DAMAGED: &str = "it is damaged or cut short";

pub(super) type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Some of the library's messages show its own types.
pub(super) fn plainly(error: las::Error) -> String {
    Some(error.to_string()).filter(|text| !text.contains(['{', '['])).unwrap_or(DAMAGED.to_owned())
}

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

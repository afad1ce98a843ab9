//! PCL's PCD.

mod colours;
mod read;
mod write;

pub(super) use read::parse;

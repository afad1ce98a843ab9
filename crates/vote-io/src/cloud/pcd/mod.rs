//! PCL's PCD.

mod colours;
mod floats;
mod read;
mod write;

pub(super) use read::parse;

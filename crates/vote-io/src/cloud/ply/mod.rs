//! PLY. Writing it needs no feature.

#[cfg(feature = "ply")]
mod read;
mod types;
mod write;

#[cfg(feature = "ply")]
pub(super) use read::{is_ply, parse};

//! LAS and LAZ. Points stay in their records, so that they can be written back bit for bit.

mod epsg;
mod extra;
mod fresh;
mod layout;
mod original;
mod read;
mod sizes;
mod system;
mod wkt;
mod write;

pub(super) use original::Original;
pub(super) use read::parse;

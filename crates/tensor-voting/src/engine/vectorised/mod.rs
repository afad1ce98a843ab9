//! What the kernels in two and three dimensions share: they work on eight neighbouring points at a time.
//!
//! Kernels are inlined into their one `dispatch!`. `#[simd]` would compile each four times as often.

mod eigen;
mod group;
pub(super) mod lanes;
#[cfg(test)]
pub(super) mod plain;
mod sites;
mod tree;

pub(super) use eigen::{Decomposed, decompose};
pub(super) use group::{Group, Heard, LUMP, NEIGHBOURS};
pub(super) use lanes::LANES;
pub(super) use sites::{Centring, Site, by_axis, dot};
pub(super) use tree::SiteTree;

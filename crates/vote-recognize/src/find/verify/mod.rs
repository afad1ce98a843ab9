//! The second stage, geometric verification: from a rough pose to an exact one, or to nothing.

mod edges;
mod guided;
mod period;
mod plausible;
mod refine;
mod thinning;

pub(crate) use edges::{Aligned, align_roughly, level_to_compare};
pub(crate) use plausible::outline_under;
pub(crate) use refine::{Matchable, Verified, verify, verify_above};
pub(crate) use thinning::best_at_each_place;

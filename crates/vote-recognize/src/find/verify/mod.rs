//! The second stage, geometric verification: from a rough pose to an exact one, or to nothing.

mod guided;
mod period;
mod plausible;
mod refine;

pub(crate) use plausible::outline_under;
pub(crate) use refine::{Matchable, Verified, verify};

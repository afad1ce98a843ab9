//! Plain pictures go through the four stages on their edges: the generalised Hough transform proposes,
//! closest points verify, edges and shades are compared, and a verdict of their own decides.
//!
//! The constants of these steps were set by hand, with the plain sets of `docs/figures.md` in view.

mod answers;
mod search;
mod twins;

pub(super) use answers::{OF_INTEREST, PlainAnswer, plain_answers};
pub(super) use search::EdgeSearch;
pub(crate) use twins::{finds_itself, twins_among};

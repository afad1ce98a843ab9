//! The last stage: from all the evidence at one place to a name or none, a score, and the reason.
//!
//! One candidate leads at each place ([`suppression`]). It takes in its other [`faces`], its rivals
//! are heard ([`ambiguity`]), and the [`verdict`] weighs the [`terms`] of its evidence.

mod ambiguity;
mod explanation;
mod faces;
mod leader;
mod ranking;
mod suppression;
mod terms;
mod verdict;

pub use explanation::{Finding, Outcome, PartMap, PartState};
pub(super) use leader::Leader;
pub(super) use ranking::ranking;
pub(super) use suppression::{foremost, leaders};
pub use terms::{Effect, TERMS, Term, Topic};
pub use verdict::{QUESTIONS, Verdict, Weights};

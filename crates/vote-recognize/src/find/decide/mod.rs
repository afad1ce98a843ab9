//! The last stage: from all the evidence at one place to a name or none, a score, and the reason.
//!
//! One candidate leads at each place ([`suppression`]). It takes in its other [`faces`], its rivals
//! are heard ([`ambiguity`]), and the [`verdict`] weighs the [`terms`] of its evidence.

mod ambiguity;
mod edge_terms;
mod explanation;
mod faces;
mod leader;
mod plain;
mod plain_findings;
mod ranking;
mod suppression;
mod terms;
mod verdict;

pub(super) use explanation::RUNNERS_UP;
pub use explanation::{Finding, Outcome, PartMap, PartState};
pub(super) use leader::Leader;
pub(super) use plain::{PlainLeader, plain_leaders};
pub(super) use ranking::ranking;
pub(super) use suppression::{foremost, leaders};
pub use terms::{Effect, Term, Topic};
pub use verdict::{QUESTIONS, Verdict, Weighed, Weights};

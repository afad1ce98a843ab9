//! The third stage: from a pose to evidence, by comparing a portrait with the photo part by part.
//!
//! The parts are measured ([`measure`]), and carry the pose further ([`align`]). Each is then given a
//! [`standing`], those are summed to an [`agreement`], and that to the [`evidence`].

mod agreement;
mod align;
mod candidate;
mod colour;
mod composition;
mod evidence;
mod flow;
mod glare;
mod gradients;
mod measure;
mod part;
mod patches;
mod plain;
mod points;
mod standing;
mod tones;
mod twins;

pub(crate) use agreement::{Agreement, BY_CHANCE};
pub(crate) use align::compare;
pub(crate) use candidate::Candidate;
pub use evidence::Evidence;
pub(crate) use evidence::Surroundings;
pub(crate) use part::FOUND;
pub use plain::EdgeEvidence;
pub(crate) use plain::{Traced, TracedEdge};
pub(crate) use standing::{MIN_DETAIL, MOSTLY, ramp};
pub(crate) use twins::are_twins;

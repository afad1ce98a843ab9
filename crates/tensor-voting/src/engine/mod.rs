//! The voting engine. `algorithm` names its three algorithms, and `field` runs them.
//!
//! Its constants were chosen on the meshes and scans under "Clouds" in docs/figures.md, all together.
//! That page says which of them were also judged with a set left out.

mod algorithm;
mod ball_voting;
mod cast;
mod checks;
mod decay;
mod field;
mod general;
mod multiscale;
mod orientation;
mod patch_voting;
mod per_point;
mod scale_selection;
mod support;
mod tensors;
mod vectorised;
mod voted;

pub use algorithm::VotingParams;
pub use cast::{cast_votes, cast_votes_with};
pub use checks::{MAX_DIMENSION, MAX_TENSOR_ENTRIES, VotingError};
pub use field::Field;
pub(crate) use general::VoterSet;
pub(crate) use tensors::sorted_eigen;
pub use tensors::{Tensor, Tensors};

//! The first stage: from a view of the photo to rough poses of pictures.
//!
//! The later stages see only a [`Proposal`]. Interest points make one in two steps: they are matched,
//! with the whole index ([`neighbours`]) or with one picture ([`exhaustive`]), and the matches are
//! clustered by the pose that each implies ([`clusters`]). On a pattern that repeats, the
//! [`unambiguous`] matches make one of their own. Plain pictures are proposed by their [`edges`].

mod clusters;
mod edges;
mod exhaustive;
pub(crate) mod neighbours;
mod points;
mod proposal;
mod unambiguous;

pub(crate) use clusters::{PoseCluster, agreeing_on_pose};
pub(crate) use edges::{EdgeProposal, propose_by_edges};
pub(crate) use points::{PointVotes, cluster_exhaustively};
pub(crate) use proposal::Proposal;
pub(crate) use unambiguous::{count_unambiguous, propose_unambiguously};

#![doc = include_str!("../README.md")]

pub mod classify;
mod distinct;
mod engine;
mod neighbours;
mod parallel;
mod vector;

pub use engine::{
    Field, MAX_DIMENSION, MAX_TENSOR_ENTRIES, Tensor, Tensors, VotingError, VotingParams,
    cast_votes, cast_votes_with,
};
pub use vote_core::{Progress, Rows};

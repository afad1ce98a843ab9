#![doc = include_str!("../README.md")]

pub mod kmeans;

pub use vote_core::Rows;

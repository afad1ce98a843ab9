#![doc = include_str!("../README.md")]

#[cfg(feature = "models")]
pub mod model;
#[cfg(feature = "pictures")]
pub mod picture;
#[cfg(feature = "tables")]
pub mod table;

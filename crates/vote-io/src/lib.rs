#![doc = include_str!("../README.md")]

#[cfg(feature = "clouds")]
pub mod cloud;
#[cfg(feature = "models")]
pub mod model;
#[cfg(feature = "pictures")]
pub mod picture;
#[cfg(feature = "tables")]
pub mod table;

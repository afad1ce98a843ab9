//! The index and the detector, on drawn covers.

mod covers;
mod finding;
mod recipes;
mod saving;

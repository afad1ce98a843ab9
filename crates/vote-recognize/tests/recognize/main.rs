//! The index and the detector, on drawn covers.

mod asking;
mod covers;
mod finding;
mod kinds;
mod large;
mod look_alikes;
mod plain;
mod recipes;
mod references;
mod saving;
mod shapes;

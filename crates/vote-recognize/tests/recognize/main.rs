//! The index and the detector, on drawn covers.

mod asking;
mod covers;
mod finding;
mod kinds;
mod look_alikes;
mod recipes;
mod references;
mod saving;

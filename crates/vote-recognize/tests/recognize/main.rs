//! The index and the detector, on drawn covers.

mod covers;
mod finding;
mod look_alikes;
mod recipes;
mod references;
mod saving;

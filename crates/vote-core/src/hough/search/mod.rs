//! The one detection loop, and what it asks of shapes and of tokens.

mod fitter;
mod peak_loop;
mod pool;
mod sampled;
mod tuned;

pub(super) use fitter::{Fitted, Fitter, reweighted_fit};
pub(super) use peak_loop::PeakLoop;
pub(super) use pool::{Near, Pool};
pub(super) use sampled::through_sample;
pub(super) use tuned::{Extent, Sieve, Tuned};

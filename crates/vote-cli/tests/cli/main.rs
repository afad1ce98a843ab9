//! The real `vote` program, run as people and scripts run it.

mod classify;
mod find;
mod hough;
mod index;
mod output;
mod plain;
mod regress;
mod sandbox;
mod simd;
mod streams;
mod sync;
mod tensor;
mod truth;

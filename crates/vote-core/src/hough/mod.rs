//! Hough transforms (chapter 11.1).
//!
//! [`plain_lines`] is the transform as the chapter gives it. [`detect`] removes its three faults.
//! Noise spreads a peak, so the peak only starts a least-squares fit. Clutter makes phantoms, so a
//! shape stays only if chance would rarely give it its support. No cell size suits both, so each
//! shape's tolerance is taken from its own tokens.
//!
//! ```
//! use vote_core::hough::{HoughParams, Line, Tokens, detect};
//!
//! let points: Vec<[f64; 2]> = (0..30).map(|i| [f64::from(i), 7.0]).collect();
//! let lines = detect::<Line, 2>(&Tokens::bare(&points), &HoughParams::default())?;
//! assert_eq!((lines.len(), lines[0].inliers.len()), (1, 30));
//! assert!((lines[0].shape.r() - 7.0).abs() < 1e-9);
//! # Ok::<(), vote_core::ParamError>(())
//! ```

mod band;
mod centers;
mod chance;
mod detect;
mod edge_fitter;
mod fitter;
mod flat;
mod found;
mod linear;
mod plain;
mod point_fitter;
mod pool;
mod rays;
mod round;
mod sampled;
mod search;
mod shape;
mod tokens;

pub use detect::{detect, detect_with};
pub use flat::{Angles, Flat, Line, Plane};
pub use found::{Found, HoughError, HoughParams};
pub use plain::plain_lines;
pub use round::{Circle, Radii, Round, Sphere};
pub use sampled::sampled_votes;
pub use shape::{Scene, Shape};
pub use tokens::{Token, Tokens};

//! Hough transforms (chapter 11.1).
//!
//! [`plain_lines`] is the transform as the chapter gives it. [`detect`] removes its three faults.
//! Noise spreads a peak, so the peak only starts a least-squares fit. Clutter makes phantoms, so a
//! shape stays only if chance would rarely give it its support. No cell size suits both, so each
//! shape's tolerance is taken from its own tokens.
//!
//! The shapes are [`Line`], [`Segment`], [`Circle`] and [`Ellipse`] in the plane, and [`Plane`],
//! [`Sphere`] and [`Cylinder`] in space. [`detect_in_pyramid`] also finds blurred and rough ones in a picture.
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

mod among_points;
mod arcs;
mod averages;
mod band;
mod centers;
mod chains;
mod cylinder;
mod detect;
mod edge_fitter;
mod ellipse;
mod fitter;
mod flat;
mod found;
mod line_space;
mod outline;
mod patches;
mod plain;
mod point_fitter;
mod pool;
mod rays;
mod round;
mod runs;
mod sampled;
mod search;
mod segment;
mod shape;
mod tokens;
mod voters;

pub use cylinder::Cylinder;
pub use detect::{detect, detect_in_pyramid, detect_with};
pub use ellipse::Ellipse;
pub use flat::{Angles, Flat, Line, Plane};
pub use found::{Found, HoughError, HoughParams};
pub use plain::plain_lines;
pub use round::{Circle, Radii, Round, Sphere};
pub use sampled::sampled_votes;
pub use segment::Segment;
pub use shape::{Extent, Scene, Shape};
pub use tokens::{Pyramid, Token, Tokens};

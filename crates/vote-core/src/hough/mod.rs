//! Hough transforms (chapter 11.1).
//!
//! [`plain_lines`] is the transform as the chapter gives it. [`detect`] removes its three faults.
//! Noise spreads a peak, so the peak only starts a least-squares fit. Clutter makes phantoms, so a
//! shape stays only if chance would rarely give it its support. No cell size suits both, so each
//! shape's tolerance is taken from its own tokens.
//!
//! The shapes are [`Line`], [`Segment`], [`Circle`] and [`Ellipse`] in the plane, and [`Plane`],
//! [`Sphere`], [`Cylinder`], [`Line3`] and [`Circle3`] in space. [`detect_in_pyramid`] also finds blurred
//! and rough ones in a picture.
//! The [`generalised`] transform finds any shape that is given as edges.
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

// Each of these uses only those before it: the loop in `search`; `points`; `edges`; the built-in
// `shapes`; `detect`. The other files are what they share.
//
// The constants throughout were set by hand, with drawn pictures, made-up clouds and the real sets
// under "Shapes" in docs/figures.md in view. That page says which were judged with a set left out.
mod averages;
mod chart;
mod detect;
mod edges;
mod found;
pub mod generalised;
mod plain;
mod points;
mod pyramid;
mod request;
mod scene;
mod search;
mod shape;
mod shapes;
mod tokens;

pub use detect::{detect, detect_in_pyramid, detect_showing_votes, detect_with};
pub use found::{Found, HoughError, HoughParams};
pub use plain::plain_lines;
pub use pyramid::Pyramid;
pub use scene::Scene;
pub use shape::Shape;
pub use shapes::{
    Angles, Circle, Circle3, Cylinder, Ellipse, Flat, Line, Line3, Outline, Plane, Radii, Round,
    Segment, Sphere,
};
pub use tokens::{Token, Tokens};

//! The generalised Hough transform (Ballard, 1981): edges vote for the centre of any shape.
//!
//! A [`Template`] is a few of a shape's edges. An edge of the picture that has the direction of one
//! of them votes for the centre that this would give the shape, at each of 24 angles, or 48 for a long shape. Each edge of
//! the template counts once for a cell, so clutter cannot pile up votes.
//!
//! A template is some 20 pixels across, and the cells are 2 pixels. For other sizes, give
//! [`Electorate::new`] the edges of a picture at several. A [`Placement`] is a start for a fit.
//!
//! ```
//! use vote_core::hough::Token;
//! use vote_core::hough::generalised::{Electorate, Template};
//!
//! // The edges of a polygon, a pixel apart.
//! let edges = |corners: [[f64; 2]; 4]| {
//!     let mut edges = Vec::new();
//!     for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
//!         let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
//!         let steps = dx.hypot(dy).round();
//!         for share in (0..steps as u32).map(|step| f64::from(step) / steps) {
//!             let at = [from[0] + share * dx, from[1] + share * dy];
//!             edges.push(Token { at, normal: Some([dy, -dx]), weight: 1.0 });
//!         }
//!     }
//!     edges
//! };
//! let dart = [[-12.0, -9.0], [14.0, 0.0], [-8.0, 12.0], [-3.0, 0.0]];
//! let template = Template::new(&[&edges(dart)])?;
//! // The same, a quarter turn on, around (100, 60).
//! let picture = edges(dart.map(|[x, y]| [100.0 - y, 60.0 + x]));
//! let best = Electorate::new([picture])?.vote(&[&template])[0];
//! assert_eq!((best.center, best.angle.to_degrees().round(), best.votes), ([100.0, 60.0], 90.0, 31));
//! # Ok::<(), vote_core::ParamError>(())
//! ```

mod electorate;
mod layout;
mod peaks;
mod stack;
mod template;

pub use electorate::Electorate;
pub use peaks::Placement;
pub use template::Template;

//! The paper's first classifier (section 2): midpoints of closest pairs outline the boundary, voting
//! prunes them and gives them normals, local planes replace them, and the nearest plane decides.

mod class_pair;
mod model;
mod pairs;
mod params;
mod planes;
mod sweep;

pub use model::{Boundary, Tvbc1};
pub use pairs::Pairing;
pub use params::{Tvbc1Params, Tvbc1Settings};
pub use planes::LocalPlane;

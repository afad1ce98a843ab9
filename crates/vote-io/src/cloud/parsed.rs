//! What the reader of a format gives.

use super::field::Field;
use super::units::Units;
use crate::table::TableProblem;

pub(super) type Parsed = Result<(Vec<Field>, Extras), TableProblem>;

/// What a file says besides its columns.
#[derive(Debug, Default)]
pub(super) struct Extras {
    /// The sensor's place, and its rotation as a quaternion.
    pub(super) pose: Option<[f64; 7]>,
    /// The length of a row of a depth picture.
    #[cfg_attr(not(feature = "pcd"), allow(dead_code))]
    pub(super) grid_width: Option<usize>,
    pub(super) units: Units,
    #[cfg(feature = "las")]
    pub(super) las: Option<super::las::Original>,
}

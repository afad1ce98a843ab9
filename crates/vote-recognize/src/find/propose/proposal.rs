use vote_features::Homography;

use crate::index::{PictureId, Stored};

/// A rough pose of a picture, whatever voted for it.
pub(crate) struct Proposal<'a> {
    pub(crate) picture: PictureId,
    pub(crate) reference: &'a Stored<'a>,
    /// From the reference to the view.
    pub(crate) pose: Homography,
    /// Whether it is already good to a few pixels. Its first fit is then a narrow one, so that it cannot slip.
    pub(crate) is_exact: bool,
}

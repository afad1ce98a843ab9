use std::path::PathBuf;

use vote_jobs::recognize::{Detection, Finding};

/// What was made of one photo.
#[derive(Default)]
pub(super) struct Answer {
    /// Which picture of its input it is, if that has several.
    pub(super) frame: Option<usize>,
    pub(super) detections: Vec<Detection>,
    /// The likeliest objects, if they were asked for.
    pub(super) candidates: Option<Vec<Detection>>,
    /// The reasons, if they were asked for.
    pub(super) findings: Option<Vec<Finding>>,
    pub(super) drawing: Option<PathBuf>,
}

//! A folder of real photos: `gallery/`, `photos/`, maybe `distractors/`, and a `truth.csv` as
//! `vote test` takes it.

use std::path::Path;

use anyhow::Result;
use vote_io::picture::{self, GalleryFile};
use vote_io::table::{Table, TableOptions};
use vote_jobs::recognize::{self, LabelledPhoto};

pub(crate) fn read_truth(root: &Path) -> Result<Vec<LabelledPhoto>> {
    let options = TableOptions { header: Some(true), ..TableOptions::default() };
    Ok(recognize::read_truth(&Table::read(root.join("truth.csv"), &options)?)?)
}

/// The photos of flat objects. Those with an id under `landmarks` are not.
pub(crate) fn of_flat_objects(root: &Path) -> Result<Vec<LabelledPhoto>> {
    let mut photos = read_truth(root)?;
    photos.retain(|photo| !photo.shown.ids.iter().any(|id| id.starts_with("landmarks")));
    Ok(photos)
}

pub(crate) fn list(folder: &Path) -> Result<Vec<GalleryFile>> {
    Ok(picture::list(folder).into_iter().collect::<Result<_, _>>()?)
}

/// A share of a tally in percent; NaN if there was nothing to count.
pub(crate) fn percent(share: Option<f64>) -> f64 {
    share.map_or(f64::NAN, |share| 100.0 * share)
}

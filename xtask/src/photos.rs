//! A folder of real photos: `gallery/`, `photos/`, maybe `distractors/`, and a `truth.csv` with the
//! columns `photo`, `id` and `also_visible`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use vote_io::picture::{self, GalleryFile};
use vote_io::table::Table;

/// What a photo shows: its own object first, then any others in view.
pub(crate) struct Shown(pub(crate) Vec<String>);

/// The photos of flat objects. Those with an id under `landmarks` are not.
pub(crate) fn read_truth(root: &Path) -> Result<Vec<(PathBuf, Shown)>> {
    let table = Table::read(root.join("truth.csv"), &Default::default())?;
    let (photo, id, others) =
        (table.column("photo")?, table.column("id")?, table.column("also_visible").ok());
    let row = |row| {
        let others = others.map(|others| table.cell(row, others)).unwrap_or_default();
        let ids = [table.cell(row, id).into_owned()]
            .into_iter()
            .chain(others.split_whitespace().map(String::from));
        (root.join("photos").join(&*table.cell(row, photo)), Shown(ids.collect()))
    };
    Ok((0..table.rows())
        .map(row)
        .filter(|(_, shown)| !shown.0[0].starts_with("landmarks"))
        .collect())
}

pub(crate) fn list(folder: &Path) -> Result<Vec<GalleryFile>> {
    Ok(picture::list(folder).into_iter().collect::<Result<_, _>>()?)
}

/// How a recogniser's answers compare with the truth.
#[derive(Default, serde::Serialize)]
pub(crate) struct Tally {
    pub(crate) known: usize,
    pub(crate) right: usize,
    pub(crate) unknown: usize,
    pub(crate) wrongly_named: usize,
}

impl Tally {
    /// Counts one photo, and returns whether its object is indexed and was named.
    pub(crate) fn count(
        &mut self,
        shown: &Shown,
        answer: Option<&str>,
        is_indexed: impl Fn(&str) -> bool,
    ) -> bool {
        let is_right = is_indexed(&shown.0[0])
            && answer.is_some_and(|id| shown.0.iter().any(|shown| shown == id));
        let is_unknown = !shown.0.iter().any(|id| is_indexed(id));
        self.known += usize::from(is_indexed(&shown.0[0]));
        self.right += usize::from(is_right);
        self.unknown += usize::from(is_unknown);
        self.wrongly_named += usize::from(is_unknown && answer.is_some());
        is_right
    }

    pub(crate) fn percent_right(&self) -> f64 {
        100.0 * self.right as f64 / self.known as f64
    }
}

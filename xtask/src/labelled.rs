//! References, and photos that are labelled with what they show.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use vote_core::Picture;
use vote_io::picture;
use vote_jobs::recognize::Shown;
use vote_recognize::{Detection, Error, Index, IndexParams, Label, Reference};

/// Reads or renders a picture when it is needed, so that a set need not fit in memory.
pub(crate) type Lazy = Arc<dyn Fn() -> Result<Picture> + Send + Sync>;

pub(crate) struct LabelledSet {
    pub(crate) name: String,
    pub(crate) references: Vec<(String, Lazy)>,
    pub(crate) photos: Vec<(Shown, Lazy)>,
    /// Whether any two of its objects are look-alikes.
    pub(crate) is_series: bool,
    /// For each photo, where its objects are. It is empty if that is not known.
    pub(crate) places: Vec<Vec<Place>>,
}

/// One copy of an object in a photo.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub(crate) id: String,
    pub(crate) center: [f64; 2],
    /// Its longer side.
    pub(crate) size: f64,
    /// Whether it must be found. One that is cut off or mostly hidden need not.
    pub(crate) is_whole: bool,
}

impl Place {
    /// Whether `found` is about here and about as large, whatever its name.
    pub(crate) fn holds(&self, found: &Detection) -> bool {
        const MAX_SIZE_RATIO: f64 = 2.0;
        let apart = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
        let corners = || found.outline.iter().copied();
        let size = corners().flat_map(|a| corners().map(move |b| apart(a, b))).fold(0.0, f64::max);
        let is_as_large = size.max(self.size) < MAX_SIZE_RATIO * size.min(self.size);
        apart(found.center, self.center) <= self.size / 3.0 && is_as_large
    }
}

/// What a photo with these `places` shows.
pub(crate) fn shown_at(places: &[Place]) -> Shown {
    let ids = |is_whole: bool| {
        places.iter().filter(|one| one.is_whole == is_whole).map(|one| one.id.clone()).collect()
    };
    Shown { ids: ids(true), also_visible: ids(false) }
}

impl LabelledSet {
    /// The references that are not blank.
    pub(crate) fn describe(&self) -> Result<Vec<(Label, Reference)>> {
        let index = Index::new(IndexParams::default())?;
        let describe = |(id, picture): &(String, Lazy)| match index.describe(&picture()?) {
            Err(Error::TooPlain { .. }) => Ok(None),
            reference => Ok(Some((Label::new(id), reference?))),
        };
        let described: Vec<_> = self.references.par_iter().map(describe).collect::<Result<_>>()?;
        let described: Vec<_> = described.into_iter().flatten().collect();
        ensure!(!described.is_empty(), "{}: none of its references can be indexed", self.name);
        Ok(described)
    }
}

pub(crate) fn index_of(references: impl Iterator<Item = (Label, Reference)>) -> Result<Index> {
    let mut index = Index::new(IndexParams::default())?;
    index.add(references.collect::<Vec<_>>())?;
    Ok(index)
}

pub(crate) fn lazy(make: impl Fn() -> Result<Picture> + Send + Sync + 'static) -> Lazy {
    Arc::new(make)
}

pub(crate) fn on_disk(path: &Path) -> Lazy {
    let path = path.to_owned();
    lazy(move || Ok(picture::read(&path)?))
}

pub(crate) fn showing(ids: impl IntoIterator<Item = impl ToString>) -> Shown {
    Shown { ids: ids.into_iter().map(|id| id.to_string()).collect(), also_visible: Vec::new() }
}

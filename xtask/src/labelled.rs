//! References, and photos that are labelled with what they show.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use vote_core::Picture;
use vote_io::picture;
use vote_jobs::recognize::Shown;
use vote_recognize::{Error, Index, IndexParams, Label, Reference};

/// Reads or renders a picture when it is needed, so that a set need not fit in memory.
pub(crate) type Lazy = Arc<dyn Fn() -> Result<Picture> + Send + Sync>;

pub(crate) struct LabelledSet {
    pub(crate) name: String,
    pub(crate) references: Vec<(String, Lazy)>,
    pub(crate) photos: Vec<(Shown, Lazy)>,
    /// Whether any two of its objects are look-alikes.
    pub(crate) is_series: bool,
}

impl LabelledSet {
    /// The references that have enough detail.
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

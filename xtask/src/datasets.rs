//! The data that ships with the repository.

use std::path::{Path, PathBuf};

use anyhow::Result;
use vote_core::Picture;
use vote_io::picture;

/// `path` below the root of the repository.
pub(crate) fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository").join(path)
}

/// The demo gallery: each picture with its id.
pub(crate) fn gallery() -> Result<Vec<(String, Picture)>> {
    let files = picture::list(in_repository("datasets/gallery")).into_iter();
    files
        .map(|file| {
            file.and_then(|file| Ok((file.id, picture::read(file.path)?))).map_err(Into::into)
        })
        .collect()
}

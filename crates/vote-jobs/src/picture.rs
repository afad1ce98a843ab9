//! Reading pictures, and finding them in folders.

use std::path::{Path, PathBuf};

pub use vote_io::picture::*;

use crate::{Error, Notice, Watch};

/// `inputs`, with each folder replaced by the pictures in it.
pub fn expand_folders(inputs: &[PathBuf], watch: Watch) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    for input in inputs {
        match input.is_dir() {
            true => paths.extend(pictures_in(input, watch)?.into_iter().map(|file| file.path)),
            false => paths.push(input.clone()),
        }
    }
    Ok(paths)
}

/// The pictures below `root`. There is at least one.
pub(crate) fn pictures_in(root: &Path, watch: Watch) -> Result<Vec<GalleryFile>, Error> {
    let mut files = Vec::new();
    for found in list(root) {
        match found {
            Ok(file) => files.push(file),
            Err(error) if error.path == root => return Err(error.into()),
            Err(error) => watch.tell(Notice::Unreadable(error.into()))?,
        }
    }
    if files.is_empty() {
        return Err(Error::NoPictures { folder: root.to_owned() });
    }
    Ok(files)
}

//! Reading pictures, and finding them in folders.

use std::path::{Path, PathBuf};

pub use vote_io::picture::*;

use crate::{Error, Notice, Watch};

/// `inputs`, with each folder replaced by the pictures in it.
pub fn expand_folders(inputs: &[PathBuf], watch: Watch) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    for input in inputs {
        match input.is_dir() {
            true => paths.extend(pictures_in(input, watch)?.0.into_iter().map(|file| file.path)),
            false => paths.push(input.clone()),
        }
    }
    Ok(paths)
}

/// The first picture of `frames`, which are those of `path`. `watch` hears if there are more.
pub fn first_of(frames: Frames, path: &Path, watch: Watch) -> Result<Picture, Error> {
    let (picture, has_more) = frames.first()?;
    if has_more {
        watch.tell(Notice::MorePages { path: path.to_owned() })?;
    }
    Ok(picture)
}

/// The same for the file at `path`.
pub fn read_first(path: &Path, watch: Watch) -> Result<Picture, Error> {
    first_of(Frames::open(path)?, path, watch)
}

/// The pictures below `root`. There is at least one. With them, whether all of it could be read.
pub(crate) fn pictures_in(root: &Path, watch: Watch) -> Result<(Vec<GalleryFile>, bool), Error> {
    let found = list(root);
    let is_whole = found.iter().all(Result::is_ok);
    let mut files = Vec::new();
    for found in found {
        match found {
            Ok(file) => files.push(file),
            Err(error) if error.path == root => return Err(error.into()),
            Err(error) => watch.tell(Notice::Unreadable(error.into()))?,
        }
    }
    if files.is_empty() {
        return Err(Error::NoPictures { folder: root.to_owned() });
    }
    Ok((files, is_whole))
}

//! Finding the pictures in a folder.

use std::path::{Path, PathBuf};

use image::ImageFormat;
use walkdir::{DirEntry, WalkDir};

use super::{PictureError, begins_as_picture};
use crate::source::Source;

/// A picture file, and what it is called in its gallery.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GalleryFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its path below the gallery folder, with `/`: `books/003.jpg`.
    pub name: String,
    /// That without the extension: `books/003`.
    pub id: String,
}

/// The pictures below the folder `root`, in order of name; or `root` itself, if it is a file.
///
/// Files that are no pictures and hidden folders are passed over. Links are followed. A folder that
/// cannot be read is an error in its place.
pub fn list(root: impl AsRef<Path>) -> Vec<Result<GalleryFile, PictureError>> {
    let root = root.as_ref();
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let found = walk.filter_entry(|entry| entry.depth() == 0 || !is_system_litter(entry));
    let files = found.filter_map(|entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => {
            let is_picture_file = || entry.file_type().is_file() && is_picture(entry.path());
            (entry.depth() == 0 || is_picture_file()).then(|| Ok(GalleryFile::at(entry)))
        }
        Err(error) => {
            let path = error.path().unwrap_or(root).to_owned();
            // A link back to a parent leads only to pictures that are listed anyway.
            Some(Err(PictureError { path, problem: error.into_io_error()?.into() }))
        }
    });
    files.collect()
}

impl GalleryFile {
    fn at(entry: DirEntry) -> Self {
        let parts: Vec<_> = entry.path().iter().map(|part| part.to_string_lossy()).collect();
        let name = parts[parts.len().saturating_sub(entry.depth().max(1))..].join("/");
        let extension = entry.path().extension().map_or(0, |e| e.to_string_lossy().len() + 1);
        Self { id: name[..name.len() - extension].to_owned(), name, path: entry.into_path() }
    }
}

/// Hidden folders hold caches and trash, and macOS leaves a `._name.jpg` beside each `name.jpg`.
fn is_system_litter(entry: &DirEntry) -> bool {
    let prefix: &[u8] = if entry.file_type().is_dir() { b"." } else { b"._" };
    entry.file_name().as_encoded_bytes().starts_with(prefix)
}

/// Whether a file is meant as a picture, even if it is damaged or of a kind that is not read.
pub fn is_picture(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_named_so = ImageFormat::from_extension(&extension).is_some()
        || ["heic", "heif", "hif", "jxl"].iter().any(|known| extension == *known);
    // Looking into a pipe would take its first bytes away.
    let begins_so = || {
        path.is_file() && Source::open(path).is_ok_and(|source| begins_as_picture(source.start()))
    };
    is_named_so || begins_so()
}

//! The numbers by which an index knows files and folders again. None of them reveals a path.

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, Hash};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use same_file::Handle;
use twox_hash::XxHash3_64;
use vote_recognize::{Sighting, Source};

/// A folder that was given, or the one that a given file is in.
#[derive(Debug, Clone)]
pub(super) struct Root {
    /// In full, with links followed.
    pub(super) folder: PathBuf,
    /// Whether the folder itself was given.
    pub(super) is_folder: bool,
    /// Whether nothing that was given failed to be listed.
    pub(super) is_whole: bool,
    marks: Marks,
}

impl Root {
    pub(super) fn of(given: &Path, is_whole: bool) -> Self {
        let is_folder = given.is_dir();
        let folder = if is_folder { given.to_owned() } else { given.with_file_name(".") };
        let folder = folder.canonicalize().unwrap_or(folder);
        Self { marks: Marks::of(&folder), folder, is_folder, is_whole }
    }

    /// All but the hash. It is noted before the file is read, so that a change meanwhile shows next time.
    pub(super) fn source_of(&self, path: &Path, name: String, has_given_id: bool) -> Source {
        let Marks { path: gallery, identity: gallery_identity } = self.marks;
        let source = Source { name, gallery, gallery_identity, has_given_id, ..Source::default() };
        let Ok(file) = path.metadata() else { return source };
        let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let modified = modified.map_or(0, |since| since.as_nanos() as u64);
        Source { bytes: file.len(), modified, stamp: stamp(&file), ..source }
    }
}

/// What a folder is known by: its [`Source::gallery`] and its [`Source::gallery_identity`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Marks {
    pub(super) path: u64,
    pub(super) identity: u64,
}

impl Marks {
    pub(super) fn of(folder: &Path) -> Self {
        let path = XxHash3_64::oneshot(folder.as_os_str().as_encoded_bytes());
        Self { path, identity: identity(folder).unwrap_or(0) }
    }
}

impl From<Sighting> for Marks {
    fn from(file: Sighting) -> Self {
        Self { path: file.gallery, identity: file.gallery_identity }
    }
}

pub(super) fn sighting(source: &Source) -> Sighting {
    let stem = Path::new(&source.name).with_extension("");
    let stem = XxHash3_64::oneshot(stem.as_os_str().as_encoded_bytes());
    Sighting { gallery: source.gallery, gallery_identity: source.gallery_identity, stem }
}

/// A deleted folder's number goes to a later one, so only with its time of birth is it an identity.
fn identity(folder: &Path) -> Option<u64> {
    let born = folder.metadata().ok()?.created().ok().filter(|&born| born != UNIX_EPOCH)?;
    Some(hash_of((Handle::from_path(folder).ok()?, born)))
}

/// Unlike a file's time of modification, these cannot be set or copied.
#[cfg(unix)]
fn stamp(file: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    hash_of((file.ino(), file.ctime(), file.ctime_nsec()))
}

#[cfg(not(unix))]
fn stamp(_: &Metadata) -> u64 {
    0
}

fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<XxHash3_64>::default().hash_one(value)
}

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::StoreProblem;
use super::temporaries::{Temporary, uninterrupted};

/// A new file that takes the place of another only once it is whole, with that one's owner, group
/// and permissions. Dropped before then, it leaves nothing behind.
#[derive(Debug)]
pub struct Draft {
    file: File,
    temporary: Temporary,
    target: PathBuf,
}

impl Draft {
    /// Begins a file for `path`, which need not exist. A link is followed.
    pub fn new(path: &Path) -> Result<Self, StoreProblem> {
        Self::named(follow_links(path)?, &format!("{}.tmp", std::process::id()))
    }

    pub(super) fn named(target: PathBuf, extension: &str) -> Result<Self, StoreProblem> {
        let old = replaceable(&target)?;
        let _whole = uninterrupted();
        let temporary = Temporary::new(beside(&target, extension));
        drop(fs::remove_file(temporary.path()));
        let file = File::create_new(temporary.path())?;
        if let Some(old) = old {
            keep_owner(&file, &old);
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, temporary, target })
    }

    /// The file to write to.
    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Puts it in its place.
    pub fn commit(self) -> io::Result<()> {
        drop(self.file);
        let _whole = uninterrupted();
        fs::rename(self.temporary.path(), &self.target).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied if cfg!(windows) => io::Error::new(
                error.kind(),
                "another program has it open; close that and try again",
            ),
            _ => error,
        })
    }
}

/// What is at `path`, if anything, provided that it is a file that this user may change.
pub(super) fn replaceable(path: &Path) -> Result<Option<Metadata>, StoreProblem> {
    let Ok(old) = fs::metadata(path) else { return Ok(None) };
    if !old.is_file() {
        return Err(io::Error::other("it is not an ordinary file").into());
    }
    // A rename asks only the folder's permissions, so the file's own are asked here.
    let is_denied = || {
        File::options()
            .write(true)
            .open(path)
            .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    };
    if old.permissions().readonly() || is_denied() {
        Err(StoreProblem::ReadOnly)
    } else {
        Ok(Some(old))
    }
}

/// Only a privileged user can give a file away, but any member can keep its group.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    drop(
        fchown(file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(file, None, Some(old.gid()))),
    );
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

pub(super) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => std::path::absolute(path),
        resolved => resolved,
    }
}

/// `.name.extension`, in the folder of `path`.
pub(super) fn beside(path: &Path, extension: &str) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    path.with_file_name(name).with_added_extension(extension)
}

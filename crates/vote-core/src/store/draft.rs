use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::StoreProblem;
use super::names::beside;
use super::temporaries::{Temporary, is_still_at, uninterrupted};

/// A new file that takes the place of another only once it is whole, with that one's owner, group
/// and permissions. Dropped before then, it leaves nothing behind. What a kill leaves is removed by
/// the next draft for the same path.
#[derive(Debug)]
pub struct Draft {
    /// The file is removed first, and only then unlocked.
    temporary: Temporary,
    file: File,
    target: PathBuf,
}

impl Draft {
    /// Begins a file for `path`, which need not exist, once any other draft for it is done. A link
    /// is followed.
    pub fn new(path: &Path) -> Result<Self, StoreProblem> {
        let target = follow_links(path)?;
        let old = replaceable(&target)?;
        let (temporary, file) = claim(&draft_path(&target))?;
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
        let _whole = uninterrupted();
        self.temporary.rename_to(&self.target).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied if cfg!(windows) => io::Error::new(
                error.kind(),
                "another program has it open; close that and try again",
            ),
            _ => error,
        })
    }
}

/// A new file at `path`. It is locked, which tells it from one whose writer was killed. Where files
/// cannot be locked, every other draft is taken for such a one.
fn claim(path: &Path) -> io::Result<(Temporary, File)> {
    loop {
        let whole = uninterrupted();
        match File::create_new(path) {
            Ok(file) => {
                drop(file.lock());
                if is_still_at(&file, path) {
                    return Ok((Temporary::new(path.to_owned()), file));
                }
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                drop(whole);
                remove_once_abandoned(path)?;
            }
            Err(error) => return Err(error),
        }
    }
}

fn remove_once_abandoned(path: &Path) -> io::Result<()> {
    let other = File::open(path).inspect(|other| drop(other.lock()));
    // Once its writer is done, the name may be a third writer's.
    let is_done = match &other {
        Ok(other) => !is_still_at(other, path),
        Err(error) => error.kind() == ErrorKind::NotFound,
    };
    if is_done && !path.is_symlink() {
        return Ok(());
    }
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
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

/// The draft for `target` has one fixed name, so that killed writers cannot pile drafts up.
pub(super) fn draft_path(target: &Path) -> PathBuf {
    beside(target, "tmp")
}

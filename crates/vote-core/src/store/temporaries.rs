//! The drafts and lock files of this process, so that an interrupt can clear them away.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static CHANGES: RwLock<()> = RwLock::new(());

/// For a program that is about to end on an interrupt: waits for any commit under way, removes the
/// drafts and lock files, and blocks every later write for good.
pub fn abandon_writes() {
    std::mem::forget(CHANGES.write());
    paths().drain(..).rev().for_each(|path| drop(fs::remove_file(path)));
}

/// Holds off [`abandon_writes`]. It must not be taken twice on one thread.
pub(super) fn uninterrupted() -> RwLockReadGuard<'static, ()> {
    CHANGES.read().unwrap_or_else(PoisonError::into_inner)
}

/// A file that is removed when this is dropped.
#[derive(Debug)]
pub(super) struct Temporary(PathBuf);

impl Temporary {
    pub(super) fn new(path: PathBuf) -> Self {
        paths().push(path.clone());
        Self(path)
    }

    /// Keeps the file, as `target`. Its old name may be another writer's at once.
    pub(super) fn rename_to(mut self, target: &Path) -> io::Result<()> {
        let mut paths = paths();
        fs::rename(&self.0, target)?;
        let old = std::mem::take(&mut self.0);
        paths.retain(|path| *path != old);
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut paths = paths();
        if let Some(position) = paths.iter().position(|path| *path == self.0) {
            drop(fs::remove_file(paths.remove(position)));
        }
    }
}

fn paths() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whoever had locked `file` before has removed or renamed it, unless they were killed.
#[cfg(unix)]
pub(super) fn is_still_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let number = |file: io::Result<fs::Metadata>| file.ok().map(|file| file.ino());
    number(file.metadata()) == number(path.metadata())
}

#[cfg(not(unix))]
pub(super) fn is_still_at(_: &File, _: &Path) -> bool {
    true
}

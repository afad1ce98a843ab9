use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::layout::{MAGIC, begins_as_ours};
use super::reader::read_preamble;
use super::{Kind, Reader, StoreError, StoreProblem, Writer};

/// The sole right to write one saved file, until dropped.
///
/// It is held on a hidden file beside it, because a lock on a file that gets renamed over is void.
#[derive(Debug)]
pub struct Lock {
    /// The path as the caller spelled it, for messages.
    name: PathBuf,
    /// The path with links followed, so that every spelling meets the same lock.
    target: PathBuf,
    _sidecar: File,
}

impl Lock {
    /// Waits for other writers of `path` to finish. The file need not exist, but if it does, it
    /// must be one of ours: nothing else is ever overwritten.
    pub fn acquire(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let name = path.as_ref();
        let acquire = || {
            let target = follow_links(name)?;
            refuse_foreign(&target)?;
            let mut options = File::options();
            // Windows cannot lock a file that is open only for appending.
            let sidecar =
                options.read(true).append(true).create(true).open(beside(&target, "lock"))?;
            sidecar.lock()?;
            Ok(Self { name: name.to_owned(), target, _sidecar: sidecar })
        };
        acquire().map_err(|problem: StoreProblem| problem.at(name))
    }

    /// Writes a whole new file and renames it into place. `write` adds the sections and returns
    /// the header.
    pub fn replace<H: Serialize>(
        &self,
        kind: Kind,
        write: impl FnOnce(&mut Writer) -> Result<H, StoreError>,
    ) -> Result<(), StoreError> {
        // One fixed name, safe under the lock, so that killed writers cannot pile files up.
        let draft = beside(&self.target, "tmp");
        let replace = || {
            let mut file = self.create_draft(&draft).map_err(|error| self.error(error))?;
            Writer::new(&self.name, &mut file, None).run(kind, write)?;
            drop(file);
            fs::rename(&draft, &self.target).map_err(|error| self.error(error))
        };
        replace().inspect_err(|_| drop(fs::remove_file(&draft)))?;
        // Makes the rename durable. Windows and some network file systems cannot sync a folder.
        if let Some(Ok(folder)) = self.target.parent().map(File::open) {
            drop(folder.sync_all());
        }
        Ok(())
    }

    /// Appends sections and a new header to the file, and commits them with one small write.
    /// `current` must be its latest state, as one opened under this lock is.
    pub fn append<H: Serialize>(
        &self,
        current: &Reader,
        write: impl FnOnce(&mut Writer) -> Result<H, StoreError>,
    ) -> Result<(), StoreError> {
        let file = File::options().read(true).write(true).open(&self.target);
        let mut file = file.map_err(|error| self.error(error))?;
        let (latest, _) = read_preamble(&mut file).map_err(|problem| problem.at(&self.name))?;
        if latest != current.preamble() {
            return Err(StoreProblem::Stale.at(&self.name));
        }
        Writer::new(&self.name, &mut file, Some(current)).run(current.kind(), write)
    }

    fn create_draft(&self, draft: &Path) -> io::Result<File> {
        drop(fs::remove_file(draft));
        let file = File::create_new(draft)?;
        if let Ok(old) = fs::metadata(&self.target) {
            file.set_permissions(old.permissions())?;
        }
        Ok(file)
    }

    fn error(&self, error: io::Error) -> StoreError {
        StoreProblem::Io(error).at(&self.name)
    }
}

fn follow_links(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => std::path::absolute(path),
        resolved => resolved,
    }
}

fn refuse_foreign(path: &Path) -> Result<(), StoreProblem> {
    let Ok(metadata) = fs::metadata(path) else { return Ok(()) };
    if !metadata.is_file() {
        return Err(StoreProblem::Occupied);
    }
    let mut start = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if begins_as_ours(&start) { Ok(()) } else { Err(StoreProblem::Occupied) }
}

/// `.name.extension`, in the folder of `path`.
fn beside(path: &Path, extension: &str) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    path.with_file_name(name).with_added_extension(extension)
}

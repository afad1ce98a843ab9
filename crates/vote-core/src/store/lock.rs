use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::draft::{draft_path, follow_links, replaceable};
use super::names::beside;
use super::reader::read_preamble;
use super::temporaries::{Temporary, is_still_at, uninterrupted};
use super::{Draft, Eraser, Kind, Reader, StoreError, StoreProblem, Writer};

/// The sole right to write one saved file, until dropped.
///
/// It is held on a hidden file beside it, because a lock on a file that gets renamed over is void.
#[derive(Debug)]
pub struct Lock {
    /// The path as the caller spelled it, for messages.
    name: PathBuf,
    /// The path with links followed, so that every spelling meets the same lock.
    target: PathBuf,
    /// What it holds, if it exists and can be read.
    holds: Option<Kind>,
    /// The file is removed first, and only then unlocked.
    _sidecar: (Option<Temporary>, File),
}

impl Lock {
    /// Waits for other writers of `path` to finish. The file need not exist, but if it does, it
    /// must be one of ours, and writable: nothing else is ever overwritten.
    pub fn acquire(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let name = path.as_ref();
        let acquire = || {
            let target = follow_links(name)?;
            target.parent().map(fs::metadata).transpose()?;
            kind_at(&target)?;
            let lock = beside(&target, "lock");
            let sidecar = take(&lock).map_err(|cause| StoreProblem::Unlockable { lock, cause })?;
            drop(fs::remove_file(draft_path(&target)));
            Ok(Self { name: name.to_owned(), holds: kind_at(&target)?, target, _sidecar: sidecar })
        };
        acquire().map_err(|problem: StoreProblem| problem.at(name))
    }

    /// Fails if the file holds the other kind, which saving a `kind` would destroy.
    pub fn check_kind(&self, kind: Kind) -> Result<(), StoreError> {
        match self.holds {
            Some(found) if found != kind => {
                Err(self.error(StoreProblem::OccupiedByOtherKind { found }))
            }
            _ => Ok(()),
        }
    }

    /// Writes a whole new file and renames it into place. `write` adds the sections and returns
    /// the header. It is dropped before the rename, which some systems refuse over an open file.
    pub fn replace<H: Serialize>(
        &self,
        kind: Kind,
        write: impl FnOnce(&mut Writer) -> Result<H, StoreError>,
    ) -> Result<(), StoreError> {
        self.check_kind(kind)?;
        let mut draft = Draft::new(&self.target).map_err(|problem| self.error(problem))?;
        Writer::new(&self.name, draft.file(), None).run(kind, write)?;
        draft.commit().map_err(|error| self.error(error))?;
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
        let _whole = uninterrupted();
        let mut file = self.open(current)?;
        let appended = Writer::new(&self.name, &mut file, Some(current)).run(current.kind(), write);
        // Opening it cuts off what was not committed, which gives a full disk its room back.
        appended.inspect_err(|_| drop(self.open(current)))
    }

    /// Lets `erase` erase parts of the file, whose latest state is `current`.
    pub fn erase(
        &self,
        current: &Reader,
        erase: impl FnOnce(&mut Eraser) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        let _whole = uninterrupted();
        let mut eraser = Eraser { file: self.open(current)?, current };
        erase(&mut eraser).and_then(|()| eraser.flush()).map_err(|error| self.error(error))
    }

    /// The file, without anything that a killed writer left past its end.
    fn open(&self, current: &Reader) -> Result<File, StoreError> {
        let open = || {
            let mut file = File::options().read(true).write(true).open(&self.target)?;
            if read_preamble(&mut file)?.0 != current.preamble() {
                return Err(StoreProblem::Stale);
            }
            if file.metadata()?.len() > current.size() {
                file.set_len(current.size())?;
            }
            Ok(file)
        };
        open().map_err(|problem| self.error(problem))
    }

    fn error(&self, problem: impl Into<StoreProblem>) -> StoreError {
        problem.into().at(&self.name)
    }
}

/// Refuses what is not ours to overwrite. A damaged file of ours has no kind.
fn kind_at(path: &Path) -> Result<Option<Kind>, StoreProblem> {
    let Ok(metadata) = fs::metadata(path) else { return Ok(None) };
    if !metadata.is_file() {
        return Err(StoreProblem::Occupied);
    }
    let kind = match read_preamble(&mut File::open(path)?) {
        Err(StoreProblem::Foreign) => return Err(StoreProblem::Occupied),
        read => read.ok().map(|(_, kind)| kind),
    };
    replaceable(path).map(|_| kind)
}

fn take(path: &Path) -> io::Result<(Option<Temporary>, File)> {
    loop {
        // Windows cannot lock a file that is open only for appending.
        let file = match File::options().read(true).append(true).create(true).open(path) {
            // Another user's lock file can be locked without being written.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                File::open(path).or(Err(error))?
            }
            opened => opened?,
        };
        file.lock()?;
        if is_still_at(&file, path) {
            // Elsewhere a removed file keeps its name from others until all have closed it.
            return Ok((cfg!(unix).then(|| Temporary::new(path.to_owned())), file));
        }
    }
}

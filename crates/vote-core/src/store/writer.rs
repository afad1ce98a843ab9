use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use serde::Serialize;

use super::layout::{ALIGNMENT, BLOCK, MAGIC, Preamble, begins_as_ours, block_checksum};
use super::{Array, Kind, Reader, Section, StoreError, StoreProblem, encode};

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

/// Adds sections to a file that is being written.
#[derive(Debug)]
pub struct Writer<'a> {
    name: &'a Path,
    file: &'a File,
    position: u64,
    extending: Option<&'a Reader>,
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
            let file = self.create_draft(&draft).map_err(|error| self.error(error))?;
            let position = Preamble::BYTES as u64;
            Writer { name: &self.name, file: &file, position, extending: None }.run(kind, write)?;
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
    /// `current` must have been opened under this lock.
    pub fn append<H: Serialize>(
        &self,
        current: &Reader,
        write: impl FnOnce(&mut Writer) -> Result<H, StoreError>,
    ) -> Result<(), StoreError> {
        let file = File::options().write(true).open(&self.target).map_err(|e| self.error(e))?;
        let writer = Writer {
            name: &self.name,
            file: &file,
            position: current.size(),
            extending: Some(current),
        };
        writer.run(current.kind(), write)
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

impl Writer<'_> {
    /// Writes `items` as a new section.
    pub fn section<T: Pod>(&mut self, items: &[T]) -> Result<Section, StoreError> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let offset = self.position.next_multiple_of(ALIGNMENT);
        let blocks = (offset..).step_by(BLOCK).zip(bytes.chunks(BLOCK));
        let checksums: Vec<u8> = blocks.flat_map(|(at, block)| block_checksum(at, block)).collect();
        let padding = &[0; ALIGNMENT as usize][..(offset - self.position) as usize];
        for part in [padding, bytes, &checksums] {
            self.write(part).map_err(|error| StoreProblem::Io(error).at(self.name))?;
        }
        Ok(Section { offset, bytes: bytes.len() as u64 })
    }

    /// Writes `array` as a new section, unless it already lies in the file being appended to.
    pub fn array<T: Pod>(&mut self, array: &Array<T>) -> Result<Section, StoreError> {
        match self.extending.and_then(|file| array.section_in(file)) {
            Some(section) => Ok(section),
            None => self.section(array.all()?),
        }
    }

    fn run<H: Serialize>(
        mut self,
        kind: Kind,
        write: impl FnOnce(&mut Self) -> Result<H, StoreError>,
    ) -> Result<(), StoreError> {
        let header = write(&mut self)?;
        self.commit(kind, &header).map_err(|problem| problem.at(self.name))
    }

    fn commit(&mut self, kind: Kind, header: &impl Serialize) -> Result<(), StoreProblem> {
        let header = encode(header)?;
        let preamble = Preamble::new(kind, self.position, &header);
        self.write(&header)?;
        // What the preamble points to must be on the disk before the preamble is.
        self.file.sync_data()?;
        self.position = 0;
        self.write(bytemuck::bytes_of(&preamble))?;
        Ok(self.file.sync_data()?)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.position))?;
        self.file.write_all(bytes)?;
        self.position += bytes.len() as u64;
        Ok(())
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

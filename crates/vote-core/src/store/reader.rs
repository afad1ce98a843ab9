use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;

use super::error::IN_MEMORY;
use super::layout::Preamble;
use super::{Kind, StoreError, StoreProblem, decode};

/// One committed state of a saved file. Later writes change nothing that it sees, but what they erase.
#[derive(Debug, Clone)]
pub struct Reader(Arc<State>);

#[derive(Debug)]
struct State {
    path: PathBuf,
    kind: Kind,
    preamble: Preamble,
    bytes: Bytes,
    /// How many more of its bytes may stay in memory.
    room: AtomicUsize,
}

#[derive(Debug)]
enum Bytes {
    /// With the stamp that it had when it was opened.
    File(File, Stamp),
    /// Words, so that every section is aligned for its items.
    Copied(Vec<u64>),
}

/// What any write to a file changes.
#[derive(Debug, PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        Self { bytes: file.len(), modified: file.modified().ok(), created: file.created().ok() }
    }
}

impl Reader {
    /// Opens the file at `path`, reading only its first bytes. A pipe is read whole.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        Self::of_file(File::open(path).map_err(|error| StoreProblem::Io(error).at(path))?, path)
    }

    pub(super) fn of_file(file: File, path: &Path) -> Result<Self, StoreError> {
        open(file, path).map(|state| Self(Arc::new(state))).map_err(|problem| problem.at(path))
    }

    /// From now on, [`Array::read`](super::Array::read) keeps at most so many more of its `bytes`.
    pub(super) fn keep_at_most(&self, bytes: usize) {
        self.0.room.store(bytes, Ordering::Relaxed);
    }

    /// Whether `bytes` more may be kept. If so, they are counted.
    pub(super) fn makes_room_for(&self, bytes: usize) -> bool {
        let less = |room: usize| room.checked_sub(bytes);
        self.0.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, less).is_ok()
    }

    #[cfg(target_os = "linux")]
    pub(super) fn fits_whole(&self) -> bool {
        self.0.room.load(Ordering::Relaxed) as u64 >= self.size()
    }

    /// Copies the contents of a saved file. It needs no file system.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoreError> {
        let name = Path::new(IN_MEMORY);
        copy(name, bytes).map(|state| Self(Arc::new(state))).map_err(|problem| problem.at(name))
    }

    /// The file, as messages name it.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What the file holds.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// The format that the file was saved in.
    pub fn version(&self) -> u32 {
        self.0.preamble.version
    }

    /// The size of the file.
    pub fn size(&self) -> u64 {
        self.0.preamble.end()
    }

    /// Whether opening its path now would give the same state.
    pub fn is_current(&self) -> bool {
        let Bytes::File(_, stamp) = &self.0.bytes else { return true };
        let is_untouched = self.0.path.metadata().is_ok_and(|now| Stamp::from(now) == *stamp);
        is_untouched && !self.has_later_commit()
    }

    /// The header of a file that must be of the kind `expected`.
    pub fn header<H: DeserializeOwned>(&self, expected: Kind) -> Result<H, StoreError> {
        if self.kind() != expected {
            return Err(self.error(StoreProblem::WrongKind { found: self.kind(), expected }));
        }
        decode(&self.header_bytes()?).map_err(|problem| self.error(problem))
    }

    /// The error for contents that pass their checksums but make no sense.
    pub fn damaged(&self, what: &'static str) -> StoreError {
        self.error(if self.has_later_commit() {
            StoreProblem::Erased
        } else {
            StoreProblem::Damaged { what }
        })
    }

    pub(super) fn failed_checksum(&self) -> StoreError {
        let what = "a part of it fails its checksum";
        self.error(if self.was_written() {
            StoreProblem::Overwritten
        } else {
            StoreProblem::Damaged { what }
        })
    }

    /// No proper writer touches a committed header, so while that stands, this is the same file.
    pub(super) fn check_not_overwritten(&self) -> Result<(), StoreError> {
        if self.was_written() { self.header_bytes().map(drop) } else { Ok(()) }
    }

    pub(super) fn error(&self, problem: StoreProblem) -> StoreError {
        problem.at(&self.0.path)
    }

    /// Fills `room` from `offset`. They must lie within [`size`](Self::size).
    pub(super) fn read_at(&self, offset: u64, room: &mut [u8]) -> Result<(), StoreError> {
        match &self.0.bytes {
            Bytes::Copied(words) => {
                room.copy_from_slice(&bytemuck::cast_slice(words)[offset as usize..][..room.len()]);
                Ok(())
            }
            Bytes::File(file, _) => {
                read_at(file, offset, room).map_err(|error| match error.kind() {
                    ErrorKind::UnexpectedEof => self.error(StoreProblem::Overwritten),
                    _ => self.error(error.into()),
                })
            }
        }
    }

    #[inline]
    pub(super) fn in_memory(&self) -> Option<&[u8]> {
        match &self.0.bytes {
            Bytes::File(..) => None,
            Bytes::Copied(words) => Some(bytemuck::cast_slice(words)),
        }
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn preamble(&self) -> Preamble {
        self.0.preamble
    }

    fn header_bytes(&self) -> Result<Vec<u8>, StoreError> {
        let preamble = &self.0.preamble;
        let mut header = vec![0; preamble.header_bytes as usize];
        self.read_at(preamble.header_offset, &mut header)?;
        if crc32fast::hash(&header) == preamble.header_checksum {
            Ok(header)
        } else {
            Err(self.failed_checksum())
        }
    }

    fn has_later_commit(&self) -> bool {
        let mut start = [0; Preamble::BYTES];
        self.read_at(0, &mut start).is_err() || start != bytemuck::bytes_of(&self.0.preamble)
    }

    fn was_written(&self) -> bool {
        let Bytes::File(file, stamp) = &self.0.bytes else { return false };
        !file.metadata().is_ok_and(|now| Stamp::from(now) == *stamp) || self.has_later_commit()
    }
}

impl State {
    fn new(path: &Path, kind: Kind, preamble: Preamble, bytes: Bytes) -> Self {
        Self { path: path.to_owned(), kind, preamble, bytes, room: usize::MAX.into() }
    }
}

fn open(mut file: File, path: &Path) -> Result<State, StoreProblem> {
    let before = file.metadata()?;
    if !before.is_file() {
        let mut bytes = Vec::new();
        file.by_ref().take(Preamble::BYTES as u64).read_to_end(&mut bytes)?;
        Preamble::parse(&bytes)?;
        file.read_to_end(&mut bytes)?;
        return copy(path, &bytes);
    }
    let (preamble, kind) = read_preamble(&mut file)?;
    committed_length(&preamble, file.metadata()?.len())?;
    Ok(State::new(path, kind, preamble, Bytes::File(file, before.into())))
}

fn copy(name: &Path, bytes: &[u8]) -> Result<State, StoreProblem> {
    let (preamble, kind) = Preamble::parse(&bytes[..bytes.len().min(Preamble::BYTES)])?;
    let end = committed_length(&preamble, bytes.len() as u64)?;
    let mut words = vec![0u64; end.div_ceil(8)];
    bytemuck::cast_slice_mut(&mut words)[..end].copy_from_slice(&bytes[..end]);
    Ok(State::new(name, kind, preamble, Bytes::Copied(words)))
}

fn committed_length(preamble: &Preamble, bytes: u64) -> Result<usize, StoreProblem> {
    let end = usize::try_from(preamble.end()).ok().filter(|&end| end as u64 <= bytes);
    end.ok_or(StoreProblem::Cut { bytes })
}

/// Threads, and processes after a fork, share a file's position, so this does not rely on it.
#[cfg(unix)]
fn read_at(file: &File, offset: u64, room: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, room, offset)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, offset: u64, room: &mut [u8]) -> io::Result<()> {
    static POSITION: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = POSITION.lock();
    file.seek(io::SeekFrom::Start(offset))?;
    file.read_exact(room)
}

pub(super) fn read_preamble(file: &mut File) -> Result<(Preamble, Kind), StoreProblem> {
    let mut attempt = || {
        let mut start = Vec::new();
        file.rewind()?;
        file.take(Preamble::BYTES as u64).read_to_end(&mut start)?;
        Preamble::parse(&start)
    };
    // A read that overlaps a writer's commit can see half of it. Real damage stays.
    for _ in 0..3 {
        match attempt() {
            Err(StoreProblem::Damaged { .. }) => std::thread::sleep(Duration::from_millis(2)),
            settled => return settled,
        }
    }
    attempt()
}

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytemuck::Pod;
use memmap2::{Mmap, MmapOptions};
use serde::de::DeserializeOwned;

use super::error::IN_MEMORY;
use super::layout::Preamble;
use super::{Array, Kind, Section, StoreError, StoreProblem, decode};

/// One committed state of a saved file. Later writes do not change what it sees.
#[derive(Debug, Clone)]
pub struct Reader(Arc<State>);

#[derive(Debug)]
struct State {
    path: PathBuf,
    kind: Kind,
    preamble: Preamble,
    bytes: Bytes,
}

#[derive(Debug)]
enum Bytes {
    Mapped(Mmap),
    /// Words, so that every section is aligned for its items.
    Copied(Vec<u64>),
}

impl Reader {
    /// Maps the file at `path`, reading only its first bytes.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        map(path).map(|mapped| Self(Arc::new(mapped))).map_err(|problem| problem.at(path))
    }

    /// Copies the contents of a saved file. It needs no file system.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoreError> {
        copy(bytes).map(|copied| Self(Arc::new(copied))).map_err(|p| p.at(IN_MEMORY.as_ref()))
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

    /// The header of a file that must be of the kind `expected`.
    pub fn header<H: DeserializeOwned>(&self, expected: Kind) -> Result<H, StoreError> {
        if self.kind() != expected {
            return Err(self.error(StoreProblem::WrongKind { found: self.kind(), expected }));
        }
        let header = &self.bytes()[self.0.preamble.header_offset as usize..self.size() as usize];
        if crc32fast::hash(header) != self.0.preamble.header_checksum {
            return Err(self.damaged("its header fails its checksum"));
        }
        decode(header).map_err(|problem| self.error(problem))
    }

    /// The array in `section`. Nothing of it is read until it is used.
    pub fn array<T: Pod>(&self, section: Section) -> Result<Array<T>, StoreError> {
        Array::mapped(self.clone(), section)
    }

    /// The error for contents that pass their checksums but make no sense.
    pub fn damaged(&self, what: &'static str) -> StoreError {
        self.error(StoreProblem::Damaged { what })
    }

    fn error(&self, problem: StoreProblem) -> StoreError {
        problem.at(&self.0.path)
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        match &self.0.bytes {
            Bytes::Mapped(bytes) => bytes,
            Bytes::Copied(words) => bytemuck::cast_slice(words),
        }
    }

    pub(super) fn preamble(&self) -> Preamble {
        self.0.preamble
    }
}

fn map(path: &Path) -> Result<State, StoreProblem> {
    let mut file = File::open(path)?;
    let (preamble, kind) = read_preamble(&mut file)?;
    let end = committed_length(&preamble, file.metadata()?.len())?;
    #[allow(unsafe_code)]
    // SAFETY: writers only append past `end` or rename a new file into place. They do rewrite the
    // preamble, which is never read through the map.
    let bytes = unsafe { MmapOptions::new().len(end).map(&file) }?;
    Ok(State { path: path.to_owned(), kind, preamble, bytes: Bytes::Mapped(bytes) })
}

fn copy(bytes: &[u8]) -> Result<State, StoreProblem> {
    let (preamble, kind) = Preamble::parse(&bytes[..bytes.len().min(Preamble::BYTES)])?;
    let end = committed_length(&preamble, bytes.len() as u64)?;
    let mut words = vec![0u64; end.div_ceil(8)];
    bytemuck::cast_slice_mut(&mut words)[..end].copy_from_slice(&bytes[..end]);
    Ok(State { path: IN_MEMORY.into(), kind, preamble, bytes: Bytes::Copied(words) })
}

fn committed_length(preamble: &Preamble, bytes: u64) -> Result<usize, StoreProblem> {
    let end = usize::try_from(preamble.end()).ok().filter(|&end| end as u64 <= bytes);
    end.ok_or(StoreProblem::Cut { bytes })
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

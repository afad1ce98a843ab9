//! An array that is made item by item, and may outgrow memory.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytemuck::Pod;

use super::layout::{ALIGNMENT, Checksums, Preamble};
use super::{Array, Kind, Reader, StoreError, StoreProblem};

/// Once it has a file, it writes so many bytes at a time.
const BUFFER: usize = 256 << 10;

/// Items that stay in memory up to a limit, and then move to a temporary file.
///
/// That file has no name, so not even a kill leaves it behind. A failed write is reported by
/// [`check`](Self::check) and [`finish`](Self::finish).
#[derive(Debug)]
pub struct Spool<T> {
    held: Vec<T>,
    len: usize,
    most_bytes: usize,
    folder: Option<PathBuf>,
    overflow: Option<io::Result<Overflow>>,
}

/// A container with one section, which is still open.
#[derive(Debug)]
struct Overflow {
    file: File,
    checksums: Checksums,
}

/// It stays in memory at any size.
impl<T> Default for Spool<T> {
    fn default() -> Self {
        Self { held: Vec::new(), len: 0, most_bytes: usize::MAX, folder: None, overflow: None }
    }
}

impl<T: Pod> Spool<T> {
    /// One that holds at most so many bytes. Its file goes in `folder`, or else in the system's.
    pub fn new(most_bytes: usize, folder: Option<&Path>) -> Self {
        Self {
            most_bytes: most_bytes.max(BUFFER),
            folder: folder.map(Into::into),
            ..Self::default()
        }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds an item.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.extend(&[item]);
    }

    /// Adds several.
    #[inline]
    pub fn extend(&mut self, items: &[T]) {
        self.len += items.len();
        if size_of_val(&self.held[..]) + size_of_val(items) <= self.most_bytes {
            self.held.extend_from_slice(items);
        } else {
            self.spill(items);
        }
    }

    /// Fails if a write has.
    pub fn check(&self) -> Result<(), StoreError> {
        let Some(Err(error)) = &self.overflow else { return Ok(()) };
        Err(StoreProblem::Io(io::Error::new(error.kind(), error.to_string())).at(&self.name()))
    }

    /// Its items. If they are in a file, [`Array::read`] keeps none of them in memory.
    pub fn finish(mut self) -> Result<Array<T>, StoreError> {
        if self.overflow.is_some() {
            self.spill(&[]);
        }
        let Some(overflow) = self.overflow.take() else { return Ok(self.held.into()) };
        // Only now is the folder asked for, since a browser has none.
        let name = self.name();
        overflow.map_err(|error| StoreProblem::Io(error).at(&name))?.finish(&name)
    }

    /// Writes what it holds, and then `items`.
    #[cold]
    fn spill(&mut self, items: &[T]) {
        let overflow = self.overflow.take().unwrap_or_else(|| Overflow::new(&self.folder()));
        self.overflow = Some(overflow.and_then(|mut overflow| {
            for bytes in [&self.held, items].map(bytemuck::cast_slice) {
                overflow.checksums.add(bytes);
                overflow.file.write_all(bytes)?;
            }
            Ok(overflow)
        }));
        self.most_bytes = BUFFER;
        self.held.clear();
        self.held.shrink_to(BUFFER / size_of::<T>());
    }

    fn folder(&self) -> PathBuf {
        self.folder.clone().unwrap_or_else(std::env::temp_dir)
    }

    fn name(&self) -> PathBuf {
        self.folder().join("(a temporary file)")
    }
}

impl Overflow {
    fn new(folder: &Path) -> io::Result<Self> {
        let mut file = tempfile::tempfile_in(folder)?;
        file.seek(SeekFrom::Start(ALIGNMENT))?;
        Ok(Self { file, checksums: Checksums::starting_at(ALIGNMENT) })
    }

    fn finish<T: Pod>(mut self, name: &Path) -> Result<Array<T>, StoreError> {
        let (section, checksums) = self.checksums.finish();
        let preamble = Preamble::new(Kind::Index, section.end(), &[]);
        let mut seal = || {
            self.file.write_all(&checksums)?;
            self.file.rewind()?;
            self.file.write_all(bytemuck::bytes_of(&preamble))
        };
        seal().map_err(|error| StoreProblem::Io(error).at(name))?;
        let reader = Reader::of_file(self.file, name)?;
        reader.keep_at_most(0);
        reader.array(section)
    }
}

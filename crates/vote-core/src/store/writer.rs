use std::fs::File;
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::Path;

use bytemuck::Pod;
#[cfg(unix)]
use rustix::io::Errno;
use serde::Serialize;

use super::error::IN_MEMORY;
use super::layout::{ALIGNMENT, Checksums, Preamble};
use super::{Array, Kind, Reader, Section, StoreError, StoreProblem, encode};

/// The contents of a saved file. `write` adds the sections and returns the header.
pub fn to_bytes<H: Serialize>(
    kind: Kind,
    write: impl FnOnce(&mut Writer) -> Result<H, StoreError>,
) -> Result<Vec<u8>, StoreError> {
    let mut bytes = Cursor::new(Vec::new());
    Writer::new(IN_MEMORY.as_ref(), &mut bytes, None).run(kind, write)?;
    Ok(bytes.into_inner())
}

/// A file, or memory.
pub(super) trait Medium: Write + Seek + std::fmt::Debug {
    fn sync(&self) -> io::Result<()>;
}

impl Medium for File {
    fn sync(&self) -> io::Result<()> {
        let synced = self.sync_data();
        // macOS asks for a flush of the drive's own cache, which most network shares refuse.
        #[cfg(unix)]
        if let Some(Errno::NOTSUP | Errno::NOTTY | Errno::INVAL) =
            synced.as_ref().err().and_then(Errno::from_io_error)
        {
            return Ok(rustix::fs::fsync(self)?);
        }
        synced
    }
}

impl Medium for Cursor<Vec<u8>> {
    fn sync(&self) -> io::Result<()> {
        Ok(())
    }
}

/// Adds sections to a file that is being written.
#[derive(Debug)]
pub struct Writer<'a> {
    name: &'a Path,
    file: &'a mut dyn Medium,
    position: u64,
    extending: Option<&'a Reader>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        name: &'a Path,
        file: &'a mut dyn Medium,
        extending: Option<&'a Reader>,
    ) -> Self {
        let position = extending.map_or(Preamble::BYTES as u64, Reader::size);
        Self { name, file, position, extending }
    }

    /// Writes `items` as a new section.
    pub fn section<T: Pod>(&mut self, items: &[T]) -> Result<Section, StoreError> {
        self.section_of([Ok(items)])
    }

    /// Writes `parts`, one after another, as one new section.
    pub fn section_of<T: Pod>(
        &mut self,
        parts: impl IntoIterator<Item = Result<impl AsRef<[T]>, StoreError>>,
    ) -> Result<Section, StoreError> {
        let (name, offset) = (self.name, self.position.next_multiple_of(ALIGNMENT));
        let padding = &[0; ALIGNMENT as usize][..(offset - self.position) as usize];
        let mut write =
            |bytes: &[u8]| self.write(bytes).map_err(|error| StoreProblem::Io(error).at(name));
        write(padding)?;
        let mut checksums = Checksums::starting_at(offset);
        for part in parts {
            let part = part?;
            let bytes = bytemuck::cast_slice(part.as_ref());
            checksums.add(bytes);
            write(bytes)?;
        }
        let (section, checksums) = checksums.finish();
        write(&checksums).map(|()| section)
    }

    /// Writes `value` as a new section, which [`decode`](super::decode) reads.
    pub fn encoded(&mut self, value: &impl Serialize) -> Result<Section, StoreError> {
        self.section(&encode(value).map_err(|problem| problem.at(self.name))?)
    }

    /// Writes `array` as a new section, unless it already lies in the file being appended to.
    pub fn array<T: Pod>(&mut self, array: &Array<T>) -> Result<Section, StoreError> {
        match self.extending.and_then(|file| array.section_in(file)) {
            Some(section) => Ok(section),
            None => self.section_of(array.parts()),
        }
    }

    pub(super) fn run<H: Serialize>(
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
        self.file.sync()?;
        self.position = 0;
        self.write(bytemuck::bytes_of(&preamble))?;
        Ok(self.file.sync()?)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.position))?;
        self.file.write_all(bytes)?;
        self.position += bytes.len() as u64;
        Ok(())
    }
}

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;

use super::error::IN_MEMORY;
use super::layout::{ALIGNMENT, BLOCK, block_checksum};
use super::{Reader, Section, StoreError, StoreProblem};

/// A read-only array, either in memory or in a saved file.
///
/// Each block of a file's array is checked the first time that it is used, so a large array costs
/// only what is read of it.
#[derive(Debug)]
pub struct Array<T>(Backing<T>);

#[derive(Debug)]
enum Backing<T> {
    Memory(Vec<T>),
    File(Blocks),
}

#[derive(Debug)]
struct Blocks {
    file: Reader,
    section: Section,
    verified: Box<[AtomicBool]>,
}

impl<T: Pod> Array<T> {
    pub(super) fn mapped(file: Reader, section: Section) -> Result<Self, StoreError> {
        let blocks = section.bytes.div_ceil(BLOCK as u64);
        let end = section.offset.saturating_add(section.bytes).saturating_add(4 * blocks);
        if end > file.size()
            || section.offset == 0
            || !section.offset.is_multiple_of(ALIGNMENT)
            || !section.bytes.is_multiple_of(size_of::<T>() as u64)
        {
            return Err(file.damaged("a section is out of place"));
        }
        let verified = (0..blocks).map(|_| AtomicBool::new(false)).collect();
        Ok(Self(Backing::File(Blocks { file, section, verified })))
    }

    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Backing::Memory(items) => items.len(),
            Backing::File(blocks) => blocks.section.bytes as usize / size_of::<T>(),
        }
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes that it takes up in a file: 0 for an array in memory.
    pub fn saved_bytes(&self) -> usize {
        match &self.0 {
            Backing::Memory(_) => 0,
            Backing::File(blocks) => blocks.section.bytes as usize,
        }
    }

    /// The items in `range`. A range past the end is reported as damage, since ranges come from
    /// the file's other arrays.
    #[inline]
    pub fn get(&self, range: Range<usize>) -> Result<&[T], StoreError> {
        if range.start > range.end || range.end > self.len() {
            return Err(self.damaged("an entry points outside its array"));
        }
        match &self.0 {
            Backing::Memory(items) => Ok(&items[range]),
            Backing::File(blocks) => blocks
                .get(range.start * size_of::<T>()..range.end * size_of::<T>())
                .map(bytemuck::cast_slice),
        }
    }

    /// The item at `index`.
    #[inline]
    pub fn at(&self, index: usize) -> Result<&T, StoreError> {
        Ok(&self.get(index..index.saturating_add(1))?[0])
    }

    /// Every item.
    pub fn all(&self) -> Result<&[T], StoreError> {
        self.get(0..self.len())
    }

    /// Every item, to be changed. Those in a file are copied into memory first.
    pub fn to_mut(&mut self) -> Result<&mut [T], StoreError> {
        if let Backing::File(_) = self.0 {
            *self = self.all()?.to_vec().into();
        }
        let Backing::Memory(items) = &mut self.0 else { unreachable!("it was just copied") };
        Ok(items)
    }

    /// The error for items that pass their checksums but make no sense.
    #[cold]
    pub fn damaged(&self, what: &'static str) -> StoreError {
        match &self.0 {
            Backing::Memory(_) => StoreProblem::Damaged { what }.at(IN_MEMORY.as_ref()),
            Backing::File(blocks) => blocks.file.damaged(what),
        }
    }

    /// Where the array already lies in `file`, if it does.
    pub(super) fn section_in(&self, file: &Reader) -> Option<Section> {
        match &self.0 {
            Backing::File(blocks) if std::ptr::eq(blocks.file.bytes(), file.bytes()) => {
                Some(blocks.section)
            }
            _ => None,
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Backing::Memory(items))
    }
}

impl Blocks {
    #[inline]
    fn get(&self, bytes: Range<usize>) -> Result<&[u8], StoreError> {
        for block in bytes.start / BLOCK..bytes.end.div_ceil(BLOCK) {
            if !self.verified[block].load(Ordering::Relaxed) {
                self.verify(block)?;
            }
        }
        Ok(&self.file.bytes()[self.section.offset as usize..][bytes])
    }

    #[cold]
    fn verify(&self, block: usize) -> Result<(), StoreError> {
        let Section { offset, bytes } = self.section;
        let (data, checksums) = self.file.bytes()[offset as usize..].split_at(bytes as usize);
        let start = block * BLOCK;
        let data = &data[start..data.len().min(start + BLOCK)];
        if block_checksum(offset + start as u64, data) != checksums[4 * block..][..4] {
            return Err(self.file.damaged("a block fails its checksum"));
        }
        self.verified[block].store(true, Ordering::Relaxed);
        Ok(())
    }
}

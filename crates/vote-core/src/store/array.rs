use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use super::blocks::Blocks;
use super::error::IN_MEMORY;
use super::layout::ALIGNMENT;
use super::{Reader, Section, StoreError, StoreProblem};

/// A read-only array, either in memory or in a saved file.
///
/// Each block of a file's array is read and checked the first time that it is used, so a large array costs
/// only what is read of it. A clone shares the items.
#[derive(Debug, Clone)]
pub struct Array<T>(Backing<T>);

#[derive(Debug, Clone)]
enum Backing<T> {
    Memory(Arc<Vec<T>>),
    File(Arc<Blocks>),
}

impl Reader {
    /// The array in `section`. Nothing of it is read until it is used.
    pub fn array<T: Pod>(&self, section: Section) -> Result<Array<T>, StoreError> {
        let is_inside = section.offset > 0 && section.end() <= self.size();
        let is_aligned = section.offset.is_multiple_of(ALIGNMENT);
        let has_whole_items = section.bytes.is_multiple_of(size_of::<T>() as u64);
        if !(is_inside && is_aligned && has_whole_items) {
            return Err(self.damaged("a section is out of place"));
        }
        Ok(Array(Backing::File(Arc::new(Blocks::new(self.clone(), section)?))))
    }
}

impl<T: Pod> Array<T> {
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

    /// Every item, to be changed. Those in a file, or shared with a clone, are copied into memory first.
    pub fn to_mut(&mut self) -> Result<&mut [T], StoreError> {
        if let Backing::File(_) = self.0 {
            *self = self.all()?.to_vec().into();
        }
        let Backing::Memory(items) = &mut self.0 else { unreachable!("it was just copied") };
        Ok(Arc::make_mut(items).as_mut_slice())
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
    pub fn section_in(&self, file: &Reader) -> Option<Section> {
        match &self.0 {
            Backing::File(blocks) if blocks.file.is(file) => Some(blocks.section),
            _ => None,
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Backing::Memory(Arc::new(items)))
    }
}

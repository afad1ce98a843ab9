use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use super::blocks::Blocks;
use super::error::IN_MEMORY;
use super::layout::ALIGNMENT;
use super::{Reader, Section, StoreError, StoreProblem};

/// So many bytes of a file are copied at a time.
const PART: usize = 1 << 20;

/// Whether what is read of a file stays in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// As long as the file is within the bound of [`Array::keep_at_most`].
    IfRoom,
    /// It will not be wanted again.
    Never,
}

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

    /// The bytes of its items.
    pub fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    /// Lets [`read`](Self::read) keep only so many more `bytes`, of all the arrays of its file together.
    pub fn keep_at_most(&self, bytes: usize) {
        if let Backing::File(blocks) = &self.0 {
            blocks.file.keep_at_most(bytes);
        }
    }

    /// The items in `range`, which then stay in memory. A range past the end is reported as damage,
    /// since ranges come from the file's other arrays.
    #[inline]
    pub fn get(&self, range: Range<usize>) -> Result<&[T], StoreError> {
        let bytes = self.bytes_of(&range)?;
        match &self.0 {
            Backing::Memory(items) => Ok(&items[range]),
            Backing::File(blocks) => blocks.get(bytes).map(bytemuck::cast_slice),
        }
    }

    /// The same, as a copy if they are not to stay.
    #[inline]
    pub fn read(&self, range: Range<usize>, keep: Keep) -> Result<Cow<'_, [T]>, StoreError> {
        match self.held(range.clone()) {
            Some(items) => Ok(Cow::Borrowed(items)),
            None => self.fetch(range, keep),
        }
    }

    #[inline(never)]
    fn fetch(&self, range: Range<usize>, keep: Keep) -> Result<Cow<'_, [T]>, StoreError> {
        let bytes = self.bytes_of(&range)?;
        match &self.0 {
            Backing::File(blocks) if !blocks.may_keep(&bytes, keep) => {
                let mut items = vec![T::zeroed(); range.len()];
                blocks.copy_to(bytes.start, bytemuck::cast_slice_mut(&mut items))?;
                Ok(Cow::Owned(items))
            }
            _ => self.get(range).map(Cow::Borrowed),
        }
    }

    /// One item, as [`read`](Self::read) gives it.
    #[inline]
    pub fn read_one(&self, index: usize, keep: Keep) -> Result<Cow<'_, T>, StoreError> {
        Ok(match self.read(index..index.saturating_add(1), keep)? {
            Cow::Borrowed(items) => Cow::Borrowed(&items[0]),
            Cow::Owned(items) => Cow::Owned(items[0]),
        })
    }

    /// A small item, which is kept if there is room.
    #[inline]
    pub fn item(&self, index: usize) -> Result<T, StoreError> {
        self.read_one(index, Keep::IfRoom).map(Cow::into_owned)
    }

    /// The items in `range` if they are in memory already.
    #[inline]
    pub fn held(&self, range: Range<usize>) -> Option<&[T]> {
        match &self.0 {
            Backing::Memory(items) => items.get(range),
            Backing::File(blocks) => {
                let [start, end] =
                    [range.start, range.end].map(|at| at.checked_mul(size_of::<T>()));
                blocks.held(start?..end?).map(bytemuck::cast_slice)
            }
        }
    }

    /// Every item, `count` at a time. None of them is kept.
    pub fn chunks(&self, count: usize) -> impl Iterator<Item = Result<Cow<'_, [T]>, StoreError>> {
        let chunk =
            move |start: usize| self.read(start..self.len().min(start + count), Keep::Never);
        (0..self.len()).step_by(count).map(chunk)
    }

    /// [`chunks`](Self::chunks) of a size that suits a disk.
    pub fn parts(&self) -> impl Iterator<Item = Result<Cow<'_, [T]>, StoreError>> {
        self.chunks(PART.div_ceil(size_of::<T>()))
    }

    #[inline]
    fn bytes_of(&self, range: &Range<usize>) -> Result<Range<usize>, StoreError> {
        if range.start > range.end || range.end > self.len() {
            return Err(self.damaged("an entry points outside its array"));
        }
        Ok(range.start * size_of::<T>()..range.end * size_of::<T>())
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

    /// Every item, without a copy if they are in memory and no clone shares them.
    pub fn into_vec(self) -> Result<Vec<T>, StoreError> {
        match self.0 {
            Backing::Memory(items) => Ok(Arc::unwrap_or_clone(items)),
            Backing::File(_) => Ok(self.read(0..self.len(), Keep::Never)?.into_owned()),
        }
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

//! Changing a saved index in place.

use std::path::Path;

use vote_core::store::{Kind, Lock, Reader, StoreError, Writer};

use super::contents::Index;
use super::erasure::erase_removed;
use super::file::{read_header, write_segment};
use super::saved::{HeaderV3, SegmentV3};
use super::segment::Segment;
use crate::error::Error;

impl Index {
    /// Opens the index at `path`, lets `change` work on it, and commits the result if it succeeds.
    ///
    /// Other writers wait their turn, so none loses its change, and a kill at any moment leaves the
    /// index as it was before or after. What is new is appended; the file is rewritten only once a
    /// fifth of it would be out of date. The labels, portraits and sketches that it no longer has are erased.
    pub fn update<T>(
        path: impl AsRef<Path>,
        change: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        Self::update_or(path, change)
    }

    /// [`update`](Self::update), for a change that has errors of its own.
    pub fn update_or<T, E: From<Error>>(
        path: impl AsRef<Path>,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let path = path.as_ref();
        let begin = || {
            // Opened first too, so that a mistyped name is called absent.
            Reader::open(path)?;
            let lock = Lock::acquire(path)?;
            // The last writer may have been killed between its commit and its erasing.
            erase_removed(&lock, path)?;
            let file = Reader::open(path)?;
            Ok((Self::read(&file, &read_header(&file)?)?, file, lock))
        };
        let (mut index, file, lock) = begin().map_err(Error::Store)?;
        let result = change(&mut index)?;
        index
            .commit(file, &lock)
            .and_then(|()| erase_removed(&lock, path))
            .map_err(Error::Store)?;
        Ok(result)
    }

    fn commit(self, file: Reader, lock: &Lock) -> Result<(), StoreError> {
        let old = read_header(&file)?;
        let has_same_settings = self.params == old.params
            && file.array::<u8>(old.projection)?.all()? == self.projection.as_bytes();
        let is_saved = |(segment, saved): (&Segment, &SegmentV3)| {
            segment.records.section_in(&file) == Some(saved.sections[0])
                && segment.removed == saved.removed
        };
        let has_same_segments = self.segments.len() == old.segments.len()
            && self.segments.iter().zip(&old.segments).all(is_saved);
        if has_same_settings && has_same_segments {
            return Ok(());
        }

        let arrays = self.segments.iter().flat_map(Segment::arrays);
        let in_use: usize = arrays.map(|array| array.bytes_in(&file)).sum();
        let kept_bytes = self.projection.as_bytes().len() + in_use;
        if !has_same_settings || file.size() > kept_bytes as u64 / 4 * 5 {
            drop(file);
            return lock.replace(Kind::Index, move |writer| self.write_anew(writer));
        }
        if file.version() == 1 {
            // That format does not list its retired segments, so no later removal could find them.
            let sections =
                old.segments.iter().flat_map(|saved| saved.sections).chain([old.projection]);
            lock.erase(&file, |eraser| eraser.erase_all_but(sections.collect()))?;
        }
        lock.append(&file, |writer| self.append_to(old, writer))
    }

    fn append_to(&self, old: HeaderV3, writer: &mut Writer) -> Result<HeaderV3, StoreError> {
        let write = |segment| write_segment(segment, |array| array.write(writer));
        let segments: Vec<SegmentV3> = self.segments.iter().map(write).collect::<Result<_, _>>()?;
        let is_gone = |old: &SegmentV3| segments.iter().all(|new| new.sections != old.sections);
        let retired =
            old.retired.into_iter().chain(old.segments.into_iter().filter(is_gone)).collect();
        Ok(HeaderV3 { segments, retired, ..old })
    }
}

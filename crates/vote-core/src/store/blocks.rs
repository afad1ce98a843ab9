//! The bytes of one section, each block read and checked when it is first used.
//!
//! A file is not mapped: whatever was copied over it would show through, or kill the process.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use memmap2::{MmapOptions, MmapRaw};

use super::layout::{BLOCK, block_checksum};
use super::{Keep, Reader, Section, StoreError};

/// Blocks that are needed together are read together, within a region of this many.
const REGION: usize = 256;
/// One search reads all over a section of up to this many bytes, so huge pages waste no memory on it.
#[cfg(target_os = "linux")]
const READ_ALL_OVER: usize = 64 << 20;

#[derive(Debug)]
pub(super) struct Blocks {
    pub(super) file: Reader,
    pub(super) section: Section,
    /// Read at once, so that another file's blocks cannot pass by that file's checksums.
    checksums: Vec<[u8; 4]>,
    is_ready: Box<[AtomicBool]>,
    /// Room for the section, which takes up memory only where it is filled. A file that is already
    /// in memory needs none.
    copy: Option<MmapRaw>,
    /// One for each region, so that the threads of one search can read at once.
    filling: Box<[Mutex<()>]>,
    #[cfg(target_os = "linux")]
    advised: std::sync::Once,
}

impl Blocks {
    pub(super) fn new(file: Reader, section: Section) -> Result<Self, StoreError> {
        let mut checksums = vec![[0; 4]; section.checksum_bytes() as usize / 4];
        file.read_at(section.offset + section.bytes, checksums.as_flattened_mut())?;
        file.check_not_overwritten()?;
        let room = || MmapOptions::new().len(section.bytes as usize).no_reserve_swap().map_anon();
        let copy = file.in_memory().is_none().then(room).transpose();
        let copy = copy.map_err(|error| file.error(error.into()))?.map(MmapRaw::from);
        let is_ready = checksums.iter().map(|_| AtomicBool::new(false)).collect();
        let filling = checksums.chunks(REGION).map(|_| Mutex::new(())).collect();
        Ok(Self {
            file,
            section,
            checksums,
            is_ready,
            copy,
            filling,
            #[cfg(target_os = "linux")]
            advised: std::sync::Once::new(),
        })
    }

    /// `bytes` must lie within the section.
    #[inline]
    pub(super) fn get(&self, bytes: Range<usize>) -> Result<&[u8], StoreError> {
        self.held(bytes.clone()).map_or_else(|| self.filled(bytes), Ok)
    }

    /// The same if they are within it, and have been read.
    #[inline(always)]
    pub(super) fn held(&self, bytes: Range<usize>) -> Option<&[u8]> {
        if bytes.start > bytes.end || bytes.end as u64 > self.section.bytes {
            return None;
        }
        let mut blocks = self.is_ready[blocks_of(&bytes)].iter();
        if !blocks.all(|block| block.load(Ordering::Acquire)) {
            return None;
        }
        let Some(copy) = &self.copy else { return Some(&self.in_memory()[bytes]) };
        #[allow(unsafe_code)]
        // SAFETY: the range is within the copy, and its blocks are ready, so never written again.
        Some(unsafe { std::slice::from_raw_parts(copy.as_ptr().add(bytes.start), bytes.len()) })
    }

    #[cold]
    fn filled(&self, bytes: Range<usize>) -> Result<&[u8], StoreError> {
        let blocks = blocks_of(&bytes);
        for block in blocks.clone() {
            if !self.is_ready[block].load(Ordering::Acquire) {
                self.fill(block..blocks.end)?;
            }
        }
        Ok(self.held(bytes).expect("they are within the section, and ready"))
    }

    /// Whether what it lacks of `bytes` may stay in memory. If so, that is counted against its file.
    pub(super) fn may_keep(&self, bytes: &Range<usize>, keep: Keep) -> bool {
        let blocks = self.is_ready[blocks_of(bytes)].iter();
        let missing = blocks.filter(|block| !block.load(Ordering::Relaxed)).count();
        let costs_nothing = self.copy.is_none();
        costs_nothing || (keep == Keep::IfRoom && self.file.makes_room_for(missing * BLOCK))
    }

    /// Fills `room` from the byte `start` on, and keeps nothing.
    pub(super) fn copy_to(&self, mut start: usize, mut room: &mut [u8]) -> Result<(), StoreError> {
        while !room.is_empty() {
            let (block, skipped) = (start / BLOCK, start % BLOCK);
            let copied = if skipped == 0 && room.len() >= BLOCK {
                let whole = room.len() / BLOCK * BLOCK;
                self.read_checked(block, &mut room[..whole]).map(|()| whole)?
            } else {
                let mut buffer = [0; BLOCK];
                let buffer = &mut buffer[..BLOCK.min(self.section.bytes as usize - block * BLOCK)];
                self.read_checked(block, buffer)?;
                let part = room.len().min(BLOCK - skipped);
                room[..part].copy_from_slice(&buffer[skipped..skipped + part]);
                part
            };
            (start, room) = (start + copied, &mut room[copied..]);
        }
        Ok(())
    }

    /// Makes the first of `wanted` ready, and the next ones as far as a run of them is not.
    #[cold]
    fn fill(&self, wanted: Range<usize>) -> Result<(), StoreError> {
        let region = wanted.start / REGION;
        let _alone = self.filling[region].lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = wanted.start..wanted.end.min((region + 1) * REGION);
        let is_missing = |&block: &usize| !self.is_ready[block].load(Ordering::Acquire);
        let blocks = wanted.start..wanted.start + wanted.take_while(is_missing).count();
        if blocks.is_empty() {
            return Ok(());
        }
        let bytes = blocks.start * BLOCK..(blocks.end * BLOCK).min(self.section.bytes as usize);
        if let Some(copy) = &self.copy {
            #[cfg(target_os = "linux")]
            self.advised.call_once(|| self.advise(copy));
            #[allow(unsafe_code)]
            // SAFETY: the range is within the copy. Its blocks are not ready, so nobody refers
            // to them, and only the holder of their region's lock writes.
            let room = unsafe {
                std::slice::from_raw_parts_mut(copy.as_mut_ptr().add(bytes.start), bytes.len())
            };
            self.read_checked(blocks.start, room)?;
        } else if !self.is_sound(blocks.start, &self.in_memory()[bytes]) {
            return Err(self.file.failed_checksum());
        }
        self.is_ready[blocks].iter().for_each(|block| block.store(true, Ordering::Release));
        Ok(())
    }

    /// A huge page takes up all its memory once one block of it is filled.
    #[cfg(target_os = "linux")]
    fn advise(&self, copy: &MmapRaw) {
        let advice = match self.file.fits_whole() {
            true if copy.len() <= READ_ALL_OVER => memmap2::Advice::HugePage,
            true => return,
            false => memmap2::Advice::NoHugePage,
        };
        // Only advice: a kernel that declines it is merely slower.
        drop(copy.advise(advice));
    }

    /// Fills `room` with whole blocks, from number `first` on.
    fn read_checked(&self, first: usize, room: &mut [u8]) -> Result<(), StoreError> {
        let offset = self.section.offset + (first * BLOCK) as u64;
        let mut attempt = || self.file.read_at(offset, room).map(|()| self.is_sound(first, room));
        // A read that overlaps an erasure can see half of it. Real damage stays.
        let passes = attempt()? || attempt()? || attempt()?;
        if passes { Ok(()) } else { Err(self.file.failed_checksum()) }
    }

    fn is_sound(&self, first: usize, blocks: &[u8]) -> bool {
        (first..).zip(blocks.chunks(BLOCK)).all(|(number, block)| {
            let offset = self.section.offset + (number * BLOCK) as u64;
            block_checksum(offset, block) == self.checksums[number]
        })
    }

    #[inline]
    fn in_memory(&self) -> &[u8] {
        &self.file.in_memory().expect("a section of a file has a copy")
            [self.section.offset as usize..]
    }
}

#[inline(always)]
fn blocks_of(bytes: &Range<usize>) -> Range<usize> {
    bytes.start / BLOCK..bytes.end.div_ceil(BLOCK)
}

//! Erasing bytes in place. Every checksum still holds after each single write, so a kill leaves a
//! sound file, and readers of its other bytes notice nothing.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::layout::{BLOCK, Preamble};
use super::writer::Medium;
use super::{Reader, Section};

/// A disk writes this much at once, or none of it.
const SECTOR: u64 = 512;

/// Erases parts of a saved file. [`Lock::erase`](super::Lock::erase) lends one.
#[derive(Debug)]
pub struct Eraser<'a> {
    pub(super) file: File,
    pub(super) current: &'a Reader,
}

impl Eraser<'_> {
    /// Erases `bytes` of `section`. In each sector, four bytes remain that keep the checksum.
    pub fn erase(&mut self, section: Section, bytes: Range<u64>) -> io::Result<()> {
        let mut start = section.offset.saturating_add(bytes.start);
        let end =
            section.offset.saturating_add(bytes.end.min(section.bytes)).min(self.current.size());
        while start < end {
            let next_block =
                section.offset + (start - section.offset + 1).next_multiple_of(BLOCK as u64);
            let stop = end.min(next_block).min((start + 1).next_multiple_of(SECTOR));
            self.rewrite(start..stop, zero_keeping_checksum)?;
            start = stop;
        }
        Ok(())
    }

    /// Erases all that lies outside the header and the sections `in_use`.
    pub fn erase_all_but(&mut self, mut in_use: Vec<Section>) -> io::Result<()> {
        const PIECE: u64 = 1 << 20;
        in_use.push(Section { offset: self.current.preamble().header_offset, bytes: 0 });
        in_use.sort_by_key(|section| section.offset);
        let mut start = Preamble::BYTES as u64;
        for section in in_use {
            for piece in (start..section.offset).step_by(PIECE as usize) {
                self.rewrite(piece..section.offset.min(piece + PIECE), |bytes| bytes.fill(0))?;
            }
            start = start.max(section.end());
        }
        Ok(())
    }

    /// Waits until what has been erased is so on the disk.
    pub fn flush(&self) -> io::Result<()> {
        self.file.sync()
    }

    fn rewrite(&mut self, place: Range<u64>, change: fn(&mut [u8])) -> io::Result<()> {
        let mut bytes = vec![0; (place.end - place.start) as usize];
        self.file.seek(SeekFrom::Start(place.start))?;
        self.file.read_exact(&mut bytes)?;
        change(&mut bytes);
        self.file.seek(SeekFrom::Start(place.start))?;
        self.file.write_all(&bytes)
    }
}

/// A CRC is linear, so what the zeroed bytes would have left in its register can be added to the
/// four that follow them.
fn zero_keeping_checksum(bytes: &mut [u8]) {
    let Some((erased, last)) = bytes.split_last_chunk_mut::<4>() else { return };
    let before = crc32fast::hash(erased);
    erased.fill(0);
    *last = (u32::from_le_bytes(*last) ^ before ^ crc32fast::hash(erased)).to_le_bytes();
}

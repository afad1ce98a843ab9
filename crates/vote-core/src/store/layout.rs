//! Where things are in a file. `docs/format.md` describes the same layout in words.

use bytemuck::{Pod, Zeroable};
use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, Kind, StoreProblem};

/// The line ends and the high bit show up a file that was copied as text.
const MAGIC: [u8; 8] = *b"\x89VOTE\r\n\n";
pub(super) const ALIGNMENT: u64 = 64;
pub(super) const BLOCK: usize = 4096;

/// The place of a raw array in a file. Headers hold these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub(super) offset: u64,
    pub(super) bytes: u64,
}

impl Section {
    /// The length of the checksums that follow it.
    pub(super) fn checksum_bytes(self) -> u64 {
        4 * self.bytes.div_ceil(BLOCK as u64)
    }

    /// Where those end.
    pub(super) fn end(self) -> u64 {
        self.offset.saturating_add(self.bytes).saturating_add(self.checksum_bytes())
    }
}

/// The start of a file. It lies within one disk sector, so rewriting it commits a new state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Preamble {
    magic: [u8; 8],
    pub(super) version: u32,
    kind: u32,
    pub(super) header_offset: u64,
    pub(super) header_bytes: u64,
    pub(super) header_checksum: u32,
    checksum: u32,
}

impl Preamble {
    pub(super) const BYTES: usize = size_of::<Self>();

    pub(super) fn new(kind: Kind, header_offset: u64, header: &[u8]) -> Self {
        let unsealed = Self {
            magic: MAGIC,
            version: FORMAT_VERSION,
            kind: kind as u32,
            header_offset,
            header_bytes: header.len() as u64,
            header_checksum: crc32fast::hash(header),
            checksum: 0,
        };
        Self { checksum: unsealed.own_checksum(), ..unsealed }
    }

    /// Reads the first [`Self::BYTES`] bytes of a file, or all of a shorter one.
    pub(super) fn parse(start: &[u8]) -> Result<(Self, Kind), StoreProblem> {
        if !begins_as_ours(start) {
            return Err(StoreProblem::Foreign);
        }
        let preamble: Self = bytemuck::try_pod_read_unaligned(start)
            .map_err(|_| StoreProblem::Cut { bytes: start.len() as u64 })?;
        if preamble.checksum != preamble.own_checksum() {
            return Err(StoreProblem::Damaged { what: "its first bytes fail their checksum" });
        }
        if preamble.version > FORMAT_VERSION {
            return Err(StoreProblem::Newer { version: preamble.version });
        }
        let kind = [Kind::Index, Kind::Model].into_iter().find(|&k| k as u32 == preamble.kind);
        Ok((preamble, kind.ok_or(StoreProblem::Damaged { what: "its kind is unknown" })?))
    }

    /// The length of the committed file. Anything beyond was left by a writer that was killed.
    pub(super) fn end(&self) -> u64 {
        self.header_offset.saturating_add(self.header_bytes)
    }

    fn own_checksum(&self) -> u32 {
        crc32fast::hash(&bytemuck::bytes_of(self)[..Self::BYTES - 4])
    }
}

/// Whether `start` agrees with the magic number as far as it goes.
fn begins_as_ours(start: &[u8]) -> bool {
    start.iter().zip(MAGIC).all(|(&byte, expected)| byte == expected)
}

pub(super) fn block_checksum(offset: u64, block: &[u8]) -> [u8; 4] {
    let mut hasher = block_hasher(offset);
    hasher.update(block);
    hasher.finalize().to_le_bytes()
}

/// Seeded with its place in the file, so that a sound block in the wrong place fails too.
fn block_hasher(offset: u64) -> Hasher {
    Hasher::new_with_initial((offset / ALIGNMENT) as u32)
}

/// The checksums of a section that is written in parts of any size.
#[derive(Debug)]
pub(super) struct Checksums {
    section: Section,
    of_whole_blocks: Vec<u8>,
    last_block: Hasher,
}

impl Checksums {
    pub(super) fn starting_at(offset: u64) -> Self {
        let section = Section { offset, bytes: 0 };
        Self { section, of_whole_blocks: Vec::new(), last_block: block_hasher(offset) }
    }

    pub(super) fn add(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let room = BLOCK - (self.section.bytes % BLOCK as u64) as usize;
            let (part, rest) = bytes.split_at(room.min(bytes.len()));
            self.last_block.update(part);
            self.section.bytes += part.len() as u64;
            if part.len() == room {
                self.close_block();
            }
            bytes = rest;
        }
    }

    /// The section, and the bytes that must follow it.
    pub(super) fn finish(mut self) -> (Section, Vec<u8>) {
        if !self.section.bytes.is_multiple_of(BLOCK as u64) {
            self.close_block();
        }
        (self.section, self.of_whole_blocks)
    }

    fn close_block(&mut self) {
        let next = block_hasher(self.section.offset + self.section.bytes);
        let closed = std::mem::replace(&mut self.last_block, next);
        self.of_whole_blocks.extend(closed.finalize().to_le_bytes());
    }
}

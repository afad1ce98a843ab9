//! The part of a stream that is in memory, addressed by position in the whole stream.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;

/// The longest JPEG segment, and so the farthest that a thumbnail is from what describes it.
pub(super) const SEGMENT_BYTES: u64 = 1 << 16;

pub(super) struct Window {
    /// `None` once it has ended or failed.
    source: Option<Box<dyn Read>>,
    is_file: bool,
    error: Option<io::Error>,
    block: Vec<u8>,
    bytes: Vec<u8>,
    /// The position of `bytes[0]`.
    first: u64,
    /// A stretch in which no picture is certain to start, kept so that it is searched only once.
    pub(super) searched: Range<u64>,
}

impl Window {
    pub(super) fn new(source: impl Read + 'static, is_file: bool) -> Self {
        Self {
            source: Some(Box::new(source)),
            is_file,
            error: None,
            block: vec![0; 1 << 16],
            bytes: Vec::new(),
            first: 0,
            searched: 0..0,
        }
    }

    pub(super) fn is_file(&self) -> bool {
        self.is_file
    }

    /// Why the stream ended early, if it did.
    pub(super) fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }

    /// How much has been read.
    pub(super) fn end(&self) -> u64 {
        self.first + self.bytes.len() as u64
    }

    /// Waits for everything before `end`, and says whether the stream is that long.
    pub(super) fn reach(&mut self, end: u64) -> bool {
        while self.end() < end {
            let Some(source) = &mut self.source else { return false };
            match source.read(&mut self.block) {
                Ok(0) => self.source = None,
                Ok(count) => self.bytes.extend_from_slice(&self.block[..count]),
                Err(error) if error.kind() == ErrorKind::Interrupted => (),
                Err(error) => (self.source, self.error) = (None, Some(error)),
            }
        }
        true
    }

    /// As much of `range` as is in memory.
    pub(super) fn held(&self, range: Range<u64>) -> &[u8] {
        let index = |at: u64| (at.clamp(self.first, self.end()) - self.first) as usize;
        &self.bytes[index(range.start.min(range.end))..index(range.end)]
    }

    /// Up to [`SEGMENT_BYTES`] that end at `at`.
    pub(super) fn before(&self, at: u64) -> &[u8] {
        self.held(at.saturating_sub(SEGMENT_BYTES)..at)
    }

    /// Waits for `count` bytes. There are fewer at the end of the stream.
    pub(super) fn peek(&mut self, at: u64, count: u64) -> &[u8] {
        self.reach(at + count);
        self.held(at..at + count)
    }

    pub(super) fn byte(&mut self, at: u64) -> Option<u8> {
        self.peek(at, 1).first().copied()
    }

    /// As many of `count` bytes as can be had without waiting.
    pub(super) fn arrived(&mut self, at: u64, count: u64) -> &[u8] {
        if self.is_file {
            self.reach(at + count);
        }
        self.held(at..at + count)
    }

    /// Whether `text` is at `at`. It waits for a byte only if all before it match.
    pub(super) fn has(&mut self, at: u64, text: &[u8]) -> bool {
        (at..).zip(text).all(|(at, &byte)| self.byte(at) == Some(byte))
    }

    /// Lets go of what even [`Self::before`] will not need from `at` on.
    pub(super) fn move_to(&mut self, at: u64) {
        let spent = self.held(0..at.saturating_sub(SEGMENT_BYTES)).len();
        // Waiting for half keeps the copying linear.
        if spent > self.bytes.len() / 2 {
            self.bytes.drain(..spent);
            self.first += spent as u64;
        }
    }
}

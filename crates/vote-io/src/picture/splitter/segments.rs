//! The syntax of JPEG: markers, the segments of a header, and coded pixels.

use std::iter;

pub(super) const START_OF_IMAGE: u8 = 0xD8;
pub(crate) const END_OF_IMAGE: u8 = 0xD9;
pub(crate) const START_OF_SCAN: u8 = 0xDA;
pub(super) const HUFFMAN_TABLES: u8 = 0xC4;
const ARITHMETIC_TABLES: u8 = 0xCC;
const QUANTISATION_TABLES: u8 = 0xDB;
const NUMBER_OF_LINES: u8 = 0xDC;
const RESTART_INTERVAL: u8 = 0xDD;
const COMMENT: u8 = 0xFE;

pub(crate) struct Segment<'a> {
    /// Where its marker is.
    pub(crate) offset: usize,
    pub(crate) marker: u8,
    /// As much of its contents as there is.
    pub(crate) contents: &'a [u8],
}

/// The segments that `bytes` begin with, up to the first scan. Fill between them is passed over.
pub(crate) fn segments(bytes: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    let mut next = Some(0);
    iter::from_fn(move || {
        let from = next?;
        let fill = bytes.get(from..)?.iter().position(|&byte| !is_fill(byte))?;
        let offset = from + fill.checked_sub(1)?;
        let end = offset + segment_length(&bytes[offset..])?;
        let marker = bytes[offset + 1];
        next = (marker != START_OF_SCAN).then_some(end);
        Some(Segment { offset, marker, contents: &bytes[offset + 4..end.min(bytes.len())] })
    })
}

/// The length, with its marker, of the segment that `bytes` begin with, if its kind can be so long.
pub(super) fn segment_length(bytes: &[u8]) -> Option<usize> {
    let &[0xFF, marker, high, low, ..] = bytes else { return None };
    let length = usize::from(u16::from_be_bytes([high, low]));
    let is_possible = match marker {
        START_OF_SCAN => matches!(length, 8 | 10 | 12 | 14),
        NUMBER_OF_LINES | RESTART_INTERVAL => length == 4,
        HUFFMAN_TABLES | ARITHMETIC_TABLES | QUANTISATION_TABLES => (4..2400).contains(&length),
        _ if is_frame_header(marker) => matches!(length, 11 | 14 | 17 | 20),
        _ => is_metadata(marker) && length >= 2,
    };
    is_possible.then_some(length + 2)
}

/// Whether `bytes`, which follow a start marker, are too like a first segment to be chance.
pub(super) fn is_usual_first_segment(bytes: &[u8]) -> bool {
    const NAMES: [&[u8]; 9] =
        [b"JFIF", b"Exif", b"AVI1", b"Lavc", b"http", b"Adob", b"ICC_", b"MPF\0", b"Phot"];
    let is_printable = |text: &[u8]| text.iter().all(|byte| matches!(byte, b' '..=b'~'));
    let Some(length) = segment_length(bytes) else { return false };
    match bytes[1] {
        QUANTISATION_TABLES => matches!(length - 4, 65 | 130 | 195 | 260),
        // The four tables that the standard suggests.
        HUFFMAN_TABLES => length == 420,
        COMMENT if length < 256 && bytes.get(4..8).is_some_and(is_printable) => true,
        marker if is_metadata(marker) => NAMES.iter().any(|name| bytes[4..].starts_with(name)),
        marker => is_frame_header(marker),
    }
}

/// The number of pixels that the segments at the start of `bytes` give, or 0.
pub(super) fn pixels(bytes: &[u8]) -> u64 {
    let header = segments(bytes).find(|segment| is_frame_header(segment.marker));
    let size = header.and_then(|header| header.contents.get(1..5));
    size.map_or(0, |size| big_endian(&size[..2]) * big_endian(&size[2..]))
}

pub(super) fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Whether `marker` begins an application's segment or a comment, which may hold anything.
pub(super) fn is_metadata(marker: u8) -> bool {
    matches!(marker, 0xE0..=0xEF | 0xFE)
}

pub(crate) fn is_frame_header(marker: u8) -> bool {
    matches!(marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF)
}

/// Whether `marker` is a stuffed zero or a restart, the only ones among coded pixels.
pub(crate) fn is_in_scans(marker: u8) -> bool {
    matches!(marker, 0x00 | 0xD0..=0xD7)
}

pub(super) fn is_fill(byte: u8) -> bool {
    matches!(byte, 0x00 | 0xFF)
}

/// Tells coded pixels from other data, in which an end marker is chance, by the markers among them.
#[derive(Default)]
pub(super) struct ScanEvidence {
    fitting_in_a_row: usize,
    has_misfit: bool,
}

impl ScanEvidence {
    /// One in 28 fits by chance, so six in a row do once in 500 million.
    const ENOUGH: usize = 6;

    pub(super) fn add(&mut self, marker: u8) {
        if is_in_scans(marker) {
            self.fitting_in_a_row += 1;
        } else {
            *self = Self { fitting_in_a_row: 0, has_misfit: true };
        }
    }

    pub(super) fn add_scan_header(&mut self) {
        self.fitting_in_a_row = Self::ENOUGH;
    }

    pub(super) fn is_enough(&self) -> bool {
        self.fitting_in_a_row >= Self::ENOUGH
    }

    pub(super) fn has_misfit(&self) -> bool {
        self.has_misfit
    }
}

//! Where a picture ends: at its end marker or, if it is cut, where the next thing starts.

use memchr::memmem;

use super::marks::{Mark, PNG_END, PNG_START, has_certain_start, next_mark};
use super::segments::{
    END_OF_IMAGE, HUFFMAN_TABLES, START_OF_SCAN, ScanEvidence, big_endian, is_fill,
    is_frame_header, is_in_scans, is_metadata, is_usual_first_segment, pixels, segment_length,
    segments,
};
use super::window::{SEGMENT_BYTES, Window};
use crate::picture::error::MAX_PIXELS;

/// The most that is held of any picture.
pub(super) const MAX_BYTES: u64 = 1 << 31;

const MARKER_BYTES: u64 = 2;
/// A JPEG segment begins with a marker and a length.
const SEGMENT_HEAD: u64 = 4;
/// A frame header goes on with a precision, a height and a width.
const FRAME_SIZE_END: u64 = SEGMENT_HEAD + 5;

/// A PNG chunk is a length, a kind, its contents and a checksum. All but the contents are a word.
const WORD_BYTES: u64 = 4;
const CHUNK_HEAD: u64 = 2 * WORD_BYTES;
/// A width and a height, with which the contents of the first chunk begin.
const PNG_SIZE_BYTES: u64 = 2 * WORD_BYTES;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) ending: Ending,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Marked,
    /// Something else starts, or the stream ends.
    Cut,
    /// It went on for longer than a picture of its size can.
    Abandoned,
}

impl Extent {
    /// That of the picture at `start`.
    pub(super) fn measure(window: &mut Window, start: u64) -> Self {
        Walk::new(window, start, Thumbnail::Possible).finish()
    }

    /// Whether this is the thumbnail of a damaged picture, whose last bytes before it are at `head`.
    pub(super) fn is_thumbnail(self, window: &mut Window, head: u64) -> bool {
        let head = head.max(self.start.saturating_sub(SEGMENT_BYTES));
        let stated = stated_thumbnail_length(window.held(head..self.start));
        if self.ending != Ending::Marked {
            return stated.is_some();
        }
        let length = self.end - self.start;
        let own_pixels = pixels(window.held(self.start + MARKER_BYTES..self.end));
        let fits_a_segment = own_pixels > 0 && length < SEGMENT_BYTES;
        let larger_header_follows = |window: &mut Window| {
            let rest = window.arrived(self.end, 2 * SEGMENT_BYTES);
            let header = &rest[memchr::memchr(0xFF, rest).unwrap_or(rest.len())..];
            let leads_to_scan = segments(header).any(|segment| segment.marker == START_OF_SCAN);
            leads_to_scan && pixels(header) >= 4 * own_pixels
        };
        fits_a_segment && (stated == Some(length) || larger_header_follows(window))
    }
}

/// Whether a [`Mark::PossibleStart`] is borne out by a first segment that leads to a second.
pub(super) fn is_confirmed_start(window: &mut Window, at: u64) -> bool {
    let Some(end) = stated_end(window, at + MARKER_BYTES) else { return false };
    !has_certain_start(window, at + MARKER_BYTES..end) && segment_after_fill(window, end).is_some()
}

/// Whether more of a header is at `at`, so that the end marker before it was a thumbnail's.
pub(super) fn header_goes_on(window: &mut Window, at: u64) -> bool {
    segments(window.arrived(at, SEGMENT_BYTES)).next().is_some()
}

/// Whether another picture that starts within this one may be its thumbnail.
#[derive(Clone, Copy, PartialEq)]
enum Thumbnail {
    Possible,
    RuledOut,
}

/// Where in a JPEG a segment is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    SoundHeader,
    AfterScanOrDamage,
}

/// A pass over one picture.
struct Walk<'a> {
    window: &'a mut Window,
    start: u64,
    /// All before this belongs to the picture.
    at: u64,
    /// Where the last segment, chunk or thumbnail that was borne out ends.
    confirmed: u64,
    pixels: u64,
    thumbnail: Thumbnail,
}

impl<'a> Walk<'a> {
    fn new(window: &'a mut Window, start: u64, thumbnail: Thumbnail) -> Self {
        Self { window, start, at: start + MARKER_BYTES, confirmed: start, pixels: 0, thumbnail }
    }

    fn finish(mut self) -> Extent {
        let is_png = self.window.byte(self.start) == Some(PNG_START[0]);
        let ending = if is_png { self.png() } else { self.jpeg() };
        Extent { start: self.start, end: self.at, ending }
    }

    fn jpeg(&mut self) -> Ending {
        let (mut scan, mut has_scan) = (ScanEvidence::default(), false);
        loop {
            let (at, marker) = match self.next_own_mark() {
                Ok((at, Mark::Marker(marker))) => (at, marker),
                Ok(_) => continue,
                Err(ending) => return ending,
            };
            if marker == END_OF_IMAGE && scan.is_enough() {
                self.at = at + MARKER_BYTES;
                if !(scan.has_misfit() && header_goes_on(self.window, self.at)) {
                    return Ending::Marked;
                }
            }
            if is_frame_header(marker) && !has_scan {
                self.pixels = self.pixels.max(pixels(self.window.peek(at, FRAME_SIZE_END)));
            }
            let place = if has_scan || scan.has_misfit() {
                Place::AfterScanOrDamage
            } else {
                Place::SoundHeader
            };
            let Some(end) = confirmed_end(self.window, at, place) else {
                scan.add(marker);
                continue;
            };
            (self.at, self.confirmed) = (end, end);
            if marker == START_OF_SCAN {
                scan.add_scan_header();
                (has_scan, self.thumbnail) = (true, Thumbnail::RuledOut);
            }
        }
    }

    fn png(&mut self) -> Ending {
        let mut chunk = self.start + PNG_START.len() as u64;
        let has_signature = self.window.has(self.start, PNG_START);
        while has_signature && !self.window.has(chunk + WORD_BYTES, PNG_END) {
            let Some(end) = self.confirm_chunk(chunk) else { break };
            chunk = end;
        }
        // From the last chunk, which may have been cut, to the end marker or whatever comes first.
        loop {
            match self.next_own_mark() {
                Ok((at, Mark::PngEnd)) => {
                    self.at = at + PNG_END.len() as u64;
                    return Ending::Marked;
                }
                Ok(_) => (),
                Err(ending) => return ending,
            }
        }
    }

    /// Where the PNG chunk at `at` ends, unless it is damaged.
    fn confirm_chunk(&mut self, at: u64) -> Option<u64> {
        let head: [u8; CHUNK_HEAD as usize] = self.window.peek(at, CHUNK_HEAD).try_into().ok()?;
        let (length, kind) = head.split_at(WORD_BYTES as usize);
        let length = big_endian(length);
        let end = at + CHUNK_HEAD + length + WORD_BYTES;
        if !kind.iter().all(u8::is_ascii_alphabetic) || end > self.limit() {
            return None;
        }
        let is_private = kind[1].is_ascii_lowercase() && kind != b"fdAT" && kind != b"fcTL";
        if is_private || kind == b"eXIf" {
            // These may hold a picture, so only the checksum can tell.
            let kind_at = at + WORD_BYTES;
            let (checked, sum) = self.window.peek(kind_at, end - kind_at).split_last_chunk()?;
            if crc32fast::hash(checked) != u32::from_be_bytes(*sum) {
                return None;
            }
            self.at = end;
        } else {
            if has_certain_start(self.window, at..end) || !self.window.reach(end) {
                return None;
            }
            self.at = at;
        }
        if kind == b"IHDR" && length >= PNG_SIZE_BYTES {
            self.pixels = png_pixels(self.window.held(self.start..end));
        }
        self.confirmed = end;
        (kind != b"IEND").then_some(end)
    }

    /// The next mark, unless the picture ends before it.
    fn next_own_mark(&mut self) -> Result<(u64, Mark), Ending> {
        loop {
            let limit = self.limit();
            let Some((at, mark)) = next_mark(self.window, self.at..limit) else {
                self.at = limit.min(self.window.end());
                return Err(if self.at == limit { Ending::Abandoned } else { Ending::Cut });
            };
            let is_start = mark == Mark::CertainStart
                || mark == Mark::PossibleStart && is_confirmed_start(self.window, at);
            if !is_start && mark != Mark::PartHeader {
                self.at = at + 1;
                return Ok((at, mark));
            }
            if !(is_start && self.pass_thumbnail(at)) {
                self.at = at;
                return Err(Ending::Cut);
            }
        }
    }

    /// Moves past the picture at `at` if it is this one's thumbnail, and says whether it was.
    fn pass_thumbnail(&mut self, at: u64) -> bool {
        if self.thumbnail == Thumbnail::RuledOut {
            return false;
        }
        let inner = Walk::new(self.window, at, Thumbnail::RuledOut).finish();
        let is_thumbnail = inner.is_thumbnail(self.window, self.confirmed);
        if is_thumbnail {
            (self.at, self.confirmed) = (inner.end, inner.end);
        }
        is_thumbnail
    }

    /// How far the picture can go on before another segment or chunk is due.
    fn limit(&self) -> u64 {
        const METADATA_BYTES: u64 = 32 << 20;
        /// Noise in four channels of 16 bits takes 8.
        const BYTES_A_PIXEL: u64 = 10;
        // One that is too large is refused from its header.
        let pixels = if self.pixels > MAX_PIXELS { 0 } else { self.pixels };
        (self.confirmed + METADATA_BYTES + BYTES_A_PIXEL * pixels).min(self.start + MAX_BYTES)
    }
}

/// The number of pixels in the header of the PNG that `bytes` begin with, or 0.
pub(super) fn png_pixels(bytes: &[u8]) -> u64 {
    let size_at = PNG_START.len() + CHUNK_HEAD as usize;
    let Some(size) = bytes.get(size_at..size_at + PNG_SIZE_BYTES as usize) else { return 0 };
    let (width, height) = size.split_at(WORD_BYTES as usize);
    big_endian(width) * big_endian(height)
}

/// Where the JPEG segment at `at` says that it ends.
fn stated_end(window: &mut Window, at: u64) -> Option<u64> {
    let marker = window.byte(at + 1)?;
    if marker == END_OF_IMAGE || is_in_scans(marker) {
        return None;
    }
    segment_length(window.peek(at, SEGMENT_HEAD)).map(|length| at + length as u64)
}

/// Where the JPEG segment at `at` ends, if what is there bears that out.
fn confirmed_end(window: &mut Window, at: u64, place: Place) -> Option<u64> {
    const SMALLEST_PICTURE: u64 = 100;
    let (end, marker) = (stated_end(window, at)?, window.byte(at + 1)?);
    let may_hold_picture =
        place == Place::SoundHeader && is_metadata(marker) && end - at > SMALLEST_PICTURE;
    if has_certain_start(
        window,
        at + MARKER_BYTES..if may_hold_picture { at + SEGMENT_HEAD } else { end },
    ) {
        return None;
    }
    if marker == START_OF_SCAN {
        // Nothing that follows could bear it out, so its contents are searched with the pixels.
        return Some(at + MARKER_BYTES);
    }
    if place == Place::AfterScanOrDamage && window.has(end, &[0xFF, END_OF_IMAGE]) {
        return Some(end);
    }
    let next = segment_after_fill(window, end)?;
    let needs_more_proof = may_hold_picture && has_certain_start(window, at + SEGMENT_HEAD..end);
    if needs_more_proof && !leads_on(window, next) {
        return None;
    }
    (!ends_in_inner_header(window.held(at..next + SEGMENT_HEAD))).then_some(end)
}

/// Where a JPEG segment begins, if only fill is between `at` and one.
fn segment_after_fill(window: &mut Window, at: u64) -> Option<u64> {
    const MAX_FILL: u64 = 256;
    let marker = (at..at + MAX_FILL).find(|&at| !window.byte(at).is_some_and(is_fill))?;
    (marker > at && stated_end(window, marker - 1).is_some()).then(|| marker - 1)
}

/// Whether the JPEG segment at `at` is followed by another, or by pixels.
fn leads_on(window: &mut Window, at: u64) -> bool {
    window.byte(at + 1) == Some(START_OF_SCAN)
        || stated_end(window, at).is_some_and(|end| segment_after_fill(window, end).is_some())
}

/// Whether the marker and length that `bytes` end with belong to a JPEG that starts in them. The
/// length of a segment that was cut can lead to one of the next frame's.
fn ends_in_inner_header(bytes: &[u8]) -> bool {
    /// More segments than a header has before its first scan.
    const MAX_SEGMENTS: usize = 64;
    /// The last frame's start, and those of its thumbnails.
    const MAX_STARTS: usize = 8;
    let may_be_between_scans = matches!(bytes, [.., HUFFMAN_TABLES | START_OF_SCAN, _, _]);
    let is_of_inner = |start: usize| {
        let inner = &bytes[start + MARKER_BYTES as usize..];
        let Some(last) = segments(inner).take(MAX_SEGMENTS).last() else { return false };
        if last.offset + SEGMENT_HEAD as usize == inner.len() {
            // Some cameras end their EXIF with a start marker, for what follows it to stand alone.
            return last.offset > 0 || is_metadata(last.marker);
        }
        let has_ended = || memmem::find(&inner[last.offset..], &[0xFF, END_OF_IMAGE]).is_some();
        may_be_between_scans && is_usual_first_segment(inner) && !has_ended()
    };
    memmem::rfind_iter(bytes, b"\xFF\xD8\xFF").take(MAX_STARTS).any(is_of_inner)
}

/// The last value in `bytes` of EXIF's field JPEGInterchangeFormatLength, in either byte order.
fn stated_thumbnail_length(bytes: &[u8]) -> Option<u64> {
    // The field's tag (0x0202), its type (4, a long) and its count (1).
    const BIG_ENDIAN_FIELD: &[u8] = b"\x02\x02\0\x04\0\0\0\x01";
    const LITTLE_ENDIAN_FIELD: &[u8] = b"\x02\x02\x04\0\x01\0\0\0";
    let value_of = |field: &[u8]| {
        bytes[memmem::rfind(bytes, field)? + field.len()..].first_chunk::<4>().copied()
    };
    let big = value_of(BIG_ENDIAN_FIELD).map(u32::from_be_bytes);
    big.or_else(|| value_of(LITTLE_ENDIAN_FIELD).map(u32::from_le_bytes)).map(u64::from)
}

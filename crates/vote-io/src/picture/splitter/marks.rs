//! Searching a stream for the bytes at which something may begin or end.

use std::ops::Range;

use super::segments::{START_OF_IMAGE, is_usual_first_segment};
use super::window::Window;

pub(super) const PNG_START: &[u8] = b"\x89PNG\r\n\x1A\n";
pub(super) const PNG_END: &[u8] = b"IEND\xAE\x42\x60\x82";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    /// Enough of a picture's start to rule out chance.
    CertainStart,
    /// The first few bytes of a picture, which any data may hold.
    PossibleStart,
    /// The line that announces a picture in a multipart stream.
    PartHeader,
    PngEnd,
    /// Any other JPEG marker.
    Marker(u8),
}

/// The first mark that begins in `range`. It waits for nothing past the end of a sound picture.
pub(super) fn next_mark(window: &mut Window, range: Range<u64>) -> Option<(u64, Mark)> {
    // Both marks of PNG have an N as their third byte, so three needles find all.
    const BEFORE_N: u64 = 2;
    let (mut from, until) = (range.start, range.end + BEFORE_N);
    while from < until && window.reach(from + 1) {
        let bytes = window.held(from..until);
        let Some(offset) = memchr::memchr3(0xFF, b'N', b'\n', bytes) else {
            from += bytes.len() as u64;
            continue;
        };
        // Of a run of 0xFF, only the last can begin a marker.
        let run = bytes[offset..].iter().take_while(|&&byte| byte == 0xFF).count();
        let at = from + (offset + run.saturating_sub(1)) as u64;
        from = at + 1;
        let (at, mark) = match bytes[offset] {
            b'N' if at < range.start + BEFORE_N => continue,
            b'N' => (at - BEFORE_N, png_mark(window, at - BEFORE_N)),
            _ if at >= range.end => continue,
            0xFF => (at, jpeg_mark(window, at)),
            _ => (at, is_part_header(window, at).then_some(Mark::PartHeader)),
        };
        if let Some(mark) = mark {
            return Some((at, mark));
        }
    }
    None
}

/// Whether a picture is certain to start in `range`. It waits only until one does.
pub(super) fn has_certain_start(window: &mut Window, range: Range<u64>) -> bool {
    if !(window.searched.start..=window.searched.end).contains(&range.start) {
        window.searched = range.start..range.start;
    }
    while window.searched.end < range.end {
        match next_mark(window, window.searched.end..range.end) {
            Some((at, Mark::CertainStart)) => {
                window.searched.end = at;
                return true;
            }
            Some((at, _)) => window.searched.end = at + 1,
            None => window.searched.end = range.end,
        }
    }
    false
}

fn jpeg_mark(window: &mut Window, at: u64) -> Option<Mark> {
    match window.byte(at + 1)? {
        0xFF => None,
        START_OF_IMAGE if is_usual_first_segment(window.peek(at + 2, 8)) => {
            Some(Mark::CertainStart)
        }
        START_OF_IMAGE => Some(Mark::PossibleStart),
        marker => Some(Mark::Marker(marker)),
    }
}

fn png_mark(window: &mut Window, at: u64) -> Option<Mark> {
    if window.has(at, &PNG_START[..4]) {
        return Some(if window.has(at, PNG_START) {
            Mark::CertainStart
        } else {
            Mark::PossibleStart
        });
    }
    window.has(at, PNG_END).then_some(Mark::PngEnd)
}

fn is_part_header(window: &mut Window, at: u64) -> bool {
    const NAME: &[u8] = b"\ncontent-type:";
    let mut spells = |at: u64, text: &[u8]| {
        (at..).zip(text).all(|(at, b)| window.byte(at).is_some_and(|a| a.eq_ignore_ascii_case(b)))
    };
    let value = at + NAME.len() as u64;
    spells(at, NAME) && (spells(value, b" image/") || spells(value, b"image/"))
}

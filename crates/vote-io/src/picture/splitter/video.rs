//! The boxes of a motion photo's MP4 video, whose own pictures are no frames.

use std::ops::Range;

use super::marks::has_certain_start;
use super::segments::big_endian;
use super::window::Window;

/// The most that is held to learn whether a box is whole.
const MAX_BOX_BYTES: u64 = 64 << 20;
const BOX_NAMES: [&[u8]; 9] =
    [b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"uuid", b"meta"];

pub(super) struct Video {
    /// Where the next box is due, or `None` once the boxes have ended.
    next_box: Option<u64>,
}

impl Video {
    /// The video whose first box is named in `range`.
    pub(super) fn find(window: &Window, range: Range<u64>) -> Option<Self> {
        let offset = memchr::memmem::find(window.held(range.clone()), BOX_NAMES[0])?;
        Some(Self { next_box: (range.start + offset as u64).checked_sub(4) })
    }

    /// Goes from box to box, up to the one that `at` is in.
    pub(super) fn follow_to(&mut self, window: &mut Window, at: u64) {
        while let Some(start) = self.next_box.filter(|&start| start <= at) {
            self.next_box = box_length(window, start).and_then(|length| start.checked_add(length));
        }
    }

    /// Where the box around `at` ends. One that was cut runs into later frames, and does not count.
    pub(super) fn box_end(&mut self, window: &mut Window, at: u64) -> Option<u64> {
        let end = self.next_box.take().filter(|&end| end - at <= MAX_BOX_BYTES)?;
        let is_whole = window.reach(end)
            && (window.byte(end).is_none()
                || has_certain_start(window, end..end + 1)
                || window.has(end, b"\r\n--")
                || window.has(end, b"SEFH")
                || box_length(window, end).is_some());
        self.next_box = is_whole.then_some(end);
        self.next_box
    }
}

fn box_length(window: &mut Window, at: u64) -> Option<u64> {
    let (length, name) = window.peek(at, 8).split_at_checked(4)?;
    if !BOX_NAMES.contains(&name) {
        return None;
    }
    let length = match big_endian(length) {
        1 => big_endian(window.peek(at + 8, 8)),
        length => length,
    };
    (length >= 8).then_some(length)
}

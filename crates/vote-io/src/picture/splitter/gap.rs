//! What lies between two pictures: padding, multipart headers, trailers, and frames with no start.

use super::extent::{Ending, Extent, header_goes_on, is_confirmed_start};
use super::marks::{Mark, PNG_END, next_mark};
use super::segments::{END_OF_IMAGE, START_OF_SCAN, ScanEvidence, is_fill, segment_length};
use super::video::Video;
use super::window::Window;

/// How much is searched before the window moves on.
const STEP: u64 = 1 << 20;

pub(super) enum Found {
    Picture(Extent),
    /// The gap goes on after it.
    BrokenFrame,
    End,
}

#[derive(Default)]
pub(super) struct Gap {
    pub(super) broken_frames: usize,
    /// How many of them have been taken.
    taken: usize,
    pub(super) is_multipart: bool,
    /// Whether a multipart header has announced a picture that has not come yet.
    pub(super) opens_a_part: bool,
    /// Whether the next end of a frame is that of the picture before the gap.
    is_end_owed: bool,
    /// All before this has been looked at.
    at: u64,
    stretch: Stretch,
}

/// The gap since the last picture, multipart header or end of a broken frame.
#[derive(Default)]
struct Stretch {
    start: u64,
    /// How many bytes were neither text, fill nor a repeat. The count stops once it is foreign.
    odd_bytes: usize,
    /// How many were printable and no repeat.
    text_bytes: usize,
    last_byte: u8,
    scan: ScanEvidence,
    video: Option<Video>,
}

impl Gap {
    pub(super) fn after(picture: Option<Extent>) -> Self {
        let is_end_owed = picture.is_some_and(|picture| picture.ending == Ending::Abandoned);
        let mut gap = Self { is_end_owed, ..Self::default() };
        gap.begin_stretch(picture.map_or(0, |picture| picture.end));
        gap
    }

    /// Goes on to the next picture that starts before `until`, or to the end of a broken frame.
    pub(super) fn cross(&mut self, window: &mut Window, until: u64) -> Found {
        let known = self.broken_frames;
        while self.at < until && window.reach(self.at + 1) {
            window.move_to(self.at);
            let step = self.at..self.at + STEP;
            let Some((at, mark)) = next_mark(window, step.clone()) else {
                self.pass(window, step.end);
                continue;
            };
            self.pass(window, at);
            self.at = at + 1;
            match mark {
                Mark::CertainStart | Mark::PossibleStart => {
                    let Some(picture) = self.picture_at(window, at, mark) else { continue };
                    self.count_bare_scan();
                    return Found::Picture(picture);
                }
                Mark::PartHeader => self.begin_part(),
                Mark::PngEnd => self.end_broken_frame(at + PNG_END.len() as u64),
                Mark::Marker(marker) => self.note_marker(window, at, marker),
            }
            if self.broken_frames > known {
                return Found::BrokenFrame;
            }
        }
        if self.opens_a_part && self.is_foreign() {
            self.end_broken_frame(self.at);
        }
        self.count_bare_scan();
        Found::End
    }

    /// How many broken frames have been found since this was last asked.
    pub(super) fn take_broken_frames(&mut self) -> usize {
        self.broken_frames - std::mem::replace(&mut self.taken, self.broken_frames)
    }

    /// Whether it ends in more text than a frame's binary length or time could spell.
    pub(super) fn has_text(&self) -> bool {
        const MAX_BY_CHANCE: usize = 8;
        self.stretch.text_bytes > MAX_BY_CHANCE
    }

    /// Whether it ends in more than padding and text.
    pub(super) fn is_foreign(&self) -> bool {
        self.stretch.is_foreign()
    }

    pub(super) fn has_video(&self) -> bool {
        self.stretch.video.is_some()
    }

    /// Takes note of the bytes up to `end`, which hold no mark.
    fn pass(&mut self, window: &mut Window, end: u64) {
        let stretch = &mut self.stretch;
        for &byte in window.held(self.at..end) {
            if stretch.is_foreign() {
                break;
            }
            let is_text = byte.is_ascii_graphic() || byte.is_ascii_whitespace();
            let is_odd = !(byte == stretch.last_byte || is_text || is_fill(byte));
            stretch.odd_bytes += usize::from(is_odd);
            stretch.text_bytes += usize::from(byte.is_ascii_graphic() && byte != stretch.last_byte);
            stretch.last_byte = byte;
        }
        if stretch.video.is_none() {
            stretch.video = Video::find(window, self.at..end);
        }
        if let Some(video) = &mut stretch.video {
            video.follow_to(window, end);
        }
        self.at = end;
    }

    /// The picture at a mark, unless the mark is chance or the picture is inside something else.
    fn picture_at(&mut self, window: &mut Window, at: u64, mark: Mark) -> Option<Extent> {
        let is_due = !self.is_foreign() && !self.has_video();
        if !(mark == Mark::CertainStart || is_due || is_confirmed_start(window, at)) {
            return None;
        }
        if let Some(end) = self.stretch.video.as_mut().and_then(|video| video.box_end(window, at)) {
            self.at = end;
            return None;
        }
        let picture = Extent::measure(window, at);
        // A thumbnail follows the rest of a header, which padding and multipart headers are not.
        if self.is_foreign() && picture.is_thumbnail(window, self.stretch.start) {
            (self.at, self.stretch.start) = (picture.end, picture.end);
            return None;
        }
        Some(picture)
    }

    fn note_marker(&mut self, window: &mut Window, at: u64, marker: u8) {
        let is_padding = !self.is_foreign() && window.before(at).ends_with(&[0xFF]);
        if is_padding {
            return;
        }
        let is_all_scan = self.is_foreign() && !self.has_video() && !self.stretch.scan.has_misfit();
        let ends_scan = marker == END_OF_IMAGE && (is_all_scan || self.stretch.scan.is_enough());
        if ends_scan && !header_goes_on(window, at + 2) {
            return self.end_broken_frame(at + 2);
        }
        self.stretch.scan.add(marker);
        if marker == START_OF_SCAN && segment_length(window.peek(at, 4)).is_some() {
            self.stretch.scan.add_scan_header();
        }
    }

    fn begin_part(&mut self) {
        if self.opens_a_part {
            self.end_broken_frame(self.at);
        }
        (self.is_multipart, self.opens_a_part, self.is_end_owed) = (true, true, false);
        self.begin_stretch(self.at);
    }

    /// Counts a stretch of nothing but coded pixels, which is a frame that lost both its ends.
    fn count_bare_scan(&mut self) {
        let scan = &self.stretch.scan;
        if self.is_foreign() && scan.is_enough() && !scan.has_misfit() {
            self.end_broken_frame(self.at);
        }
    }

    fn end_broken_frame(&mut self, end: u64) {
        self.broken_frames += usize::from(!self.is_end_owed);
        (self.opens_a_part, self.is_end_owed) = (false, false);
        self.begin_stretch(end);
    }

    fn begin_stretch(&mut self, start: u64) {
        self.at = start;
        self.stretch = Stretch { start, ..Stretch::default() };
    }
}

impl Stretch {
    fn is_foreign(&self) -> bool {
        /// Padding of any one value has an odd byte, and so has a second end marker.
        const MAX_ODD_BYTES: usize = 2;
        self.odd_bytes > MAX_ODD_BYTES
    }
}

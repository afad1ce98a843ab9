//! Cutting a stream of JPEG or PNG pictures into frames, without waiting for more than each frame.
//!
//! A stream is pictures with gaps between them. No stated length is believed until what follows
//! bears it out, so damage never reaches past the start of the next picture.
//!
//! - `extent` finds where a picture ends.
//! - `gap` finds where the next one starts, and counts the broken frames on the way.
//! - `companions` tells a frame from a picture that a camera appended to the last one.

mod companions;
mod extent;
mod gap;
mod marks;
pub(super) mod segments;
#[cfg(test)]
mod tests;
mod video;
mod window;

use std::collections::VecDeque;
use std::io::{self, Read};

use super::error::{PictureProblem, damaged};
use companions::{Metadata, has_trailer_ended};
use extent::{Ending, Extent, MAX_BYTES};
use gap::{Found, Gap};
use window::Window;

/// How far into a file its first picture is sought.
const MAX_LEAD: u64 = 64 << 20;
/// More pictures than a camera puts in a trailer. A file with more is a stream with damage in it.
const MAX_IN_TRAILER: usize = 4;

/// The bytes of each frame, or why there are none. Whether they are sound is for a decoder to say.
pub(super) struct Splitter {
    window: Window,
    /// The last picture found, whether a frame or a companion.
    last: Option<Extent>,
    /// What has come since.
    gap: Gap,
    /// What the last frame says of itself and its companions.
    photo: Metadata,
    /// How many frames have been found, sound or broken.
    frames: usize,
    ready: VecDeque<Result<Vec<u8>, PictureProblem>>,
    /// Whether `ready` is held back, since it may be only the trailer of a file's one photo.
    is_in_trailer: bool,
    is_multipart: bool,
    has_ended: bool,
}

impl Iterator for Splitter {
    type Item = Result<Vec<u8>, PictureProblem>;

    fn next(&mut self) -> Option<Self::Item> {
        while (self.ready.is_empty() || self.is_in_trailer) && !self.has_ended {
            self.advance();
        }
        self.ready.pop_front()
    }
}

impl Splitter {
    pub(super) fn new(source: impl Read + 'static, is_file: bool) -> Self {
        Self {
            window: Window::new(source, is_file),
            last: None,
            gap: Gap::after(None),
            photo: Metadata::default(),
            frames: 0,
            ready: VecDeque::new(),
            is_in_trailer: false,
            is_multipart: false,
            has_ended: false,
        }
    }

    fn advance(&mut self) {
        let opens_a_file = self.last.is_none() && self.window.is_file();
        let until = if opens_a_file { MAX_LEAD } else { u64::MAX };
        let found = self.gap.cross(&mut self.window, until);
        self.is_multipart |= self.gap.is_multipart;
        // A photo that was saved over a longer one is followed by the end of that one.
        let may_be_old_end = self.follows_lone_photo() && self.gap.broken_frames == 1;
        if matches!(found, Found::Picture(_)) || !may_be_old_end {
            (0..self.gap.take_broken_frames()).for_each(|_| self.add_headless_frame());
        }
        match found {
            Found::BrokenFrame => (),
            Found::Picture(extent) if opens_a_file && self.is_in_document(extent) => self.finish(),
            Found::Picture(extent) => {
                self.add_picture(extent);
                (self.last, self.gap) = (Some(extent), Gap::after(Some(extent)));
            }
            Found::End => self.finish(),
        }
    }

    fn follows_lone_photo(&self) -> bool {
        self.frames == 1 && self.last.is_some() && !self.is_multipart
    }

    /// Documents, archives and raw files hold JPEGs too. Only a pipe can be joined at any byte.
    fn is_in_document(&self, first: Extent) -> bool {
        let has_boundary = self.window.before(first.start).trim_ascii_start().starts_with(b"--");
        let has_other_text = self.gap.has_text() && !self.is_multipart && !has_boundary;
        self.frames == 0 && (self.gap.is_foreign() || has_other_text)
    }

    fn add_picture(&mut self, extent: Extent) {
        if self.frames == 0 && self.gap.is_foreign() {
            self.add_headless_frame();
        }
        let before = self.window.before(extent.start);
        let follows_whole_picture = self.last.is_some_and(|last| last.ending == Ending::Marked);
        if self.is_multipart || has_trailer_ended(&self.gap, before) {
            self.is_in_trailer = false;
        } else if self.window.is_file() && self.follows_lone_photo() && follows_whole_picture {
            self.is_in_trailer |= self.gap.is_foreign();
        }

        let bytes = self.window.held(extent.start..extent.end);
        let picture = Metadata::of(bytes, extent.ending);
        let may_be_appended = self.frames > 0 && !self.gap.opens_a_part;
        if may_be_appended && self.photo.claims(&picture, &self.gap, before) {
            return;
        }
        self.photo = picture;
        self.add_frame(match extent.ending {
            Ending::Marked => Ok(bytes.to_vec()),
            _ if bytes.len() as u64 >= MAX_BYTES => {
                Err(io::Error::other("the picture is over 2 GB").into())
            }
            _ => Ok(without_padding(bytes).to_vec()),
        });
    }

    fn add_headless_frame(&mut self) {
        self.add_frame(Err(damaged("its start is missing")));
    }

    fn add_frame(&mut self, frame: Result<Vec<u8>, PictureProblem>) {
        self.frames += 1;
        self.ready.push_back(frame);
        self.is_in_trailer &= self.ready.len() <= MAX_IN_TRAILER;
    }

    fn finish(&mut self) {
        if self.is_in_trailer {
            self.ready.clear();
        }
        self.ready.extend(self.window.take_error().map(|error| Err(error.into())));
        self.has_ended = true;
    }
}

/// A decoder would take the padding after a cut frame for the rest of its pixels.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    /// As many equal bytes as may be the picture's own.
    const KEPT: usize = 8;
    let run = bytes.iter().rev().take_while(|&byte| Some(byte) == bytes.last()).count();
    &bytes[..bytes.len() - run.saturating_sub(KEPT)]
}

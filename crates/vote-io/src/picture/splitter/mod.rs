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

use std::io::{self, Read};

use super::error::{PictureProblem, damaged};
use companions::Metadata;
use extent::{Ending, Extent, MAX_BYTES};
use gap::Gap;
use window::Window;

/// How far into a file its first picture is sought.
const MAX_LEAD: u64 = 64 << 20;

/// The bytes of each frame, or why there are none. Whether they are sound is for a decoder to say.
pub(super) struct Splitter {
    window: Window,
    /// The last picture found, whether a frame or a companion.
    last: Option<Extent>,
    /// What the last frame says of itself and its companions.
    photo: Metadata,
    /// How many frames have been found with their starts.
    frames: usize,
    /// How many frames without their starts come before `ready`.
    headless: usize,
    ready: Option<Result<Vec<u8>, PictureProblem>>,
    has_ended: bool,
}

impl Iterator for Splitter {
    type Item = Result<Vec<u8>, PictureProblem>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_none() && !self.has_ended {
            self.find_picture();
        }
        if self.headless > 0 {
            self.headless -= 1;
            return Some(Err(damaged("its start is missing")));
        }
        self.ready.take()
    }
}

impl Splitter {
    pub(super) fn new(source: impl Read + 'static, is_file: bool) -> Self {
        Self {
            window: Window::new(source, is_file),
            last: None,
            photo: Metadata::default(),
            frames: 0,
            headless: 0,
            ready: None,
            has_ended: false,
        }
    }

    fn find_picture(&mut self) {
        let opens_a_file = self.last.is_none() && self.window.is_file();
        let mut gap = Gap::after(self.last);
        let found = gap.cross(&mut self.window, if opens_a_file { MAX_LEAD } else { u64::MAX });
        self.headless += gap.broken_frames;
        let has_strange_start = self.last.is_none() && gap.broken_frames == 0 && gap.is_foreign();
        // Documents and raw files hold JPEGs too. Only a pipe can be joined at any byte at all.
        let Some(extent) = found.filter(|_| !(has_strange_start && opens_a_file)) else {
            return self.finish(&gap);
        };
        self.headless += usize::from(has_strange_start);
        self.last = Some(extent);

        let bytes = self.window.held(extent.start..extent.end);
        let picture = Metadata::of(bytes);
        let may_be_appended = (self.frames > 0 || self.headless > 0) && !gap.opens_a_part;
        if may_be_appended && self.photo.claims(&picture, &gap, self.window.before(extent.start)) {
            return;
        }
        self.photo = picture;
        self.frames += 1;
        self.ready = Some(match extent.ending {
            Ending::Marked => Ok(bytes.to_vec()),
            _ if bytes.len() as u64 >= MAX_BYTES => {
                Err(io::Error::other("the picture is over 2 GB").into())
            }
            _ => Ok(without_padding(bytes).to_vec()),
        });
    }

    fn finish(&mut self, gap: &Gap) {
        // A photo that was saved over a longer one is followed by the end of that one.
        let is_lone_photo = self.frames == 1 && !gap.is_multipart;
        if is_lone_photo {
            self.headless = 0;
        }
        self.ready = self.window.take_error().map(|error| Err(error.into()));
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

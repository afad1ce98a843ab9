//! Erasing from a file what its index no longer has.

use std::path::Path;

use vote_core::store::{Keep, Lock, Reader, StoreError};

use super::file::{read_header, read_segment};
use super::segment::{Segment, TRACES};
use crate::label::Label;

/// Erases every picture that is out of use, unless the index has the very same one elsewhere, as
/// after a merge. That gives nothing away, and a reader may still be finding the object by it.
pub(super) fn erase_removed(lock: &Lock, path: &Path) -> Result<(), StoreError> {
    let file = Reader::open(path)?;
    let header = read_header(&file)?;
    let all_saved = || header.segments.iter().chain(&header.retired);
    let segments: Vec<Segment> =
        all_saved().map(|saved| read_segment(&file, saved)).collect::<Result<_, _>>()?;
    let current = &segments[..header.segments.len()];
    let mut dead = Vec::new();
    for (position, (segment, saved)) in segments.iter().zip(all_saved()).enumerate() {
        let out_of_use: Vec<u32> = match position < current.len() {
            true => segment.removed.iter().copied().collect(),
            false => (0..segment.records.len() as u32).collect(),
        };
        for picture in out_of_use {
            // One whose label is unreadable has been erased already.
            let Some(label) = segment.label_if_readable(picture)? else { continue };
            if !has_copy(current, &Version { segment, picture, label })? {
                let traces = segment.traces(picture)?;
                dead.push(traces.map(|(array, bytes)| (saved.all_sections().nth(array), bytes)));
            }
        }
    }
    if dead.is_empty() {
        return Ok(());
    }
    lock.erase(&file, |eraser| {
        // Labels go last, as the sign that the rest is gone.
        for trace in 0..TRACES {
            for (section, bytes) in dead.iter().map(|traces| &traces[trace]) {
                if let Some(section) = section {
                    eraser.erase(*section, bytes.start as u64..bytes.end as u64)?;
                }
            }
            eraser.flush()?;
        }
        Ok(())
    })
}

/// A picture as one segment has it.
struct Version<'a> {
    segment: &'a Segment,
    picture: u32,
    label: Label,
}

fn has_copy(segments: &[Segment], old: &Version) -> Result<bool, StoreError> {
    for segment in segments {
        for picture in segment.pictures_of(&old.label.id)? {
            if old.shows_the_same(&Version { segment, picture, label: segment.label(picture)? })? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

impl Version<'_> {
    fn shows_the_same(&self, other: &Self) -> Result<bool, StoreError> {
        if self.label.meta != other.label.meta {
            return Ok(false);
        }
        Ok(match (&self.label.source, &other.label.source) {
            (Some(own), Some(theirs)) => (&own.name, own.hash) == (&theirs.name, theirs.hash),
            (None, None) => self.contents()? == other.contents()?,
            _ => false,
        })
    }

    /// The bytes of its frames and of its sketch. A portrait changes as other views are added.
    fn contents(&self) -> Result<(Vec<u8>, &[u8]), StoreError> {
        let Self { segment, picture, .. } = self;
        let sketch = segment.sketches.bytes_of(*picture)?;
        Ok((bytemuck::cast_slice(&segment.frames_of(*picture, Keep::Never)?).to_vec(), sketch))
    }
}

//! An index in a `.vote` file.

use std::path::Path;

use vote_core::store::{self, Array, Kind, Lock, Reader, StoreError, Writer};

use super::saved::{HeaderV1, HeaderV2, SegmentFormat, SegmentV1};
use super::segment::Portraits;
use super::{Index, Segment};
use crate::{Error, Projection};

impl Index {
    /// Opens a saved index. It is mapped, not read, so this is quick at any size.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_reader(&Reader::open(path)?)
    }

    /// The index whose saved form is `bytes`. It needs no file system.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_reader(&Reader::from_bytes(bytes)?)
    }

    /// The index in a file that is already open.
    pub fn from_reader(file: &Reader) -> Result<Self, Error> {
        Ok(Self::read(file, read_header(file)?)?)
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let projection = self.projection.as_bytes().to_vec().into();
        Ok(store::to_bytes(Kind::Index, |writer| self.write(&projection, writer))?)
    }

    /// Writes the index to `path`, in place of any index or model there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let projection = self.projection.as_bytes().to_vec().into();
        Ok(Lock::acquire(path)?.replace(Kind::Index, |writer| self.write(&projection, writer))?)
    }

    /// Opens the index at `path`, lets `change` work on it, and commits the result if it succeeds.
    ///
    /// Other writers wait their turn, so none loses its change, and a kill at any moment leaves the
    /// index as it was before or after. What is new is appended; the file is rewritten only once a
    /// fifth of it would be out of date.
    pub fn update<T>(
        path: impl AsRef<Path>,
        change: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // Opened first too, so that a mistyped name leaves no lock file behind.
        Reader::open(&path)?;
        let lock = Lock::acquire(&path)?;
        let file = Reader::open(&path)?;
        let header = read_header(&file)?;
        let saved_projection = file.array::<u8>(header.projection)?;
        let mut index = Self::read(&file, header)?;
        let result = change(&mut index)?;

        let projection = match saved_projection.all()? == index.projection.as_bytes() {
            true => saved_projection,
            false => index.projection.as_bytes().to_vec().into(),
        };
        let kept_bytes = projection.len() + index.segments.iter().map(saved_bytes).sum::<usize>();
        let write = |writer: &mut Writer| index.write(&projection, writer);
        match file.size() > kept_bytes as u64 / 4 * 5 {
            true => lock.replace(Kind::Index, write)?,
            false => lock.append(&file, write)?,
        }
        Ok(result)
    }

    /// Checks every block of a saved index now, which otherwise happens as each is first used.
    pub fn verify(&self) -> Result<(), Error> {
        for segment in &self.segments {
            segment.records.all()?;
            segment.labels.all()?;
            match &segment.portraits {
 Portraits::Whole(portraits) => portraits.all().map(drop)?,
 Portraits::Thumbnails(thumbnails) => thumbnails.all().map(drop)?,
 }
            segment.frames.all()?;
            segment.slots.all()?;
            segment.nodes.all()?;
            segment.centers.all()?;
            segment.codes.all()?;
            segment.owners.all()?;
        }
        Ok(())
    }

    fn read(file: &Reader, header: HeaderV2) -> Result<Self, StoreError> {
        header.params.check().map_err(|_| file.damaged("its settings are out of range"))?;
        let projection = Projection::from_bytes(file.array(header.projection)?.all()?)
            .ok_or_else(|| file.damaged("its projection has the wrong size"))?;
        let segments = header.segments.into_iter().map(|saved| read_segment(file, saved));
        Ok(Self {
            params: header.params,
            projection,
            segments: segments.collect::<Result<_, _>>()?,
        })
    }

    fn write(&self, projection: &Array<u8>, writer: &mut Writer) -> Result<HeaderV2, StoreError> {
        let projection = writer.array(projection)?;
        let segments = self.segments.iter().map(|segment| write_segment(segment, writer));
        Ok(HeaderV2 {
            params: self.params,
            projection,
            segments: segments.collect::<Result<_, _>>()?,
        })
    }
}

fn read_header(file: &Reader) -> Result<HeaderV2, StoreError> {
    match file.version() {
        1 => file.header::<HeaderV1>(Kind::Index).map(HeaderV2::from),
        _ => file.header(Kind::Index),
    }
}

fn read_segment(file: &Reader, (format, saved): (SegmentFormat, SegmentV1)) -> Result<Segment, StoreError> {
    let [records, labels, portraits, frames, slots, nodes, centers, codes, owners] =
        saved.sections;
    let segment = Segment {
        records: file.array(records)?,
        labels: file.array(labels)?,
        portraits: match format { SegmentFormat::V1 => Portraits::Thumbnails(file.array(portraits)?), SegmentFormat::V2 => Portraits::Whole(file.array(portraits)?) },
        frames: file.array(frames)?,
        slots: file.array(slots)?,
        nodes: file.array(nodes)?,
        centers: file.array(centers)?,
        codes: file.array(codes)?,
        owners: file.array(owners)?,
        removed: saved.removed,
    };
    match segment.removed.last() {
        Some(&last) if last as usize >= segment.records.len() => {
            Err(file.damaged("it removes no picture"))
        }
        _ => Ok(segment),
    }
}

fn write_segment(segment: &Segment, writer: &mut Writer) -> Result<(SegmentFormat, SegmentV1), StoreError> {
    let sections = [
        writer.array(&segment.records)?,
        writer.array(&segment.labels)?,
        match &segment.portraits {
 Portraits::Whole(portraits) => writer.array(portraits)?,
 Portraits::Thumbnails(thumbnails) => writer.array(thumbnails)?,
 },
        writer.array(&segment.frames)?,
        writer.array(&segment.slots)?,
        writer.array(&segment.nodes)?,
        writer.array(&segment.centers)?,
        writer.array(&segment.codes)?,
        writer.array(&segment.owners)?,
    ];
    Ok((segment.format(), SegmentV1 { sections, removed: segment.removed.clone() }))
}

/// How much of the file is still this segment's: nothing, if it was made since the file was opened.
fn saved_bytes(segment: &Segment) -> usize {
    segment.records.saved_bytes()
        + segment.labels.saved_bytes()
        + match &segment.portraits {
 Portraits::Whole(portraits) => portraits.saved_bytes(),
 Portraits::Thumbnails(thumbnails) => thumbnails.saved_bytes(),
 }
        + segment.frames.saved_bytes()
        + segment.slots.saved_bytes()
        + segment.nodes.saved_bytes()
        + segment.centers.saved_bytes()
        + segment.codes.saved_bytes()
        + segment.owners.saved_bytes()
}

//! An index in a `.vote` file.

use std::path::Path;

use vote_core::store::{self, Kind, Lock, Reader, Section, StoreError, Writer};

use super::contents::Index;
use super::saved::{HeaderV1, HeaderV2, HeaderV3, SECTIONS, SegmentFormat, SegmentV3};
use super::saved_array::SavedArray;
use super::segment::{Portraits, Segment};
use super::sketches::Sketches;
use crate::code::Projection;
use crate::error::Error;

impl Index {
    /// Opens a saved index. Each part is read when it is first used, so this is quick at any size.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_reader(&Reader::open(path)?)
    }

    /// The index whose saved form is `bytes`. It needs no file system.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_reader(&Reader::from_bytes(bytes)?)
    }

    /// The index in a file that is already open.
    pub fn from_reader(file: &Reader) -> Result<Self, Error> {
        Ok(Self::read(file, &read_header(file)?)?)
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(store::to_bytes(Kind::Index, |writer| self.write_anew(writer))?)
    }

    /// Writes the index to `path`, in place of any index there. Nothing of a removed picture is written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(Lock::acquire(path)?.replace(Kind::Index, |writer| self.write_anew(writer))?)
    }

    /// Saves at `path` the index that `make` gives. Other writers of `path` wait from before it is made,
    /// so it may be made of what is there.
    pub fn create<E: From<Error>>(
        path: impl AsRef<Path>,
        make: impl FnOnce() -> Result<Self, E>,
    ) -> Result<Self, E> {
        let lock = Lock::acquire(path).map_err(Error::Store)?;
        lock.check_kind(Kind::Index).map_err(Error::Store)?;
        let index = make()?;
        lock.replace(Kind::Index, |writer| index.write_anew(writer)).map_err(Error::Store)?;
        Ok(index)
    }

    /// Checks every block of a saved index now, which otherwise happens as each is first used.
    pub fn verify(&self) -> Result<(), Error> {
        Ok(self.segments.iter().flat_map(Segment::arrays).try_for_each(SavedArray::verify)?)
    }

    pub(super) fn read(file: &Reader, header: &HeaderV3) -> Result<Self, StoreError> {
        header.params.check().map_err(|_| file.damaged("its settings are out of range"))?;
        let projection = Projection::from_bytes(file.array(header.projection)?.all()?)
            .ok_or_else(|| file.damaged("its projection has the wrong size"))?;
        let segments = header.segments.iter().map(|saved| read_segment(file, saved));
        Ok(Self {
            params: header.params,
            projection,
            segments: segments.collect::<Result<_, _>>()?,
            memory: Default::default(),
        })
    }

    /// Writes a whole file, with zeros for what removed pictures still have in their segments.
    pub(super) fn write_anew(&self, writer: &mut Writer) -> Result<HeaderV3, StoreError> {
        let projection = writer.section(self.projection.as_bytes())?;
        let write = |segment: &Segment| {
            let mut erased: [Vec<_>; SECTIONS] = Default::default();
            for &picture in &segment.removed {
                segment
                    .traces(picture)?
                    .into_iter()
                    .filter(|(_, bytes)| !bytes.is_empty())
                    .for_each(|(array, bytes)| erased[array].push(bytes));
            }
            let mut erased = erased.into_iter();
            write_segment(segment, |array| {
                array.write_without(&erased.next().unwrap_or_default(), writer)
            })
        };
        let segments = self.segments.iter().map(write).collect::<Result<_, _>>()?;
        Ok(HeaderV3 { params: self.params, projection, segments, retired: Vec::new() })
    }
}

pub(super) fn read_header(file: &Reader) -> Result<HeaderV3, StoreError> {
    match file.version() {
        1 => file.header::<HeaderV1>(Kind::Index).map(|header| HeaderV2::from(header).into()),
        2 => file.header::<HeaderV2>(Kind::Index).map(HeaderV3::from),
        _ => file.header(Kind::Index),
    }
}

pub(super) fn read_segment(file: &Reader, saved: &SegmentV3) -> Result<Segment, StoreError> {
    let [records, labels, portraits, frames, slots, nodes, centers, codes, owners] = saved.sections;
    let (described_in, sketches) = match saved.added {
        Some([described_in, pictures, list]) => {
            (file.array(described_in)?, Sketches::new(file.array(pictures)?, file.array(list)?))
        }
        None => (Vec::new().into(), Sketches::new(Vec::new().into(), Vec::new().into())),
    };
    let segment = Segment {
        records: file.array(records)?,
        labels: file.array(labels)?,
        portraits: match saved.format {
            SegmentFormat::V1 => Portraits::Thumbnails(file.array(portraits)?),
            SegmentFormat::V2 => Portraits::Whole(file.array(portraits)?),
        },
        frames: file.array(frames)?,
        slots: file.array(slots)?,
        nodes: file.array(nodes)?,
        centers: file.array(centers)?,
        codes: file.array(codes)?,
        owners: file.array(owners)?,
        described_in,
        sketches,
        removed: saved.removed.clone(),
        id_table: Default::default(),
    };
    match segment.removed.last() {
        Some(&last) if last as usize >= segment.records.len() => {
            Err(file.damaged("it removes no picture"))
        }
        _ => Ok(segment),
    }
}

pub(super) fn write_segment(
    segment: &Segment,
    write: impl FnMut(&dyn SavedArray) -> Result<Section, StoreError>,
) -> Result<SegmentV3, StoreError> {
    let sections: Vec<Section> =
        segment.arrays().into_iter().map(write).collect::<Result<_, _>>()?;
    let [sections @ .., described_in, pictures, list]: [Section; SECTIONS] =
        sections.try_into().expect("each array has a section");
    let added = Some([described_in, pictures, list]);
    Ok(SegmentV3 { format: segment.format(), sections, added, removed: segment.removed.clone() })
}

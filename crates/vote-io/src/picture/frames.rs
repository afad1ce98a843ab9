//! Every picture of an input: the pages of a TIFF, the pictures of a HEIC or AVIF, the frames of an
//! animation, or a stream of JPEG or PNG files, such as MJPEG.

use std::iter::{self, Peekable};
use std::path::{Path, PathBuf};

use image::ImageFormat;
use vote_core::Picture;

use super::error::{PictureError, PictureProblem, guarded};
use super::read::{Format, begins_as_picture, decode, format_of};
use super::splitter::Splitter;
use super::{heif, raster, short_signature, tiff};
use crate::source::Source;

type Pictures = Box<dyn Iterator<Item = Result<Picture, PictureProblem>>>;

/// The pictures of one input, each read only when it is asked for. There is at least one.
pub struct Frames {
    path: PathBuf,
    pictures: Peekable<Pictures>,
    given: usize,
    is_file: bool,
}

/// One picture of an input.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame {
    /// Which it is, from 1. The only picture of a file has no number.
    pub number: Option<usize>,
    /// The picture, or what is wrong with it.
    pub picture: Result<Picture, PictureError>,
}

impl Frames {
    /// Opens `path`, which may be a pipe, or `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PictureError> {
        let path = path.as_ref();
        Self::of(Source::open(path).map_err(|error| PictureProblem::from(error).at(path))?, path)
    }

    /// The pictures in `source`, which messages call `path`.
    pub fn of(source: Source, path: &Path) -> Result<Self, PictureError> {
        let is_file = source.is_file();
        let pictures = pictures_in(source).map_err(|problem| problem.at(path))?.peekable();
        Ok(Self { path: path.to_owned(), pictures, given: 0, is_file })
    }

    /// The first picture, and whether others follow.
    pub fn first(mut self) -> Result<(Picture, bool), PictureError> {
        let first = self.pictures.next().unwrap_or(Err(PictureProblem::NotAPicture));
        Ok((first.map_err(|problem| self.error(problem))?, self.pictures.next().is_some()))
    }

    fn error(&self, problem: PictureProblem) -> PictureError {
        match problem {
            PictureProblem::Damaged { cause } if !self.is_file => {
                PictureProblem::DamagedInPipe { cause }.at(&self.path)
            }
            problem => problem.at(&self.path),
        }
    }
}

impl Iterator for Frames {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        let picture = self
            .pictures
            .next()
            .or_else(|| (self.given == 0).then_some(Err(PictureProblem::NotAPicture)))?;
        self.given += 1;
        let is_alone = self.is_file && self.given == 1 && self.pictures.peek().is_none();
        Some(Frame {
            number: (!is_alone).then_some(self.given),
            picture: picture.map_err(|problem| self.error(problem)),
        })
    }
}

impl std::fmt::Debug for Frames {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Frames")
            .field("path", &self.path)
            .field("given", &self.given)
            .finish_non_exhaustive()
    }
}

fn pictures_in(source: Source) -> Result<Pictures, PictureProblem> {
    if source.start().starts_with(b"%PDF-") {
        return Err(PictureProblem::NotAPicture);
    }
    if !may_be_stream(&source)? {
        return Ok(pages_of(source.into_bytes()?));
    }
    let is_file = source.is_file();
    Ok(Box::new(Splitter::new(source.into_reader(), is_file).flat_map(|file| match file {
        Ok(bytes) => pages_of(bytes),
        Err(problem) => Box::new(iter::once(Err(problem))),
    })))
}

/// What begins as no picture may be a stream with a header, or one that was joined in a frame.
fn may_be_stream(source: &Source) -> Result<bool, PictureProblem> {
    let start = source.start();
    if !begins_as_picture(start) {
        return Ok(true);
    }
    Ok(match format_of(start)? {
        Format::Common(ImageFormat::Jpeg | ImageFormat::Png) => true,
        Format::Common(format) => !source.is_file() && short_signature::is_chance(format, start),
        Format::Heif(_) => false,
    })
}

fn pages_of(bytes: Vec<u8>) -> Pictures {
    let pages = || -> Result<Pictures, PictureProblem> {
        let animation = match format_of(&bytes)? {
            Format::Common(ImageFormat::Tiff) => {
                let pages = tiff::pages(&bytes)?.into_iter();
                return Ok(Box::new(pages.map(move |page| guarded(|| tiff::decode(&bytes, page)))));
            }
            Format::Common(format) => raster::animation(&bytes, format)?,
            Format::Heif(coding) => return Ok(Box::new(heif::pictures(bytes, coding)?)),
        };
        let Some(frames) = animation else { return Ok(Box::new(iter::once(decode(&bytes)))) };
        // Each frame is drawn over the last, so none can follow a damaged one.
        let mut frames = Some(frames);
        Ok(Box::new(iter::from_fn(move || {
            let frame = guarded(|| frames.as_mut().and_then(Iterator::next).transpose());
            frame.inspect_err(|_| frames = None).transpose()
        })))
    };
    guarded(pages).unwrap_or_else(|problem| Box::new(iter::once(Err(problem))))
}

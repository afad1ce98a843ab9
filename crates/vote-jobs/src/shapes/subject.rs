//! A picture or a cloud, before it is known which shapes suit it.

use std::path::Path;

use vote_io::cloud::Cloud;

use crate::picture::{self, Frames, Picture};
use crate::table::{TableOptions, TableProblem};
use crate::{Error, Source, Watch};

/// What shapes are sought in.
#[derive(Debug)]
pub enum Subject {
    /// Its edges vote.
    Picture(Picture),
    /// Its points vote.
    Cloud(Box<Cloud>),
}

impl Subject {
    /// Reads a picture, or else points as [`Cloud::read`] does. `watch` hears of further pages.
    pub fn read(
        path: &Path,
        axes: &[String],
        options: &TableOptions,
        watch: Watch,
    ) -> Result<Self, Error> {
        let unreadable = |error| TableProblem::Io(error).at(path);
        // Opened once, since a pipe gives its first bytes only once.
        let source = Source::open(path).map_err(unreadable)?;
        if picture::begins_as_picture(source.start()) || picture::is_picture(path) {
            return picture::first_of(Frames::of(source, path)?, path, watch).map(Self::Picture);
        }
        let bytes = source.into_bytes().map_err(unreadable)?;
        Ok(Cloud::from_bytes(bytes, path, axes, options)?.into())
    }

    /// Whether it is of 3-D points, whose lines and circles are [`Line3`](super::Line3) and
    /// [`Circle3`](super::Circle3).
    pub fn is_in_space(&self) -> bool {
        matches!(self, Self::Cloud(cloud) if cloud.points().width() == 3)
    }
}

impl From<Cloud> for Subject {
    fn from(cloud: Cloud) -> Self {
        Self::Cloud(Box::new(cloud))
    }
}

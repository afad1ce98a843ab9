//! What a job says while it runs.

use std::path::PathBuf;

use crate::{Error, Progress};

/// Who follows a job. By default nobody does.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Shows how far the job is, and can cancel it.
    pub progress: Progress<'a>,
    /// Hears of each input that is passed over. Without one, the first such input is an error, so
    /// that none is lost unnoticed.
    pub listener: Option<&'a (dyn Fn(Notice) + Sync)>,
}

/// An input that a job can go on without.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Notice {
    /// A file or a folder could not be read.
    #[error(transparent)]
    Unreadable(Error),
    /// A picture was read, but cannot be indexed.
    #[error("{}: left out: {why}", path.display())]
    LeftOut {
        /// The picture.
        path: PathBuf,
        /// What it lacks.
        why: Error,
    },
    /// A picture was indexed, but was not found even in a copy of itself.
    #[error("{}: it may never be found, since its detail is sparse or repeats itself", path.display())]
    Unfindable {
        /// The picture.
        path: PathBuf,
    },
    /// A file has several pages or frames, and the job takes one picture.
    #[error("{}: only the first of its pages or frames was used", path.display())]
    MorePages {
        /// The file.
        path: PathBuf,
    },
    /// Rows of a table of metadata name none of the pictures.
    #[error(
        "{}: no picture was given for {rows} row{}, such as \"{first}\"",
        table.display(),
        if *rows == 1 { "" } else { "s" }
    )]
    UnusedRows {
        /// The table.
        table: PathBuf,
        /// How many.
        rows: usize,
        /// The file that the first of them names.
        first: String,
    },
}

impl Watch<'_> {
    /// Passes `notice` to the listener, or fails if there is none.
    pub fn tell(&self, notice: Notice) -> Result<(), Error> {
        match (self.listener, notice) {
            (Some(listener), notice) => listener(notice),
            (None, Notice::Unreadable(error)) => return Err(error),
            (None, notice) => return Err(Error::Unheard(Box::new(notice))),
        }
        Ok(())
    }
}

impl<'a> From<Progress<'a>> for Watch<'a> {
    fn from(progress: Progress<'a>) -> Self {
        Self { progress, listener: None }
    }
}

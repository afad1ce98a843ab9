use std::path::{Path, PathBuf};

use vote_core::classify::ClassifyError;
use vote_core::{Cancelled, ParamError};

/// Why a job could not be done.
///
/// A setting out of range is always `Param`, and a cancelled job `Cancelled`, whichever crate met it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting, or the size of the data, is out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// The watcher stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// An input would have been passed over, and there was no listener to tell.
    #[error(transparent)]
    Unheard(Box<Notice>),
    /// An error about one file or method.
    #[error("{subject}: {error}")]
    About {
        /// The file or the method.
        subject: String,
        /// What went wrong with it.
        error: Box<Error>,
    },
    /// Every input of a batch failed.
    #[error("none of the inputs could be read")]
    NothingRead,
    /// A picture could not be read.
    #[cfg(feature = "pictures")]
    #[error(transparent)]
    Picture(#[from] vote_io::picture::PictureError),
    /// A folder holds no picture.
    #[error("{}: there are no pictures in this folder", folder.display())]
    NoPictures {
        /// The folder.
        folder: PathBuf,
    },
    /// A table or a cloud could not be read or used.
    #[cfg(feature = "tables")]
    #[error(transparent)]
    Table(#[from] vote_io::table::TableError),
    /// A saved file could not be read or written.
    #[cfg(any(feature = "recognize", feature = "classify"))]
    #[error(transparent)]
    Store(#[from] vote_core::store::StoreError),
    /// A gallery's pictures could not be listed or labelled.
    #[cfg(feature = "recognize")]
    #[error(transparent)]
    Gallery(#[from] crate::recognize::GalleryError),
    /// An index could not be built, changed or searched.
    #[cfg(feature = "recognize")]
    #[error(transparent)]
    Index(vote_recognize::Error),
    /// An input does not suit the shapes that are sought.
    #[cfg(feature = "shapes")]
    #[error(transparent)]
    Input(#[from] crate::shapes::InputError),
    /// A Hough transform failed.
    #[cfg(feature = "shapes")]
    #[error(transparent)]
    Hough(vote_core::hough::HoughError),
    /// A saved model could not be opened.
    #[cfg(feature = "classify")]
    #[error(transparent)]
    Model(vote_io::model::ModelError),
    /// Points could not vote.
    #[cfg(feature = "clouds")]
    #[error(transparent)]
    Voting(tensor_voting::VotingError),
    /// A classifier could not be trained or used.
    #[error(transparent)]
    Classify(ClassifyError),
    /// All rows have the same label.
    #[error(
        "every row of the label \"{label}\" is \"{class}\"; there must be two classes to tell apart"
    )]
    OneClass {
        /// The label's column.
        label: String,
        /// What it holds.
        class: String,
    },
    /// A distance method was given measurements to learn.
    #[error("{method} only classifies, and the label is a measurement; use a forest or a tree")]
    OnlyClassifies {
        /// The method.
        method: &'static str,
    },
    /// A model cannot give what was asked of it.
    #[error("{what}")]
    Unable {
        /// Why not.
        what: &'static str,
    },
    /// No method has this name.
    #[error("this release has no method \"{name}\"")]
    UnknownMethod {
        /// The name.
        name: String,
    },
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
    /// A table says that photos show objects which are not in the index.
    #[error(
        "{}: the index lacks {ids} of its ids, such as \"{first}\" in {}; those count as unknown objects",
        table.display(),
        photo.display()
    )]
    AbsentIds {
        /// The table.
        table: PathBuf,
        /// How many.
        ids: usize,
        /// The first of them.
        first: String,
        /// The photo that shows it.
        photo: PathBuf,
    },
}

impl Error {
    /// This error as one about the file at `path`.
    pub fn at(self, path: &Path) -> Self {
        self.about(path.display())
    }

    /// The error itself, without what it is about.
    pub fn cause(&self) -> &Self {
        match self {
            Self::About { error, .. } => error.cause(),
            other => other,
        }
    }

    /// This error as one about `subject`.
    pub fn about(self, subject: impl ToString) -> Self {
        match self {
            Self::Cancelled(_) => self,
            error => Self::About { subject: subject.to_string(), error: Box::new(error) },
        }
    }
}

/// Lifts a crate's `Param` and `Cancelled` to the top, and wraps the rest in `$rest`.
macro_rules! flatten {
    ($source:ty, $rest:expr) => {
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                type Source = $source;
                match error {
                    Source::Param(error) => Self::Param(error),
                    Source::Cancelled(error) => Self::Cancelled(error),
                    other => $rest(other),
                }
            }
        }
    };
}

flatten!(ClassifyError, Error::Classify);
#[cfg(feature = "clouds")]
flatten!(tensor_voting::VotingError, Error::Voting);
#[cfg(feature = "recognize")]
flatten!(vote_recognize::Error, |other| match other {
    vote_recognize::Error::Store(error) => Error::Store(error),
    other => Error::Index(other),
});
#[cfg(feature = "shapes")]
flatten!(vote_core::hough::HoughError, Error::Hough);
#[cfg(feature = "classify")]
impl From<vote_io::model::ModelError> for Error {
    fn from(error: vote_io::model::ModelError) -> Self {
        match error {
            vote_io::model::ModelError::Store(error) => Self::Store(error),
            other => Self::Model(other),
        }
    }
}

use std::path::PathBuf;

/// Why pictures could not be given their labels.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GalleryError {
    /// Two files get one id, and no table says that they show one object.
    #[error(
        "{} and {} would both get the id \"{id}\"; rename one, or give them ids in a table",
        paths[0].display(),
        paths[1].display()
    )]
    SharedId {
        /// The files.
        paths: [PathBuf; 2],
        /// The id.
        id: String,
    },
    /// A new file is named like an object that it is not known to show.
    #[error("another picture has the id \"{id}\"; rename the file, or give it an id in a table")]
    IdOfAnother {
        /// The id.
        id: String,
    },
    /// A row of the table could be about either of two files.
    #[error("\"{file}\" could be {} or {}; write more of its path", paths[0].display(), paths[1].display())]
    AmbiguousFile {
        /// What the row says.
        file: String,
        /// The files.
        paths: [PathBuf; 2],
    },
    /// Two rows of the table are about one file.
    #[error("\"{file}\" has two rows; keep one")]
    RepeatedFile {
        /// What the second says.
        file: String,
    },
    /// No row of the table is about any of the pictures.
    #[error("its `file` column names none of the pictures, such as \"{example}\"")]
    NoFileNamed {
        /// What a row could say.
        example: String,
    },
    /// Every picture was passed over.
    #[error("no picture could be indexed")]
    NothingIndexed,
}

//! What a test finds wrong with single photos.

use std::path::PathBuf;

use serde::Serialize;

/// An object that a search put forward.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// The object.
    pub id: String,
    /// Its score, from 0 to 1.
    pub score: f64,
}

/// A photo whose first answer is not in it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct WrongName {
    /// Its file.
    pub photo: PathBuf,
    /// The ids that it does show.
    pub shown: Vec<String>,
    /// The answer.
    pub named: Named,
    /// Whether what it shows had been left out of the index.
    pub left_out: bool,
}

/// An indexed object that a photo shows, and that was not named.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Miss {
    /// The photo's file.
    pub photo: PathBuf,
    /// The object.
    pub id: String,
    /// The object itself with too low a score, or a likelier one that is not in the photo.
    pub nearest: Option<Named>,
}

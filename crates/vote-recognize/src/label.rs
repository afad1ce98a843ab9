//! What an object is called, and where its picture came from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What an object is called, and what else is known about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The object's name. Pictures that share one show the same object.
    pub id: String,
    /// Anything else, such as a title and an author.
    pub meta: BTreeMap<String, String>,
    /// The file that this picture of it came from, if that is known.
    pub source: Option<Source>,
}

/// A picture's file, as it was when it was indexed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its path below its gallery, with `/`: `books/003.jpg`.
    pub name: String,
    /// A hash of the full path of that gallery, which tells one from another. It is 0 once the file
    /// is known to be gone from there.
    pub gallery: u64,
    /// Its size.
    pub bytes: u64,
    /// When it was last changed, in nanoseconds since 1970.
    pub modified: u64,
    /// A hash of its contents.
    pub hash: u64,
    /// A number that changes whenever the file is written or exchanged, or 0 if the system has none.
    #[serde(default)]
    pub stamp: u64,
    /// A number that the gallery's folder keeps when it is moved, or 0 if the system has none.
    #[serde(default)]
    pub gallery_identity: u64,
    /// Where else the picture was when those galleries were last read.
    #[serde(default)]
    pub copies: Vec<Sighting>,
    /// Whether the object's id was given, and is not just this file's name.
    #[serde(default)]
    pub has_given_id: bool,
}

/// A file in another gallery.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    /// As [`Source::gallery`].
    pub gallery: u64,
    /// As [`Source::gallery_identity`].
    pub gallery_identity: u64,
    /// A hash of its name there, without the extension.
    pub stem: u64,
}

impl Label {
    /// A label with no metadata.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), meta: BTreeMap::new(), source: None }
    }
}

/// One picture of an index, as [`Index::entries`](crate::Index::entries) lists it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The object that it shows.
    pub label: Label,
    /// Its width and height.
    pub size: [u32; 2],
    /// How many of its features are indexed.
    pub features: usize,
    /// Whether it has so little texture that it is sought by its edges.
    #[serde(default)]
    pub is_plain: bool,
    /// Whether an earlier release described it. Describing it again may find it more often.
    #[serde(default)]
    pub is_outdated: bool,
}

//! A `.vote` file of either kind.

use std::path::Path;

pub use vote_core::store::{Draft, Kind, StoreError, StoreProblem, abandon_writes, fitting_name};
use vote_core::store::{Lock, Reader};

use crate::Error;
use crate::classify::Model;
use crate::recognize::Index;

/// A saved file, every byte of which has been checked.
#[derive(Debug)]
#[non_exhaustive]
pub struct Saved {
    /// What it holds.
    pub contents: Contents,
    /// The version of its format.
    pub format: u32,
    /// Its size.
    pub bytes: u64,
}

/// What a saved file can hold.
#[derive(Debug)]
pub enum Contents {
    /// A gallery index.
    Index(Box<Index>),
    /// A trained classifier.
    Model(Model),
}

impl Saved {
    /// Opens and checks the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Reader::open(path)?)
    }

    /// The same, for the contents of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(&Reader::from_bytes(bytes)?)
    }

    fn read(file: &Reader) -> Result<Self, Error> {
        let contents = Contents::read(file)?;
        if let Contents::Index(index) = &contents {
            index.verify()?;
        }
        Ok(Self { contents, format: file.version(), bytes: file.size() })
    }
}

impl Contents {
    /// Opens the file at `path`, whatever it holds. Of an index, each part is checked when it is used.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Reader::open(path)?)
    }

    /// The same, for the contents of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(&Reader::from_bytes(bytes)?)
    }

    fn read(file: &Reader) -> Result<Self, Error> {
        Ok(match file.kind() {
            Kind::Model => Self::Model(Model::from_reader(file)?),
            Kind::Index => Self::Index(Box::new(Index::from_reader(file)?)),
        })
    }
}

/// Fails if no `kind` could be saved at `path`, which is better known before a long job than after.
pub fn check_writable(path: &Path, kind: Kind) -> Result<(), Error> {
    Ok(Lock::acquire(path)?.check_kind(kind)?)
}

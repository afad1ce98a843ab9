//! An index that follows its file.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use vote_core::store::Reader;

use super::contents::Index;
use crate::error::Error;

/// A saved index for a program that runs for long, while others change or replace the file.
#[derive(Debug)]
pub struct LiveIndex(Mutex<(Reader, Arc<Index>)>);

impl LiveIndex {
    /// Opens the index at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        read(path.as_ref()).map(|state| Self(Mutex::new(state)))
    }

    /// The index as its file has it now. While the file is absent or half copied, the last one stays.
    pub fn current(&self) -> Arc<Index> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !state.0.is_current()
            && let Ok(newer) = read(state.0.path())
        {
            *state = newer;
        }
        Arc::clone(&state.1)
    }
}

fn read(path: &Path) -> Result<(Reader, Arc<Index>), Error> {
    let file = Reader::open(path)?;
    let index = Index::from_reader(&file)?;
    Ok((file, Arc::new(index)))
}

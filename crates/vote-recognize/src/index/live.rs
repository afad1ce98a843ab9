//! An index that follows its file.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use vote_core::store::Reader;

use super::contents::Index;
use super::memory::Memory;
use crate::error::Error;

/// A saved index for a program that runs for long, while others change or replace the file.
#[derive(Debug)]
pub struct LiveIndex(Mutex<(Reader, Arc<Index>)>);

impl LiveIndex {
    /// Opens the index at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_within(path, Memory::default())
    }

    /// The same, with a bound on its memory.
    pub fn open_within(path: impl AsRef<Path>, memory: Memory) -> Result<Self, Error> {
        read(path.as_ref(), memory).map(|state| Self(Mutex::new(state)))
    }

    /// The index as its file has it now. While the file is absent or half copied, the last one stays.
    pub fn current(&self) -> Arc<Index> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !state.0.is_current()
            && let Ok(newer) = read(state.0.path(), state.1.memory.clone())
        {
            *state = newer;
        }
        Arc::clone(&state.1)
    }
}

fn read(path: &Path, memory: Memory) -> Result<(Reader, Arc<Index>), Error> {
    let file = Reader::open(path)?;
    let mut index = Index::from_reader(&file)?;
    index.set_memory(memory);
    Ok((file, Arc::new(index)))
}

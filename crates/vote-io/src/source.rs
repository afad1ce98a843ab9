//! Opening an input: a file, a pipe, or `-` for standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// An input that is read once, from its start, as a pipe must be.
pub struct Source {
    start: Vec<u8>,
    rest: Box<dyn BufRead>,
    is_file: bool,
}

impl Source {
    /// Opens `path`, and reads its first bytes.
    pub fn open(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Self::new(io::stdin().lock(), false);
        }
        let file = File::open(path)?;
        let is_file = file.metadata()?.is_file();
        Self::new(BufReader::with_capacity(1 << 16, file), is_file)
    }

    /// The contents of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self::new(Cursor::new(bytes), true).expect("memory can be read")
    }

    fn new(mut rest: impl BufRead + 'static, is_file: bool) -> io::Result<Self> {
        let mut start = Vec::new();
        rest.by_ref().take(32).read_to_end(&mut start)?;
        Ok(Self { start, rest: Box::new(rest), is_file })
    }

    /// Its first 32 bytes, or all of fewer.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// Whether all of it is there already, so that reading ahead cannot block.
    pub fn is_file(&self) -> bool {
        self.is_file
    }

    /// All of it, to be read bit by bit.
    pub fn into_reader(self) -> impl BufRead {
        Cursor::new(self.start).chain(self.rest)
    }

    /// All of it.
    pub fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        self.rest.read_to_end(&mut self.start)?;
        Ok(self.start)
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("is_file", &self.is_file).finish_non_exhaustive()
    }
}

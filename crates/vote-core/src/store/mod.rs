//! The `.vote` container: a header, and raw arrays that are read and checked as they are used.
//!
//! A [`Reader`] sees one whole state of a file. A [`Lock`] admits one writer at a time, which
//! either replaces the file or appends to it; a kill or a full disk leaves the last state whole.
//! [`to_bytes`] and [`Reader::from_bytes`] do without files.
//!
//! ```
//! use vote_core::store::{Kind, Lock, Reader, Section};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("primes.vote");
//! Lock::acquire(&path)?.replace(Kind::Model, |writer| writer.section(&[2u32, 3, 5, 7]))?;
//!
//! let file = Reader::open(&path)?;
//! let primes = file.array::<u32>(file.header::<Section>(Kind::Model)?)?;
//! assert_eq!(primes.get(1..3)?, [3, 5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod array;
mod blocks;
mod codec;
mod draft;
mod erase;
mod error;
mod format;
mod layout;
mod lock;
mod names;
mod reader;
mod spool;
mod temporaries;
mod writer;

pub use array::{Array, Keep};
pub use codec::{decode, encode, leading_text};
pub use draft::Draft;
pub use erase::Eraser;
pub use error::{StoreError, StoreProblem};
pub use format::{FORMAT_VERSION, Kind};
pub use layout::Section;
pub use lock::Lock;
pub use names::fitting_name;
pub use reader::Reader;
pub use spool::Spool;
pub use temporaries::abandon_writes;
pub use writer::{Writer, to_bytes};

#[cfg(target_endian = "big")]
compile_error!("saved files are used as they are, and they are little-endian");

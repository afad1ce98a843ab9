//! Damaged, cut and mutated files give an error or an answer: never a panic, a hang or a huge allocation.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use vote_fuzz::{Outcome, READERS, resealed, saved};

#[derive(Debug, Clone)]
enum Edit {
    Overwrite(Vec<u8>),
    Insert(Vec<u8>),
    Delete(usize),
    Cut,
}

/// An edit, and its place: anywhere, or near either end, where headers are.
type Placed = (Edit, u8, Index);

fn edits() -> impl Strategy<Value = Vec<Placed>> {
    let telling: &[&[u8]] = &[
        b"\0",
        b"\xff",
        b"\0\0\0\0",
        b"\xff\xff\xff\x7f",
        &[0xff; 8],
        b"\xfd\xff\xff\xff\xff\xff\0\0\0",
        b"\"",
        b"\n",
        b",",
        b";",
        b" ",
        b"-",
        b"{",
        b"1e999",
        b"999999999999",
    ];
    let bytes = || {
        prop_oneof![
            select(telling.to_vec()).prop_map(Vec::from),
            any::<u8>().prop_map(|byte| vec![byte])
        ]
    };
    let edit = prop_oneof![
        8 => bytes().prop_map(Edit::Overwrite),
        2 => bytes().prop_map(Edit::Insert),
        1 => (1..40usize).prop_map(Edit::Delete),
        1 => Just(Edit::Cut),
    ];
    prop::collection::vec((edit, 0..4u8, any::<Index>()), 1..4)
}

fn edited(mut bytes: Vec<u8>, edits: &[Placed]) -> Vec<u8> {
    for (edit, region, place) in edits {
        let (end, near) = (bytes.len(), place.index(bytes.len().min(200) + 1));
        let at = match region {
            0 => near,
            1 => end - near,
            _ => place.index(end + 1),
        };
        match edit {
            Edit::Overwrite(new) => {
                bytes[at..].iter_mut().zip(new).for_each(|(old, new)| *old = *new)
            }
            Edit::Insert(new) => drop(bytes.splice(at..at, new.iter().copied())),
            Edit::Delete(count) => drop(bytes.drain(at..end.min(at + count))),
            Edit::Cut => bytes.truncate(at),
        }
    }
    bytes
}

/// The files in a folder of this package.
fn files(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn read(reader: &str, bytes: &[u8]) -> Outcome {
    READERS.into_iter().find(|&(name, _)| name == reader).unwrap().1(bytes)
}

/// A seed file, and what is done to it.
#[derive(Debug)]
struct Damaged(PathBuf, Vec<Placed>);

fn damaged(reader: &str) -> impl Strategy<Value = Damaged> {
    (select(files(&format!("seeds/{reader}"))), edits())
        .prop_map(|(seed, edits)| Damaged(seed, edits))
}

impl Damaged {
    fn bytes(&self) -> Vec<u8> {
        edited(fs::read(&self.0).unwrap(), &self.1)
    }
}

/// Whether a message could be shown as it is: a few plain words, and no dump of a value or a panic.
fn is_readable(message: &str) -> bool {
    let is_a_sentence = message.split_whitespace().count() >= 4 && message.len() < 2000;
    let shows_internals = ["Error(", "Error {", "Err(", "panicked", "unwrap()", ".rs:"]
        .iter()
        .any(|sign| message.contains(sign));
    is_a_sentence && !shows_internals
}

/// A refusal must be readable and, from a reader that is told the file's name, begin with that.
fn check_refusal(outcome: Outcome, name: &str) -> Result<(), TestCaseError> {
    let Some(message) = outcome.err().map(|error| error.to_string()) else { return Ok(()) };
    prop_assert!(is_readable(&message) && message.starts_with(name), "{message}");
    Ok(())
}

proptest! {
    // The timeout also runs the cases in a child process, so that an abort is a failure like any other.
    #![proptest_config(ProptestConfig {
        cases: 2000,
        timeout: 60_000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tables(file in damaged("table")) {
        check_refusal(read("table", &file.bytes()), "table: ")?;
    }

    #[test]
    fn clouds(file in damaged("cloud")) {
        check_refusal(read("cloud", &file.bytes()), "cloud.")?;
    }

    #[test]
    fn pictures(file in damaged("picture")) {
        check_refusal(read("picture", &file.bytes()), "")?;
    }

    #[test]
    fn saved_files_with_forged_checksums(file in damaged("saved")) {
        check_refusal(read("saved", &file.bytes()), "")?;
    }

    /// Only the zeros that pad a section, and what follows the end, are under no checksum.
    #[test]
    fn saved_files_are_refused(file in damaged("saved")) {
        let (whole, bytes) = (fs::read(&file.0).unwrap(), file.bytes());
        let is_intact = bytes.len() >= whole.len()
            && whole.iter().zip(&bytes).all(|(&old, &new)| old == new || old == 0);
        prop_assert!(saved(&bytes).is_err() || is_intact);
    }
}

#[test]
fn a_bare_or_raw_message_would_not_pass() {
    for message in [
        "",
        "invalid data",
        "table: cannot be read: Io(Error { kind: Eof })",
        "line 3 has too many cells",
    ] {
        assert!(check_refusal(Err(message.into()), "table: ").is_err(), "{message}");
    }
}

#[test]
fn whole_seeds_are_read_and_used() {
    for (name, reader) in READERS {
        for path in files(&format!("seeds/{name}")) {
            reader(&fs::read(&path).unwrap()).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        }
    }
}

#[test]
fn forged_checksums_pass() {
    let mut bytes = include_bytes!("../seeds/saved/index.vote").to_vec();
    bytes[100] ^= 1;
    assert!(saved(&bytes).is_err() && saved(&resealed(&bytes)).is_ok());
}

#[test]
fn what_fuzzing_found_is_refused() {
    for path in files("findings") {
        let (name, bytes) = (path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        assert!(read(name.split('-').next().unwrap(), &bytes).is_err(), "{name}");
    }
}

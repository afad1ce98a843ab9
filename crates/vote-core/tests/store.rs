//! The promises of the saved-file container.
#![cfg(feature = "store")]

use std::fs;
use std::path::{Path, PathBuf};

use vote_core::store::{
    Keep, Kind, Lock, Reader, Section, Spool, StoreError, StoreProblem, to_bytes,
};

fn saved(items: &[u32]) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    let lock = Lock::acquire(&path).unwrap();
    lock.replace(Kind::Index, |writer| Ok(vec![writer.section(items)?])).unwrap();
    (folder, path)
}

fn contents(file: &Reader) -> Result<Vec<u32>, StoreError> {
    let mut items = Vec::new();
    for section in file.header::<Vec<Section>>(Kind::Index)? {
        items.extend(file.array::<u32>(section)?.all()?);
    }
    Ok(items)
}

fn read(path: &Path) -> Result<Vec<u32>, StoreProblem> {
    Reader::open(path).and_then(|file| contents(&file)).map_err(|error| error.problem)
}

fn append(path: &Path, item: u32) {
    let lock = Lock::acquire(path).unwrap();
    let file = Reader::open(path).unwrap();
    let mut sections: Vec<Section> = file.header(Kind::Index).unwrap();
    let write = lock.append(&file, |writer| {
        sections.push(writer.section(&[item])?);
        Ok(sections)
    });
    write.unwrap();
}

#[test]
fn every_cut_is_called_a_cut() {
    let (_folder, path) = saved(&[1, 2, 3]);
    let whole = fs::read(&path).unwrap();
    for length in 0..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(matches!(read(&path), Err(StoreProblem::Cut { .. })), "at {length}");
    }
}

#[test]
fn no_flipped_bit_changes_the_contents() {
    let (_folder, path) = saved(&[1, 2, 3]);
    let whole = fs::read(&path).unwrap();
    let padding = 40..64;
    for position in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[position] ^= 1 << (position % 8);
        fs::write(&path, bytes).unwrap();
        match read(&path) {
            Ok(items) => assert!(items == [1, 2, 3] && padding.contains(&position)),
            Err(StoreProblem::Foreign) => assert!(position < 8),
            Err(problem) => assert!(matches!(problem, StoreProblem::Damaged { .. }), "{problem}"),
        }
    }
}

#[test]
fn a_newer_file_and_the_wrong_kind_are_named() {
    let (_folder, path) = saved(&[1]);
    let wrong = Reader::open(&path).unwrap().header::<()>(Kind::Model).unwrap_err();
    assert!(matches!(wrong.problem, StoreProblem::WrongKind { found: Kind::Index, .. }));

    let mut bytes = fs::read(&path).unwrap();
    bytes[8] = 99;
    let checksum = crc32fast::hash(&bytes[..36]);
    bytes[36..40].copy_from_slice(&checksum.to_le_bytes());
    fs::write(&path, bytes).unwrap();
    assert!(matches!(read(&path), Err(StoreProblem::Newer { version: 99 })));
}

#[test]
fn blocks_are_checked_when_used_and_not_before() {
    let (_folder, path) = saved(&[5; 3000]);
    let mut bytes = fs::read(&path).unwrap();
    bytes[64 + 9000] ^= 1;
    fs::write(&path, bytes).unwrap();
    let file = Reader::open(&path).unwrap();
    let array = file.array::<u32>(file.header::<Vec<Section>>(Kind::Index).unwrap()[0]).unwrap();
    assert_eq!(array.get(0..2048).unwrap(), [5; 2048]);
    assert!(array.at(2048).is_err() && array.get(2999..3001).is_err());
}

#[test]
fn an_append_stopped_at_any_byte_leaves_the_old_state() {
    let (_folder, path) = saved(&[1, 2]);
    let before = fs::read(&path).unwrap();
    append(&path, 3);
    let tail = fs::read(&path).unwrap().split_off(before.len());
    for written in 0..=tail.len() {
        fs::write(&path, [&before, &tail[..written]].concat()).unwrap();
        assert_eq!(read(&path).unwrap(), [1, 2]);
    }
    append(&path, 4);
    assert_eq!(read(&path).unwrap(), [1, 2, 4]);
}

#[test]
fn a_failed_replacement_leaves_the_old_file_and_no_draft() {
    let (folder, path) = saved(&[1, 2]);
    let failed = Lock::acquire(&path).unwrap().replace::<()>(Kind::Index, |writer| {
        writer.section(&[9u32])?;
        Err(StoreProblem::Io(std::io::ErrorKind::StorageFull.into()).at(&path))
    });
    assert!(failed.is_err());
    assert_eq!(read(&path).unwrap(), [1, 2]);
    assert!(!folder.path().join(".a.vote.tmp").exists());
}

#[test]
fn writers_at_once_lose_nothing_and_a_reader_keeps_its_state() {
    let (_folder, path) = saved(&[0]);
    let early = Reader::open(&path).unwrap();
    std::thread::scope(|scope| {
        for item in 1..=8 {
            let path = &path;
            scope.spawn(move || append(path, item));
        }
    });
    let mut items = read(&path).unwrap();
    items.sort_unstable();
    assert_eq!(items, (0..=8).collect::<Vec<_>>());
    assert_eq!(contents(&early).unwrap(), [0]);
}

#[test]
fn another_programs_file_is_never_overwritten() {
    let (_folder, path) = saved(&[]);
    fs::write(&path, "a thesis").unwrap();
    assert!(matches!(read(&path), Err(StoreProblem::Foreign)));
    assert!(matches!(Lock::acquire(&path).unwrap_err().problem, StoreProblem::Occupied));
}

#[test]
fn appending_to_an_earlier_state_is_refused() {
    let (_folder, path) = saved(&[1]);
    let stale = Reader::open(&path).unwrap();
    append(&path, 2);
    let lock = Lock::acquire(&path).unwrap();
    assert!(lock.append(&stale, |writer| Ok(vec![writer.section(&[9u32])?])).is_err());
    assert_eq!(read(&path).unwrap(), [1, 2]);
}

#[test]
fn bytes_in_memory_are_those_of_a_file_at_any_address() {
    let (_folder, path) = saved(&[1, 2, 3]);
    let bytes = to_bytes(Kind::Index, |writer| Ok(vec![writer.section(&[1u32, 2, 3])?])).unwrap();
    assert_eq!(bytes, fs::read(path).unwrap());
    let shifted = [&[0], &bytes[..]].concat();
    assert_eq!(contents(&Reader::from_bytes(&shifted[1..]).unwrap()).unwrap(), [1, 2, 3]);
    for length in 0..bytes.len() {
        let problem = Reader::from_bytes(&bytes[..length]).unwrap_err().problem;
        assert!(matches!(problem, StoreProblem::Cut { .. }), "at {length}");
    }
}

#[test]
fn an_erasure_stopped_at_any_sector_leaves_a_sound_file() {
    let items: Vec<u32> = (1..=3000).collect();
    let (_folder, path) = saved(&items);
    let before = fs::read(&path).unwrap();
    let file = Reader::open(&path).unwrap();
    let section = file.header::<Vec<Section>>(Kind::Index).unwrap()[0];
    Lock::acquire(&path).unwrap().erase(&file, |eraser| eraser.erase(section, 400..8800)).unwrap();
    let (after, erased) = (fs::read(&path).unwrap(), read(&path).unwrap());
    assert!(erased[..100] == items[..100] && erased[2200..] == items[2200..]);
    assert!(erased[100..2200].iter().filter(|&&item| item != 0).count() < 25);
    for written in (0..after.len()).step_by(512) {
        fs::write(&path, [&after[..written], &before[written..]].concat()).unwrap();
        assert_eq!(read(&path).unwrap()[2200..], items[2200..]);
    }
}

#[test]
fn a_read_only_file_and_the_other_kind_are_kept() {
    let (_folder, path) = saved(&[1]);
    let as_model = Lock::acquire(&path).unwrap().replace(Kind::Model, |_| Ok(()));
    assert!(matches!(as_model.unwrap_err().problem, StoreProblem::OccupiedByOtherKind { .. }));
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(matches!(Lock::acquire(&path).unwrap_err().problem, StoreProblem::ReadOnly));
    assert_eq!(read(&path).unwrap(), [1]);
}

#[test]
fn a_failed_append_gives_its_room_back() {
    let (folder, path) = saved(&[1, 2]);
    let before = fs::read(&path).unwrap();
    let failed =
        Lock::acquire(&path).unwrap().append::<()>(&Reader::open(&path).unwrap(), |writer| {
            writer.section(&[9u32; 500])?;
            Err(StoreProblem::Io(std::io::ErrorKind::StorageFull.into()).at(&path))
        });
    assert!(failed.is_err() && fs::read(&path).unwrap() == before);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), if cfg!(unix) { 1 } else { 2 });
}

#[test]
fn what_is_read_without_being_kept_is_right_and_checked() {
    let items: Vec<u32> = (0..5000).collect();
    let (_folder, path) = saved(&items);
    let open = || {
        let file = Reader::open(&path).unwrap();
        let array =
            file.array::<u32>(file.header::<Vec<Section>>(Kind::Index).unwrap()[0]).unwrap();
        array.keep_at_most(4096);
        array
    };
    let array = open();
    for range in [3..9, 1000..1100, 1024..2048, 7..4999, 4096..5000, 5000..5000] {
        assert_eq!(array.read(range.clone(), Keep::IfRoom).unwrap(), &items[range]);
    }
    assert!(array.held(0..1024).is_some() && array.held(1024..1025).is_none());

    let mut bytes = fs::read(&path).unwrap();
    bytes[10_000] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert!(open().read(2040..2050, Keep::Never).is_err());
}

#[test]
fn a_spool_gives_its_items_back_from_a_file_that_has_no_name() {
    let folder = tempfile::tempdir().unwrap();
    let items: Vec<[u16; 3]> = (0..300_000).map(|item: u32| [item as u16, 1, 2]).collect();
    let mut spool = Spool::new(0, Some(folder.path()));
    spool.extend(&items[..200_001]);
    items[200_001..].iter().for_each(|&item| spool.push(item));
    let array = spool.finish().unwrap();
    assert!(array.held(0..1).is_none() && fs::read_dir(&folder).unwrap().count() == 0);
    assert_eq!(array.into_vec().unwrap(), items);
}

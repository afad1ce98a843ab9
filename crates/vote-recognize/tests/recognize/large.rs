//! Merging indexes, and working within a bound on memory.

use vote_recognize::{Error, FindParams, Index, IndexParams, Memory, Progress};

use crate::covers::*;

const NO_MEMORY: Memory = Memory { bytes: 0, folder: None };

fn assert_finds_each(index: &Index, seeds: impl Iterator<Item = u64>) {
    for seed in seeds {
        assert_eq!(ids_in(index, &photo_of(&art(seed))), [seed.to_string()]);
    }
}

/// Covers that are enough for each of their large arrays to move to a file.
fn built_without_memory(memory: Memory) -> Result<Index, Error> {
    let mut index = Index::new(IndexParams::default())?;
    index.set_memory(memory);
    let mut batch = index.batch();
    // The last two are views of one object.
    for seed in (0..80).chain([79]) {
        let (label, reference) = described(&index, seed, &art(seed));
        batch.push(label, reference);
    }
    index.add(batch).map(|()| index)
}

#[test]
fn an_index_that_is_built_in_pieces_is_saved_changed_and_searched() {
    let folder = tempfile::tempdir().unwrap();
    let memory = Memory { folder: Some(folder.path().into()), ..NO_MEMORY };
    let built = built_without_memory(memory.clone()).unwrap();
    assert_finds_each(&built, [0, 79].into_iter());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let path = folder.path().join("a.vote");
    built.save(&path).unwrap();
    let gone: Vec<String> = (0..30).map(|seed| seed.to_string()).collect();
    let remove = |index: &mut Index| {
        index.set_memory(memory);
        index.remove(&gone)
    };
    Index::update(&path, remove).unwrap();
    let opened = Index::open(&path).unwrap();
    opened.verify().unwrap();
    assert_eq!((opened.len(), ids_in(&opened, &photo_of(&art(7)))), (51, vec![]));
    assert_finds_each(&opened, (30..80).step_by(7));
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let memory = Memory { folder: Some("absent".into()), ..NO_MEMORY };
    let message = built_without_memory(memory).unwrap_err().to_string();
    assert!(message.contains("absent") && message.contains("temporary file"), "{message}");
}

#[test]
fn a_search_gives_the_same_whatever_it_may_keep() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    numbered(0..6).save(&path).unwrap();
    let found = |memory: Memory| {
        let mut index = Index::open(&path).unwrap();
        index.set_memory(memory);
        index.find(&photo_of(&art(4)), &FindParams::default()).unwrap()
    };
    let usual = found(Memory::default());
    assert!(usual.len() == 1 && usual == found(NO_MEMORY));
}

#[test]
fn merged_indexes_have_every_picture_but_the_removed_ones() {
    let (first, second) = (numbered(0..4), numbered(4..24).without(&["5"]).unwrap());
    for memory in [Memory::default(), NO_MEMORY] {
        let mut merged = Index::new(IndexParams::default()).unwrap();
        merged.set_memory(memory);
        merged.merge(&[&first, &second], Progress::default()).unwrap();
        let entries = [&first, &second].map(|index| index.entries().unwrap()).concat();
        assert_eq!(merged.entries().unwrap(), entries);
        assert_finds_each(&merged, [0, 3, 4, 23].into_iter());
    }
}

#[test]
fn a_merge_refuses_a_shared_id_and_changes_nothing() {
    let mut index = numbered(0..2);
    let refusal = index.merge(&[&numbered(2..3), &numbered(1..2)], Progress::default());
    assert!(matches!(refusal, Err(Error::IdShared { id, indexes: [0, 2] }) if id == "1"));
    assert_eq!(index.len(), 2);
}

#[test]
fn an_index_of_each_format_can_be_merged() {
    for format in 1..=3 {
        let path = format!("{}/tests/formats/index-{format}.vote", env!("CARGO_MANIFEST_DIR"));
        let old = Index::open(path).unwrap();
        let mut index = index_of([("new", art(900))]);
        index.merge(&[&old], Progress::default()).unwrap();
        assert_eq!(index.entries().unwrap()[1..], old.entries().unwrap());
        assert_eq!(ids_in(&index, &photo_of(&art(900))), ["new"]);
    }
}

use std::fs;
use std::path::Path;

use vote_recognize::{Error, FindParams, Index, LiveIndex};

use crate::covers::*;

fn listed(path: &Path) -> Vec<String> {
    Index::open(path).unwrap().entries().unwrap().into_iter().map(|entry| entry.label.id).collect()
}

fn add(path: &Path, seed: u64) -> Result<(), Error> {
    Index::update(path, |index| index.add(vec![described(index, seed, &art(seed))]))
}

#[test]
fn a_saved_index_gives_the_same_answers_and_bytes_on_any_threads() {
    let folder = tempfile::tempdir().unwrap();
    let run = |threads| {
        let path = folder.path().join(format!("{threads}.vote"));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let find = |index: &Index| index.find(&photo_of(&art(2)), &FindParams::default()).unwrap();
        pool.install(|| {
            let index = numbered(0..5);
            index.save(&path).unwrap();
            assert_eq!(find(&Index::open(&path).unwrap()), find(&index));
            (fs::read(&path).unwrap(), find(&index))
        })
    };
    let alone = run(1);
    assert!(alone.1.len() == 1 && alone == run(4));
}

#[test]
fn an_index_grown_one_picture_at_a_time_finds_them_all_and_stays_small() {
    let folder = tempfile::tempdir().unwrap();
    let (grown, built) = (folder.path().join("grown.vote"), folder.path().join("built.vote"));
    numbered(0..1).save(&grown).unwrap();
    (1..40).for_each(|seed| add(&grown, seed).unwrap());
    numbered(0..40).save(&built).unwrap();

    assert_eq!(listed(&grown), listed(&built));
    let index = Index::open(&grown).unwrap();
    for seed in (0..40).step_by(3) {
        assert_eq!(ids_in(&index, &photo_of(&art(seed))), [seed.to_string()]);
    }
    let size = |path| fs::metadata(path).unwrap().len();
    assert!(size(&grown) < size(&built) * 3 / 2);
}

#[test]
fn a_small_change_is_appended() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    numbered(0..20).save(&path).unwrap();
    let before = fs::read(&path).unwrap();
    add(&path, 20).unwrap();
    assert!(fs::read(&path).unwrap()[64..].starts_with(&before[64..]));
    Index::update(&path, |index| index.remove(&["3"])).unwrap();
    let after = fs::read(&path).unwrap();
    let changed = after.iter().zip(&before).filter(|(after, before)| after != before).count();
    assert!(changed < before.len() / 20 && after.len() < before.len() * 11 / 10);

    let index = Index::open(&path).unwrap();
    assert_eq!(ids_in(&index, &photo_of(&art(20))), ["20"]);
    assert_eq!(ids_in(&index, &photo_of(&art(3))), [""; 0]);
}

#[test]
fn ids_are_replaced_and_removed_only_on_purpose() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    numbered(0..3).save(&path).unwrap();
    assert!(matches!(add(&path, 1), Err(Error::IdTaken { .. })));
    let absent = Index::update(&path, |index| index.remove(&["0", "7"]));
    assert!(matches!(absent, Err(Error::IdAbsent { id }) if id == "7"));
    assert_eq!(listed(&path), ["0", "1", "2"]);

    Index::update(&path, |index| index.replace(vec![described(index, 1, &art(9))])).unwrap();
    let index = Index::open(&path).unwrap();
    assert_eq!(ids_in(&index, &photo_of(&art(9))), ["1"]);
    assert_eq!(ids_in(&index, &photo_of(&art(1))), [""; 0]);
    drop(index);

    Index::update(&path, |index| index.remove(&["0", "1", "2"])).unwrap();
    add(&path, 5).unwrap();
    assert_eq!(listed(&path), ["5"]);
}

#[test]
fn writers_at_once_lose_no_picture() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("a.vote");
    numbered(0..1).save(path).unwrap();
    std::thread::scope(|scope| {
        (1..7).for_each(|seed| drop(scope.spawn(move || add(path, seed).unwrap())))
    });
    let mut ids = listed(path);
    ids.sort();
    assert_eq!(ids, ["0", "1", "2", "3", "4", "5", "6"]);
}

#[test]
fn damage_gives_an_error_or_the_same_answer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    numbered(0..2).save(&path).unwrap();
    let (whole, photo) = (fs::read(&path).unwrap(), photo_of(&art(1)));
    let answer = || Index::open(&path)?.find(&photo, &FindParams::default());
    let right = answer().unwrap();
    let mut errors = 0;
    for position in (0..whole.len()).step_by(whole.len() / 40) {
        let mut bytes = whole.clone();
        bytes[position] ^= 0x40;
        fs::write(&path, bytes).unwrap();
        match answer() {
            Ok(found) => assert_eq!(found, right),
            Err(_) => errors += 1,
        }
    }
    assert!(errors > 30);
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::read(path).unwrap().windows(bytes.len()).any(|window| window == bytes)
}

#[test]
fn a_removed_object_leaves_nothing_readable_and_an_open_reader_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    numbered(0..40).save(&path).unwrap();
    let add_secret =
        |index: &mut Index| index.add(vec![described(index, "a secret name", &art(50))]);
    Index::update(&path, add_secret).unwrap();
    // This merges its segment, which leaves a second copy of it in the file.
    add(&path, 51).unwrap();
    let (early, size) = (Index::open(&path).unwrap(), fs::metadata(&path).unwrap().len());
    assert!(holds(&path, b"secret"));

    Index::update(&path, |index| index.remove(&["a secret name"])).unwrap();
    assert!(!holds(&path, b"secret") && fs::metadata(&path).unwrap().len() > size);
    Index::open(&path).unwrap().verify().unwrap();
    assert_eq!(ids_in(&early, &photo_of(&art(50))), [""; 0]);
    assert_eq!(ids_in(&early, &photo_of(&art(51))), ["51"]);
    drop(early);

    let mut index = numbered(0..20);
    add_secret(&mut index).unwrap();
    index
        .add((20..30).map(|seed| described(&index, seed, &art(seed))).collect::<Vec<_>>())
        .unwrap();
    index.remove(&["a secret name"]).unwrap();
    index.save(&path).unwrap();
    assert!(!holds(&path, b"secret"));
}

#[test]
fn an_index_that_is_copied_over_gives_an_error_and_a_live_one_follows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    for other in [numbered(10..11), numbered(10..19)] {
        numbered(0..4).save(&path).unwrap();
        let (open, live) = (Index::open(&path).unwrap(), LiveIndex::open(&path).unwrap());
        fs::write(&path, other.to_bytes().unwrap()).unwrap();
        let error = open.find(&photo_of(&art(1)), &FindParams::default()).unwrap_err();
        assert!(error.to_string().contains("overwritten while in use"), "{error}");
        assert_eq!(ids_in(&live.current(), &photo_of(&art(10))), ["10"]);
    }
    let live = LiveIndex::open(&path).unwrap();
    add(&path, 30).unwrap();
    assert_eq!(ids_in(&live.current(), &photo_of(&art(30))), ["30"]);
}

fn sample(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)
}

#[test]
fn an_index_in_format_1_takes_changes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vote");
    fs::write(&path, fs::read(sample("index-1.vote")).unwrap()).unwrap();
    add(&path, 10).unwrap();
    Index::update(&path, |index| index.remove(&["7"])).unwrap();
    assert!(holds(&path, b"Volume 2") && !holds(&path, b"Volume 7") && !holds(&path, b"Volume 4"));
    let index = Index::open(&path).unwrap();
    for seed in [2, 9, 10] {
        assert_eq!(ids_in(&index, &photo_of(&art(seed))), [seed.to_string()]);
    }
}

/// The file has the demo gallery's crab, petra and colosseum, of which petra was then removed.
#[test]
fn an_index_in_format_2_still_opens_whole() {
    let index = Index::open(sample("index-2.vote")).unwrap();
    index.verify().unwrap();
    let sources: Vec<_> = index
        .entries()
        .unwrap()
        .into_iter()
        .map(|entry| entry.label.source.unwrap().name)
        .collect();
    assert_eq!(sources, ["colosseum.jpg", "crab.jpg"]);
    let mut both = Index::open(sample("index-2.vote")).unwrap();
    let again = (vote_recognize::Label::new("again"), index.references(&[1]).unwrap().remove(0));
    both.add(vec![again]).unwrap();
    assert_eq!(both.twins(Default::default()).unwrap(), [["again", "crab"]]);
}

/// The file was saved by the first release: covers 0 to 8, then 9 added and 4 removed.
#[test]
fn an_index_in_format_1_still_answers() {
    let path = sample("index-1.vote");
    assert_eq!(listed(&path), ["0", "1", "2", "3", "5", "6", "7", "8", "9"]);
    let index = Index::open(&path).unwrap();
    index.verify().unwrap();
    assert_eq!(ids_in(&index, &photo_of(&art(4))), [""; 0]);
    for seed in [2, 9] {
        let found = &index.find(&photo_of(&art(seed)), &FindParams::default()).unwrap()[0];
        assert_eq!(
            (&found.label.id, &found.label.meta["title"]),
            (&seed.to_string(), &format!("Volume {seed}"))
        );
        assert!((found.corners[0][0] - 189.5).hypot(found.corners[0][1] - 39.3) < 2.0, "{found:?}");
    }
}

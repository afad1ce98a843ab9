//! Random upkeep of two folders, beside a model of which object each file shows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use twox_hash::XxHash3_64;
use vote_core::Stream;
use vote_jobs::Watch;
use vote_jobs::recognize::{self, Gallery, Index, SyncParams};
use vote_jobs::table::{Table, TableOptions};

/// The folder, and the name there.
type Place = (usize, String);

struct Object {
    id: String,
    title: String,
    /// The folders in which a sync last saw it.
    seen_in: BTreeSet<usize>,
}

struct World {
    home: tempfile::TempDir,
    folders: [PathBuf; 2],
    /// The object that each file shows.
    files: BTreeMap<Place, usize>,
    /// Those that the index should have.
    objects: BTreeMap<usize, Object>,
    /// The object of all contents that there have been.
    shown_by: BTreeMap<u64, usize>,
    index: Index,
    stream: Stream,
    serial: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let home = tempfile::tempdir().unwrap();
        let folders = ["a", "b"].map(|name| home.path().join(name));
        folders.iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let (files, objects, shown_by) = Default::default();
        let (index, stream) = (Index::new(Default::default()).unwrap(), Stream::new(seed, 0));
        let mut world = Self { home, folders, files, objects, shown_by, index, stream, serial: 0 };
        for folder in [0, 0, 0, 0, 1, 1] {
            world.add(folder);
        }
        world
    }

    fn next(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn path(&self, (folder, name): &Place) -> PathBuf {
        self.folders[*folder].join(name)
    }

    /// All files have one size and one time, so that neither tells them apart.
    fn paint(&mut self, place: Place, object: usize) {
        let shades = Vec::from_iter((0..256).map(|_| self.stream.below(256) as u8));
        let pixels = (0..96 * 96).map(|at| shades[at / 96 / 6 * 16 + at % 96 / 6]);
        let bytes = Vec::from_iter(b"P5 96 96 255\n".iter().copied().chain(pixels));
        self.shown_by.insert(XxHash3_64::oneshot(&bytes), object);
        fs::write(self.path(&place), bytes).unwrap();
        let file = File::options().write(true).open(self.path(&place)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(1_000_000_000)).unwrap();
        self.files.insert(place, object);
    }

    fn add(&mut self, folder: usize) {
        let object = self.next();
        self.paint((folder, format!("{object}.pgm")), object);
        self.sync(folder, true);
    }

    fn rename(&mut self, from: &Place, to: Place) {
        fs::rename(self.path(from), self.path(&to)).unwrap();
        let object = self.files.remove(from).unwrap();
        self.files.insert(to, object);
    }

    fn shuffled(&mut self, folder: usize) -> Vec<Place> {
        let mut places = Vec::from_iter(self.files.keys().filter(|at| at.0 == folder).cloned());
        self.stream.shuffle(&mut places);
        places
    }

    /// Each of `places` takes the name of the one before it.
    fn rotate(&mut self, places: &[Place]) {
        let spare = (places[0].0, "spare".to_owned());
        self.rename(&places[0], spare.clone());
        places.windows(2).for_each(|pair| self.rename(&pair[1], pair[0].clone()));
        self.rename(&spare, places[places.len() - 1].clone());
    }

    fn copies_of(&self, object: usize) -> usize {
        self.files.values().filter(|&&shown| shown == object).count()
    }

    fn step(&mut self) {
        let folder = self.stream.below(2);
        let places = self.shuffled(folder);
        let (first, object) = (places[0].clone(), self.files[&places[0]]);
        let is_only_here = self.copies_of(object) == 1 && self.objects[&object].seen_in.len() == 1;
        let is_in_the_other = self.files.iter().any(|(at, &it)| at.0 != folder && it == object);
        let mut has_table = false;
        match self.stream.below(10) {
            0 => self.rotate(&places[..places.len().min(2)]),
            1 => self.rotate(&places),
            // Renumbering writes over the first.
            2 if places.len() > 1 => {
                places.windows(2).for_each(|pair| self.rename(&pair[1], pair[0].clone()));
            }
            3 if is_only_here => {
                let (stem, old) = first.1.split_once('.').unwrap();
                let name = format!("{stem}.{}", if old == "pgm" { "pnm" } else { "pgm" });
                self.rename(&first, (folder, name.clone()));
                self.paint((folder, name), object);
            }
            4 if is_only_here => self.paint(first, object),
            5 if !is_in_the_other => {
                let copy = (1 - folder, format!("{}.pgm", self.next()));
                fs::copy(self.path(&first), self.path(&copy)).unwrap();
                self.files.insert(copy, object);
                return self.sync(1 - folder, false);
            }
            6 if is_only_here => {
                let other = self.files[&places[places.len() - 1]];
                if self.objects[&other].seen_in.len() == 1 {
                    let [own, theirs] = [object, other].map(|it| self.objects[&it].id.clone());
                    self.objects.get_mut(&object).unwrap().id = theirs;
                    self.objects.get_mut(&other).unwrap().id = own;
                }
                has_table = true;
            }
            7 => {
                let name = format!("moved-{}", self.next());
                let moved = self.home.path().join(name);
                // Where folders have no time of birth, a move cannot be told from a copy.
                if self.folders[folder].metadata().unwrap().created().is_ok() {
                    fs::rename(&self.folders[folder], &moved).unwrap();
                    self.folders[folder] = moved;
                }
            }
            8 if places.len() > 1 => {
                fs::remove_file(self.path(&first)).unwrap();
                self.files.remove(&first);
            }
            _ => return self.add(folder),
        }
        self.sync(folder, has_table);
    }

    fn table_for(&self, folder: usize) -> Table {
        let rows = self.files.iter().filter(|(at, _)| at.0 == folder).map(|((_, name), object)| {
            let Object { id, title, .. } = &self.objects[object];
            format!("{name},{id},{title}\n")
        });
        let path = self.home.path().join("meta.csv");
        fs::write(&path, String::from("file,id,title\n") + &String::from_iter(rows)).unwrap();
        Table::read(path, &TableOptions { header: Some(true), ..Default::default() }).unwrap()
    }

    fn sync(&mut self, folder: usize, has_table: bool) {
        self.objects.values_mut().for_each(|object| _ = object.seen_in.remove(&folder));
        for (_, &number) in self.files.iter().filter(|(at, _)| at.0 == folder) {
            let (id, title) = (format!("sku-{number}"), format!("Title {number}"));
            let new = Object { id, title, seen_in: BTreeSet::new() };
            self.objects.entry(number).or_insert(new).seen_in.insert(folder);
        }
        self.objects.retain(|_, object| !object.seen_in.is_empty());

        let (table, watch) = (has_table.then(|| self.table_for(folder)), Watch::default());
        let gallery = Gallery::list(&[&self.folders[folder]], table.as_ref(), watch).unwrap();
        let mut sync = |dry_run| {
            let params = SyncParams { dry_run, prune: false };
            recognize::sync_with(&gallery, &mut self.index, &params, watch).unwrap()
        };
        assert_eq!(sync(true), sync(false));
        let again = sync(true).change;
        assert_eq!(again.added + again.replaced + again.relabelled + again.removed, 0);

        let labels = self.index.entries().unwrap().into_iter().map(|entry| entry.label);
        let mut indexed = Vec::from_iter(labels.map(|label| {
            (self.shown_by[&label.source.unwrap().hash], label.id, label.meta["title"].clone())
        }));
        indexed.sort();
        let expected =
            self.objects.iter().map(|(&it, own)| (it, own.id.clone(), own.title.clone()));
        assert_eq!(indexed, Vec::from_iter(expected));
    }
}

#[test]
fn every_picture_keeps_its_own_id_and_title_for_as_long_as_a_folder_has_it() {
    for seed in 0..12 {
        let mut world = World::new(seed);
        (0..40).for_each(|_| world.step());
    }
}

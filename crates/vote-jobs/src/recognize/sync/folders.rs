//! What a sync can see of the folders that an index's pictures came from.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use vote_recognize::Source;

use crate::recognize::Gallery;
use crate::recognize::gallery::Member;
use crate::recognize::origin::{Marks, sighting};

/// The folders of a gallery, those within them, and those around them.
pub(super) struct Folders {
    by_path: HashMap<u64, PathBuf>,
    by_identity: HashMap<u64, PathBuf>,
    /// Those whose marks mislead: each is at another path, or is not in sight.
    exceptions: HashMap<Marks, Option<PathBuf>>,
    /// Those of which every file was read.
    whole: Vec<PathBuf>,
    /// Whether everything that was given was read.
    pub(super) are_all_read: bool,
}

impl Folders {
    pub(super) fn of(gallery: &Gallery) -> Self {
        let places: Vec<PathBuf> =
            gallery.members.iter().filter_map(|member| place_of(member, gallery)).collect();
        let parents: HashSet<&Path> = places.iter().filter_map(|place| place.parent()).collect();
        let all: HashSet<&Path> = parents.into_iter().flat_map(Path::ancestors).collect();
        let (mut by_path, mut by_identity) = (HashMap::new(), HashMap::new());
        // A folder that a link leads to has two paths, and the last counts.
        let mut all = Vec::from_iter(all);
        all.sort_unstable();
        for folder in all {
            let Marks { path, identity } = Marks::of(folder);
            by_path.insert(path, folder.to_owned());
            by_identity.insert(identity, folder.to_owned());
        }
        by_identity.remove(&0);
        let whole = gallery.roots.iter().filter(|root| root.is_folder && root.is_whole);
        let whole = whole.map(|root| root.folder.clone()).collect();
        let are_all_read = gallery.roots.iter().all(|root| root.is_whole);
        Self { by_path, by_identity, exceptions: HashMap::new(), whole, are_all_read }
    }

    /// Notes that the file at `place` could not be read. It may be any picture, renamed.
    pub(super) fn doubt(&mut self, place: Option<&Path>) {
        self.whole.retain(|folder| !place.is_some_and(|place| place.starts_with(folder)));
        self.are_all_read = false;
    }

    /// Where the file of `source` would be now, if its folder is in sight.
    pub(super) fn place(&self, source: &Source) -> Option<PathBuf> {
        Some(self.folder(sighting(source).into())?.join(&source.name))
    }

    /// Whether all that is at or below `place` has been read.
    pub(super) fn covers(&self, place: &Path) -> bool {
        self.whole.iter().any(|folder| place.starts_with(folder))
    }

    pub(super) fn covers_folder(&self, marks: Marks) -> bool {
        self.folder(marks).is_some_and(|folder| self.covers(folder))
    }

    /// A folder is itself wherever it has been moved. Failing that, it is what is at its path.
    pub(super) fn folder(&self, marks: Marks) -> Option<&PathBuf> {
        let usual = || self.by_identity.get(&marks.identity).or(self.by_path.get(&marks.path));
        self.exceptions.get(&marks).map_or_else(usual, Option::as_ref)
    }

    /// Whether another folder than the one with `marks` is now at its path, as after a copy.
    pub(super) fn has_successor(&self, marks: Marks) -> bool {
        let is_itself = marks.identity == 0 || self.by_identity.contains_key(&marks.identity);
        !is_itself && self.by_path.contains_key(&marks.path)
    }

    /// Says where the folder with `marks` is, or that it is not in sight.
    pub(super) fn correct(&mut self, marks: Marks, folder: Option<PathBuf>) {
        self.exceptions.insert(marks, folder);
    }
}

/// The full path of `member`, as [`Folders::place`] would give it.
pub(super) fn place_of(member: &Member, gallery: &Gallery) -> Option<PathBuf> {
    Some(gallery.roots[member.root?].folder.join(&member.label.source.as_ref()?.name))
}

//! Which picture each file is. Contents decide first, and then names.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use vote_recognize::Label;

use super::folders::Folders;
use super::sides::{File, Picture};

pub(super) struct Pairs {
    /// For each file, the position of its picture.
    pub(super) picture_of: Vec<Option<usize>>,
    /// The pictures that no file is.
    pub(super) left: Vec<usize>,
}

/// `is_doomed` says which pictures would be removed for want of a file.
pub(super) fn pair(
    files: &[File],
    pictures: &[Picture],
    folders: &Folders,
    is_doomed: impl Fn(&Picture) -> bool,
) -> Pairs {
    let listed: HashSet<&Path> = files.iter().filter_map(|file| file.place.as_deref()).collect();
    let is_listed =
        |picture: &Picture| picture.place.as_deref().is_some_and(|at| listed.contains(at));
    let is_here = |&at: &usize| pictures[at].is_covered(folders) || is_listed(&pictures[at]);
    let (mut here, mut elsewhere): (Vec<usize>, Vec<usize>) =
        (0..pictures.len()).partition(is_here);

    let mut pairing = Pairing { files, pictures, picture_of: vec![None; files.len()] };
    pairing.by_contents(&mut here, ANY);
    // A table that gives a copy from another folder an id of its own means another object.
    pairing.by(&mut elsewhere, ANY, |side| Some((side.hash?, &side.label.id)));
    pairing.by_contents(&mut elsewhere, |file| !file.member.has_id);
    pairing.by(&mut here, ANY, |side| side.place);
    pairing.by(&mut here, ANY, |side| Some(side.place?.with_extension("")));

    // An id is all that is known of a picture from format 1, and of a file that has no source.
    let files_have_sources = files.iter().all(|file| file.label().source.is_some());
    let has_only_an_id = |picture: &Picture| {
        picture.source().is_none() && (picture.is_outdated || !files_have_sources)
    };
    let yields = |&at: &usize| has_only_an_id(&pictures[at]) || is_doomed(&pictures[at]);
    let (mut yielding, mut left): (Vec<usize>, Vec<usize>) =
        here.into_iter().chain(elsewhere).partition(yields);
    pairing.by(&mut yielding, ANY, |side| Some(&side.label.id));
    left.extend(yielding);
    left.sort_unstable();
    Pairs { picture_of: pairing.picture_of, left }
}

/// Which files may be paired.
type Filter = fn(&File) -> bool;
const ANY: Filter = |_| true;

/// What a file and a picture can have in common.
struct Side<'a> {
    hash: Option<u64>,
    place: Option<&'a Path>,
    label: &'a Label,
}

struct Pairing<'a> {
    files: &'a [File<'a>],
    pictures: &'a [Picture],
    picture_of: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    /// Among equal contents, those that have most else in common go together.
    fn by_contents(&mut self, free: &mut Vec<usize>, filter: Filter) {
        self.by(free, filter, |side| Some((side.hash?, side.place?, &side.label.id)));
        self.by(free, filter, |side| Some((side.hash?, &side.label.id)));
        self.by(free, filter, |side| side.hash.zip(side.place));
        self.by(free, filter, |side| Some((side.hash?, &side.label.source.as_ref()?.name)));
        self.by(free, filter, |side| Some((side.hash?, side.label.source.as_ref()?.modified)));
        self.by(free, filter, |side| side.hash);
    }

    /// Pairs files with those of the `free` pictures that have the same `key`, in their order.
    fn by<K: Hash + Eq>(
        &mut self,
        free: &mut Vec<usize>,
        filter: Filter,
        key: impl Fn(Side<'a>) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for (position, file) in self.files.iter().enumerate().rev() {
            let side = Side { hash: file.hash, place: file.place.as_deref(), label: file.label() };
            let is_eligible = self.picture_of[position].is_none() && filter(file);
            if let Some(key) = is_eligible.then(|| key(side)).flatten() {
                waiting.entry(key).or_default().push(position);
            }
        }
        free.retain(|&position| {
            let picture @ Picture { label, place, .. } = &self.pictures[position];
            let side = Side { hash: picture.hash(), place: place.as_deref(), label };
            let file = key(side).and_then(|key| waiting.get_mut(&key)?.pop());
            file.inspect(|&file| self.picture_of[file] = Some(position)).is_none()
        });
    }
}

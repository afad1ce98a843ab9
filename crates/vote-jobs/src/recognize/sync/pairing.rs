//! Which picture each file is. Contents decide first, and then names.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use vote_recognize::{Label, Sighting};

use super::folders::Folders;
use super::sides::{File, Picture};

/// What a file is, by a picture's position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    New,
    Picture(usize),
    /// Another of the given folders has the picture's own file.
    Copy(usize),
}

/// The role of each file, and the pictures that no file is. `is_doomed` says which pictures would be
/// removed for want of a file.
pub(super) fn pair(
    files: &[File],
    pictures: &[Picture],
    folders: &Folders,
    is_doomed: impl Fn(&Picture) -> bool,
) -> (Vec<Role>, Vec<usize>) {
    let listed: HashSet<&Path> = files.iter().filter_map(|file| file.place.as_deref()).collect();
    let is_listed =
        |picture: &Picture| picture.place.as_deref().is_some_and(|at| listed.contains(at));
    let is_here = |&at: &usize| pictures[at].is_covered(folders) || is_listed(&pictures[at]);
    let (mut here, mut elsewhere): (Vec<usize>, Vec<usize>) =
        (0..pictures.len()).partition(is_here);

    let mut pairing = Pairing { files, pictures, roles: vec![Role::New; files.len()] };
    pairing.by_contents(&mut here, ANY);
    // A table that gives a copy from another folder an id of its own means another object.
    pairing.by(&mut elsewhere, ANY, Side::contents_and_id);
    pairing.by_contents(&mut elsewhere, |file| !file.member.has_id);
    pairing.find_copies();

    pairing.by(&mut here, ANY, |side| side.place);
    pairing.by(&mut here, ANY, |side| Some(side.place?.with_extension("")));
    let mut left = [here, elsewhere].concat();
    pairing.by_name_of_copy(&mut left, folders);

    // An id is all that is known of a picture from format 1, and of a file that has no source.
    let files_have_sources = files.iter().all(|file| file.label().source.is_some());
    let has_only_an_id = |picture: &Picture| {
        picture.source().is_none() && (picture.is_outdated || !files_have_sources)
    };
    let yields = |&at: &usize| has_only_an_id(&pictures[at]) || is_doomed(&pictures[at]);
    let (mut yielding, mut left): (Vec<usize>, Vec<usize>) = left.into_iter().partition(yields);
    pairing.by(&mut yielding, ANY, |side| Some(&side.label.id));
    left.extend(yielding);
    left.sort_unstable();
    (pairing.roles, left)
}

/// Which files may be paired.
type Filter = fn(&File) -> bool;
const ANY: Filter = |_| true;

/// What a file and a picture can have in common.
#[derive(Clone, Copy)]
struct Side<'a> {
    contents: Option<u64>,
    place: Option<&'a Path>,
    label: &'a Label,
}

impl<'a> Side<'a> {
    fn contents_and_id(self) -> Option<(u64, &'a str)> {
        Some((self.contents?, &self.label.id))
    }

    fn contents_and_name(self) -> Option<(u64, &'a str)> {
        Some((self.contents?, &self.label.source.as_ref()?.name))
    }

    fn contents_and_time(self) -> Option<(u64, u64)> {
        Some((self.contents?, self.label.source.as_ref()?.modified))
    }
}

struct Pairing<'a> {
    files: &'a [File<'a>],
    pictures: &'a [Picture],
    roles: Vec<Role>,
}

impl<'a> Pairing<'a> {
    /// Among equal contents, those that have most else in common go together.
    fn by_contents(&mut self, free: &mut Vec<usize>, filter: Filter) {
        self.by(free, filter, |side| side.contents_and_id().zip(side.place));
        self.by(free, filter, Side::contents_and_id);
        self.by(free, filter, |side| side.contents.zip(side.place));
        self.by(free, filter, Side::contents_and_name);
        self.by(free, filter, Side::contents_and_time);
        self.by(free, filter, |side| side.contents);
    }

    /// Within one folder, a second file with the same contents is a twin, as it is in a build.
    fn find_copies(&mut self) {
        let paired = self.files.iter().zip(&self.roles).filter_map(|(file, role)| match role {
            Role::Picture(position) => Some((file.hash?, (file, *position))),
            _ => None,
        });
        let originals: HashMap<u64, (&File, usize)> = paired.collect();
        for (file, role) in self.files.iter().zip(&mut self.roles) {
            let original = file.hash.and_then(|hash| originals.get(&hash));
            if let (Role::New, Some(&(original, position))) = (*role, original) {
                let is_other_object = file.member.has_id && file.label().id != original.label().id;
                if file.member.root != original.member.root && !is_other_object {
                    *role = Role::Copy(position);
                }
            }
        }
    }

    /// A file that has changed where a picture had a copy is that picture too.
    fn by_name_of_copy(&mut self, free: &mut Vec<usize>, folders: &Folders) {
        let key = |file: Sighting| Some((folders.folder(file.into())?, file.stem));
        let of_picture = |picture: &Picture| picture.copies().find_map(key);
        self.by_keys(free, |file| key(file.sighting()?), of_picture);
    }

    fn by<K: Hash + Eq>(
        &mut self,
        free: &mut Vec<usize>,
        filter: Filter,
        key: impl Fn(Side<'a>) -> Option<K>,
    ) {
        let of_file = |file: &'a File<'a>| {
            let place = file.place.as_deref();
            filter(file).then(|| key(Side { contents: file.hash, place, label: file.label() }))?
        };
        let of_picture = |picture: &'a Picture| {
            let (place, label) = (picture.place.as_deref(), &picture.label);
            key(Side { contents: picture.hash(), place, label })
        };
        self.by_keys(free, of_file, of_picture);
    }

    /// Pairs new files with those of the `free` pictures that have the same key, in their order.
    fn by_keys<K: Hash + Eq>(
        &mut self,
        free: &mut Vec<usize>,
        of_file: impl Fn(&'a File<'a>) -> Option<K>,
        of_picture: impl Fn(&'a Picture) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for file in (0..self.files.len()).rev().filter(|&file| self.roles[file] == Role::New) {
            if let Some(key) = of_file(&self.files[file]) {
                waiting.entry(key).or_default().push(file);
            }
        }
        free.retain(|&position| {
            let key = of_picture(&self.pictures[position]);
            let file = key.and_then(|key| waiting.get_mut(&key)?.pop());
            file.inspect(|&file| self.roles[file] = Role::Picture(position)).is_none()
        });
    }
}

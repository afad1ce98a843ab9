//! The label that each picture has after a sync.

use std::collections::{BTreeMap, HashMap, HashSet};

use vote_recognize::{Label, Sighting, Source};

use super::folders::Folders;
use super::ids::Successor;
use super::sides::Picture;

type Meta = BTreeMap<String, String>;

pub(super) struct Labeller<'a> {
    folders: &'a Folders,
    /// Whether copies in folders that were not read are forgotten.
    prunes: bool,
    /// What a table puts in place of an object's metadata. Its views that have no row follow.
    revised: HashMap<(&'a str, &'a Meta), &'a Meta>,
}

impl<'a> Labeller<'a> {
    pub(super) fn new(files: &[Successor<'a>], folders: &'a Folders, prunes: bool) -> Self {
        let revision = |&(file, was): &Successor<'a>| {
            let (old, new) = (&was?.label, file.label());
            let is_same_object = !file.member.has_id || new.id == old.id;
            let is_revised = file.member.has_meta && is_same_object;
            is_revised.then_some(((old.id.as_str(), &old.meta), &new.meta))
        };
        Self { folders, prunes, revised: files.iter().filter_map(revision).collect() }
    }

    /// What is not given now stays as it was. `copies` are those that were read now.
    pub(super) fn of_file(&self, (file, was): Successor, id: &str, copies: &[Sighting]) -> Label {
        let mut label = Label { id: id.to_owned(), ..file.label().clone() };
        if let Some(picture) = was.filter(|_| !file.member.has_meta) {
            label.meta = self.meta_of(picture);
        }
        let Some(source) = &mut label.source else { return label };
        source.hash = file.hash.unwrap_or(0);
        source.has_given_id |= was.and_then(Picture::source).is_some_and(|old| old.has_given_id);
        source.copies = copies.to_vec();
        if let Some(picture) = was.filter(|_| !self.prunes) {
            source.copies.extend(picture.unread_copies(self.folders));
            let left_behind = picture.unread_file(self.folders);
            source.copies.extend(left_behind.filter(|_| picture.place != file.place));
        }
        let mut galleries = HashSet::from([source.gallery]);
        source.copies.retain(|copy| galleries.insert(copy.gallery));
        source.copies.sort_by_key(|copy| copy.gallery);
        label
    }

    /// That of a picture that stays with no file, less the galleries that it is now known to be gone from.
    pub(super) fn of_kept(&self, picture: &Picture) -> Label {
        let source = picture.source().map(|source| {
            let source = Source { copies: picture.unread_copies(self.folders), ..source.clone() };
            match picture.unread_file(self.folders) {
                Some(_) => source,
                None => Source { gallery: 0, gallery_identity: 0, ..source },
            }
        });
        Label { id: picture.label.id.clone(), meta: self.meta_of(picture), source }
    }

    fn meta_of(&self, Picture { label, .. }: &Picture) -> Meta {
        let revised = self.revised.get(&(label.id.as_str(), &label.meta));
        revised.copied().unwrap_or(&label.meta).clone()
    }
}

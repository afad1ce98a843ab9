//! The two sides of a sync: the pictures that an index has, and the files that a gallery has.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vote_recognize::{Entry, Label, Source};

use super::folders::{Folders, Marks, marks, place_of};
use crate::recognize::Gallery;
use crate::recognize::gallery::Member;

/// A picture of the index.
pub(super) struct Picture {
    pub(super) label: Label,
    pub(super) is_outdated: bool,
    /// Where its file was, if that folder is in sight.
    pub(super) place: Option<PathBuf>,
}

impl Picture {
    pub(super) fn new(Entry { label, is_outdated, .. }: Entry, folders: &Folders) -> Self {
        let place = label.source.as_ref().and_then(|source| folders.place(source));
        Self { label, is_outdated, place }
    }

    pub(super) fn source(&self) -> Option<&Source> {
        self.label.source.as_ref()
    }

    pub(super) fn hash(&self) -> Option<u64> {
        self.source().map(|source| source.hash)
    }

    /// Whether the place of its file has been read.
    pub(super) fn is_covered(&self, folders: &Folders) -> bool {
        self.place.as_ref().is_some_and(|place| folders.covers(place))
    }

    /// The galleries besides its own that had it, and have not been read now.
    pub(super) fn unread_others(&self, folders: &Folders) -> Vec<Marks> {
        let others = self.source().into_iter().flat_map(|source| &source.other_galleries);
        others.copied().filter(|&marks| !folders.covers_folder(marks)).collect()
    }

    /// Its own gallery, if that may still have it and has not been read now.
    pub(super) fn unread_gallery(&self, folders: &Folders) -> Option<Marks> {
        let source = self.source().filter(|source| source.gallery != 0)?;
        (!self.is_covered(folders)).then(|| marks(source))
    }

    /// Whether every folder that ever had it has been read, now or since it went from there.
    pub(super) fn is_accounted_for(&self, folders: &Folders) -> bool {
        self.source().is_some()
            && self.unread_gallery(folders).is_none()
            && self.unread_others(folders).is_empty()
    }
}

/// A file of the gallery.
pub(super) struct File<'a> {
    pub(super) member: &'a Member,
    pub(super) place: Option<PathBuf>,
    /// Of its contents, once known. One that cannot be read has none.
    pub(super) hash: Option<u64>,
}

impl<'a> File<'a> {
    /// Those that have not been touched since they became `pictures` have their hashes already.
    pub(super) fn all_of(gallery: &'a Gallery, pictures: &[Picture]) -> Vec<Self> {
        let known: HashMap<&Path, &Source> = pictures
            .iter()
            .filter_map(|picture| picture.place.as_deref().zip(picture.source()))
            .collect();
        let state = |source: &Source| (source.bytes, source.modified, source.stamp);
        let file = |member: &'a Member| {
            let place = place_of(member, gallery);
            let now = member.label.source.as_ref().filter(|now| now.stamp != 0).map(state);
            let then = place.as_deref().and_then(|place| known.get(place));
            let hash = then.filter(|then| Some(state(then)) == now).map(|then| then.hash);
            Self { member, place, hash }
        };
        gallery.members.iter().map(file).collect()
    }

    pub(super) fn label(&self) -> &'a Label {
        &self.member.label
    }
}

//! The two sides of a sync: the pictures that an index has, and the files that a gallery has.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vote_recognize::{Entry, Label, Sighting, Source};

use super::folders::{Folders, place_of};
use crate::recognize::Gallery;
use crate::recognize::gallery::Member;
use crate::recognize::origin::sighting;

/// A picture of the index.
pub(super) struct Picture {
    pub(super) label: Label,
    pub(super) is_outdated: bool,
    /// Where its file was, if that folder is in sight.
    pub(super) place: Option<PathBuf>,
}

impl Picture {
    pub(super) fn new(Entry { label, is_outdated, .. }: Entry, folders: &Folders) -> Self {
        let mut picture = Self { label, is_outdated, place: None };
        picture.locate(folders);
        picture
    }

    pub(super) fn locate(&mut self, folders: &Folders) {
        self.place = self.source().and_then(|source| folders.place(source));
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

    pub(super) fn copies(&self) -> impl Iterator<Item = Sighting> {
        self.source().into_iter().flat_map(|source| source.copies.iter().copied())
    }

    /// Those in galleries that have not been read now.
    pub(super) fn unread_copies(&self, folders: &Folders) -> Vec<Sighting> {
        self.copies().filter(|&copy| !folders.covers_folder(copy.into())).collect()
    }

    /// Its own file, if that may still be there and has not been read now.
    pub(super) fn unread_file(&self, folders: &Folders) -> Option<Sighting> {
        let source = self.source().filter(|source| source.gallery != 0)?;
        (!self.is_covered(folders)).then(|| sighting(source))
    }

    /// Whether every folder that ever had it has been read, now or since it went from there.
    pub(super) fn is_accounted_for(&self, folders: &Folders) -> bool {
        self.source().is_some()
            && self.unread_file(folders).is_none()
            && self.unread_copies(folders).is_empty()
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

    pub(super) fn sighting(&self) -> Option<Sighting> {
        self.label().source.as_ref().map(sighting)
    }
}

//! Telling by their contents whether one folder has taken another's place.

use std::collections::{HashMap, HashSet};

use super::folders::Folders;
use super::sides::{File, Picture};
use crate::recognize::Gallery;
use crate::recognize::origin::{Marks, sighting};

/// A new folder at an old one's path is that one only if it has one of its pictures. When the gallery
/// `is_all_there_is`, so is a folder at any path that has one under the same name.
pub(super) fn recognise(
    folders: &mut Folders,
    pictures: &mut [Picture],
    files: &[File],
    gallery: &Gallery,
    is_all_there_is: bool,
) {
    let present: HashSet<u64> = files.iter().filter_map(|file| file.hash).collect();
    let root_with: HashMap<(u64, &str), usize> = files
        .iter()
        .filter_map(|file| {
            Some(((file.hash?, file.label().source.as_ref()?.name.as_str()), file.member.root?))
        })
        .collect();
    let sources = || {
        let sources = pictures.iter().filter_map(Picture::source);
        sources.map(|source| (Marks::from(sighting(source)), source))
    };
    let succeeded = Vec::from_iter(sources().filter(|&(marks, _)| folders.has_successor(marks)));
    let carried_on = succeeded.iter().filter(|(_, source)| present.contains(&source.hash));
    let carried_on: HashSet<u64> = carried_on.map(|(marks, _)| marks.path).collect();
    for (marks, _) in succeeded.into_iter().filter(|(marks, _)| !carried_on.contains(&marks.path)) {
        folders.correct(marks, None);
    }
    for (marks, source) in sources().filter(|(marks, _)| is_all_there_is && marks.path != 0) {
        let root = root_with.get(&(source.hash, source.name.as_str()));
        if let (None, Some(&root)) = (folders.folder(marks), root) {
            folders.correct(marks, Some(gallery.roots[root].folder.clone()));
        }
    }
    pictures.iter_mut().for_each(|picture| picture.locate(folders));
}

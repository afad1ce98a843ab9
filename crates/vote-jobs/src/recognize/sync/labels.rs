//! The label that each picture has after a sync.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use vote_recognize::{Label, Source};

use super::folders::Folders;
use super::sides::{File, Picture};

/// The id of each file, given the picture that it `was` and the pictures that are `kept` with no file.
/// A new file has none if its name is another picture's id: only a table makes views of one object.
pub(super) fn ids<'a>(
    files: &'a [File],
    was: &[Option<&'a Picture>],
    kept: &[&'a Picture],
) -> Vec<Option<&'a str>> {
    let mut views: HashMap<&str, usize> = HashMap::new();
    for picture in was.iter().flatten().chain(kept) {
        *views.entry(&picture.label.id).or_default() += 1;
    }
    let mut ids = Vec::with_capacity(files.len());
    let mut settled: Vec<&str> = kept.iter().map(|picture| picture.label.id.as_str()).collect();
    // The files that would take their names as ids.
    let mut hopeful: HashMap<&str, usize> = HashMap::new();
    for (position, (file, was)) in files.iter().zip(was).enumerate() {
        let own = file.label().id.as_str();
        let is_only_view = |picture: &Picture| views[picture.label.id.as_str()] == 1;
        let staying =
            was.filter(|picture| !(is_renamed_as(file, picture) && is_only_view(picture)));
        let id = match staying {
            Some(picture) if !file.member.has_id => picture.label.id.as_str(),
            _ => own,
        };
        match file.member.has_id || staying.is_some() {
            true => settled.push(id),
            false => drop(hopeful.insert(id, position)),
        }
        ids.push(Some(id));
    }
    // One that cannot have its new name keeps its old id, which may in turn be another's new name.
    while let Some(taken) = settled.pop() {
        if let Some(position) = hopeful.remove(taken) {
            ids[position] = was[position].map(|picture| picture.label.id.as_str());
            settled.extend(ids[position]);
        }
    }
    ids
}

/// Whether `picture` has its file's name as its id, and that file has become `file`.
fn is_renamed_as(file: &File, picture: &Picture) -> bool {
    let is_named_by_file = picture.source().is_some_and(|source| {
        let stem = Path::new(&source.name).with_extension("");
        !source.has_given_id && stem == Path::new(&picture.label.id)
    });
    let has_moved = picture.place.is_some() && picture.place != file.place;
    is_named_by_file && has_moved && file.hash.is_some()
}

/// What is not given now stays as it `was`. With no `folders`, other galleries are forgotten.
pub(super) fn of_file(
    file: &File,
    id: &str,
    was: Option<&Picture>,
    folders: Option<&Folders>,
) -> Label {
    let mut label = Label { id: id.to_owned(), ..file.label().clone() };
    if let Some(picture) = was.filter(|_| !file.member.has_meta) {
        label.meta = picture.label.meta.clone();
    }
    let Some(source) = &mut label.source else { return label };
    source.hash = file.hash.unwrap_or(0);
    source.has_given_id |= was.and_then(Picture::source).is_some_and(|old| old.has_given_id);
    if let Some((picture, folders)) = was.zip(folders) {
        let left_behind = picture.unread_gallery(folders).filter(|_| picture.place != file.place);
        let mut seen = HashSet::from([source.gallery]);
        let others = picture.unread_others(folders).into_iter().chain(left_behind);
        source.other_galleries = others.filter(|&[hash, _]| seen.insert(hash)).collect();
    }
    label
}

/// That of a picture that stays with no file, less the galleries that it is now known to be gone from.
pub(super) fn of_kept(picture: &Picture, folders: &Folders) -> Label {
    let source = picture.source().map(|source| {
        let [gallery, gallery_identity] = picture.unread_gallery(folders).unwrap_or_default();
        let other_galleries = picture.unread_others(folders);
        Source { gallery, gallery_identity, other_galleries, ..source.clone() }
    });
    Label { source, ..picture.label.clone() }
}

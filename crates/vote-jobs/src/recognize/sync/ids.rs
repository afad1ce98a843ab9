//! The id of each file after a sync. A name alone never makes two pictures views of one object.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::folders::Folders;
use super::sides::{File, Picture};

/// A file, and the picture that it was.
pub(super) type Successor<'a> = (&'a File<'a>, Option<&'a Picture>);

enum Claim<'a> {
    /// The id is given, or stays.
    Firm(&'a str),
    /// The file's name, if that is free. Otherwise the id that it had, if any.
    Name { wanted: &'a str, otherwise: Option<&'a str> },
}

/// None for a new file whose name is taken. The pictures that are `kept` have no file.
pub(super) fn assign<'a>(
    files: &[Successor<'a>],
    kept: &[&'a Picture],
    folders: &Folders,
) -> Vec<Option<&'a str>> {
    let mut views: HashMap<&str, usize> = HashMap::new();
    for picture in files.iter().filter_map(|(_, was)| *was).chain(kept.iter().copied()) {
        *views.entry(&picture.label.id).or_default() += 1;
    }
    let claim = |&(file, was): &Successor<'a>| {
        let (wanted, old) = (file.label().id.as_str(), was.map(|was| was.label.id.as_str()));
        let is_renamed = was.is_some_and(|was| is_named_by_a_moved_file(was, file, folders));
        match old {
            _ if file.member.has_id => Claim::Firm(wanted),
            Some(old) if !is_renamed || views[old] > 1 => Claim::Firm(old),
            otherwise => Claim::Name { wanted, otherwise },
        }
    };
    let claims = Vec::from_iter(files.iter().map(claim));
    settle(&claims, kept.iter().map(|picture| picture.label.id.as_str()).collect())
}

/// Whether `picture` has its file's name as its id, and that file has become `file`.
fn is_named_by_a_moved_file(picture: &Picture, file: &File, folders: &Folders) -> bool {
    let is_named_by_file = picture.source().is_some_and(|source| {
        let stem = Path::new(&source.name).with_extension("");
        !source.has_given_id && stem == Path::new(&picture.label.id)
    });
    is_named_by_file && picture.is_covered(folders) && picture.place != file.place
}

/// One that cannot have its new name keeps its old id, which may in turn be another's new name.
fn settle<'a>(claims: &[Claim<'a>], mut taken: Vec<&'a str>) -> Vec<Option<&'a str>> {
    let (mut ids, mut wanted_by) = (Vec::with_capacity(claims.len()), HashMap::new());
    let mut asked_for = HashSet::new();
    for (position, claim) in claims.iter().enumerate() {
        ids.push(match *claim {
            Claim::Name { wanted, otherwise } if asked_for.insert(wanted) => {
                wanted_by.insert(wanted, (position, otherwise));
                Some(wanted)
            }
            Claim::Name { otherwise, .. } => otherwise.inspect(|id| taken.push(id)),
            Claim::Firm(id) => Some(id).inspect(|id| taken.push(id)),
        });
    }
    while let Some(id) = taken.pop() {
        if let Some((position, otherwise)) = wanted_by.remove(id) {
            ids[position] = otherwise;
            taken.extend(otherwise);
        }
    }
    ids
}

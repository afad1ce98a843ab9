//! Making an index follow its folders.
//!
//! A file is the picture that has its contents or, failing that, the one that had its name. A picture
//! that no file is, is removed only when every folder that had it has been read without it.

mod folders;
mod ids;
mod labels;
mod pairing;
mod report;
mod revision;
mod sides;
mod successors;

use std::collections::HashMap;

use vote_recognize::{Index, Label, Sighting};

use super::gallery::Member;
use super::{Change, Gallery, GalleryError};
use crate::batch::{self, Failure};
use crate::{Error, Notice, Progress, Watch};
use folders::Folders;
use labels::Labeller;
use pairing::Role;
pub use report::{Action, Step, Synced};
use revision::Revision;
use sides::{File, Picture};

/// How to sync.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SyncParams {
    /// Takes the gallery for all there is, and so removes the pictures from elsewhere too.
    pub prune: bool,
    /// Leaves the index as it is.
    pub dry_run: bool,
}

/// Brings `index` up to date with the added, changed, renamed and deleted files of `gallery`, and with
/// its metadata. Only new contents are described, and those that an earlier release described.
///
/// Pictures from other folders stay. So does all that came from a folder that could not be wholly read.
pub fn sync(gallery: &Gallery, index: &mut Index, watch: Watch) -> Result<Change, Error> {
    Ok(sync_with(gallery, index, &SyncParams::default(), watch)?.change)
}

/// The same with settings, and with what became of each picture.
pub fn sync_with(
    gallery: &Gallery,
    index: &mut Index,
    params: &SyncParams,
    watch: Watch,
) -> Result<Synced, Error> {
    let mut folders = Folders::of(gallery);
    let mut pictures: Vec<Picture> =
        index.entries()?.into_iter().map(|entry| Picture::new(entry, &folders)).collect();
    let mut files = File::all_of(gallery, &pictures);
    hash_touched(&mut files, watch)?;
    for unreadable in files.iter().filter(|file| file.hash.is_none()) {
        folders.doubt(unreadable.place.as_deref());
    }
    let prunes = params.prune && folders.are_all_read;
    successors::recognise(&mut folders, &mut pictures, &files, gallery, prunes);

    let mut revision = Revision::of(&pictures, index);
    let fresh = plan(&files, &pictures, &folders, prunes, &mut revision, watch)?;
    describe(&fresh, index, &mut revision, watch)?;

    let synced = Synced::new(std::mem::take(&mut revision.steps), index.len());
    if !params.dry_run {
        revision.apply(index, watch.progress)?;
    }
    Ok(synced)
}

/// Puts in `revision` all that needs no describing, and returns the files that do.
fn plan<'a>(
    files: &[File<'a>],
    pictures: &[Picture],
    folders: &Folders,
    prunes: bool,
    revision: &mut Revision,
    watch: Watch,
) -> Result<Vec<Fresh<'a>>, Error> {
    let is_doomed = |picture: &Picture| prunes || picture.is_accounted_for(folders);
    let (roles, left) = pairing::pair(files, pictures, folders, is_doomed);
    let (doomed, kept): (Vec<usize>, Vec<usize>) =
        left.into_iter().partition(|&position| is_doomed(&pictures[position]));
    let mut copies: HashMap<usize, Vec<Sighting>> = HashMap::new();
    let mut originals = Vec::new();
    for (file, role) in files.iter().zip(roles) {
        match role {
            Role::New => originals.push((file, None)),
            Role::Picture(position) => originals.push((file, Some(position))),
            Role::Copy(position) => copies.entry(position).or_default().extend(file.sighting()),
        }
    }
    let picture = |position: usize| &pictures[position];
    let successors = Vec::from_iter(originals.iter().map(|&(file, was)| (file, was.map(picture))));
    let ids = ids::assign(&successors, &Vec::from_iter(kept.iter().copied().map(picture)), folders);
    let labeller = Labeller::new(&successors, folders, prunes);

    doomed.into_iter().for_each(|position| revision.remove(position));
    kept.into_iter().for_each(|at| revision.keep(at, labeller.of_kept(picture(at))));
    let mut fresh = Vec::new();
    for (&(file, position), id) in originals.iter().zip(ids) {
        let Some(id) = id else {
            let why = GalleryError::IdOfAnother { id: file.label().id.clone() }.into();
            watch.tell(Notice::LeftOut { path: file.member.path.clone(), why })?;
            continue;
        };
        let was = position.map(picture);
        let copies = position.and_then(|at| copies.get(&at)).map_or(&[][..], Vec::as_slice);
        let label = labeller.of_file((file, was), id, copies);
        let is_described = was.is_some_and(|was| was.hash() == file.hash && !was.is_outdated);
        match (position, file.hash) {
            (Some(position), None) => revision.keep_contents(position, label),
            (None, None) => (),
            (Some(position), Some(_)) if is_described => revision.relabel(position, label),
            (position, Some(_)) => fresh.push((file.member, position, label)),
        }
    }
    Ok(fresh)
}

/// Reads the files that may have changed.
fn hash_touched(files: &mut [File], watch: Watch) -> Result<(), Error> {
    let touched: Vec<(usize, &Member)> = files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.hash.is_none())
        .map(|(at, file)| (at, file.member))
        .collect();
    let read = |(_, member): &(usize, &Member), _: Progress| {
        Ok(member.read().map(|(_, label)| label.source.unwrap_or_default().hash))
    };
    run_on_any("comparing", &touched, watch, read, |&(position, _), hash| match hash {
        Ok(hash) => {
            files[position].hash = Some(hash);
            Ok(())
        }
        Err(error) => watch.tell(Notice::Unreadable(error)),
    })
}

/// A file with new contents, the position of the picture that it was, and its label.
type Fresh<'a> = (&'a Member, Option<usize>, Label);

/// Where a file cannot be described, the picture that it was stays.
fn describe(
    fresh: &[Fresh],
    index: &Index,
    revision: &mut Revision,
    watch: Watch,
) -> Result<(), Error> {
    let work = |(member, ..): &Fresh, _: Progress| {
        Ok(member.read().and_then(|(bytes, _)| member.describe(bytes, index, watch)))
    };
    run_on_any("describing", fresh, watch, work, |(member, position, label), described| {
        match described {
            Ok(Ok(reference)) => return revision.put(*position, label.clone(), reference),
            Ok(Err(why)) => member.leave_out(why, watch)?,
            Err(error) => watch.tell(Notice::Unreadable(error))?,
        }
        position.iter().for_each(|&position| revision.keep_contents(position, label.clone()));
        Ok(())
    })
}

/// A batch that may be empty.
fn run_on_any<I: Sync, R: Send>(
    stage: &'static str,
    inputs: &[I],
    watch: Watch,
    work: impl Fn(&I, Progress) -> Result<R, Failure<Error>> + Sync,
    deliver: impl FnMut(&I, R) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    if inputs.is_empty() { Ok(()) } else { batch::run(stage, inputs, watch, work, deliver) }
}

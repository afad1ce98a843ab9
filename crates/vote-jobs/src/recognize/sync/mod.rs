//! Making an index follow its folders.
//!
//! A file is the picture that has its contents or, failing that, the one that had its name. A picture
//! that no file is, is removed only when every folder that had it has been read without it.

mod folders;
mod labels;
mod pairing;
mod report;
mod revision;
mod sides;

use vote_recognize::{Index, Label};

use super::gallery::Member;
use super::{Change, Gallery, GalleryError};
use crate::batch::{self, Failure};
use crate::{Error, Notice, Progress, Watch};
use folders::Folders;
use pairing::Pairs;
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
    let pictures: Vec<Picture> =
        index.entries()?.into_iter().map(|entry| Picture::new(entry, &folders)).collect();
    let mut files = File::all_of(gallery, &pictures);
    hash_touched(&mut files, watch)?;
    for unreadable in files.iter().filter(|file| file.hash.is_none()) {
        folders.doubt(unreadable.place.as_deref());
    }

    let prunes = params.prune && folders.are_all_read;
    let is_doomed = |picture: &Picture| prunes || picture.is_accounted_for(&folders);
    let Pairs { picture_of, left } = pairing::pair(&files, &pictures, &folders, is_doomed);
    let (mut revision, mut kept) = (Revision::of(&pictures), Vec::new());
    for position in left {
        let picture = &pictures[position];
        if is_doomed(picture) {
            revision.remove(position);
        } else {
            revision.keep(position, labels::of_kept(picture, &folders));
            kept.push(picture);
        }
    }

    let was = Vec::from_iter(picture_of.iter().map(|position| position.map(|at| &pictures[at])));
    let mut fresh = Vec::new();
    for (at, id) in labels::ids(&files, &was, &kept).into_iter().enumerate() {
        let (file, was) = (&files[at], was[at]);
        let Some(id) = id else {
            let why = GalleryError::IdOfAnother { id: file.label().id.clone() }.into();
            watch.tell(Notice::LeftOut { path: file.member.path.clone(), why })?;
            continue;
        };
        let label = labels::of_file(file, id, was, (!prunes).then_some(&folders));
        let is_described = was.is_some_and(|was| was.hash() == file.hash && !was.is_outdated);
        match (picture_of[at], file.hash) {
            (Some(position), None) => revision.rename(position, label),
            (None, None) => (),
            (Some(position), Some(_)) if is_described => revision.relabel(position, label),
            (position, Some(_)) => fresh.push((file.member, position, label)),
        }
    }
    describe(&fresh, index, &mut revision, watch)?;

    let synced = Synced::new(std::mem::take(&mut revision.steps), index.len());
    if !params.dry_run {
        revision.apply(index, watch.progress)?;
    }
    Ok(synced)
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
            Ok(Ok(reference)) => {
                revision.put(*position, label.clone(), reference);
                return Ok(());
            }
            Ok(Err(why)) => member.leave_out(why, watch)?,
            Err(error) => watch.tell(Notice::Unreadable(error))?,
        }
        position.iter().for_each(|&position| revision.rename(position, label.clone()));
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

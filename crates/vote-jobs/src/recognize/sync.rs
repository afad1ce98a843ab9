//! Making an index follow its folders.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use vote_recognize::{Batch, Error as IndexError, Index, Label, Source};

use super::gallery::Member;
use super::{Change, Gallery};
use crate::batch::{self, Failure};
use crate::{Error, Progress, Watch};

/// Brings `index` up to date with the added, changed, renamed and deleted files of `gallery`, and with
/// its metadata. Only new contents are described, and those that an earlier release described.
///
/// Pictures from other folders stay. So does all that came from a folder that could not be wholly read.
pub fn sync(gallery: &Gallery, index: &mut Index, watch: Watch) -> Result<Change, Error> {
    let entries = index.entries()?.into_iter().map(|entry| (entry.label, entry.is_outdated));
    let (labels, is_outdated): (Vec<Label>, Vec<bool>) = entries.unzip();
    let mut old = Old::new(&labels, gallery);
    let mut files: Vec<File> = gallery.members.iter().map(|member| old.by_name(member)).collect();
    hash_touched(&mut files, watch)?;
    old.pair_the_rest(&mut files);
    old.refuse_accidents(&files)?;

    let mut change = Change::default();
    let (mut dropped, mut pictures) = (Vec::new(), Batch::default());
    let (mut moved, mut fresh) = (Vec::new(), Vec::new());
    for file in files.iter().filter(|file| file.hash.is_some()) {
        let label = file.label(file.before.map(|position| &labels[position]));
        match file
            .before
            .filter(|&position| old.has_hash(position, file.hash) && !is_outdated[position])
        {
            Some(position) if labels[position] == label => (),
            Some(position) => moved.push((position, label)),
            None => fresh.push((file.member, file.before, label)),
        }
    }
    let positions: Vec<usize> = moved.iter().map(|(position, _)| *position).collect();
    for ((position, label), reference) in moved.into_iter().zip(index.references(&positions)?) {
        change.relabelled += usize::from(reads_differently(&labels[position], &label));
        dropped.push(position);
        pictures.push(label, reference);
    }
    let describe = |(member, ..): &(&Member, _, _), _: Progress| {
        Ok::<_, Failure<Error>>(
            member.read().and_then(|(bytes, _)| member.describe(bytes, index, watch)),
        )
    };
    run_on_any("describing", &fresh, watch, describe, |(member, before, label), described| {
        match described {
            Err(error) => return watch.tell(crate::Notice::Unreadable(error)),
            Ok(Err(why)) => return member.leave_out(why, watch),
            Ok(Ok(reference)) => pictures.push(label.clone(), reference),
        }
        dropped.extend(*before);
        *if before.is_some() { &mut change.replaced } else { &mut change.added } += 1;
        Ok(())
    })?;

    let (deleted, unmatched): (Vec<usize>, Vec<usize>) =
        old.unpaired().partition(|&position| old.is_covered[position]);
    (change.removed, change.unmatched) = (deleted.len(), unmatched.len());
    dropped.extend(deleted);
    index.revise(&dropped, pictures, watch.progress)?;
    Ok(Change { total: index.len(), ..change })
}

/// A file of the gallery.
struct File<'a> {
    member: &'a Member,
    /// The position of the picture that it was.
    before: Option<usize>,
    /// Of its contents, once known. One that cannot be read has none, and stays as it was.
    hash: Option<u64>,
}

impl File<'_> {
    /// What is not given now stays as it was `before`: the metadata, and an id that was given then.
    fn label(&self, before: Option<&Label>) -> Label {
        let mut label = self.member.label.clone();
        label.source.iter_mut().for_each(|source| source.hash = self.hash.unwrap_or(0));
        let Some(before) = before else { return label };
        if !self.member.has_meta {
            label.meta = before.meta.clone();
        }
        let was_named_by_file =
            |source: &Source| Path::new(&source.name).with_extension("") == Path::new(&before.id);
        if !self.member.has_id && !before.source.as_ref().is_some_and(was_named_by_file) {
            label.id = before.id.clone();
        }
        label
    }
}

/// The pictures that the index had, as they are paired with files.
struct Old<'a> {
    labels: &'a [Label],
    /// Whether each is from a folder that was wholly listed, so that its absence means deletion.
    is_covered: Vec<bool>,
    is_paired: Vec<bool>,
    /// By gallery and name, under the gallery's present hash.
    by_name: HashMap<(u64, &'a str), usize>,
}

impl<'a> Old<'a> {
    fn new(labels: &'a [Label], gallery: &Gallery) -> Self {
        let moves = moved_galleries(labels, gallery);
        let place = |label: &'a Label| {
            let source = label.source.as_ref()?;
            Some((*moves.get(&source.gallery).unwrap_or(&source.gallery), source.name.as_str()))
        };
        let is_covered = labels.iter().map(|label| {
            place(label).is_some_and(|(folder, _)| gallery.whole_folders.contains(&folder))
        });
        let by_name = labels
            .iter()
            .enumerate()
            .filter_map(|(position, label)| Some((place(label)?, position)));
        Self {
            labels,
            is_covered: is_covered.collect(),
            is_paired: vec![false; labels.len()],
            by_name: by_name.collect(),
        }
    }

    /// Pairs `member` with the picture of its name. If its size and time are the same too, so is its hash.
    fn by_name<'m>(&mut self, member: &'m Member) -> File<'m> {
        let now = member.label.source.as_ref();
        let before =
            now.and_then(|now| self.by_name.get(&(now.gallery, now.name.as_str())).copied());
        let before =
            before.filter(|&position| !std::mem::replace(&mut self.is_paired[position], true));
        let then = before.and_then(|position| self.labels[position].source.as_ref());
        let untouched = then
            .zip(now)
            .filter(|(then, now)| (then.bytes, then.modified) == (now.bytes, now.modified));
        File { member, before, hash: untouched.map(|(then, _)| then.hash) }
    }

    /// Pairs renamed files by their contents, and pictures with no known source by their ids.
    fn pair_the_rest(&mut self, files: &mut [File]) {
        let mut by_hash: HashMap<u64, Vec<usize>> = HashMap::new();
        let mut by_id: HashMap<&str, Vec<usize>> = HashMap::new();
        for position in self.unpaired().rev() {
            match &self.labels[position].source {
                Some(source) if self.is_covered[position] => {
                    by_hash.entry(source.hash).or_default().push(position)
                }
                Some(_) => (),
                None => by_id.entry(&self.labels[position].id).or_default().push(position),
            }
        }
        for file in files.iter_mut().filter(|file| file.before.is_none()) {
            // Of several copies, a renamed file is the one that has its time.
            let time = |label: &Label| label.source.as_ref().map(|source| source.modified);
            let renamed = file.hash.and_then(|hash| by_hash.get_mut(&hash)).and_then(|copies| {
                let same_time = copies
                    .iter()
                    .rposition(|&at| time(&self.labels[at]) == time(&file.member.label));
                Some(copies.remove(same_time.or(copies.len().checked_sub(1))?))
            });
            file.before = renamed.or_else(|| by_id.get_mut(file.member.label.id.as_str())?.pop());
            file.before.iter().for_each(|&position| self.is_paired[position] = true);
        }
    }

    /// A new file must not become a view of an object from elsewhere just by having its name.
    fn refuse_accidents(&self, files: &[File]) -> Result<(), IndexError> {
        let others: HashSet<&str> = self
            .unpaired()
            .filter(|&at| !self.is_covered[at])
            .map(|at| self.labels[at].id.as_str())
            .collect();
        let mut named_by_file =
            files.iter().filter(|file| file.before.is_none() && !file.member.has_id);
        match named_by_file.find(|file| others.contains(file.member.label.id.as_str())) {
            Some(file) => Err(IndexError::IdTaken { id: file.member.label.id.clone() }),
            None => Ok(()),
        }
    }

    fn has_hash(&self, position: usize, hash: Option<u64>) -> bool {
        self.labels[position].source.as_ref().map(|source| source.hash) == hash
    }

    fn unpaired(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.labels.len()).filter(|&position| !self.is_paired[position])
    }
}

/// For each gallery of the index that is now at another path, its new hash. It is known by most of its
/// files being there, with their names and sizes.
fn moved_galleries(labels: &[Label], gallery: &Gallery) -> HashMap<u64, u64> {
    let listed = || gallery.members.iter().filter_map(|member| member.label.source.as_ref());
    let present: HashSet<u64> = listed().map(|source| source.gallery).collect();
    let places: HashMap<(&str, u64), u64> =
        listed().map(|source| ((source.name.as_str(), source.bytes), source.gallery)).collect();
    let (mut sizes, mut votes): (HashMap<u64, usize>, HashMap<[u64; 2], usize>) =
        Default::default();
    for source in labels
        .iter()
        .filter_map(|label| label.source.as_ref())
        .filter(|source| !present.contains(&source.gallery))
    {
        *sizes.entry(source.gallery).or_default() += 1;
        if let Some(&now) = places.get(&(source.name.as_str(), source.bytes)) {
            *votes.entry([source.gallery, now]).or_default() += 1;
        }
    }
    votes
        .into_iter()
        .filter(|([then, _], votes)| *votes > sizes[then] / 2)
        .map(|([then, now], _)| (then, now))
        .collect()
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
        Err(error) => watch.tell(crate::Notice::Unreadable(error)),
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

/// Whether a user would see a difference. A file's time and its gallery's path are not shown.
fn reads_differently(a: &Label, b: &Label) -> bool {
    let name = |label: &Label| label.source.as_ref().map(|source| source.name.clone());
    a.id != b.id || a.meta != b.meta || name(a) != name(b)
}

//! Taking in a new segment or another index, and merging the segments that pile up.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use vote_core::{Progress, check_range};

use super::batch::Batch;
use super::contents::Index;
use super::draft;
use super::ids::{MAX_PICTURES, PictureId};
use super::segment::Segment;
use crate::error::Error;

/// Every segment costs each search a descent of its own tree.
const MAX_SEGMENTS: usize = 3;
/// A segment is merged into the one before it on reaching this fraction of its size, at the latest.
const MERGE_RATIO: usize = 8;

impl Index {
    /// Takes in every picture of the `others`, without their files. An id that two of them have, or one
    /// of them and this, is an error, and an error changes nothing. An empty index takes the first one's settings.
    pub fn merge(&mut self, others: &[&Self], progress: Progress) -> Result<(), Error> {
        let all: Vec<&Self> = [&*self].into_iter().chain(others.iter().copied()).collect();
        let Some(first) = all.iter().find(|index| !index.is_empty()) else { return Ok(()) };
        let count = all.iter().map(|index| index.len()).sum();
        check_range("the number of pictures", count, 0..=MAX_PICTURES)?;
        check_mergeable(first, &all)?;
        let segments: Vec<&Segment> = all.iter().flat_map(|index| &index.segments).collect();
        let merged = draft::merge(&segments, &first.params.tree, &self.memory, progress)?;
        *self = Self { segments: vec![merged], memory: self.memory.clone(), ..first.emptied() };
        Ok(())
    }

    /// The segment of the `new` pictures, if there is room for them in place of the `old`.
    pub(crate) fn segment_for(
        &self,
        old: &BTreeSet<PictureId>,
        new: Batch,
        progress: Progress,
    ) -> Result<Segment, Error> {
        let fingerprint = self.fingerprint();
        if let Some((id, _)) = new.members.iter().find(|(_, made_by)| *made_by != fingerprint) {
            return Err(Error::OtherSettings { id: id.clone() });
        }
        check_range(
            "the number of pictures",
            self.len() - old.len() + new.len(),
            0..=MAX_PICTURES,
        )?;
        let tree = new.arrivals.into_tree(&self.params.tree, &self.memory, progress)?;
        new.draft.finish(tree, &self.memory)
    }

    /// Makes all of the change or, on an error, none of it.
    pub(crate) fn exchange(
        &mut self,
        old: &BTreeSet<PictureId>,
        new: Segment,
        progress: Progress,
    ) -> Result<(), Error> {
        old.iter().for_each(|id| self.segments[id.segment].remove(id.number));
        self.segments.push(new);
        self.tidy(progress).inspect_err(|_| {
            self.segments.pop();
            old.iter().for_each(|id| self.segments[id.segment].restore(id.number));
        })
    }

    /// Drops empty segments, and merges those that have piled up. An error changes nothing.
    fn tidy(&mut self, progress: Progress) -> Result<(), Error> {
        let live: Vec<&Segment> = self.segments.iter().filter(|s| s.live_count() > 0).collect();
        let merge = |first: usize| {
            let merged = draft::merge(&live[first..], &self.params.tree, &self.memory, progress);
            merged.map(|merged| (first, merged))
        };
        let merged = first_to_merge(&live).map(merge).transpose()?;
        self.segments.retain(|segment| segment.live_count() > 0);
        if let Some((first, merged)) = merged {
            self.segments.splice(first.., [merged]);
        }
        Ok(())
    }
}

/// Whether the codes of `all` mean what those of `first` do, and no two have one id.
fn check_mergeable(first: &Index, all: &[&Index]) -> Result<(), Error> {
    let mut holders = FxHashMap::default();
    for (position, index) in all.iter().enumerate() {
        let has_same_codes = index.projection.as_bytes() == first.projection.as_bytes()
            && index.params.features.descriptor == first.params.features.descriptor;
        for picture in index.pictures() {
            let id = index.label(picture)?.id;
            if !has_same_codes {
                return Err(Error::OtherSettings { id });
            }
            let holder = *holders.entry(id.clone()).or_insert(position);
            if holder != position {
                return Err(Error::IdShared { id, indexes: [holder, position] });
            }
        }
    }
    Ok(())
}

/// The newest segments are merged until sizes fall steeply, so that each picture is rewritten only a
/// few times however the index grows. Merging also sheds removed pictures.
fn first_to_merge(segments: &[&Segment]) -> Option<usize> {
    let last = segments.len().checked_sub(1)?;
    let littered = segments.iter().position(|s| s.removed_count() * MERGE_RATIO > s.live_count());
    let mut first = last;
    let mut size = segments[last].live_count();
    // Equal steps from the newest to the whole index keep all segments but the first small.
    let total: usize = segments.iter().map(|segment| segment.live_count()).sum();
    let step = ((total / size) as f64).powf(1.0 / MAX_SEGMENTS as f64);
    let ratio = MERGE_RATIO.max(step as usize);
    while first > 0 {
        let is_too_many = first >= MAX_SEGMENTS;
        let rivals_the_one_before = size * ratio >= segments[first - 1].live_count();
        let follows_litter = littered.is_some_and(|littered| littered < first);
        if !(is_too_many || rivals_the_one_before || follows_litter) {
            break;
        }
        first -= 1;
        size += segments[first].live_count();
    }
    (first < last || littered.is_some()).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_pictures_than_the_limit_are_refused() {
        let mut index = Index::new(Default::default()).unwrap();
        let members = vec![(String::new(), index.fingerprint()); MAX_PICTURES + 1];
        let refusal = index.add(Batch { members, ..Batch::default() }).unwrap_err();
        assert!(refusal.to_string().contains("to 2000000"), "{refusal}");
    }
}

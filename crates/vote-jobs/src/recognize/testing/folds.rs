//! Leaving ids out of an index, to make strangers of them.

use std::collections::{BTreeSet, HashMap};

use crate::Error;
use crate::recognize::{Index, Shown};

const FOLDS: usize = 4;

/// An index's ids, sorted and dealt in turn into a few folds.
pub(super) struct Folds {
    fold_of: HashMap<String, usize>,
    /// The index without each fold.
    smaller: Vec<Index>,
}

impl Folds {
    pub(super) fn of(index: &Index) -> Result<Self, Error> {
        let ids: BTreeSet<String> =
            index.entries()?.into_iter().map(|entry| entry.label.id).collect();
        let without = |fold| index.without(&Vec::from_iter(ids.iter().skip(fold).step_by(FOLDS)));
        let smaller = (0..FOLDS).map(without).collect::<Result<_, _>>()?;
        Ok(Self { fold_of: ids.into_iter().zip((0..FOLDS).cycle()).collect(), smaller })
    }

    /// Whether the index has `id`, while the fold `left_out` is not in it.
    pub(super) fn has(&self, id: &str, left_out: Option<usize>) -> bool {
        self.fold_of.get(id).is_some_and(|&fold| Some(fold) != left_out)
    }

    /// The fold that holds all that is known of `shown`, and the index without it. An empty index
    /// names nothing, so it would prove nothing.
    pub(super) fn leaving_out(&self, shown: &Shown) -> Option<(usize, &Index)> {
        let fold = *shown.ids.iter().find_map(|id| self.fold_of.get(id))?;
        let mut in_view = shown.ids.iter().chain(&shown.also_visible);
        let is_stranger = in_view.all(|id| !self.has(id, Some(fold)));
        (is_stranger && !self.smaller[fold].is_empty()).then(|| (fold, &self.smaller[fold]))
    }
}

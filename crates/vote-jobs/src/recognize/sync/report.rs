//! What a sync did.

use serde::{Deserialize, Serialize};
use vote_recognize::Label;

use crate::recognize::Change;

/// What a sync did, or would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Synced {
    /// In sum.
    #[serde(flatten)]
    pub change: Change,
    /// For each picture that is counted there, by action and id.
    pub steps: Vec<Step>,
}

/// What became of one picture.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// What was done.
    pub action: Action,
    /// Its object.
    pub id: String,
    /// The name of its file, if that is known.
    pub file: Option<String>,
    /// Its id before, if that was another.
    pub old_id: Option<String>,
    /// The name of its file before, if that was another.
    pub old_file: Option<String>,
}

/// What a sync can do with a picture. Each is a count of [`Change`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It is new.
    Added,
    /// It took the place of another.
    Replaced,
    /// It has another id, file name or metadata.
    Relabelled,
    /// It is gone.
    Removed,
    /// No file is this picture, but it may be in another folder.
    Unmatched,
}

impl Step {
    pub(super) fn new(action: Action, label: &Label, old: Option<&Label>) -> Self {
        let file = file_of(label);
        Self {
            action,
            id: label.id.clone(),
            file: file.map(String::from),
            old_id: old.map(|old| old.id.clone()).filter(|old| *old != label.id),
            old_file: old.and_then(file_of).filter(|&old| Some(old) != file).map(String::from),
        }
    }

    /// None, if a user would see no difference. A file's time and its gallery are not shown.
    pub(super) fn relabelling(label: &Label, old: &Label) -> Option<Self> {
        let step = Self::new(Action::Relabelled, label, Some(old));
        (step.old_id.is_some() || step.old_file.is_some() || label.meta != old.meta).then_some(step)
    }
}

fn file_of(label: &Label) -> Option<&str> {
    label.source.as_ref().map(|source| source.name.as_str())
}

impl Synced {
    /// For an index that had `before` pictures.
    pub(super) fn new(mut steps: Vec<Step>, before: usize) -> Self {
        steps.sort_unstable();
        let count = |action| steps.iter().filter(|step| step.action == action).count();
        let (added, removed) = (count(Action::Added), count(Action::Removed));
        let change = Change {
            added,
            replaced: count(Action::Replaced),
            relabelled: count(Action::Relabelled),
            removed,
            unmatched: count(Action::Unmatched),
            total: before + added - removed,
        };
        Self { change, steps }
    }
}

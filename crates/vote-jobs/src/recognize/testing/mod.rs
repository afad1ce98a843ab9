//! Scoring an index on labelled photos.

mod folds;
mod mistakes;
mod report;
mod trial;

use std::collections::BTreeSet;

use super::{Detection, FindParams, Index, LabelledPhoto, read_truth};
use crate::batch::{self, Failure};
use crate::picture::read_first;
use crate::table::Table;
use crate::{Error, Notice, Progress, Watch};
use folds::Folds;
pub use mistakes::{Miss, Named, WrongName};
pub use report::TestReport;
use trial::Trial;

/// Searches the photos of the table `truth`, which [`read_truth`] describes, and scores the answers.
///
/// Few people have photos of strangers. So a photo is also searched with its objects left out of the
/// index, a quarter of the ids at a time, if they all fall in one quarter.
pub fn test(
    index: &Index,
    truth: &Table,
    params: &FindParams,
    watch: Watch,
) -> Result<TestReport, Error> {
    params.check()?;
    let (photos, folds) = (read_truth(truth)?, Folds::of(index)?);
    tell_absent_ids(&photos, &folds, truth, watch)?;

    // The least score only decides what is reported, so one search serves for all its values.
    let unfiltered = FindParams { min_score: 0.0, ..*params };
    let work = |photo: &LabelledPhoto, progress: Progress| {
        let row = format!("{}, row {}", truth.path().display(), photo.line);
        let blame = |error: Error| Failure::Input(error.about(&row));
        let picture = read_first(&photo.path, watch).map_err(blame)?;
        let search = |index: &Index| match index.find_with(&picture, &unfiltered, progress) {
            Ok(found) => Ok(found),
            Err(super::IndexError::Param(misfit)) => {
                Err(blame(Error::from(misfit).at(&photo.path)))
            }
            Err(error) => Err(Failure::Job(Error::from(error))),
        };
        let trial = |left_out: Option<usize>, found: &[Detection]| {
            let named = |one: &Detection| Named {
                id: photo.shown.name_of(one).to_owned(),
                score: one.score,
            };
            Trial::new(photo, &folds, left_out, found.iter().map(named).collect())
        };
        let found = search(index)?;
        let mut trials = vec![trial(None, &found)];
        if let Some((fold, smaller)) = folds.leaving_out(&photo.shown)
            && !photo.shown.has_twin_among(&found)
        {
            trials.push(trial(Some(fold), &search(smaller)?));
        }
        Ok(trials)
    };
    let mut trials = Vec::new();
    batch::run("testing", &photos, watch, work, |_, more| {
        trials.extend(more);
        Ok::<_, Error>(())
    })?;
    Ok(TestReport::of(&trials, params.min_score))
}

/// A mistyped id would otherwise pass for a stranger.
fn tell_absent_ids(
    photos: &[LabelledPhoto],
    folds: &Folds,
    truth: &Table,
    watch: Watch,
) -> Result<(), Error> {
    let ids = photos.iter().flat_map(|photo| photo.shown.ids.iter().map(move |id| (id, photo)));
    let absent: Vec<_> = ids.filter(|(id, _)| !folds.has(id, None)).collect();
    let Some(&(first, photo)) = absent.first() else { return Ok(()) };
    watch.tell(Notice::AbsentIds {
        table: truth.path().into(),
        ids: absent.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len(),
        first: first.clone(),
        photo: photo.path.clone(),
    })
}

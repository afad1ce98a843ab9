//! Searching a set's photos, and keeping the evidence.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;
use vote_core::{Picture, Progress};
use vote_jobs::recognize::Shown;
use vote_recognize::{FindParams, Finding, Index, Outcome};

use super::corpus::{Search, Suspect};
use crate::labelled::{LabelledSet, Lazy, index_of};

/// One id in so many is left out with them.
const FOLDS: usize = 4;
/// How many suspects are kept, beyond one for each object that the photo shows.
const SPARE_SUSPECTS: usize = 2;

/// Each photo is searched in the whole index, and again without its objects and a few more. One of a
/// series is also searched in an index of just one sibling, where no rival shows what is mere frame.
pub(crate) fn searches(set: &LabelledSet) -> Result<Vec<Search>> {
    let references = set.describe()?;
    let ids = BTreeSet::from_iter(references.iter().map(|(label, _)| label.id.as_str()));
    let ids = Vec::from_iter(ids);
    let number_of = |id: &str| ids.binary_search(&id).ok();
    let index_with = |has: &dyn Fn(usize) -> bool| {
        index_of(
            references.iter().filter(|(label, _)| number_of(&label.id).is_some_and(has)).cloned(),
        )
    };
    let whole = index_with(&|_| true)?;

    let of_photo = |(shown, photo): &(Shown, Lazy)| {
        let photo = photo()?;
        let search = |index: &Index, has: &dyn Fn(usize) -> bool| {
            let number_of = |id: &str| number_of(id).filter(|&number| has(number));
            leaders(index, &photo).map(|leaders| (numbered(shown, &leaders, &number_of), leaders))
        };
        let (known, leaders) = search(&whole, &|_| true)?;
        let mut searches = vec![known];
        let has_twin = shown.has_twin_among(leaders.iter().map(|leader| &leader.detection));
        let Some(first) = shown.ids.first().and_then(|id| number_of(id)).filter(|_| !has_twin)
        else {
            return Ok(searches);
        };
        let is_kept = |number: usize| number % FOLDS != first % FOLDS && !shown.has(ids[number]);
        let left_out = (0..ids.len()).filter(|&number| !is_kept(number)).map(|number| ids[number]);
        let smaller = whole.without(&Vec::from_iter(left_out))?;
        if !smaller.is_empty() {
            searches.push(search(&smaller, &is_kept)?.0);
        }
        if set.is_series && ids.len() > 1 {
            let is_sibling = |number| number == (first + 1) % ids.len();
            searches.push(search(&index_with(&is_sibling)?, &is_sibling)?.0);
        }
        Ok(searches)
    };
    Ok(set.photos.par_iter().map(of_photo).collect::<Result<Vec<_>>>()?.concat())
}

/// The best object for each place in `photo`, the likeliest first.
fn leaders(index: &Index, photo: &Picture) -> Result<Vec<Finding>> {
    let everything = FindParams { min_score: 0.0, ..FindParams::default() };
    let mut findings = index.explain(photo, &everything, Progress::default())?;
    findings.retain(|finding| finding.outcome == Outcome::Named);
    Ok(findings)
}

/// A search as the corpus keeps it. `number_of` numbers the ids that its index has.
fn numbered(
    shown: &Shown,
    leaders: &[Finding],
    number_of: &dyn Fn(&str) -> Option<usize>,
) -> Search {
    let number = |id: &str| Some(number_of(id)?.to_string());
    let suspects = leaders.iter().filter_map(|Finding { detection, evidence, .. }| {
        Some(Suspect { id: number(shown.name_of(detection))?, evidence: *evidence })
    });
    let [ids, also_visible]: [Vec<_>; 2] = [&shown.ids, &shown.also_visible]
        .map(|ids| ids.iter().filter_map(|id| number(id)).collect());
    Search {
        suspects: suspects.take(ids.len() + SPARE_SUSPECTS).collect(),
        shown: Shown { ids, also_visible },
    }
}

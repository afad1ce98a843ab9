//! Searching a set's photos, and keeping the evidence.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;
use vote_core::{Picture, Progress};
use vote_jobs::recognize::Shown;
use vote_recognize::{FindParams, Finding, Index, Outcome};

use super::corpus::{Search, Suspect};
use crate::labelled::{LabelledSet, Lazy, Place, index_of, shown_at};

/// One id in so many is left out with them.
const FOLDS: usize = 4;
/// How many suspects are kept, beyond one for each object that the photo shows.
const SPARE_SUSPECTS: usize = 2;
const SPARE_FIGURES: usize = 8;
/// The id of a suspect that is at no place of its object.
pub(super) const NOWHERE: &str = "none";

/// Each photo is searched in the whole index, and again without its objects and a few more. One of a
/// series is also searched in an index of just one sibling, where no rival shows what is mere frame.
/// One whose objects have places is searched again with every other id.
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

    let of_photo = |(position, (shown, photo)): (usize, &(Shown, Lazy))| {
        let places = set.places.get(position);
        let photo = photo()?;
        let search = |index: &Index, has: &dyn Fn(usize) -> bool| {
            let number_of = |id: &str| number_of(id).filter(|&number| has(number));
            leaders(index, &photo).map(|leaders| match places {
                Some(places) => (placed(places, &leaders, &|id| number_of(id).is_some()), leaders),
                None => (numbered(shown, &leaders, &number_of), leaders),
            })
        };
        let (known, leaders) = search(&whole, &|_| true)?;
        let mut searches = vec![known];
        if places.is_some() {
            let is_kept = |number: usize| number % 2 == position % 2;
            if !shown.ids.is_empty() && ids.len() > 1 {
                searches.push(search(&index_with(&is_kept)?, &is_kept)?.0);
            }
            return Ok(searches);
        }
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
    Ok(set.photos.par_iter().enumerate().map(of_photo).collect::<Result<Vec<_>>>()?.concat())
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
    let [ids, also_visible]: [Vec<_>; 2] = [&shown.ids, &shown.also_visible]
        .map(|ids| ids.iter().filter_map(|id| number(id)).collect());
    let named = leaders
        .iter()
        .filter_map(|leader| Some((number(shown.name_of(&leader.detection))?, leader)));
    search_of(Shown { ids, also_visible }, named, SPARE_SUSPECTS)
}

/// The same where each copy has a place. The copies are numbered, and a suspect has the number of the one it is.
fn placed(places: &[Place], leaders: &[Finding], is_indexed: &dyn Fn(&str) -> bool) -> Search {
    let indexed = places.iter().enumerate().filter(|(_, place)| is_indexed(&place.id));
    let numbered: Vec<Place> =
        indexed.clone().map(|(at, place)| Place { id: at.to_string(), ..place.clone() }).collect();
    let mut left = Vec::from_iter(indexed);
    let name = |Finding { detection, .. }: &Finding, left: &mut Vec<(usize, &Place)>| {
        let at = left
            .iter()
            .position(|(_, place)| place.id == detection.label.id && place.holds(detection));
        at.map_or(NOWHERE.into(), |at| left.remove(at).0.to_string())
    };
    search_of(
        shown_at(&numbered),
        leaders.iter().map(|leader| (name(leader, &mut left), leader)),
        SPARE_FIGURES,
    )
}

/// With the likeliest suspects. Of figures, all that are true are kept, and `spare` others.
fn search_of<'a>(
    shown: Shown,
    named: impl Iterator<Item = (String, &'a Finding)>,
    mut spare: usize,
) -> Search {
    let mut search = Search { shown, ..Search::default() };
    let mut has_figure = BTreeSet::new();
    for (id, finding) in named {
        let is_true = search.shown.has(&id) && has_figure.insert(id.clone());
        match finding.edge_evidence {
            None => search.by_points.push(Suspect { id, evidence: finding.evidence }),
            Some(evidence) if is_true || spare > 0 => {
                spare -= usize::from(!is_true);
                search.by_edges.push(Suspect { id, evidence });
            }
            Some(_) => {}
        }
    }
    search.by_points.truncate(search.shown.ids.len() + SPARE_SUSPECTS);
    search
}

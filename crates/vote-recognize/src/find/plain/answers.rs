//! The plain objects of an index in a photo, each with its name and its reasons.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::search::EdgeSearch;
use super::twins::are_twins;
use crate::error::Error;
use crate::figure::{Figure, Vector};
use crate::find::compare::Traced;
use crate::find::decide::{Finding, Outcome, PlainLeader, RUNNERS_UP, plain_leaders};
use crate::find::params::FindParams;
use crate::index::{Index, PictureId};
use crate::label::Label;

/// The score from which a plain object that is not named is still explained.
pub(crate) const OF_INTEREST: f64 = 0.25;
/// The verdict is fitted on catalogues of plain things. In one of mostly textured things, a plain one is
/// less likely and the photos are full of rings and bars. So its odds fall by this power of their share.
const PRIOR_POWER: f64 = 0.2;
/// One sparse cover among thousands must not slow every search. Below this share, plain pictures are sought
/// down to this scale, and where a textured object is found, those that points can find are left to them.
const RARE: f64 = 0.005;
const LEAST_RARE_SCALE: f64 = 0.125;

/// The best figure for one place, and the few that lost to it.
pub(crate) struct PlainAnswer {
    pub(crate) leader: Finding,
    pub(crate) runners_up: Vec<Finding>,
}

/// By falling score. Nothing is sought at a place that `is_taken`.
pub(crate) fn plain_answers(
    index: &Index,
    mut search: EdgeSearch,
    params: &FindParams,
    is_taken: Option<&(dyn Fn(Vector) -> bool + Sync)>,
) -> Result<Vec<PlainAnswer>, Error> {
    let mut sought = index.figures(false)?;
    if params.mirrored {
        sought.extend(index.figures(true)?);
    }
    let plain_share = index.plain_count()? as f64 / index.len() as f64;
    if plain_share < RARE && !params.thorough {
        let has_textured_object = is_taken.is_some();
        sought.retain(|(_, figure)| !(figure.is_found_by_points && has_textured_object));
        search.limits = search.limits.or_from_scale(LEAST_RARE_SCALE);
    }
    if sought.is_empty() {
        return Ok(Vec::new());
    }
    let (pictures, figures): (Vec<PictureId>, Vec<&Figure>) = sought.into_iter().unzip();
    let mut traced = search.trace(&figures, is_taken)?;

    let mut known: HashMap<usize, Option<(Label, [u32; 2])>> = HashMap::new();
    for figure in traced.iter().map(|one| one.aligned.figure) {
        if let Entry::Vacant(entry) = known.entry(figure) {
            let size = index.stored_unless_erased(pictures[figure])?.map(|stored| stored.size);
            entry.insert(
                size.map(|size| Ok::<_, Error>((index.label(pictures[figure])?, size)))
                    .transpose()?,
            );
        }
    }
    traced.retain(|one| known[&one.aligned.figure].is_some());
    let known =
        |one: &Traced| known[&one.aligned.figure].as_ref().expect("the others were dropped");
    let prior = plain_share.powf(PRIOR_POWER);
    let answer = |PlainLeader { traced, evidence, score, rivals, .. }: PlainLeader| {
        let score = prior * score / (prior * score + 1.0 - score);
        let (label, size) = known(&traced);
        let mut detection = traced.detection(*size, label.clone(), score);
        let mut runners_up = Vec::new();
        for rival in &rivals {
            let (theirs, size) = known(rival);
            if are_twins(&traced, rival) {
                detection.twins.push(theirs.id.clone());
            } else if runners_up.len() < RUNNERS_UP {
                let lost = Outcome::LostTo(label.id.clone());
                runners_up.push(rival.finding(
                    rival.detection(*size, theirs.clone(), 0.0),
                    lost,
                    rival.evidence(&[], &[]),
                ));
            }
        }
        PlainAnswer {
            leader: traced.finding(detection, Outcome::of(&evidence, score, params), evidence),
            runners_up,
        }
    };
    let leaders = plain_leaders(traced, &|a, b| known(a).0.id == known(b).0.id, &are_twins);
    let mut answers: Vec<PlainAnswer> = leaders.into_iter().map(answer).collect();
    answers.sort_by(|a, b| b.leader.detection.score.total_cmp(&a.leader.detection.score));
    Ok(answers)
}

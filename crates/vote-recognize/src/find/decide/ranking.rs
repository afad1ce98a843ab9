//! The likeliest objects in a photo, whether or not they are named.

use std::collections::HashSet;

use super::explanation::detection_of;
use super::leader::Leader;
use crate::detection::Detection;
use crate::error::Error;
use crate::find::compare::Candidate;
use crate::index::Index;

/// At most `count` different objects of those that are `admitted`. First come the `leaders` that are
/// more than chance, which are given by falling score. The other `candidates` follow by rank. One that
/// lost its place has a score of 0, unless it lost to its twin.
pub(crate) fn ranking(
    index: &Index,
    leaders: &[Leader],
    candidates: &[Candidate],
    admitted: &dyn Fn(&Detection) -> bool,
    count: usize,
) -> Result<Vec<Detection>, Error> {
    let (likely, faint): (Vec<&Leader>, Vec<_>) =
        leaders.iter().partition(|leader| leader.is_believed() || leader.candidate.is_present());
    let mut others: Vec<(&Candidate, Option<&Leader>)> =
        faint.into_iter().map(|leader| (&leader.candidate, Some(leader))).collect();
    others.extend(candidates.iter().map(|candidate| (candidate, None)));
    others.sort_by(|a, b| b.0.rank().total_cmp(&a.0.rank()));

    let (mut ranked, mut listed) = (Vec::new(), HashSet::new());
    for (candidate, leader) in
        likely.iter().map(|&leader| (&leader.candidate, Some(leader))).chain(others)
    {
        if ranked.len() == count {
            break;
        }
        let found = match leader {
            Some(leader) => leader.detection(index)?,
            None => {
                let label = index.label(candidate.picture)?;
                let twin = likely.iter().find(|leader| leader.twins.contains(&label.id));
                detection_of(index, candidate, label, twin.map_or(0.0, |twin| twin.score))?
            }
        };
        if admitted(&found) && listed.insert(found.label.id.clone()) {
            ranked.push(found);
        }
    }
    Ok(ranked)
}

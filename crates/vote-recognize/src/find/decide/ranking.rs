//! The likeliest objects in a photo, whether or not they are named.

use std::collections::HashSet;

use super::explanation::detection_of;
use super::leader::Leader;
use crate::detection::Detection;
use crate::error::Error;
use crate::find::compare::Candidate;
use crate::index::Index;

/// At most `count` different objects: the `leaders` by score, and then the other `candidates` by
/// merit. Those lost their places, so they have a score of 0.
pub(crate) fn ranking(
    index: &Index,
    leaders: &[Leader],
    candidates: &[Candidate],
    count: usize,
) -> Result<Vec<Detection>, Error> {
    let mut ranked: Vec<Detection> =
        leaders.iter().map(|leader| leader.detection(index)).collect::<Result<_, _>>()?;
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut others: Vec<&Candidate> = candidates.iter().collect();
    others.sort_by(|a, b| b.agreement.merit.total_cmp(&a.agreement.merit));
    for other in others {
        ranked.push(detection_of(index, other, index.label(other.picture)?, 0.0)?);
    }
    let mut listed = HashSet::new();
    ranked.retain(|found| listed.insert(found.label.id.clone()));
    ranked.truncate(count);
    Ok(ranked)
}

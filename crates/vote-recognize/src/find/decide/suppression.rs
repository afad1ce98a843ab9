//! Non-maximum suppression: the best explanation of each place leads there.

use super::ambiguity::hear_rivals;
use super::leader::Leader;
use crate::error::Error;
use crate::find::compare::{Candidate, FOUND};
use crate::index::Index;
use crate::label::Label;

/// A candidate lies within another if this share of it does.
const WITHIN: f64 = 0.75;
/// Two pictures of one object show one copy of it if this share of either lies in the other.
const SAME_COPY: f64 = 0.7;
/// A leader explains a part if it correlates there at most this much worse, and is nearly found.
const AS_WELL: f32 = 0.1;
const NEARLY_FOUND: f32 = FOUND - 0.05;
/// A candidate is suppressed if leaders explain this share of what agrees with it.
const EXPLAINED_SHARE: f32 = 0.5;

/// A quick suppression by outlines: the positions of the present `candidates` that lie within no
/// better one.
pub(crate) fn foremost(candidates: &[Candidate]) -> Vec<usize> {
    let mut present: Vec<usize> =
        (0..candidates.len()).filter(|&at| candidates[at].is_present()).collect();
    present.sort_by(|&a, &b| candidates[b].rank().total_cmp(&candidates[a].rank()));
    let is_led = |rank: usize| {
        let own = &candidates[present[rank]].outline;
        present[..rank].iter().any(|&better| own.share_within(&candidates[better].outline) > WITHIN)
    };
    (0..present.len()).filter(|&rank| !is_led(rank)).map(|rank| present[rank]).collect()
}

/// The full suppression, by parts: the leaders among `candidates`, best first.
pub(crate) fn leaders(index: &Index, candidates: &[Candidate]) -> Result<Vec<Leader>, Error> {
    let labels: Vec<Label> =
        candidates.iter().map(|one| index.label(one.picture)).collect::<Result<_, _>>()?;
    // What may be chance never displaces what is not.
    let mut ranked: Vec<usize> = (0..candidates.len()).collect();
    ranked.sort_by(|&a, &b| {
        let [a, b] = [&candidates[a], &candidates[b]];
        b.is_present().cmp(&a.is_present()).then(b.rank().total_cmp(&a.rank()))
    });

    let mut leaders: Vec<Leader> = Vec::new();
    let mut is_absorbed = vec![false; candidates.len()];
    for (rank, &position) in ranked.iter().enumerate() {
        let (own, label) = (&candidates[position], &labels[position]);
        let is_near = |other: &Candidate| other.outline.is_near(&own.outline);
        let before: Vec<&Leader> =
            leaders.iter().filter(|leader| is_near(&leader.candidate)).collect();
        if is_absorbed[position] || is_explained(own, &before) || is_named(own, label, &before) {
            continue;
        }
        let mut candidate = own.clone();
        for &other in &ranked[rank + 1..] {
            let face = &candidates[other];
            if is_near(face) && own.is_hinged_to(face) {
                is_absorbed[other] = true;
                if face.is_present() {
                    candidate.add_face(face, &index.stored(own.picture)?.portrait);
                }
            }
        }
        let others =
            ranked.iter().map(|&other| (other, &candidates[other], labels[other].id.as_str()));
        let others = others.filter(|&(_, other, id)| is_near(other) && id != label.id);
        leaders.push(hear_rivals(index, candidate, label.clone(), &before, others)?);
    }
    Ok(leaders)
}

/// Whether most of what agrees with `candidate` is as well explained by the `leaders` before it.
fn is_explained(candidate: &Candidate, leaders: &[&Leader]) -> bool {
    let parts = candidate.parts.list.iter().zip(&candidate.agreement.parts);
    let explained = parts.filter(|(_, standing)| standing.agrees > 0.0).filter(|(part, _)| {
        let enough = (part.correlation - AS_WELL).max(NEARLY_FOUND);
        leaders.iter().any(|leader| leader.candidate.correlation_at(part.seen_at) > enough)
    });
    let explained: f32 = explained.map(|(_, standing)| standing.agreeing()).sum();
    explained > EXPLAINED_SHARE * candidate.agreement.agreeing
}

/// Whether another view of its object, such as a second snapshot or its mirror image, has already named it.
fn is_named(candidate: &Candidate, label: &Label, leaders: &[&Leader]) -> bool {
    leaders.iter().any(|leader| {
        let (own, theirs) = (&candidate.outline, &leader.candidate.outline);
        let is_other_view = leader.label.id == label.id
            && !leader.candidate.is_of(candidate.picture, candidate.is_mirrored);
        let is_same_copy = || own.share_within(theirs).max(theirs.share_within(own)) > SAME_COPY;
        is_other_view && leader.is_believed() && is_same_copy()
    })
}

//! Hearing the other objects at a leader's place. What its rivals agree with too says little for it,
//! and what another object covers says nothing against it.

use std::collections::BTreeMap;

use super::leader::Leader;
use super::verdict::Weighed;
use crate::error::Error;
use crate::find::compare::{BY_CHANCE, Candidate, Evidence, Surroundings, are_twins, ramp};
use crate::index::Index;
use crate::label::Label;

/// A rival has at least this share of the leader's agreement, and in the same places.
const RIVAL_SHARE: f32 = 0.25;
/// The differences in correlation between which a rival comes to agree with a part as well.
const AS_WELL: [f32; 2] = [-0.25, -0.1];
/// One sibling may be just another printing. What two share is the frame of a series.
const SHARERS: [f32; 2] = [1.0, 2.0];
/// A rival with this share of the leader's merit may be its twin.
const TWIN_MERIT: f32 = 0.85;

/// `before` are the nearby leaders. `others` are the nearby candidates of other objects, best first:
/// each one's position, itself and its id.
pub(super) fn hear_rivals<'a>(
    index: &Index,
    candidate: Candidate,
    label: Label,
    before: &[&Leader],
    others: impl Iterator<Item = (usize, &'a Candidate, &'a str)>,
) -> Result<Leader, Error> {
    let agreement = &candidate.agreement;
    let mut sharers: BTreeMap<&str, Vec<f32>> = BTreeMap::new();
    let (mut rivals, mut twins, mut rival_merit) = (Vec::new(), Vec::new(), 0.0f32);
    let mut rival_support = 0.0f32;
    let enough = RIVAL_SHARE * agreement.agreeing;
    let least = enough.max(BY_CHANCE / 2.0);
    for (position, other, id) in others.filter(|(_, other, _)| other.agreement.agreeing > least) {
        let shared = shared_with(&candidate, other);
        let in_common =
            shared.iter().zip(&agreement.parts).map(|(shared, own)| shared * own.agreeing());
        let is_rival = in_common.sum::<f32>() > enough;
        if !is_rival || twins.iter().any(|twin| twin == id) {
            continue;
        }
        if let Some(known) = sharers.get_mut(id) {
            known.iter_mut().zip(shared).for_each(|(known, more)| *known = known.max(more));
        } else if is_twin(index, &candidate, other)? {
            twins.push(id.to_owned());
        } else {
            sharers.insert(id, shared);
            rivals.push(position);
            rival_merit = rival_merit.max(other.agreement.merit);
            rival_support = rival_support.max(other.points.support);
        }
    }
    let shared = |at: usize| ramp(sharers.values().map(|shared| shared[at]).sum(), SHARERS);
    let shared = (0..agreement.parts.len()).map(shared).collect();
    let surroundings = Surroundings {
        covered: covered_by(&candidate, before),
        shared,
        rival_merit,

        rival_support,
    };
    let evidence = candidate.evidence(&surroundings);
    let score = Evidence::verdict().score(&evidence);
    Ok(Leader { candidate, label, evidence, score, surroundings, rivals, twins })
}

/// For each part of `own` that agrees, how far `other` agrees there as well.
fn shared_with(own: &Candidate, other: &Candidate) -> Vec<f32> {
    let parts = own.parts.list.iter().zip(&own.agreement.parts);
    let shared = parts.map(|(part, standing)| match standing.agreeing() > 0.0 {
        true => ramp(other.correlation_at(part.seen_at) - part.correlation, AS_WELL),
        false => 0.0,
    });
    shared.collect()
}

/// For each part of `own`, whether it lies within what agrees with one of the `leaders`.
fn covered_by(own: &Candidate, leaders: &[&Leader]) -> Vec<f32> {
    let mut covered = vec![0.0; own.parts.list.len()];
    for theirs in
        leaders.iter().map(|leader| &leader.candidate).filter(|theirs| theirs.is_present())
    {
        for (covered, part) in covered.iter_mut().zip(&own.parts.list) {
            if theirs.parts.at(part.seen_at).is_some_and(|at| theirs.agreement.parts[at].is_within)
            {
                *covered = 1.0;
            }
        }
    }
    covered
}

/// Whether `other` has the same picture as `own`, even where the photo hides them.
fn is_twin(index: &Index, own: &Candidate, other: &Candidate) -> Result<bool, Error> {
    if other.agreement.merit <= TWIN_MERIT * own.agreement.merit {
        return Ok(false);
    }
    let Some(into_portrait) = other.parts.to_photo.inverse() else { return Ok(false) };
    let (first, second) = (index.stored(own.picture)?, index.stored(other.picture)?);
    Ok(are_twins(&first.portrait, &own.pose.then(&into_portrait), &second.portrait))
}

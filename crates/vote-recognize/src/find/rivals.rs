//! Weighing candidates against each other. The best explanation of each place leads there. What its
//! rivals agree with too says little for it, and what another object covers says nothing against it.

use std::collections::BTreeMap;

use super::candidate::{BY_CHANCE, Candidate};
use super::pictures;
use super::verdict::{ACCEPTED, Evidence};
use crate::parts::{FOUND, ramp};
use crate::{Error, Index, Label};

/// The best candidate for one place in the photo.
pub(super) struct Leader {
    pub(super) candidate: Candidate,
    pub(super) label: Label,
    pub(super) evidence: Evidence,
    /// For each part, how far it is under another object, and how far rivals agree with it too.
    pub(super) covered: Vec<f32>,
    pub(super) shared: Vec<f32>,
    /// The best candidate of each other object that lost this place, best first, by its position.
    pub(super) rivals: Vec<usize>,
    /// Other objects whose pictures are the same as this one's.
    pub(super) twins: Vec<String>,
}

impl Leader {
    pub(super) fn is_believed(&self) -> bool {
        self.evidence.score() >= ACCEPTED
    }
}

/// The leaders among `candidates`, best first.
pub(super) fn leaders(index: &Index, candidates: &[Candidate]) -> Result<Vec<Leader>, Error> {
    let mut ranked: Vec<(usize, Label)> = Vec::new();
    for (position, candidate) in candidates.iter().enumerate() {
        ranked.push((position, index.label(candidate.owner)?));
    }
    // What may be chance never displaces what is not.
    let rank = |&(position, _): &(usize, Label)| {
        (candidates[position].is_present(), candidates[position].agreement.merit)
    };
    ranked.sort_by(|a, b| rank(b).0.cmp(&rank(a).0).then(rank(b).1.total_cmp(&rank(a).1)));

    let mut leaders: Vec<Leader> = Vec::new();
    let mut is_absorbed = vec![false; candidates.len()];
    for (place, (position, label)) in ranked.iter().enumerate() {
        let own = &candidates[*position];
        let before: Vec<&Leader> = leaders
            .iter()
            .filter(|leader| leader.candidate.outline.is_near(&own.outline))
            .collect();
        if is_absorbed[*position] || is_explained(own, label, &before) {
            continue;
        }
        let is_near = |(other, _): &&(usize, Label)| {
            other != position && candidates[*other].outline.is_near(&own.outline)
        };
        let mut candidate = own.clone();
        for (other, _) in ranked[place..]
            .iter()
            .filter(is_near)
            .filter(|(other, _)| own.is_hinged_to(&candidates[*other]))
        {
            is_absorbed[*other] = true;
            if candidates[*other].is_present() {
                candidate.add_face(&candidates[*other], &index.stored(own.owner)?.portrait);
            }
        }
        let others = ranked.iter().filter(is_near).filter(|(_, theirs)| theirs.id != label.id);
        let others =
            others.map(|(other, theirs)| (*other, &candidates[*other], theirs.id.as_str()));
        leaders.push(hear_rivals(index, candidate, label.clone(), &before, others)?);
    }
    Ok(leaders)
}

/// Whether most of what agrees with `candidate` is as well explained by the `leaders` before it.
fn is_explained(candidate: &Candidate, label: &Label, leaders: &[&Leader]) -> bool {
    // Another picture of one object, such as a second snapshot, names it no second time.
    let is_same_object = |leader: &&Leader| {
        let theirs = &leader.candidate;
        let overlap = || {
            candidate
                .outline
                .share_within(&theirs.outline)
                .max(theirs.outline.share_within(&candidate.outline))
        };
        leader.label.id == label.id
            && theirs.owner != candidate.owner
            && leader.is_believed()
            && overlap() > 0.7
    };
    let parts = candidate
        .parts
        .list
        .iter()
        .zip(&candidate.agreement.parts)
        .filter(|(_, standing)| standing.agrees > 0.0);
    let explained = parts.filter(|(part, _)| {
        let enough = (part.correlation - 0.1).max(FOUND - 0.05);
        leaders.iter().any(|leader| leader.candidate.correlation_at(part.seen_at) > enough)
    });
    let explained: f32 = explained.map(|(_, standing)| standing.weight * standing.agrees).sum();
    explained > 0.5 * candidate.agreement.agreeing || leaders.iter().any(is_same_object)
}

/// `others` are the nearby candidates of other objects, best first: each one's position, itself and its id.
fn hear_rivals<'a>(
    index: &Index,
    candidate: Candidate,
    label: Label,
    before: &[&Leader],
    others: impl Iterator<Item = (usize, &'a Candidate, &'a str)>,
) -> Result<Leader, Error> {
    /// A rival has at least this share of the leader's agreement, and in the same places.
    const RIVAL_SHARE: f32 = 0.25;
    let (parts, agreement) = (&candidate.parts, &candidate.agreement);
    let agreeing = |at: usize| agreement.parts[at].weight * agreement.parts[at].agrees;
    let all = || 0..parts.list.len();

    let mut sharers: BTreeMap<&str, Vec<f32>> = BTreeMap::new();
    let (mut rivals, mut twins, mut rival_merit) = (Vec::new(), Vec::new(), 0.0f32);
    let least = (RIVAL_SHARE * agreement.agreeing).max(BY_CHANCE / 2.0);
    for (position, other, id) in others.filter(|(_, other, _)| other.agreement.agreeing > least) {
        let as_well = |at: usize| match agreeing(at) > 0.0 {
            true => ramp(
                other.correlation_at(parts.list[at].seen_at) - parts.list[at].correlation,
                -0.25,
                -0.1,
            ),
            false => 0.0,
        };
        let shared: Vec<f32> = all().map(as_well).collect();
        let is_rival = all().map(|at| shared[at] * agreeing(at)).sum::<f32>()
            > RIVAL_SHARE * agreement.agreeing;
        if !is_rival || twins.iter().any(|twin| twin == id) {
            continue;
        }
        if let Some(known) = sharers.get_mut(id) {
            known.iter_mut().zip(shared).for_each(|(known, more)| *known = known.max(more));
        } else if other.agreement.merit > 0.85 * agreement.merit
            && pictures::are_twins_under(index, &candidate, other)?
        {
            twins.push(id.to_owned());
        } else {
            sharers.insert(id, shared);
            rivals.push(position);
            rival_merit = rival_merit.max(other.agreement.merit);
        }
    }
    // One sibling may be just another printing. What two share is the frame of a series.
    let shared: Vec<f32> =
        all().map(|at| ramp(sharers.values().map(|shared| shared[at]).sum(), 1.0, 2.0)).collect();
    let is_covered = |at: usize| {
        let covers = |leader: &&Leader| {
            let theirs = &leader.candidate;
            theirs.is_present()
                && theirs
                    .parts
                    .at(parts.list[at].seen_at)
                    .is_some_and(|part| theirs.agreement.parts[part].is_within)
        };
        f32::from(before.iter().any(covers))
    };
    let covered: Vec<f32> = all().map(is_covered).collect();
    let evidence = Evidence {
        own: candidate.worth * all().map(|at| agreeing(at) * (1.0 - shared[at])).sum::<f32>(),
        rival_merit: candidate.worth * rival_merit,
        ..evidence_alone(&candidate, &covered)
    };
    Ok(Leader { candidate, label, evidence, covered, shared, rivals, twins })
}

/// The evidence for `candidate` if it had no rival. Parts are passed over as far as they are `covered`.
pub(super) fn evidence_alone(candidate: &Candidate, covered: &[f32]) -> Evidence {
    let (parts, agreement) = (&candidate.parts, &candidate.agreement);
    let in_sight = |value: &dyn Fn(usize) -> f32| {
        (0..parts.list.len())
            .map(|at| candidate.worth * value(at) * (1.0 - covered.get(at).unwrap_or(&0.0)))
            .sum::<f32>()
    };
    // A lone part differs by glare or noise. Another picture or word differs in a patch.
    let contradicted = |at: usize| match agreement.parts[at] {
        part if part.is_surrounded && part.differs > 0.0 => {
            part.differs * parts.around(at).map(|other| agreement.parts[other].differs).sum::<f32>()
                / 9.0
        }
        _ => 0.0,
    };
    let replaced = |at: usize| {
        let part = agreement.parts[at];
        f32::from(!part.is_within) * part.weight * part.differs
    };
    Evidence {
        replaced: in_sight(&replaced),
        support: candidate.support,
        resolution: candidate.scale,
        whole: candidate.worth * agreement.whole,
        agreeing: candidate.worth * agreement.agreeing,
        own: candidate.worth * agreement.agreeing,
        contradicted: in_sight(&contradicted),
        discoloured: in_sight(&|at| agreement.parts[at].discoloured),
        other_hue: in_sight(&|at| agreement.parts[at].other_hue),
        merit: candidate.worth * agreement.merit,
        rival_merit: 0.0,
    }
}

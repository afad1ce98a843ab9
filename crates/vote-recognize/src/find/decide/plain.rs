//! Deciding among figures. Edges that one object explains do not serve another, so the figure that
//! explains the most goes first.

use std::cmp::Reverse;

use super::verdict::Weighed;
use crate::find::compare::{EdgeEvidence, Traced};
use crate::find::params::ACCEPTED;

/// Between look-alikes, a little more quality outweighs a little more length. Between a whole and its
/// part it must not.
const QUALITY_POWER: i32 = 4;
/// A figure loses its place if leaders explain this share of what is found of it.
const EXPLAINED: f32 = 0.55;
/// Two figures are rivals if each is at least this share of the other's size.
const SAME_SIZE: f32 = 0.7;
/// A figure may hide another if it has this score, and less than this share of it is the other's edges.
const PLAUSIBLE: f64 = 0.2;
const SEPARATE: f32 = 0.25;
/// A mirror image ranks behind the same figure as it is.
const MIRRORED: f32 = 0.9;

/// The best figure for one place in the photo.
pub(crate) struct PlainLeader<'a> {
    pub(crate) traced: Traced<'a>,
    pub(crate) evidence: EdgeEvidence,
    pub(crate) score: f64,
    /// Those that lost this place, best first.
    pub(crate) rivals: Vec<Traced<'a>>,
}

/// A test of two figures at one place.
type Relation<'a> = &'a dyn Fn(&Traced, &Traced) -> bool;

/// The leaders among `all`. Neither two views of one object nor twins are rivals to each other.
pub(crate) fn plain_leaders<'a>(
    all: Vec<Traced<'a>>,
    is_one_object: Relation,
    are_twins: Relation,
) -> Vec<PlainLeader<'a>> {
    let mut places = best_of_look_alikes(all, is_one_object);
    places.sort_by_cached_key(|(best, _)| Reverse(merit(best, 1)));

    let mut leaders: Vec<PlainLeader> = Vec::new();
    for (traced, rivals) in places {
        let better = near(&leaders, &traced, ACCEPTED);
        if share_explained(&traced, &better) <= EXPLAINED {
            let evidence = traced.evidence(&better, &[]);
            let score = EdgeEvidence::verdict().score(&evidence);
            leaders.push(PlainLeader { traced, evidence, score, rivals });
        }
    }

    let heard = |(at, own): (usize, &PlainLeader)| {
        let better = near(&leaders[..at], &own.traced, ACCEPTED);
        // Two parts that overlap each look doubtful until the other is allowed for.
        let is_separate = |other: &&Traced| share_explained(other, &[&own.traced]) < SEPARATE;
        let mut others = [&leaders[..at], &leaders[at + 1..]]
            .map(|some| near(some, &own.traced, PLAUSIBLE))
            .concat();
        others.retain(is_separate);
        let evidence =
            if others.is_empty() { own.evidence } else { own.traced.evidence(&better, &others) };
        let rivals = own.rivals.iter().filter(|rival| !are_twins(&own.traced, rival));
        let elsewhere =
            leaders.iter().map(|other| &other.traced).filter(|other| !are_near(other, &own.traced));
        EdgeEvidence {
            rival_quality: rivals.map(Traced::quality).fold(0.0, f32::max),
            best_elsewhere: elsewhere.map(Traced::quality).fold(0.0, f32::max),
            ..evidence
        }
    };
    let heard = Vec::from_iter(leaders.iter().enumerate().map(heard));
    for (leader, evidence) in leaders.iter_mut().zip(heard) {
        (leader.evidence, leader.score) = (evidence, EdgeEvidence::verdict().score(&evidence));
    }
    leaders
}

/// For each place and size, the figure that fits best and those of other objects that lost to it.
fn best_of_look_alikes<'a>(
    mut all: Vec<Traced<'a>>,
    is_one_object: Relation,
) -> Vec<(Traced<'a>, Vec<Traced<'a>>)> {
    all.sort_by_cached_key(|one| Reverse(merit(one, QUALITY_POWER)));
    let mut places: Vec<(Traced, Vec<Traced>)> = Vec::new();
    for traced in all {
        let is_rival = |best: &Traced| {
            let [a, b] = [best, &traced].map(|one| one.aligned.pose.size());
            a.min(b) > SAME_SIZE * a.max(b) && share_explained(&traced, &[best]) > EXPLAINED
        };
        match places.iter_mut().find(|(best, _)| are_near(best, &traced) && is_rival(best)) {
            Some((best, rivals)) => {
                let is_new =
                    rivals.iter().chain([&*best]).all(|other| !is_one_object(other, &traced));
                rivals.extend(is_new.then_some(traced));
            }
            None => places.push((traced, Vec::new())),
        }
    }
    places
}

/// The length that is found, by this `power` of its quality; as bits, which sort as it does.
fn merit(traced: &Traced, power: i32) -> u32 {
    let side = if traced.figure.is_mirrored() { MIRRORED } else { 1.0 };
    (side * traced.length() * traced.quality().powi(power)).to_bits()
}

/// Those of the `leaders` that are near `own`, and have this `score`.
fn near<'l, 'a>(leaders: &'l [PlainLeader<'a>], own: &Traced, score: f64) -> Vec<&'l Traced<'a>> {
    let believed =
        leaders.iter().filter(|leader| leader.score >= score).map(|leader| &leader.traced);
    believed.filter(|theirs| are_near(theirs, own)).collect()
}

/// Whether the circles around the two meet.
fn are_near(a: &Traced, b: &Traced) -> bool {
    let [(here, own), (there, theirs)] = [a, b].map(|one| (one.aligned.pose.center, one.radius));
    (here[0] - there[0]).powi(2) + (here[1] - there[1]).powi(2) < (own + theirs).powi(2)
}

/// Of what is found of `own`, the share that the `others` explain.
fn share_explained(own: &Traced, others: &[&Traced]) -> f32 {
    const SAMPLED: usize = 48;
    let sample =
        own.edges.iter().step_by((own.edges.len() / SAMPLED) | 1).filter(|edge| edge.found > 0.0);
    let explained = sample.clone().filter(|edge| others.iter().any(|other| other.explains(edge)));
    explained.map(|edge| edge.weight * edge.found).sum::<f32>()
        / sample.map(|edge| edge.weight * edge.found).sum::<f32>().max(1e-3)
}

//! Deciding among figures. Edges that one object explains do not serve another, so the figure that
//! explains the most goes first.

use super::verdict::Weighed;
use crate::find::compare::{EdgeEvidence, Traced};
use crate::find::params::ACCEPTED;

/// Between look-alikes, a little more quality outweighs a little more length.
const QUALITY_POWER: i32 = 4;
/// A figure loses its place if leaders explain this share of what is found of it.
const EXPLAINED: f32 = 0.55;
/// Two figures are rivals if each is at least this share of the other's size.
const SAME_SIZE: f32 = 0.7;
/// A mirror image ranks behind the same figure as it is.
const MIRRORED: f32 = 0.9;

/// The best figure for one place in the photo.
pub(crate) struct PlainLeader<'a> {
    pub(crate) traced: Traced<'a>,
    pub(crate) evidence: EdgeEvidence,
    pub(crate) score: f64,
    /// Those that lost this place, best first.
    pub(crate) rivals: Vec<Traced<'a>>,
    /// Whether it is believed before the objects after it are heard.
    takes_edges: bool,
}

/// The leaders among `all`. Neither two views of one object nor twins are rivals to each other.
pub(crate) fn plain_leaders<'a>(
    all: Vec<Traced<'a>>,
    is_one_object: &dyn Fn(&Traced, &Traced) -> bool,
    are_twins: &dyn Fn(&Traced, &Traced) -> bool,
) -> Vec<PlainLeader<'a>> {
    let merit = |one: &Traced| {
        let side = if one.figure.is_mirrored() { MIRRORED } else { 1.0 };
        side * one.length() * one.quality().powi(QUALITY_POWER)
    };
    let mut ranked: Vec<(f32, Traced)> = all.into_iter().map(|one| (merit(&one), one)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut leaders: Vec<PlainLeader> = Vec::new();
    for (_, traced) in ranked {
        let near: Vec<usize> =
            (0..leaders.len()).filter(|&at| are_near(&leaders[at].traced, &traced)).collect();
        let is_rival = |&at: &usize| {
            let theirs = &leaders[at].traced;
            let [a, b] = [theirs, &traced].map(|one| one.aligned.pose.size());
            a.min(b) > SAME_SIZE * a.max(b) && share_explained(&traced, &[theirs]) > EXPLAINED
        };
        if let Some(leader) = near.iter().copied().find(is_rival) {
            let PlainLeader { traced: best, rivals, .. } = &mut leaders[leader];
            if rivals.iter().chain([&*best]).all(|other| !is_one_object(other, &traced)) {
                rivals.push(traced);
            }
            continue;
        }
        let better = near.iter().map(|&at| &leaders[at]).filter(|leader| leader.takes_edges);
        let better: Vec<&Traced> = better.map(|leader| &leader.traced).collect();
        if share_explained(&traced, &better) <= EXPLAINED {
            let evidence = traced.evidence(&better, &[]);
            let score = EdgeEvidence::verdict().score(&evidence);
            let takes_edges = score >= ACCEPTED;
            leaders.push(PlainLeader { traced, evidence, score, rivals: Vec::new(), takes_edges });
        }
    }

    for at in 0..leaders.len() {
        let own = &leaders[at];
        let [better, others] = [&leaders[..at], &leaders[at + 1..]].map(|leaders| {
            let believed =
                leaders.iter().filter(|leader| leader.takes_edges).map(|leader| &leader.traced);
            Vec::from_iter(believed.filter(|theirs| are_near(theirs, &own.traced)))
        });
        let evidence =
            if others.is_empty() { own.evidence } else { own.traced.evidence(&better, &others) };
        let rival_quality = own
            .rivals
            .iter()
            .filter(|rival| !are_twins(&own.traced, rival))
            .map(Traced::quality)
            .fold(0.0, f32::max);
        leaders[at].evidence = EdgeEvidence { rival_quality, ..evidence };
        leaders[at].score = EdgeEvidence::verdict().score(&leaders[at].evidence);
    }
    leaders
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

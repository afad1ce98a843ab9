//! What a finished search gives to its caller.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::decide::{self, Finding, Leader, Outcome};
use super::limits::Limits;
use super::params::{ACCEPTED, FindParams};
use super::plain::{OF_INTEREST, PlainAnswer};
use super::scene::Scene;
use crate::detection::Detection;
use crate::error::Error;
use crate::index::Index;
use crate::polygon::Polygon;

/// With more support, points fix a pose better than the edges of a sketch do.
const AMPLE_SUPPORT: f32 = 80.0;
/// Two outlines are at one place if each has this share within the other.
const SAME_PLACE: f64 = 0.25;

/// All that one [search](Index::search) of a photo gives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// The objects that are named, as [`Index::find`] gives them.
    pub detections: Vec<Detection>,
    /// The likeliest different objects, best first, named or not. Only those with points or edges that agree
    /// on a pose are listed, so there may be fewer than were asked for.
    pub candidates: Vec<Detection>,
    /// The reasons, as [`Index::explain`] gives them.
    pub findings: Vec<Finding>,
}

/// A photo that has been searched to the end.
pub(super) struct Searched<'a> {
    index: &'a Index,
    params: &'a FindParams,
    limits: Limits,
    /// Its leaders, and the plain ones, are those within the limits, by falling score.
    scene: Scene,
    plain: Vec<PlainAnswer>,
}

impl<'a> Searched<'a> {
    /// What is just outside the `limits` is dropped only now. Until then it has to hold its place,
    /// or a look-alike that is just inside them would be named there.
    pub(super) fn new(
        index: &'a Index,
        params: &'a FindParams,
        limits: Limits,
        mut scene: Scene,
        mut plain: Vec<PlainAnswer>,
    ) -> Result<Self, Error> {
        for leader in std::mem::take(&mut scene.leaders) {
            let is_admitted = !limits.are_set() || limits.admit(&leader.detection(index)?);
            let is_plain = index.is_plain(leader.candidate.picture)?;
            if !(is_plain && yields_to_edges(&leader, &mut plain)) && is_admitted {
                scene.leaders.push(leader);
            }
        }
        plain.retain(|answer| limits.admit(&answer.leader.detection));
        scene.leaders.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self { index, params, limits, scene, plain })
    }

    pub(super) fn detections(&self) -> Result<Vec<Detection>, Error> {
        let leaders = self.scene.leaders.iter();
        let named = leaders.filter(|leader| leader.outcome(self.params) == Outcome::Named);
        let named = named.map(|leader| leader.detection(self.index)).collect::<Result<_, _>>()?;
        let plain = self
            .plain
            .iter()
            .map(|answer| &answer.leader)
            .filter(|leader| leader.outcome == Outcome::Named);
        Ok(merged(named, plain.map(|leader| leader.detection.clone()), |found| found.score))
    }

    pub(super) fn candidates(&self, count: usize) -> Result<Vec<Detection>, Error> {
        let Scene { leaders, candidates, .. } = &self.scene;
        let ranked = decide::ranking(
            self.index,
            leaders,
            candidates,
            &|found| self.limits.admit(found),
            count,
        )?;
        let (likely, faint) = self.plain.split_at(self.plain.partition_point(is_of_interest));
        let runners_up = likely.iter().flat_map(|answer| &answer.runners_up);
        let plain = likely
            .iter()
            .map(|answer| &answer.leader)
            .chain(runners_up)
            .chain(faint.iter().map(|answer| &answer.leader));
        let mut all =
            merged(ranked, plain.map(|finding| finding.detection.clone()), |found| found.score);
        let mut listed = HashSet::new();
        all.retain(|found| listed.insert(found.label.id.clone()));
        all.truncate(count);
        Ok(all)
    }

    pub(super) fn findings(&self) -> Result<Vec<Finding>, Error> {
        let mut by_points = Vec::new();
        for (rank, leader) in self.scene.leaders.iter().enumerate() {
            let is_of_interest = rank == 0
                || leader.candidate.is_present()
                || leader.outcome(self.params) == Outcome::Named;
            if is_of_interest {
                by_points.push(leader.findings(self.index, &self.scene.candidates, self.params)?);
            }
        }
        let plain = self
            .plain
            .iter()
            .enumerate()
            .filter(|&(rank, answer)| rank == 0 || is_of_interest(answer));
        let plain = plain.map(|(_, answer)| {
            Vec::from_iter([&answer.leader].into_iter().chain(&answer.runners_up).cloned())
        });
        Ok(merged(by_points, plain, |findings| findings[0].detection.score).concat())
    }
}

fn is_of_interest(answer: &PlainAnswer) -> bool {
    answer.leader.detection.score >= OF_INTEREST || answer.leader.outcome == Outcome::Named
}

/// A plain picture is sought by its points too, which find it bent or at a steep slant. Where both
/// have an answer, one must go. This says whether that is `leader`, and else takes it out of `plain`.
fn yields_to_edges(leader: &Leader, plain: &mut Vec<PlainAnswer>) -> bool {
    let own = &leader.candidate.outline;
    let is_there = |answer: &PlainAnswer| {
        let theirs = Polygon::hull(answer.leader.detection.outline.clone());
        theirs.share_within(own).min(own.share_within(&theirs)) > SAME_PLACE
    };
    let best =
        plain.iter().find(|answer| is_there(answer)).map(|answer| answer.leader.detection.score);
    let is_sure = leader.is_believed() && leader.evidence.support > AMPLE_SUPPORT;
    let yields = !is_sure && best.is_some_and(|score| score >= ACCEPTED.min(leader.score));
    if !yields && leader.is_believed() {
        plain.retain(|answer| !is_there(answer));
    }
    yields
}

/// Both lists in their own orders, taking from whichever has the higher `score` next.
fn merged<T>(first: Vec<T>, second: impl Iterator<Item = T>, score: impl Fn(&T) -> f64) -> Vec<T> {
    let (mut all, mut second) = (Vec::new(), second.peekable());
    for own in first {
        all.extend(std::iter::from_fn(|| second.next_if(|other| score(other) > score(&own))));
        all.push(own);
    }
    all.extend(second);
    all
}

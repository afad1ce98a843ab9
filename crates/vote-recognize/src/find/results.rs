//! What a finished search gives to its caller.

use serde::{Deserialize, Serialize};

use super::decide::{self, Finding, Outcome};
use super::limits::Limits;
use super::params::FindParams;
use super::scene::Scene;
use crate::detection::Detection;
use crate::error::Error;
use crate::index::Index;

/// All that one [search](Index::search) of a photo gives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// The objects that are named, as [`Index::find`] gives them.
    pub detections: Vec<Detection>,
    /// The likeliest different objects, best first, named or not. Only those with points that agree
    /// on a pose are listed, so there may be fewer than were asked for.
    pub candidates: Vec<Detection>,
    /// The reasons, as [`Index::explain`] gives them.
    pub findings: Vec<Finding>,
}

/// A scene that has been searched to the end.
pub(super) struct Searched<'a> {
    index: &'a Index,
    params: &'a FindParams,
    limits: Limits,
    /// Its leaders are those within the limits, by falling score.
    scene: Scene,
}

impl<'a> Searched<'a> {
    /// What is just outside the `limits` is dropped only now. Until then it has to hold its place,
    /// or a look-alike that is just inside them would be named there.
    pub(super) fn new(
        index: &'a Index,
        params: &'a FindParams,
        limits: Limits,
        mut scene: Scene,
    ) -> Result<Self, Error> {
        for leader in std::mem::take(&mut scene.leaders) {
            if !limits.are_set() || limits.admit(&leader.detection(index)?) {
                scene.leaders.push(leader);
            }
        }
        scene.leaders.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self { index, params, limits, scene })
    }

    pub(super) fn detections(&self) -> Result<Vec<Detection>, Error> {
        let leaders = self.scene.leaders.iter();
        let named = leaders.filter(|leader| leader.outcome(self.params) == Outcome::Named);
        named.map(|leader| leader.detection(self.index)).collect()
    }

    pub(super) fn candidates(&self, count: usize) -> Result<Vec<Detection>, Error> {
        let Scene { leaders, candidates, .. } = &self.scene;
        decide::ranking(self.index, leaders, candidates, &|found| self.limits.admit(found), count)
    }

    pub(super) fn findings(&self) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for (rank, leader) in self.scene.leaders.iter().enumerate() {
            let is_of_interest = rank == 0
                || leader.candidate.is_present()
                || leader.outcome(self.params) == Outcome::Named;
            if is_of_interest {
                findings.extend(leader.findings(
                    self.index,
                    &self.scene.candidates,
                    self.params,
                )?);
            }
        }
        Ok(findings)
    }
}

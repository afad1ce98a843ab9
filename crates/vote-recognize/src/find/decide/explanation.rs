//! Why each candidate was named or not.

use serde::{Deserialize, Serialize};

use super::leader::Leader;
use super::terms::Topic;
use super::verdict::Weighed;
use crate::detection::Detection;
use crate::error::Error;
use crate::find::compare::{Candidate, EdgeEvidence, Evidence, MIN_DETAIL, MOSTLY, Surroundings};
use crate::find::params::{ACCEPTED, FindParams};
use crate::index::Index;
use crate::label::Label;
use crate::portrait::CELL;

/// How many of those that lost to a leader are listed.
pub(crate) const RUNNERS_UP: usize = 3;

/// An object that was considered for a place in a photo, and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The object and its pose. One that lost its place has a score of 0.
    pub detection: Detection,
    /// Whether it is named, or why not.
    pub outcome: Outcome,
    /// What the score was made from. It is all 0 for a plain object.
    pub evidence: Evidence,
    /// The same for a plain object, which was found by its edges.
    #[serde(default)]
    pub edge_evidence: Option<EdgeEvidence>,
    /// How each of its parts was judged.
    pub parts: PartMap,
}

/// What became of a candidate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It is among the detections.
    Named,
    /// It is believed, but its score is below the least that was asked for.
    BelowMinScore,
    /// Too little of it agrees.
    TooLittle,
    /// The photo has other detail or other colours in the midst of what agrees.
    Contradicted,
    /// What agrees is what it shares with other objects.
    OnlyShared,
    /// It is there as a mirror image, and those were not sought.
    Mirrored,
    /// The object with this id explains its place better.
    LostTo(String),
}

/// The parts of an object, in a grid over it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartMap {
    /// The parts in a row.
    pub columns: usize,
    /// Row after row: each part's state, and where in the photo its middle is.
    pub parts: Vec<(PartState, [f64; 2])>,
    /// About how far apart they are there.
    pub spacing: f64,
}

/// How one part of an object was judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartState {
    /// The photo shows it.
    Agrees,
    /// The photo shows it, and it agrees as well with two or more other objects.
    Shared,
    /// The photo shows something else, in the midst of parts that agree.
    Contradicted,
    /// It is outside the photo, under another detection, or covered from an edge.
    Hidden,
    /// It has no detail, or is margin or background.
    Blank,
}

impl PartMap {
    /// Of the parts that are not blank, the share that is in `state`.
    pub fn share(&self, state: PartState) -> f64 {
        let count = |is_counted: &dyn Fn(PartState) -> bool| {
            self.parts.iter().filter(|part| is_counted(part.0)).count()
        };
        count(&|own| own == state) as f64 / count(&|own| own != PartState::Blank).max(1) as f64
    }

    fn of(candidate: &Candidate, surroundings: &Surroundings) -> Self {
        let judge = |at: usize| {
            let part = candidate.agreement.parts[at];
            if part.contradicts() >= MOSTLY && surroundings.covers(at) < MOSTLY {
                PartState::Contradicted
            } else if part.has_detail < MIN_DETAIL {
                PartState::Blank
            } else if part.agrees < MOSTLY {
                PartState::Hidden
            } else if surroundings.shares(at) >= MOSTLY {
                PartState::Shared
            } else {
                PartState::Agrees
            }
        };
        let parts =
            candidate.parts.list.iter().enumerate().map(|(at, part)| (judge(at), part.seen_at));
        Self {
            columns: candidate.parts.columns,
            parts: parts.collect(),
            spacing: CELL as f64 * f64::from(candidate.scale),
        }
    }
}

impl Outcome {
    /// Of the best candidate for a place, whose `evidence` gave it this `score`.
    pub(crate) fn of<E: Weighed>(evidence: &E, score: f64, params: &FindParams) -> Self {
        if score >= params.min_score {
            Self::Named
        } else if score >= ACCEPTED {
            Self::BelowMinScore
        } else {
            match E::verdict().shortfall(evidence) {
                Topic::Presence | Topic::Extent => Self::TooLittle,
                Topic::Difference => Self::Contradicted,
                Topic::Rivalry => Self::OnlyShared,
            }
        }
    }
}

impl Leader {
    pub(crate) fn outcome(&self, params: &FindParams) -> Outcome {
        match self.candidate.is_mirrored && !params.mirrored {
            true => Outcome::Mirrored,
            false => Outcome::of(&self.evidence, self.score, params),
        }
    }

    /// Its own finding, and then those of the best few that lost to it.
    pub(crate) fn findings(
        &self,
        index: &Index,
        candidates: &[Candidate],
        params: &FindParams,
    ) -> Result<Vec<Finding>, Error> {
        let mut findings = vec![Finding {
            detection: self.detection(index)?,
            outcome: self.outcome(params),
            evidence: self.evidence,
            edge_evidence: None,
            parts: PartMap::of(&self.candidate, &self.surroundings),
        }];
        for rival in self.rivals.iter().take(RUNNERS_UP).map(|&rival| &candidates[rival]) {
            findings.push(Finding {
                detection: detection_of(index, rival, index.label(rival.picture)?, 0.0)?,
                outcome: Outcome::LostTo(self.label.id.clone()),
                evidence: rival.evidence(&Surroundings::default()),
                edge_evidence: None,
                parts: PartMap::of(rival, &Surroundings::default()),
            });
        }
        Ok(findings)
    }

    pub(crate) fn detection(&self, index: &Index) -> Result<Detection, Error> {
        let detection = detection_of(index, &self.candidate, self.label.clone(), self.score)?;
        Ok(Detection { twins: self.twins.clone(), ..detection })
    }
}

pub(super) fn detection_of(
    index: &Index,
    found: &Candidate,
    label: Label,
    score: f64,
) -> Result<Detection, Error> {
    let size = index.stored(found.picture)?.size;
    let whole = Detection::under(found.pose, size, label, score, found.points.inliers);
    Ok(Detection { outline: found.outline.0.clone(), alignment_error: found.points.error, ..whole })
}

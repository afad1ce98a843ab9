//! The detector of chapter 11.3, in four stages. Each imports only the index, the plain types
//! ([`view`], [`pair`]) and the stages before it.
//!
//! | Stage | From | To |
//! |---|---|---|
//! | [`propose`] | A view of the photo | Rough poses of pictures |
//! | [`verify`] | A rough pose | An exact pose, or nothing |
//! | [`compare`] | A pose | Evidence: what agrees, what differs, what is out of sight |
//! | [`decide`] | All the evidence at one place | A name or none, a score, and the reason |
//!
//! Above them, [`plan`] chooses the next view, [`pass`] takes it through the stages, and the
//! [`scene`] keeps what has been found.

pub(crate) mod compare;
mod decide;
mod follow_up;
pub(crate) mod pair;
mod params;
mod pass;
mod plan;
pub(crate) mod propose;
mod scene;
pub(crate) mod verify;
pub(crate) mod view;

use vote_core::{Picture, Progress};

use crate::detection::Detection;
use crate::error::Error;
use crate::index::Index;
pub use compare::Evidence;
pub use decide::{Finding, Outcome, PartMap, PartState};
pub use params::FindParams;
use plan::{Look, Plan};
use scene::Scene;
use view::Viewer;

impl Index {
    /// The known objects in `photo`, best first; none if it shows nothing known.
    pub fn find(&self, photo: &Picture, params: &FindParams) -> Result<Vec<Detection>, Error> {
        self.find_with(photo, params, Progress::default())
    }

    /// [`find`](Self::find), watched by `progress`.
    pub fn find_with(
        &self,
        photo: &Picture,
        params: &FindParams,
        progress: Progress,
    ) -> Result<Vec<Detection>, Error> {
        let Scene { leaders, .. } = search(self, photo, params, progress)?;
        let named = leaders.iter().filter(|leader| leader.outcome(params) == Outcome::Named);
        named.map(|leader| leader.detection(self)).collect()
    }

    /// The same search, with its reasons: the best object for each place, whether named or not, and
    /// after each the few that lost to it. Those that are named are what `find` gives, in its order.
    pub fn explain(
        &self,
        photo: &Picture,
        params: &FindParams,
        progress: Progress,
    ) -> Result<Vec<Finding>, Error> {
        let Scene { candidates, leaders, .. } = search(self, photo, params, progress)?;
        let mut findings = Vec::new();
        for (rank, leader) in leaders.iter().enumerate() {
            let is_of_interest = rank == 0
                || leader.candidate.is_present()
                || leader.outcome(params) == Outcome::Named;
            if is_of_interest {
                findings.extend(leader.findings(self, &candidates, params)?);
            }
        }
        Ok(findings)
    }
}

/// Looks at `photo` in one way after another. The leaders come by falling score.
fn search(
    index: &Index,
    photo: &Picture,
    params: &FindParams,
    progress: Progress,
) -> Result<Scene, Error> {
    params.check()?;
    let viewer = Viewer::new(index, photo);
    let mut plan = Plan::new(&viewer, params.thorough, progress)?;
    let mut scene = Scene::default();
    while let Some(Look { views, effort }) = plan.next_look(&scene)? {
        for view in &views {
            let first = scene.candidates.len();
            pass::run(&viewer, view, effort, &mut scene, &plan.stage)?;
            if params.mirrored {
                pass::run(&viewer, &view.mirrored(), effort, &mut scene, &plan.stage)?;
            }
            if !scene.has_present_from(first) {
                continue;
            }
            follow_up::face_on(&viewer, first, &mut scene)?;
            let partial_before = scene.partial().count();
            scene.decide(index)?;
            if !params.mirrored && scene.partial().count() > partial_before {
                follow_up::in_a_mirror(&viewer, view, &mut scene, &plan.stage)?;
                scene.decide(index)?;
            }
        }
    }
    plan.stage.advance(1)?;
    scene.decide(index)?;
    scene.leaders.sort_by(|a, b| b.evidence.score().total_cmp(&a.evidence.score()));
    Ok(scene)
}

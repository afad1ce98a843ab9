//! The detector of chapter 11.3, in four stages. Each imports only the index, the plain types
//! ([`view`], [`pair`], [`limits`]) and the stages before it.
//!
//! | Stage | From | To |
//! |---|---|---|
//! | [`propose`] | A view of the photo | Rough poses of pictures |
//! | [`verify`] | A rough pose | An exact pose, or nothing |
//! | [`compare`] | A pose | Evidence: what agrees, what differs, what is out of sight |
//! | [`decide`] | All the evidence at one place | A name or none, a score, and the reason |
//!
//! The constants of these modules were set by hand, with the real sets of `docs/figures.md` in view and
//! none left out, unless one says otherwise. The verdict's weights are fitted.
//!
//! Above them, [`plan`] chooses the next view, [`pass`] takes it through the stages, and the
//! [`scene`] keeps what has been found, until it is turned into [`results`]. Pictures with too few
//! interest points go through the same stages on their edges, which [`plain`] leads.

pub(crate) mod compare;
pub(crate) mod decide;
mod follow_up;
mod limits;
pub(crate) mod pair;
mod params;
mod pass;
pub(crate) mod plain;
mod plan;
pub(crate) mod propose;
mod results;
mod scene;
pub(crate) mod verify;
pub(crate) mod view;

use vote_core::progress::Stage;
use vote_core::{Picture, Progress};

use crate::detection::Detection;
use crate::error::Error;
use crate::figure::Vector;
use crate::index::Index;
use compare::Candidate;
pub use compare::{EdgeEvidence, Evidence};
pub use decide::{Finding, Outcome, PartMap, PartState};
use limits::Limits;
use params::ACCEPTED;
pub use params::FindParams;
use plain::{EdgeSearch, plain_answers};
use plan::{Look, Plan};
pub use results::SearchResults;
use results::Searched;
use scene::Scene;
use view::Viewer;

/// Once edges have found something, a plain picture needs so many features to be sought by those as well.
const WORTH_A_LOOK: usize = 100;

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
        search(self, photo, params, progress)?.detections()
    }

    /// The same search, with its reasons: the best object for each place, whether named or not, and
    /// after each the few that lost to it. Those that are named are what `find` gives, in its order.
    pub fn explain(
        &self,
        photo: &Picture,
        params: &FindParams,
        progress: Progress,
    ) -> Result<Vec<Finding>, Error> {
        search(self, photo, params, progress)?.findings()
    }

    /// What [`find`](Self::find) and [`explain`](Self::explain) give, and the `top` likeliest objects
    /// whether named or not, all for the cost of one search.
    pub fn search(
        &self,
        photo: &Picture,
        params: &FindParams,
        top: usize,
        progress: Progress,
    ) -> Result<SearchResults, Error> {
        let searched = search(self, photo, params, progress)?;
        Ok(SearchResults {
            detections: searched.detections()?,
            candidates: searched.candidates(top)?,
            findings: searched.findings()?,
        })
    }
}

/// Textured objects are sought first, so that the edges on them need not vote. If the index has none,
/// the edges come first, and what they find spares most of the looks for points.
fn search<'a>(
    index: &'a Index,
    photo: &Picture,
    params: &'a FindParams,
    progress: Progress,
) -> Result<Searched<'a>, Error> {
    params.check()?;
    let limits = Limits::new(params, [photo.gray.width(), photo.gray.height()])?;
    let viewer = Viewer::new(index, photo, limits);
    let mut plan = Plan::new(&viewer, params.thorough, progress)?;
    let by_edges = |stage: &Stage, textured: &[&Candidate]| {
        let search = EdgeSearch { photo, pyramids: &viewer.pyramids, limits, stage };
        let is_taken = |at: Vector| textured.iter().any(|one| one.explains(at.map(f64::from)));
        plain_answers(index, search, params, (!textured.is_empty()).then_some(&is_taken))
    };
    let (scene, plain) = if index.plain_count()? == index.len() {
        let plain = by_edges(&plan.stage, &[])?;
        let features = index.most_features()?;
        if features == 0
            || plain.first().is_some_and(|best| best.leader.detection.score >= ACCEPTED)
        {
            plan.cut_short(features >= WORTH_A_LOOK);
        }
        (by_points(&viewer, &mut plan, params)?, plain)
    } else {
        let scene = by_points(&viewer, &mut plan, params)?;
        let mut textured = Vec::new();
        for leader in scene.leaders.iter().filter(|leader| leader.is_believed()) {
            textured
                .extend((!index.is_plain(leader.candidate.picture)?).then_some(&leader.candidate));
        }
        let plain = by_edges(&plan.stage, &textured)?;
        (scene, plain)
    };
    plan.stage.advance(1)?;
    Searched::new(index, params, limits, scene, plain)
}

/// Looks at the photo in one way after another.
fn by_points(viewer: &Viewer, plan: &mut Plan, params: &FindParams) -> Result<Scene, Error> {
    let (mut scene, mut taken) = (Scene::default(), Vec::new());
    while let Some(Look { views, effort }) = plan.next_look(&scene)? {
        for view in views {
            let first = scene.candidates.len();
            pass::run(viewer, &view, effort, &mut scene, &plan.stage)?;
            if params.mirrored {
                pass::run(viewer, &view.mirrored(), effort, &mut scene, &plan.stage)?;
            }
            if scene.has_present_from(first) {
                follow_up::face_on(viewer, first, &mut scene)?;
                scene.decide(viewer.index)?;
            }
            taken.extend((!params.mirrored).then_some(view));
        }
    }
    scene.decide(viewer.index)?;
    follow_up::in_a_mirror(viewer, &taken, &mut scene, &plan.stage)?;
    scene.decide(viewer.index)?;
    Ok(scene)
}

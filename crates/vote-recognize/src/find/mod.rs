//! The detector of chapter 11.3. Features vote for pictures, those votes vote for poses, and each
//! pose that several agree on is verified: by its geometry, part by part, and against its rivals.

mod candidate;
mod crop;
mod explanation;
mod looks;
mod photo_features;
pub(crate) mod pictures;
mod pose;
mod rematch;
mod rivals;
mod runoff;
mod search;
mod twins;
mod verdict;
mod verify;
mod views;
mod votes;

use serde::{Deserialize, Serialize};
use vote_core::store::{StoreError, StoreProblem};
use vote_core::{ParamError, Picture, Progress, check_range};

use crate::index::Stored;
use crate::polygon::Polygon;
use crate::{Error, Homography, Index, Label};
pub(crate) use candidate::Candidate;
pub use explanation::{Finding, Outcome, PartMap, PartState};
pub(crate) use pose::{Pair, agreeing_on_pose};
use rivals::Leader;
use verdict::ACCEPTED;
pub use verdict::Evidence;
pub(crate) use votes::Owner;

/// How a photo is searched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FindParams {
    /// The least [`Detection::score`] that is reported.
    pub min_score: f64,
    /// Look closely everywhere, and at a slant, whatever has been found. It takes up to twenty times as long.
    pub thorough: bool,
    /// Also seek mirror images, as a front camera takes them.
    pub mirrored: bool,
}

impl Default for FindParams {
    fn default() -> Self {
        Self { min_score: ACCEPTED, thorough: false, mirrored: false }
    }
}

impl FindParams {
    /// Checks that every setting is in its range.
    pub fn check(&self) -> Result<(), ParamError> {
        check_range("min_score", self.min_score, 0.0..=1.0)
    }
}

/// A known object in a photo. Positions are pixels of the photo.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detection {
    /// The object.
    pub label: Label,
    /// How sure the detection is, from 0 to 1. It ranks, but is no probability.
    pub score: f64,
    /// How many points of the reference were matched in their places.
    pub inliers: usize,
    /// The reference's top left, top right, bottom right and bottom left.
    pub corners: [[f64; 2]; 4],
    /// Around the object itself, without any margin or background of its reference; clockwise on screen.
    pub outline: Vec<[f64; 2]>,
    /// Where the middle of the reference is.
    pub center: [f64; 2],
    /// Pixels of the photo for each pixel of the reference, at the centre.
    pub scale: f64,
    /// How far the object is turned, in degrees clockwise on screen, from -180 to 180.
    pub angle: f64,
    /// From pixels of the reference to pixels of the photo.
    pub pose: Homography,
    /// Whether it is a mirror image. Its angle is then that of the object's up, as for any other.
    pub mirrored: bool,
    /// The ids of other objects that have the same picture, and so are as likely.
    pub twins: Vec<String>,
}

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
        let (_, leaders) = self.search(photo, params, progress)?;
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
        let (candidates, leaders) = self.search(photo, params, progress)?;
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

    /// Every candidate, and the leaders among them by falling score.
    fn search(
        &self,
        photo: &Picture,
        params: &FindParams,
        progress: Progress,
    ) -> Result<(Vec<Candidate>, Vec<Leader>), Error> {
        params.check()?;
        let (candidates, mut leaders) = looks::search(self, photo, params, progress)?;
        leaders.sort_by(|a, b| b.evidence.score().total_cmp(&a.evidence.score()));
        Ok((candidates, leaders))
    }

    /// Nothing, if a writer has removed and erased the picture since this index was opened.
    fn stored_unless_erased(&self, owner: Owner) -> Result<Option<Stored<'_>>, Error> {
        match self.label(owner).and_then(|_| self.stored(owner)) {
            Err(Error::Store(StoreError { problem: StoreProblem::Erased, .. })) => Ok(None),
            stored => stored.map(Some),
        }
    }

    pub(crate) fn stored(&self, owner: Owner) -> Result<Stored<'_>, Error> {
        Ok(self.segments[owner.segment].picture(owner.picture)?)
    }

    fn label(&self, owner: Owner) -> Result<Label, Error> {
        Ok(self.segments[owner.segment].label(owner.picture)?)
    }
}

impl Detection {
    fn of(index: &Index, candidate: &Candidate, label: Label, score: f64) -> Result<Self, Error> {
        let whole = Self::under(
            candidate.pose,
            index.stored(candidate.owner)?.size,
            label,
            score,
            candidate.inliers,
        );
        Ok(Self { outline: candidate.outline.0.clone(), ..whole })
    }

    /// The detection of a reference of `size` at `pose`.
    pub(crate) fn under(
        pose: Homography,
        size: [u32; 2],
        label: Label,
        score: f64,
        inliers: usize,
    ) -> Self {
        let middle = size.map(|side| f64::from(side) / 2.0 - 0.5);
        let [[a, b], [c, d]] = pose.jacobian(middle);
        let mirrored = a * d < b * c;
        let [a, c] = if mirrored { [-a, -c] } else { [a, c] };
        let frame = Polygon::around_pixels(size);
        Self {
            label,
            score,
            inliers,
            corners: std::array::from_fn(|corner| pose.apply(frame.0[corner])),
            outline: frame.mapped(&pose).0,
            center: pose.apply(middle),
            scale: (a * d - b * c).sqrt(),
            angle: (c - b).atan2(a + d).to_degrees(),
            pose,
            mirrored,
            twins: Vec::new(),
        }
    }
}

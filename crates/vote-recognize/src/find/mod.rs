//! The detector of chapter 11.3. Features vote for pictures, those votes vote for poses, and each
//! pose that several agree on is verified.

mod candidate;
mod outline;
mod photo_features;
mod pose;
mod verify;
mod votes;

use serde::{Deserialize, Serialize};
use vote_core::progress::Stage;
use vote_core::{ParamError, Picture, Progress, check_range};
use vote_features::{Sift, SiftParams};

use crate::index::Stored;
use crate::pyramid::Pyramids;
use crate::{Error, Homography, Index, Label};
use candidate::{ACCEPTED, Candidate, best_explanations};
use photo_features::PhotoFeatures;
pub(crate) use pose::{Pair, agreeing_on_pose};
use votes::Owner;

/// One pass over a photo.
struct Look {
    max_pixels: usize,
    max_features: usize,
    /// How many leaves of the tree its features search between them.
    leaves: usize,
    /// The search deepens with the root of the number of pictures over this.
    pictures_a_depth: usize,
    /// Finding an object below this share of the photo suggests that others were missed.
    small: f64,
}

/// Most photos show one large object and need only the first. A shelf needs more.
const LOOKS: [Look; 3] = [
    Look {
        max_pixels: 700_000,
        max_features: 1500,
        leaves: 6000,
        pictures_a_depth: 20_000,
        small: 0.08,
    },
    Look {
        max_pixels: 2_500_000,
        max_features: 5000,
        leaves: 30_000,
        pictures_a_depth: 500,
        small: 0.025,
    },
    Look {
        max_pixels: 8_000_000,
        max_features: 16_000,
        leaves: 64_000,
        pictures_a_depth: 20_000,
        small: 0.0,
    },
];

/// How a photo is searched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FindParams {
    /// The least [`Detection::score`] that is reported.
    pub min_score: f64,
    /// Always look closely, to find small objects beside a large one. It takes up to ten times as long.
    pub thorough: bool,
}

impl Default for FindParams {
    fn default() -> Self {
        Self { min_score: ACCEPTED, thorough: false }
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
    /// Where the middle of the reference is.
    pub center: [f64; 2],
    /// Pixels of the photo for each pixel of the reference, at the centre.
    pub scale: f64,
    /// How far the object is turned, in degrees clockwise on screen, from -180 to 180.
    pub angle: f64,
    /// From pixels of the reference to pixels of the photo.
    pub pose: Homography,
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
        params.check()?;
        let stage = progress.stage("finding", LOOKS.len())?;
        let pyramids = Pyramids::of(photo);
        let mut found = Vec::new();
        for (number, look) in LOOKS.iter().enumerate() {
            let Look { max_pixels, max_features, .. } = *look;
            let sift =
                Sift::new(SiftParams { max_pixels, max_features, ..self.params().features })?;
            let tokens = PhotoFeatures::new(&sift, max_pixels, &photo.gray, &self.projection);
            found.extend(self.candidates(&tokens, look, &pyramids, &stage)?);
            stage.advance(1)?;
            found = best_explanations(found);

            let accepted = || found.iter().filter(|candidate| candidate.score() >= ACCEPTED);
            let is_crowded = accepted().any(|one| one.outline.area() < look.small * tokens.area);
            let deserves_more =
                params.thorough || is_crowded || number == 0 && accepted().count() == 0;
            let saw_everything = tokens.pitch <= 0.5 && tokens.codes.len() < max_features;
            if !deserves_more || saw_everything {
                break;
            }
        }
        found.retain(|candidate| candidate.score() >= params.min_score);
        found.sort_by(|a, b| b.score().total_cmp(&a.score()));
        found.iter().map(|candidate| self.detection(candidate)).collect()
    }

    /// Every pose that survives verification.
    fn candidates(
        &self,
        tokens: &PhotoFeatures,
        look: &Look,
        photo: &Pyramids,
        stage: &Stage,
    ) -> Result<Vec<Candidate>, Error> {
        /// How many of its nearest neighbours each token votes for.
        const VOTES: usize = 4;
        /// A picture needs about this many of the photo's tokens to be recognised.
        const TOKENS_AN_OBJECT: usize = 30;
        /// How many peaks may fail before the rest are given up. Each success allows two more.
        const PATIENCE: i32 = 8;

        // In a large index a faint match is crowded out of the nearest few. The closer looks are
        // rare, so they can afford to search deeper there.
        let depth = (self.len() / look.pictures_a_depth).isqrt().clamp(1, 6);
        let ballots =
            votes::cast(&self.segments, &tokens.codes, VOTES * depth, look.leaves * depth)?;
        let mut peaks = Vec::new();
        for ballots in
            votes::shortlist(&ballots, depth * (8 + tokens.codes.len() / TOKENS_AN_OBJECT))
        {
            peaks.extend(pose::peaks(ballots, &self.stored(ballots[0].owner)?, tokens));
        }
        peaks.sort_by(|a, b| b.votes.total_cmp(&a.votes));

        let (mut candidates, mut patience) = (Vec::<Candidate>::new(), PATIENCE * depth as i32);
        for peak in &peaks {
            stage.check()?;
            if candidates.iter().any(|candidate| candidate.overshadows(peak)) {
                continue;
            }
            let candidate = verify::verify(peak, &self.stored(peak.owner)?, tokens, photo)?;
            patience +=
                if candidate.as_ref().is_some_and(|c| c.score() >= ACCEPTED) { 2 } else { -1 };
            candidates.extend(candidate);
            if patience < 0 || candidates.len() >= 8 + tokens.codes.len() / TOKENS_AN_OBJECT {
                break;
            }
        }
        Ok(candidates)
    }

    fn stored(&self, owner: Owner) -> Result<Stored<'_>, Error> {
        Ok(self.segments[owner.segment].picture(owner.picture)?)
    }

    fn detection(&self, candidate: &Candidate) -> Result<Detection, Error> {
        let Candidate { owner, pose, inliers, .. } = candidate;
        let label = self.segments[owner.segment].label(owner.picture)?;
        Ok(Detection::under(
            *pose,
            self.stored(*owner)?.size,
            label,
            candidate.score(),
            inliers.len(),
        ))
    }
}

impl Detection {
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
        Self {
            label,
            score,
            inliers,
            corners: outline::corners_of(size).map(|corner| pose.apply(corner)),
            center: pose.apply(middle),
            scale: (a * d - b * c).sqrt(),
            angle: (c - b).atan2(a + d).to_degrees(),
            pose,
        }
    }
}

//! Deciding how to look at a photo next, from what has been found in it so far.

use std::f64::consts::PI;

use vote_core::{Picture, Progress};

use super::FindParams;
use super::candidate::Candidate;
use super::rivals::{self, Leader};
use super::search::{Effort, Search};
use super::views::{View, Viewer};
use crate::pyramid::Pyramids;
use crate::{Error, Index};

/// The pixels and features of the first look. Most photos show one large object, and need no other.
const FIRST_PIXELS: f64 = 700_000.0;
const FIRST_FEATURES: usize = 1500;
/// The pixels of the second. Each later one has four times those of the one before.
const SECOND_PIXELS: f64 = 2_500_000.0;
const SLANTS: u8 = 4;
const SLANTED_PIXELS: f64 = 500_000.0;
const SLANTED_FEATURES: usize = 800;

const FIRST: Effort = Effort { leaves: 6000, pictures_a_depth: 20_000, patience: 8, insists: true };
const SECOND: Effort =
    Effort { leaves: 30_000, pictures_a_depth: 500, patience: 8, insists: false };
const LATER: Effort =
    Effort { leaves: 64_000, pictures_a_depth: 20_000, patience: 16, insists: false };
const BRIEF: Effort =
    Effort { leaves: 4000, pictures_a_depth: 20_000, patience: 2, insists: false };

/// Every candidate in `photo`, and the leaders among them.
pub(super) fn search(
    index: &Index,
    photo: &Picture,
    params: &FindParams,
    progress: Progress,
) -> Result<(Vec<Candidate>, Vec<Leader>), Error> {
    let pyramids = Pyramids::of(photo);
    let viewer = Viewer { index, photo: &photo.gray, pyramids: &pyramids };
    let closer: Vec<f64> =
        std::iter::successors(Some(SECOND_PIXELS), |pixels| Some(4.0 * pixels)).take(6).collect();
    let possible = [FIRST_PIXELS]
        .iter()
        .chain(&closer)
        .take_while(|&&pixels| viewer.pitch(pixels) > 0.5)
        .count();
    let stage = progress.stage("finding", 2 + possible)?;
    let search = Search { index, photo: &pyramids, stage: &stage, candidates: Vec::new() };
    let mut looks = Looks { search, leaders: Vec::new(), mirrored: params.mirrored };

    looks.take(&viewer.whole(FIRST_PIXELS, FIRST_FEATURES)?, FIRST)?;
    stage.advance(1)?;
    let mut pitch = viewer.pitch(FIRST_PIXELS);
    for (number, &pixels) in closer.iter().take(possible).enumerate() {
        // Enlarging a photo finds no new detail, but it does find more points on a small or faint object.
        let has_resolution_left = pitch > 1.25;
        let is_blind = number == 0 && !looks.has_answer();
        let wants_everything = is_blind || params.thorough && number < 2;
        if !(has_resolution_left || wants_everything || looks.is_crowded(pitch)) {
            break;
        }
        let places = match wants_everything {
            true => viewer.everywhere(),
            false => viewer.unexplained(|place| {
                looks.answers().any(|leader| leader.candidate.explains(place))
            }),
        };
        looks.take(
            &viewer.closely(pixels, &places, &stage)?,
            if number == 0 { SECOND } else { LATER },
        )?;
        stage.advance(1)?;
        pitch = viewer.pitch(pixels);
    }
    if params.thorough || !looks.has_answer() {
        for slant in 0..SLANTS {
            let angle = PI * f64::from(slant) / f64::from(SLANTS);
            looks.take(&viewer.slanted(SLANTED_PIXELS, SLANTED_FEATURES, angle)?, BRIEF)?;
        }
    }
    stage.advance(1)?;
    Ok((looks.search.candidates, looks.leaders))
}

struct Looks<'a> {
    search: Search<'a>,
    leaders: Vec<Leader>,
    /// Whether mirror images are sought.
    mirrored: bool,
}

impl Looks<'_> {
    fn take(&mut self, view: &View, effort: Effort) -> Result<(), Error> {
        /// A symmetrical motif on a mirrored object agrees in less than this share.
        const PARTLY: f32 = 0.75;
        let (index, first) = (self.search.index, self.search.candidates.len());
        self.search.look_at(&view.tokens(index, false), effort)?;
        if self.mirrored {
            self.search.look_at(&view.tokens(index, true), effort)?;
        }
        if self.search.candidates.len() == first {
            return Ok(());
        }
        let doubtful = |leaders: &[Leader]| {
            leaders.iter().filter(|one| one.is_believed() && one.candidate.share() < PARTLY).count()
        };
        let doubtful_before = doubtful(&self.leaders);
        self.leaders = rivals::leaders(index, &self.search.candidates)?;
        if !self.mirrored && doubtful(&self.leaders) > doubtful_before {
            self.search.look_at(&view.tokens(index, true), BRIEF)?;
            self.leaders = rivals::leaders(index, &self.search.candidates)?;
        }
        Ok(())
    }

    /// The leaders that another look would not change: those that are believed, and plain look-alikes.
    fn answers(&self) -> impl Iterator<Item = &Leader> {
        const PLAINLY: f32 = 4.0;
        self.leaders
            .iter()
            .filter(|leader| leader.is_believed() || leader.candidate.presence() > PLAINLY)
    }

    fn has_answer(&self) -> bool {
        self.answers().next().is_some()
    }

    /// Whether an object was found that is so small at `pitch` that others like it were probably missed.
    fn is_crowded(&self, pitch: f64) -> bool {
        const SMALL: f64 = 60_000.0;
        self.answers().any(|leader| leader.candidate.outline.area() < SMALL * pitch * pitch)
    }
}

//! Deciding how to look at a photo next, from what has been found in it so far.

use std::f64::consts::PI;

use rayon::prelude::*;
use vote_core::{Picture, Progress};

use super::FindParams;
use super::candidate::Candidate;
use super::rivals::{self, Leader};
use super::search::{Effort, Search};
use super::views::{View, Viewer};
use crate::polygon::Polygon;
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
const FACE_ON_PIXELS: f64 = 250_000.0;

/// Enough features to find an object that is plainly there.
const SCOUTS: usize = 400;

const FIRST: Effort =
    Effort { leaves: 6000, scouts: SCOUTS, pictures_a_depth: 20_000, patience: 8, insists: true };
const SECOND: Effort =
    Effort { leaves: 25_000, scouts: 0, pictures_a_depth: 500, insists: false, ..FIRST };
const LATER: Effort = Effort { leaves: 64_000, pictures_a_depth: 20_000, patience: 16, ..SECOND };
const SLANTED: Effort = Effort { leaves: 3600, patience: 6, ..LATER };
const IN_A_MIRROR: Effort = Effort { leaves: 4 * SCOUTS, patience: 2, ..SLANTED };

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
    let mut looks = Looks {
        search,
        viewer: &viewer,
        leaders: Vec::new(),
        weighed: 0,
        mirrored: params.mirrored,
    };

    looks.take(&viewer.whole(FIRST_PIXELS, FIRST_FEATURES)?, FIRST)?;
    stage.advance(1)?;
    let mut pitch = viewer.pitch(FIRST_PIXELS);
    for (number, &pixels) in closer.iter().take(possible).enumerate() {
        // Enlarging a photo finds no new detail, but it does find more points on a small or faint object.
        let has_resolution_left = pitch > 1.25;
        let is_blind = number == 0 && !looks.has_answer();
        let wants_everything = is_blind || params.thorough && number < 2;
        let is_crowded = looks.is_crowded(pitch);
        if !(has_resolution_left || wants_everything || is_crowded) {
            break;
        }
        let is_hardly_closer = |next: f64| viewer.pitch(pixels) < 1.25 * viewer.pitch(next);
        let next_is_the_same = number + 1 < possible && is_hardly_closer(closer[number + 1]);
        // A crowded photo goes on to the next look anyway.
        if is_crowded && next_is_the_same {
            stage.advance(1)?;
            continue;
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
        let slanted = |slant: u8| {
            viewer.slanted(
                SLANTED_PIXELS,
                SLANTED_FEATURES,
                PI * f64::from(slant) / f64::from(SLANTS),
            )
        };
        let views: Vec<View> =
            (0..SLANTS).into_par_iter().map(slanted).collect::<Result<_, _>>()?;
        views.iter().try_for_each(|view| looks.take(view, SLANTED))?;
    }
    stage.advance(1)?;
    looks.weigh()?;
    Ok((looks.search.candidates, looks.leaders))
}

struct Looks<'a> {
    search: Search<'a>,
    viewer: &'a Viewer<'a>,
    leaders: Vec<Leader>,
    /// How many of the candidates the leaders were chosen from.
    weighed: usize,
    /// Whether mirror images are sought.
    mirrored: bool,
}

impl Looks<'_> {
    fn take(&mut self, view: &View, effort: Effort) -> Result<(), Error> {
        /// A symmetrical motif on a mirrored object agrees in less than this share.
        const PARTLY: f32 = 0.75;
        let (index, first) = (self.search.index, self.search.candidates.len());
        self.search.look_at(&view.tokens(index), effort)?;
        if self.mirrored {
            self.search.look_at(&view.mirrored().tokens(index), effort)?;
        }
        if !self.search.candidates[first..].iter().any(Candidate::is_present) {
            return Ok(());
        }
        self.face_slanted(first)?;
        let is_doubtful =
            |leader: &&Leader| leader.is_believed() && leader.candidate.share() < PARTLY;
        let doubtful_before = self.leaders.iter().filter(is_doubtful).count();
        self.weigh()?;
        let doubtful: Vec<&Polygon> = self
            .leaders
            .iter()
            .filter(is_doubtful)
            .map(|leader| &leader.candidate.outline)
            .collect();
        if !self.mirrored && doubtful.len() > doubtful_before {
            self.search
                .look_at(&view.within(&doubtful, SCOUTS).mirrored().tokens(index), IN_A_MIRROR)?;
            self.weigh()?;
        }
        Ok(())
    }

    /// Few points are matched on an object at a steep slant, and its pose is rough. So each such
    /// candidate, from `first` on, is looked at again as that pose would show it face on.
    fn face_slanted(&mut self, first: usize) -> Result<(), Error> {
        const STEEP: f64 = 1.7;
        const WELL_SUPPORTED: f32 = 60.0;
        let index = self.search.index;
        for position in self.search.leading(first) {
            let candidate = &self.search.candidates[position];
            if candidate.foreshortening() > STEEP && candidate.support < WELL_SUPPORTED {
                let object = index.stored(candidate.owner)?.portrait.outline();
                let view = self.viewer.face_on(
                    &object,
                    &candidate.pose,
                    FACE_ON_PIXELS,
                    SLANTED_FEATURES,
                )?;
                self.search.improve(position, &view.tokens(index))?;
            }
        }
        Ok(())
    }

    /// Brings the leaders up to date.
    fn weigh(&mut self) -> Result<(), Error> {
        if self.weighed < self.search.candidates.len() {
            self.leaders = rivals::leaders(self.search.index, &self.search.candidates)?;
            self.weighed = self.search.candidates.len();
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

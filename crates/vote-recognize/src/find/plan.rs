//! Choosing the next look at a photo, from what has been found in it so far: first the whole, then
//! closer and closer, and last at a slant.

use std::f64::consts::PI;

use rayon::prelude::*;
use vote_core::Progress;
use vote_core::progress::Stage;

use super::pass::{Effort, SCOUTS};
use super::scene::Scene;
use super::view::{FINEST_PITCH, View, Viewer, unexplained};
use crate::error::Error;

/// The pixels and features of the first look. Most photos show one large object, and need no other.
const FIRST_PIXELS: f64 = 700_000.0;
const FIRST_FEATURES: usize = 1500;
/// The pixels of each closer look: half the pitch of the one before.
const CLOSER_PIXELS: [f64; 6] = [2.5e6, 1e7, 4e7, 1.6e8, 6.4e8, 2.56e9];
/// How many of those a thorough search takes everywhere.
const THOROUGH_LOOKS: usize = 2;
/// A pitch must be this many times finer than another to show more.
const MIN_GAIN: f64 = 1.25;
/// An object of fewer pixels in a view is so small that others like it were probably missed.
const SMALL_PIXELS: f64 = 60_000.0;
/// A picture of this many pixels in a view is not small there, even with a wide margin.
const AMPLE_PIXELS: f64 = 2.0 * SMALL_PIXELS;
/// A part of a photo gets its share of the leaves to search, but at least this.
const MIN_SHARE_OF_LEAVES: f64 = 0.25;
/// The directions of the slanted look, and the pixels and features of each.
const SLANTS: u8 = 4;
const SLANTED_PIXELS: f64 = 500_000.0;
const SLANTED_FEATURES: usize = 800;

const FIRST: Effort =
    Effort { leaves: 6000, scouts: SCOUTS, pictures_a_depth: 20_000, patience: 8, insists: true };
const SECOND: Effort =
    Effort { leaves: 25_000, scouts: 0, pictures_a_depth: 500, insists: false, ..FIRST };
const LATER: Effort = Effort { leaves: 64_000, pictures_a_depth: 20_000, patience: 16, ..SECOND };
const SLANTED: Effort = Effort { leaves: 3600, patience: 6, ..LATER };

/// Views to take through the stages, and how hard to search each.
pub(super) struct Look {
    pub(super) views: Vec<View>,
    pub(super) effort: Effort,
}

pub(super) struct Plan<'a> {
    viewer: &'a Viewer<'a>,
    /// It counts the looks.
    pub(super) stage: Stage<'a>,
    thorough: bool,
    /// The pixels of the closer looks that the photo has room for.
    closer: &'static [f64],
    /// The fewest pixels of the photo that a picture covers, at the scales that are sought.
    smallest_sought: f64,
    last: Taken,
    /// How many more looks it may take.
    looks_left: usize,
}

#[derive(Clone, Copy)]
enum Taken {
    Nothing,
    /// The first look, and those closer ones that come before number `next`. The last had `pixels`.
    Upright {
        next: usize,
        pixels: f64,
    },
    Everything,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        viewer: &'a Viewer<'a>,
        thorough: bool,
        progress: Progress<'a>,
    ) -> Result<Self, Error> {
        let before_each = [FIRST_PIXELS].into_iter().chain(CLOSER_PIXELS).take(CLOSER_PIXELS.len());
        let count = before_each.take_while(|&pixels| viewer.pitch(pixels) > FINEST_PITCH).count();
        let stage = progress.stage("finding", 2 + count)?;
        let smallest_sought = match viewer.limits.least_scale() {
            Some(scale) => scale * scale * viewer.index.fewest_pixels()?,
            None => 0.0,
        };
        let closer = &CLOSER_PIXELS[..count];
        Ok(Self {
            viewer,
            stage,
            thorough,
            closer,
            smallest_sought,
            last: Taken::Nothing,
            looks_left: usize::MAX,
        })
    }

    /// To the first look, or to none; unless it is thorough.
    pub(super) fn cut_short(&mut self, takes_first_look: bool) {
        if !self.thorough {
            self.looks_left = takes_first_look.into();
        }
    }

    pub(super) fn next_look(&mut self, scene: &Scene) -> Result<Option<Look>, Error> {
        if self.looks_left == 0 {
            return Ok(None);
        }
        self.looks_left -= 1;
        match self.last {
            Taken::Nothing => {
                self.last = Taken::Upright { next: 0, pixels: FIRST_PIXELS };
                let views = vec![self.viewer.whole(FIRST_PIXELS, FIRST_FEATURES)?];
                Ok(Some(self.look(views, FIRST)))
            }
            Taken::Upright { next, pixels } => {
                self.stage.advance(1)?;
                if let Some(look) = self.closer_look(next, self.viewer.pitch(pixels), scene)? {
                    return Ok(Some(look));
                }
                self.last = Taken::Everything;
                let may_help = !scene.has_answer() && !self.viewer.limits.is_face_on();
                (self.thorough || may_help).then(|| self.slanted_look()).transpose()
            }
            Taken::Everything => Ok(None),
        }
    }

    /// Closer look number `first`, or a later one, if any is called for after one at `pitch`.
    fn closer_look(
        &mut self,
        first: usize,
        pitch: f64,
        scene: &Scene,
    ) -> Result<Option<Look>, Error> {
        let viewer = self.viewer;
        let has_resolution_left = pitch > MIN_GAIN;
        let is_small = |area: f64| area < SMALL_PIXELS * pitch * pitch;
        let is_crowded = scene.answers().any(|answer| is_small(answer.outline.area()));
        let may_have_missed = self.smallest_sought < AMPLE_PIXELS * pitch * pitch;
        for (number, &pixels) in self.closer.iter().enumerate().skip(first) {
            // Enlarging a photo finds no new detail, but it does find more points on a small or faint object.
            let is_blind = number == 0 && !scene.has_answer();
            let wants_everything = is_blind || self.thorough && number < THOROUGH_LOOKS;
            if !(wants_everything || may_have_missed && (has_resolution_left || is_crowded)) {
                break;
            }
            // A crowded photo goes on to the next look anyway.
            let is_hardly_closer =
                |&next: &f64| viewer.pitch(pixels) < MIN_GAIN * viewer.pitch(next);
            if is_crowded && self.closer.get(number + 1).is_some_and(is_hardly_closer) {
                self.stage.advance(1)?;
                continue;
            }
            let places = match wants_everything {
                true => vec![viewer.size().map(|side| 0..side)],
                false => {
                    unexplained(viewer, &|at| scene.answers().any(|answer| answer.explains(at)))
                }
            };
            self.last = Taken::Upright { next: number + 1, pixels };
            let views = vec![viewer.closely(pixels, &places, &self.stage)?];
            return Ok(Some(self.look(views, if number == 0 { SECOND } else { LATER })));
        }
        Ok(None)
    }

    fn slanted_look(&self) -> Result<Look, Error> {
        let views = (0..SLANTS).into_par_iter().map(|slant| {
            let angle = PI * f64::from(slant) / f64::from(SLANTS);
            self.viewer.slanted(SLANTED_PIXELS, SLANTED_FEATURES, angle)
        });
        Ok(self.look(views.collect::<Result<_, _>>()?, SLANTED))
    }

    fn look(&self, views: Vec<View>, effort: Effort) -> Look {
        let share = self.viewer.limits.share().max(MIN_SHARE_OF_LEAVES);
        Look { views, effort: Effort { leaves: (share * effort.leaves as f64) as usize, ..effort } }
    }
}

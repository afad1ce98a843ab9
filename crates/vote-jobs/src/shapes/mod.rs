//! Lines, circles, planes and spheres, in pictures and among points.

mod input;

pub use input::{Input, InputError};
pub use vote_core::accumulator::Dense;
pub use vote_core::hough::{
    Angles, Circle, Found, HoughParams, Line, Plane, Radii, Round, Shape, Sphere, Token, Tokens,
};
use vote_core::hough::{detect, detect_with, plain_lines, sampled_votes};
use vote_features::EdgeParams;

use crate::picture::GrayImage;
use crate::{Error, ParamError, Progress, Rows};

/// The circles in `image`, those with the most votes first.
pub fn circles(image: &GrayImage) -> Result<Vec<Found<Circle>>, Error> {
    Input::of_picture(image)?.find(&HoughParams::default(), Progress::default())
}

/// The lines in `image`, those with the most votes first.
pub fn lines(image: &GrayImage) -> Result<Vec<Found<Line>>, Error> {
    Input::of_picture(image)?.find(&HoughParams::default(), Progress::default())
}

/// The planes among `points`, those with the most votes first.
pub fn planes(points: &[[f64; 3]]) -> Result<Vec<Found<Plane>>, Error> {
    Input::of_points(Rows::from(points), Progress::default())?
        .find(&HoughParams::default(), Progress::default())
}

/// The spheres among `points`, those with the most votes first.
pub fn spheres(points: &[[f64; 3]]) -> Result<Vec<Found<Sphere>>, Error> {
    Input::of_points(Rows::from(points), Progress::default())?
        .find(&HoughParams::default(), Progress::default())
}

/// A kind of shape, with what suits it beyond its geometry.
pub trait Kind<const N: usize>: Shape<N> {
    /// How a picture's edges are found for it.
    fn edge_params() -> EdgeParams {
        EdgeParams::default()
    }

    /// Its accumulator, summed down to two axes, to be looked at.
    fn accumulator(tokens: &Tokens<N>, seed: u64) -> Result<Dense<2>, ParamError> {
        sampled_votes::<Self, N>(tokens, CELLS, seed)
    }
}

/// The cells along each side of an accumulator that is looked at.
const CELLS: usize = 360;

impl Kind<2> for Line {
    fn edge_params() -> EdgeParams {
        EdgeParams::for_lines()
    }

    fn accumulator(tokens: &Tokens<2>, _: u64) -> Result<Dense<2>, ParamError> {
        plain_lines(tokens, [CELLS; 2])
    }
}

impl Kind<3> for Plane {}

impl<const N: usize> Kind<N> for Round<N> {}

/// Refuses a bad setting, which is worth doing before a batch is read.
pub fn check<S: Kind<N>, const N: usize>(params: &HoughParams<S::Limits>) -> Result<(), Error> {
    Ok(detect::<S, N>(&Tokens::default(), params).map(drop)?)
}

impl<S: Kind<N>, const N: usize> Input<S, N> {
    /// Its shapes, those with the most votes first.
    pub fn find(
        &self,
        params: &HoughParams<S::Limits>,
        progress: Progress,
    ) -> Result<Vec<Found<S>>, Error> {
        Ok(detect_with(self.tokens(), params, progress)?)
    }
}

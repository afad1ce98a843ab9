//! Lines, segments, circles and ellipses in pictures and among points; planes, spheres, cylinders,
//! lines and circles in clouds.

mod error;
mod input;
mod json;
mod kind;
mod subject;

pub use error::InputError;
pub use input::Input;
pub use json::{Described, describe};
pub use kind::Kind;
pub use subject::Subject;
pub use vote_core::accumulator::Dense;
use vote_core::hough::detect;
pub use vote_core::hough::{
    Angles, Circle, Circle3, Cylinder, Ellipse, Found, HoughParams, Line, Line3, Outline, Plane,
    Pyramid, Radii, Round, Segment, Shape, Sphere, Token, Tokens,
};
pub use vote_features::Channels;
pub use vote_io::cloud::Cloud;

use crate::{Error, Progress, Rows};

/// The circles in a `&Picture` or a `&GrayImage`, those with the most votes first.
pub fn circles<'a>(picture: impl Into<Channels<'a>>) -> Result<Vec<Found<Circle>>, Error> {
    all_in(Input::of_picture(picture)?)
}

/// The same for ellipses.
pub fn ellipses<'a>(picture: impl Into<Channels<'a>>) -> Result<Vec<Found<Ellipse>>, Error> {
    all_in(Input::of_picture(picture)?)
}

/// The same for lines.
pub fn lines<'a>(picture: impl Into<Channels<'a>>) -> Result<Vec<Found<Line>>, Error> {
    all_in(Input::of_picture(picture)?)
}

/// The same for line segments.
pub fn segments<'a>(picture: impl Into<Channels<'a>>) -> Result<Vec<Found<Segment>>, Error> {
    all_in(Input::of_picture(picture)?)
}

/// The planes among `points`, those with the most votes first.
pub fn planes(points: &[[f64; 3]]) -> Result<Vec<Found<Plane>>, Error> {
    all_in(Input::of_points(Rows::from(points), Progress::default())?)
}

/// The same for spheres.
pub fn spheres(points: &[[f64; 3]]) -> Result<Vec<Found<Sphere>>, Error> {
    all_in(Input::of_points(Rows::from(points), Progress::default())?)
}

/// The same for cylinders.
pub fn cylinders(points: &[[f64; 3]]) -> Result<Vec<Found<Cylinder>>, Error> {
    all_in(Input::of_points(Rows::from(points), Progress::default())?)
}

fn all_in<S: Kind<N>, const N: usize>(input: Input<S, N>) -> Result<Vec<Found<S>>, Error> {
    input.find(&HoughParams::default(), Progress::default())
}

/// Refuses a bad setting, which is worth doing before a batch is read.
pub fn check<S: Kind<N>, const N: usize>(params: &HoughParams<S::Limits>) -> Result<(), Error> {
    Ok(detect::<S, N>(&Tokens::default(), params).map(drop)?)
}

/// For each of so many `points`, its shape: 1 for the first of `found`, and 0 for none.
pub fn labels<S>(found: &[Found<S>], points: usize) -> Vec<u32> {
    let mut labels = vec![0; points];
    for (number, found) in (1..).zip(found) {
        for &point in found.inliers.iter().filter(|&&point| point < points) {
            labels[point] = number;
        }
    }
    labels
}

/// Gives `cloud` the column `shape`, with the [`labels`] of the shapes that were `found` in it.
pub fn annotate<S>(cloud: &mut Cloud, found: &[Found<S>]) {
    let labels = labels(found, cloud.points().len());
    cloud.push("shape", |point| labels[point].into());
}

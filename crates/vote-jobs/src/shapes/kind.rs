//! What suits each kind of shape.

use vote_core::hough::{plain_lines, sampled_votes};
use vote_features::{EdgeParams, color_edges, edge_pyramid};

use super::{
    Channels, Circle, Cylinder, Dense, Ellipse, InputError, Line, Plane, Pyramid, Segment, Shape,
    Sphere, Tokens,
};
use crate::{Error, ParamError};

/// The cells along each side of an accumulator that is looked at.
const CELLS: usize = 360;

/// A kind of shape, with what suits it beyond its geometry.
pub trait Kind<const N: usize>: Shape<N> {
    /// The edges of `picture` that it is sought among. A surface has none.
    fn edges(_picture: Channels) -> Result<Pyramid<N>, Error> {
        Err(InputError::Picture.into())
    }

    /// Its accumulator, summed down to two axes, to be looked at.
    fn accumulator(tokens: &Tokens<N>, seed: u64) -> Result<Dense<2>, ParamError> {
        sampled_votes::<Self, N>(tokens, CELLS, seed)
    }
}

impl Kind<2> for Line {
    fn edges(picture: Channels) -> Result<Pyramid<2>, Error> {
        Ok(color_edges(picture, &EdgeParams::for_lines())?.into())
    }

    fn accumulator(tokens: &Tokens<2>, _: u64) -> Result<Dense<2>, ParamError> {
        plain_lines(tokens, [CELLS; 2])
    }
}

impl Kind<2> for Segment {
    fn edges(picture: Channels) -> Result<Pyramid<2>, Error> {
        Line::edges(picture)
    }

    fn accumulator(tokens: &Tokens<2>, seed: u64) -> Result<Dense<2>, ParamError> {
        Line::accumulator(tokens, seed)
    }
}

impl Kind<2> for Circle {
    fn edges(picture: Channels) -> Result<Pyramid<2>, Error> {
        Ok(edge_pyramid(picture, &EdgeParams::default())?)
    }
}

impl Kind<2> for Ellipse {
    fn edges(picture: Channels) -> Result<Pyramid<2>, Error> {
        Circle::edges(picture)
    }
}

impl Kind<3> for Plane {}

impl Kind<3> for Sphere {}

impl Kind<3> for Cylinder {}

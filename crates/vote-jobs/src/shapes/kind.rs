//! What suits each kind of shape.

use vote_core::hough::{
    Circle, Circle3, Cylinder, Ellipse, Line, Line3, Plane, Pyramid, Segment, Shape, Sphere,
};
use vote_features::{Channels, EdgeParams, color_edges, edge_pyramid};

use super::error::InputError;
use crate::Error;

/// A kind of shape, with what suits it beyond its geometry.
pub trait Kind<const N: usize>: Shape<N> {
    /// Whether it is the same shape whatever the unit of each axis, so that it can be sought among
    /// longitudes and latitudes.
    const SURVIVES_STRETCHING: bool = false;

    /// The edges of `picture` that it is sought among. A surface has none.
    fn edges(_picture: Channels) -> Result<Pyramid<N>, Error> {
        Err(InputError::Picture.into())
    }
}

impl Kind<2> for Line {
    const SURVIVES_STRETCHING: bool = true;

    fn edges(picture: Channels) -> Result<Pyramid<2>, Error> {
        Ok(color_edges(picture, &EdgeParams::for_lines())?.into())
    }
}

impl Kind<2> for Segment {
    const SURVIVES_STRETCHING: bool = true;

    fn edges(picture: Channels) -> Result<Pyramid<2>, Error> {
        Ok(color_edges(picture, &EdgeParams::for_segments())?.into())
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

impl Kind<3> for Line3 {}

impl Kind<3> for Circle3 {}

//! How each kind of shape is printed and drawn.

use std::f64::consts::TAU;

use vote_jobs::shapes::{Circle, Cylinder, Described, Ellipse, Line, Plane, Segment, Sphere};

pub(super) trait Shown<const N: usize>: Described<N> + Send {
    const NAME: &'static str;
    /// Its columns in CSV: one for each number of its fields, in their order.
    const COLUMNS: &'static [&'static str];
    /// Whether the second axis of its accumulator is the input's y.
    const VOTES_FOR_PLACES: bool = true;

    /// Points along it, to be joined. A plane or a sphere has none: its inliers show it.
    fn outline(&self, _inliers: impl Iterator<Item = [f64; N]>) -> Vec<[f64; N]> {
        Vec::new()
    }
}

impl Shown<2> for Line {
    const NAME: &'static str = "lines";
    const COLUMNS: &'static [&'static str] = &["theta", "r", "angle", "x1", "y1", "x2", "y2"];
    const VOTES_FOR_PLACES: bool = false;

    fn outline(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        self.ends(inliers).to_vec()
    }
}

impl Shown<2> for Segment {
    const NAME: &'static str = "segments";
    const COLUMNS: &'static [&'static str] = &["x1", "y1", "x2", "y2", "length", "angle"];
    const VOTES_FOR_PLACES: bool = false;

    fn outline(&self, _: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        self.ends.to_vec()
    }
}

impl Shown<2> for Circle {
    const NAME: &'static str = "circles";
    const COLUMNS: &'static [&'static str] = &["x", "y", "radius"];

    fn outline(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        Ellipse { center: self.center, radii: [self.radius; 2], axis: [1.0, 0.0] }.outline(inliers)
    }
}

impl Shown<2> for Ellipse {
    const NAME: &'static str = "ellipses";
    const COLUMNS: &'static [&'static str] = &["x", "y", "major", "minor", "angle"];

    fn outline(&self, _: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        (0..=120).map(|step| self.point_at(TAU * f64::from(step) / 120.0)).collect()
    }
}

impl Shown<3> for Plane {
    const NAME: &'static str = "planes";
    const COLUMNS: &'static [&'static str] = &["nx", "ny", "nz", "offset"];
}

impl Shown<3> for Sphere {
    const NAME: &'static str = "spheres";
    const COLUMNS: &'static [&'static str] = &["x", "y", "z", "radius"];
}

impl Shown<3> for Cylinder {
    const NAME: &'static str = "cylinders";
    const COLUMNS: &'static [&'static str] =
        &["axis_x", "axis_y", "axis_z", "x1", "y1", "z1", "x2", "y2", "z2", "radius", "length"];

    fn outline(&self, _: impl Iterator<Item = [f64; 3]>) -> Vec<[f64; 3]> {
        self.ends.to_vec()
    }
}

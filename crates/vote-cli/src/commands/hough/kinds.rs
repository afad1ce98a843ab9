//! How each kind of shape is printed and drawn.

use std::f64::consts::TAU;

use vote_jobs::shapes::{
    Circle, Circle3, Cylinder, Described, Ellipse, Line, Line3, Plane, Segment, Sphere,
};

pub(super) trait Shown<const N: usize>: Described<N> + Send {
    /// Its columns in CSV: one for each number of its fields but `outline`, in their order.
    const COLUMNS: &'static [&'static str];
    /// Whether the second axis of its accumulator is the input's y.
    const VOTES_FOR_PLACES: bool = true;

    /// Points along it, to be joined. A sphere has none: its inliers show it.
    fn outline(&self, _inliers: impl Iterator<Item = [f64; N]>) -> Vec<[f64; N]> {
        Vec::new()
    }
}

impl Shown<2> for Line {
    const COLUMNS: &'static [&'static str] = &["theta", "r", "angle", "x1", "y1", "x2", "y2"];
    const VOTES_FOR_PLACES: bool = false;

    fn outline(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        self.ends(inliers).to_vec()
    }
}

impl Shown<2> for Segment {
    const COLUMNS: &'static [&'static str] = &["x1", "y1", "x2", "y2", "length", "angle"];
    const VOTES_FOR_PLACES: bool = false;

    fn outline(&self, _: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        self.ends.to_vec()
    }
}

impl Shown<2> for Circle {
    const COLUMNS: &'static [&'static str] = &["x", "y", "radius"];

    fn outline(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        Ellipse { center: self.center, radii: [self.radius; 2], axis: [1.0, 0.0] }.outline(inliers)
    }
}

impl Shown<2> for Ellipse {
    const COLUMNS: &'static [&'static str] = &["x", "y", "major", "minor", "angle"];

    fn outline(&self, _: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        full_turn().map(|angle| self.point_at(angle)).collect()
    }
}

impl Shown<3> for Plane {
    const COLUMNS: &'static [&'static str] = &["nx", "ny", "nz", "offset", "area"];

    fn outline(&self, inliers: impl Iterator<Item = [f64; 3]>) -> Vec<[f64; 3]> {
        let mut corners = Plane::outline(self, inliers).corners;
        corners.extend(corners.first().copied());
        corners
    }
}

impl Shown<3> for Sphere {
    const COLUMNS: &'static [&'static str] = &["x", "y", "z", "radius"];
}

impl Shown<3> for Cylinder {
    const COLUMNS: &'static [&'static str] =
        &["axis_x", "axis_y", "axis_z", "x1", "y1", "z1", "x2", "y2", "z2", "radius", "length"];

    fn outline(&self, _: impl Iterator<Item = [f64; 3]>) -> Vec<[f64; 3]> {
        self.ends.to_vec()
    }
}

impl Shown<3> for Line3 {
    const COLUMNS: &'static [&'static str] =
        &["dx", "dy", "dz", "x1", "y1", "z1", "x2", "y2", "z2", "length"];

    fn outline(&self, _: impl Iterator<Item = [f64; 3]>) -> Vec<[f64; 3]> {
        self.ends.to_vec()
    }
}

impl Shown<3> for Circle3 {
    const COLUMNS: &'static [&'static str] = &["x", "y", "z", "nx", "ny", "nz", "radius"];

    fn outline(&self, _: impl Iterator<Item = [f64; 3]>) -> Vec<[f64; 3]> {
        full_turn().map(|angle| self.point_at(angle)).collect()
    }
}

fn full_turn() -> impl Iterator<Item = f64> {
    (0..=120).map(|step| TAU * f64::from(step) / 120.0)
}

//! How each kind of shape is printed and drawn.

use std::f64::consts::TAU;

use serde_json::{Value, json};
use vote_jobs::shapes::{Kind, Line, Plane, Round};

pub(super) trait Shown<const N: usize>: Kind<N> + Send {
    const NAME: &'static str;
    /// Whether the second axis of its accumulator is the input's y.
    const VOTES_FOR_PLACES: bool = true;

    fn fields(&self, inliers: impl Iterator<Item = [f64; N]>) -> Value;

    /// Points along it, to be joined. A surface has none: its inliers show it.
    fn outline(&self, _inliers: impl Iterator<Item = [f64; N]>) -> Vec<[f64; N]> {
        Vec::new()
    }
}

impl Shown<2> for Line {
    const NAME: &'static str = "lines";
    const VOTES_FOR_PLACES: bool = false;

    fn fields(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Value {
        json!({"theta": self.theta(), "r": self.r(), "ends": self.ends(inliers)})
    }

    fn outline(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        self.ends(inliers).to_vec()
    }
}

impl Shown<3> for Plane {
    const NAME: &'static str = "planes";

    fn fields(&self, _: impl Iterator<Item = [f64; 3]>) -> Value {
        json!({"normal": self.normal, "offset": self.offset})
    }
}

impl<const N: usize> Shown<N> for Round<N> {
    const NAME: &'static str = if N == 2 { "circles" } else { "spheres" };

    fn fields(&self, _: impl Iterator<Item = [f64; N]>) -> Value {
        json!({"center": self.center[..], "radius": self.radius})
    }

    fn outline(&self, _: impl Iterator<Item = [f64; N]>) -> Vec<[f64; N]> {
        let at = |step: u32| {
            std::array::from_fn(|axis| {
                self.center[axis]
                    + self.radius * (TAU * (f64::from(step) / 120.0 + axis as f64 / 4.0)).cos()
            })
        };
        if N == 2 { (0..=120).map(at).collect() } else { Vec::new() }
    }
}

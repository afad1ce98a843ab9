//! How each kind of shape is printed and drawn.

use std::f64::consts::TAU;

use serde_json::{Value, json};
use vote_core::ParamError;
use vote_core::accumulator::Dense;
use vote_core::hough::{Line, Plane, Round, Shape, Tokens, plain_lines, sampled_votes};

pub(super) trait Kind<const N: usize>: Shape<N> + Send {
    const NAME: &'static str;
    /// The widest stroke that is one shape and not two, in pixels.
    const STROKE: f32 = 4.0;
    /// Whether the second axis of its accumulator is the input's y.
    const VOTES_FOR_PLACES: bool = true;

    fn fields(&self, inliers: impl Iterator<Item = [f64; N]>) -> Value;

    /// Points along it, to be joined. A surface has none: its inliers show it.
    fn outline(&self, _inliers: impl Iterator<Item = [f64; N]>) -> Vec<[f64; N]> {
        Vec::new()
    }

    fn accumulator(tokens: &Tokens<N>, seed: u64) -> Result<Dense<2>, ParamError> {
        sampled_votes::<Self, N>(tokens, 360, seed)
    }
}

impl Kind<2> for Line {
    const NAME: &'static str = "lines";
    const STROKE: f32 = 9.0;
    const VOTES_FOR_PLACES: bool = false;

    fn fields(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Value {
        json!({"theta": self.theta(), "r": self.r(), "ends": self.ends(inliers)})
    }

    fn outline(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        self.ends(inliers).to_vec()
    }

    fn accumulator(tokens: &Tokens<2>, _: u64) -> Result<Dense<2>, ParamError> {
        plain_lines(tokens, [360, 360])
    }
}

impl Kind<3> for Plane {
    const NAME: &'static str = "planes";

    fn fields(&self, _: impl Iterator<Item = [f64; 3]>) -> Value {
        json!({"normal": self.normal, "offset": self.offset})
    }
}

impl<const N: usize> Kind<N> for Round<N> {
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

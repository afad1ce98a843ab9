use super::Token;
use crate::ParamError;

/// A kind of curve or surface in N dimensions that [`detect`](super::detect) can find.
///
/// Four items are required. `examples/own_shape.rs` implements them for a parabola.
pub trait Shape<const N: usize>: Sized + Clone {
    /// What a caller can ask for, such as a range of radii; `()` if nothing.
    type Limits: Default;

    /// How many bare tokens fix a shape.
    const SAMPLE: usize;

    /// The shape that fits at least [`SAMPLE`](Self::SAMPLE) tokens best, by their weights.
    fn fit(tokens: &[Token<N>]) -> Option<Self>;

    /// The signed distance from the shape to `point`, and the shape's unit normal nearest to it.
    fn offset(&self, point: [f64; N]) -> (f64, [f64; N]);

    /// Its place in the accumulator: up to four numbers, each of which changes by about as much as
    /// the shape moves within `scene`.
    fn key(&self, scene: &Scene<N>) -> [f64; 4];

    /// The shape through a few `tokens`, using their normals to do with fewer.
    fn through_oriented(_tokens: &[Token<N>]) -> Option<Self> {
        None
    }

    /// Peaks of a faster way to vote for the edges of a picture, each with about its number of
    /// inliers; `None` to vote with samples of tokens.
    fn edge_peaks(
        _edges: &[Token<N>],
        _scene: &Scene<N>,
        _pixel: f64,
        _limits: &Self::Limits,
    ) -> Option<Vec<(Self, f64)>> {
        None
    }

    /// The radius of its tightest bend, which bounds its tolerance.
    fn bend(&self) -> f64 {
        f64::INFINITY
    }

    /// Whether the points `inliers` really trace this shape, and do not just graze it.
    fn is_traced_by_points(&self, _inliers: &[Token<N>]) -> bool {
        true
    }

    /// The same for the edges of a picture, whose pixels are `pixel` apart.
    fn is_traced_by_edges(&self, inliers: &[Token<N>], _pixel: f64) -> bool {
        self.is_traced_by_points(inliers)
    }

    /// Checks that `limits` make sense.
    fn check(_limits: &Self::Limits) -> Result<(), ParamError> {
        Ok(())
    }

    /// This shape if it is within `limits`, moved onto them if it misses by less than `slack`.
    fn within(self, _limits: &Self::Limits, _slack: f64, _inliers: &[Token<N>]) -> Option<Self> {
        Some(self)
    }
}

/// Where the tokens are.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scene<const N: usize> {
    /// Their middle.
    pub center: [f64; N],
    /// The distance from it that holds all but a few of them.
    pub radius: f64,
}

use super::Token;
use crate::ParamError;

/// A kind of curve or surface in N dimensions that [`detect`](super::detect) can find.
///
/// Five items are required. `examples/own_shape.rs` implements them for a parabola.
pub trait Shape<const N: usize>: Sized + Clone {
    /// What a caller can ask for, such as a range of radii; `()` if nothing.
    type Limits: Default;

    /// How many bare tokens fix a shape.
    const SAMPLE: usize;

    /// How far it reaches.
    const EXTENT: Extent = Extent::Endless;

    /// The shape that fits at least [`SAMPLE`](Self::SAMPLE) tokens best, by their weights.
    fn fit(tokens: &[Token<N>]) -> Option<Self>;

    /// The signed distance from the shape to `point`, and the shape's unit normal nearest to it.
    fn offset(&self, point: [f64; N]) -> (f64, [f64; N]);

    /// Its place in the accumulator: up to four numbers, each of which changes by about as much as
    /// the shape moves within `scene`.
    fn key(&self, scene: &Scene<N>) -> [f64; 4];

    /// At most the distance from the shape to `point`. Needed if [`offset`](Self::offset) can
    /// overstate that.
    #[inline(always)]
    fn clearance(&self, point: [f64; N]) -> f64 {
        self.offset(point).0.abs()
    }

    /// For a shape with ends: itself, as long as its run of tokens. `support` gives the tokens on a
    /// shape. `pixel` is given if they are the edges of a picture; then those that lie squarely across
    /// it come too, as the cap of a stroke does.
    fn grown(self, _support: impl Fn(&Self) -> Vec<Token<N>>, _pixel: Option<f64>) -> Option<Self> {
        Some(self)
    }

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

    /// The same when the caller has given `limits`, which can stand in for some of the evidence.
    fn is_traced_within(&self, inliers: &[Token<N>], pixel: f64, _limits: &Self::Limits) -> bool {
        self.is_traced_by_edges(inliers, pixel)
    }

    /// Whether this, with its `inliers`, is only another fit to the thing that `other` was found on.
    fn is_part_of(&self, _other: &Self, _inliers: &[Token<N>]) -> bool {
        false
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

/// How far a kind of shape reaches. A small shape has few edges, and one that is not endless can
/// make up for that in precision.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// Through the whole scene, as a line does.
    Endless,
    /// Back to where it began, as a circle does.
    Closed,
    /// From one end to another, as a segment does. See [`Shape::grown`].
    Ended,
}

/// Where the tokens are.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scene<const N: usize> {
    /// Their middle.
    pub center: [f64; N],
    /// The distance from it that holds all but a few of them.
    pub radius: f64,
    /// No shape with a smaller [`Shape::bend`] is taken among them.
    pub(super) least_bend: f64,
}

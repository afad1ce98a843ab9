use super::request::{Answer, Request};
use super::{Scene, Token};
use crate::ParamError;

/// A kind of curve or surface in N dimensions that [`detect`](super::detect) can find.
///
/// Five items are required. `examples/own_shape.rs` implements them for a parabola.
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

    /// At most the distance from the shape to `point`. Needed if [`offset`](Self::offset) can
    /// overstate that.
    #[inline(always)]
    fn clearance(&self, point: [f64; N]) -> f64 {
        self.offset(point).0.abs()
    }

    /// Checks that `limits` make sense.
    fn check(_limits: &Self::Limits) -> Result<(), ParamError> {
        Ok(())
    }

    /// This shape if it is within `limits`, moved onto them if it misses by less than `slack`.
    fn within(self, _limits: &Self::Limits, _slack: f64, _inliers: &[Token<N>]) -> Option<Self> {
        Some(self)
    }

    /// Whether the points `inliers` really trace this shape, and do not just graze it.
    fn is_traced_by_points(&self, _inliers: &[Token<N>]) -> bool {
        true
    }

    /// The same for the edges of a picture, whose pixels are `pixel` apart.
    fn is_traced_by_edges(&self, inliers: &[Token<N>], _pixel: f64) -> bool {
        self.is_traced_by_points(inliers)
    }

    /// Peaks of a faster way to vote for the edges of a picture, each with about its number of
    /// inliers; `None` to leave the voting to the search. The built-in shapes keep theirs private.
    fn edge_peaks(
        _edges: &[Token<N>],
        _scene: &Scene<N>,
        _pixel: f64,
        _limits: &Self::Limits,
    ) -> Option<Vec<(Self, f64)>> {
        None
    }

    /// The tuned search of a built-in shape.
    #[doc(hidden)]
    const DETECTOR: Option<Detector<Self, N>> = None;
}

pub(super) type Detector<S, const N: usize> = fn(&Request<<S as Shape<N>>::Limits, N>) -> Answer<S>;

/// The [`Shape::DETECTOR`] of a built-in shape. It is not generic, so it is compiled once, in this crate.
macro_rules! detector {
    ($search:ident::<$shape:ty, $n:literal>) => {
        const DETECTOR: Option<crate::hough::shape::Detector<Self, $n>> = {
            use crate::hough::request::{Answer, Request};
            fn search(request: &Request<<$shape as Shape<$n>>::Limits, $n>) -> Answer<$shape> {
                $search(request)
            }
            Some(search)
        };
    };
}
pub(super) use detector;

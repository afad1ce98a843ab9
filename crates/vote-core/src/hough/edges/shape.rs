//! What a shape can supply to be found among edges.

use crate::hough::chart::Chart;
use crate::hough::search::Tuned;
use crate::hough::{Scene, Token};

pub(in crate::hough) trait EdgeShape<const N: usize>: Tuned<N> {
    /// Peaks of a faster way to vote, each with about its number of inliers; `None` to vote with samples.
    fn edge_peaks(_edges: &Edges<N>, _limits: &Self::Limits) -> Option<Vec<(Self, f64)>> {
        None
    }

    /// Whether `inliers` really trace this shape. `limits` can stand in for some of the evidence.
    fn is_traced_by_edges(
        &self,
        _inliers: &[Token<N>],
        _pixel: f64,
        _limits: &Self::Limits,
    ) -> bool {
        true
    }
}

/// The free edges of a picture at one size.
pub(in crate::hough) struct Edges<'a, const N: usize> {
    /// Neighbours in the list are neighbours in the picture.
    pub(crate) list: &'a [Token<N>],
    pub(crate) scene: Scene<N>,
    pub(crate) pixel: f64,
    /// No shape with a smaller [`Tuned::bend`] is taken among them.
    pub(crate) least_bend: f64,
    pub(crate) chart: Option<&'a Chart<N>>,
}

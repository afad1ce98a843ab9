//! What a shape can supply to be found among edges.

use crate::hough::chart::Chart;
use crate::hough::search::Tuned;
use crate::hough::{Scene, Token};

pub(in crate::hough) trait EdgeShape<const N: usize>: Tuned<N> {
    /// [`edge_peaks`](crate::hough::Shape::edge_peaks), with all that the search knows of the `edges`.
    fn peaks(edges: &Edges<N>, limits: &Self::Limits) -> Option<Vec<(Self, f64)>> {
        let peaks = Self::edge_peaks(edges.list, &edges.scene, edges.pixel, limits)?;
        if let Some(chart) = edges.chart {
            for (shape, inliers) in &peaks {
                shape.show_vote(chart, inliers.min(edges.list.len() as f64) as f32);
            }
        }
        Some(peaks)
    }

    /// Whether `inliers` really trace this shape, where `limits` can stand in for some of the evidence.
    fn is_traced_within(&self, inliers: &[Token<N>], pixel: f64, _limits: &Self::Limits) -> bool {
        self.is_traced_by_edges(inliers, pixel)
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

//! What a shape can supply to be found among edges.

use std::f64::consts::TAU;

use super::sight::Sight;
use crate::hough::chart::Chart;
use crate::hough::search::Tuned;
use crate::hough::{Scene, Token};

pub(in crate::hough) trait EdgeShape<const N: usize>: Tuned<N> {
    /// [`edge_peaks`](crate::hough::Shape::edge_peaks), with all that the search knows of the `edges`.
    fn peaks(edges: &Edges<N>, limits: &Self::Limits) -> Option<Vec<(Self, f64)>> {
        let peaks = Self::edge_peaks(edges.list, &edges.scene, edges.sight.pixel, limits)?;
        if let Some(chart) = edges.chart {
            for (shape, inliers) in &peaks {
                shape.show_vote(chart, inliers.min(edges.list.len() as f64) as f32);
            }
        }
        Some(peaks)
    }

    /// The length of its outline, roughly.
    fn girth(&self) -> f64 {
        TAU * self.bend()
    }

    /// Whether `limits` say how large the shapes are, which stands in for some of the evidence.
    fn is_sized_by(_limits: &Self::Limits) -> bool {
        false
    }

    /// [`is_traced_by_edges`](crate::hough::Shape::is_traced_by_edges), with all that is known of the picture.
    fn is_traced_in(&self, inliers: &[Token<N>], sight: &Sight) -> bool {
        self.is_traced_by_edges(inliers, sight.pixel)
    }
}

/// The free edges of a picture at one size.
pub(in crate::hough) struct Edges<'a, const N: usize> {
    /// Neighbours in the list are neighbours in the picture.
    pub(crate) list: &'a [Token<N>],
    pub(crate) scene: Scene<N>,
    pub(crate) sight: Sight,
    /// The least and the greatest [`Tuned::bend`] that is taken among them.
    pub(crate) bends: [f64; 2],
    pub(crate) chart: Option<&'a Chart<N>>,
}

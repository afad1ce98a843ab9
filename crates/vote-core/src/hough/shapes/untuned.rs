//! A shape from another crate, with the defaults for all that the built-in ones tune.

use crate::hough::edges::{EdgeShape, among_edges_or_points};
use crate::hough::request::{Answer, Request};
use crate::hough::search::Tuned;
use crate::hough::{Found, Scene, Shape, Token};

pub(crate) fn detect_untuned<S: Shape<N>, const N: usize>(
    request: &Request<S::Limits, N>,
) -> Answer<S> {
    let unwrapped = |Found { shape: Untuned(shape), inliers, votes, tolerance, significance }| {
        Found { shape, inliers, votes, tolerance, significance }
    };
    Ok(among_edges_or_points::<Untuned<S>, N>(request)?.into_iter().map(unwrapped).collect())
}

#[derive(Clone)]
struct Untuned<S>(S);

impl<S: Shape<N>, const N: usize> Tuned<N> for Untuned<S> {}
impl<S: Shape<N>, const N: usize> EdgeShape<N> for Untuned<S> {}

impl<S: Shape<N>, const N: usize> Shape<N> for Untuned<S> {
    type Limits = S::Limits;
    const SAMPLE: usize = S::SAMPLE;

    fn fit(tokens: &[Token<N>]) -> Option<Self> {
        S::fit(tokens).map(Self)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; N]) -> (f64, [f64; N]) {
        self.0.offset(point)
    }

    fn key(&self, scene: &Scene<N>) -> [f64; 4] {
        self.0.key(scene)
    }

    #[inline(always)]
    fn clearance(&self, point: [f64; N]) -> f64 {
        self.0.clearance(point)
    }

    fn within(self, limits: &S::Limits, slack: f64, inliers: &[Token<N>]) -> Option<Self> {
        self.0.within(limits, slack, inliers).map(Self)
    }

    fn is_traced_by_points(&self, inliers: &[Token<N>]) -> bool {
        self.0.is_traced_by_points(inliers)
    }

    fn is_traced_by_edges(&self, inliers: &[Token<N>], pixel: f64) -> bool {
        self.0.is_traced_by_edges(inliers, pixel)
    }

    fn edge_peaks(
        edges: &[Token<N>],
        scene: &Scene<N>,
        pixel: f64,
        limits: &S::Limits,
    ) -> Option<Vec<(Self, f64)>> {
        let peaks = S::edge_peaks(edges, scene, pixel, limits)?;
        Some(peaks.into_iter().map(|(shape, inliers)| (Self(shape), inliers)).collect())
    }
}

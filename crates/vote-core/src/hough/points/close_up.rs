//! A look at a shape among all the points. In a thin sample, a layer of small things passes for one
//! surface, and so does what other shapes have left. In the plane, a large circle can run through small ones.

use super::surfels::Surfel;
use crate::hough::averages::{share, thinned};
use crate::hough::search::Pool;
use crate::hough::{Shape, Token};
use crate::linear::{add_outer, dot, eigen};

/// The points that are looked at.
const PROBES: usize = 32;
/// More than this share of them must contradict a shape.
const CONTRADICTING: f64 = 0.35;
/// Normals are alike if one direction has this share of their scatter.
const ALIKE: f64 = 0.75;

/// Whether many of the points `in_band` are on small surfaces of their own, whose normals differ from each other, and
/// from the shape's by more than `min_cosine`. The steps of a depth camera differ only from the shape.
pub(super) fn is_crowd<const N: usize>(
    shape: &impl Shape<N>,
    in_band: &[Token<N>],
    all: &Pool<N>,
    min_cosine: f64,
) -> bool {
    let probes = thinned(in_band, PROBES);
    let (count, mut contradicting, mut scatter) = (probes.len(), 0, [[0.0; N]; N]);
    for token in probes {
        let normal = Surfel::finest(all, token.at).map(|surfel| surfel.normal);
        let contradicts = |own: &[f64; N]| dot(*own, shape.offset(token.at).1).abs() < min_cosine;
        if let Some(normal) = normal.filter(contradicts) {
            contradicting += 1;
            add_outer(&mut scatter, normal, 1.0);
        }
    }
    share(contradicting, count) > CONTRADICTING
        && eigen(scatter)[N - 1].0 < ALIKE * contradicting as f64
}

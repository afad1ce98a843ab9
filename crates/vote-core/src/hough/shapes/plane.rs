//! Planes.

use super::flat::{Flat, middle, principal_axes};
use crate::hough::averages::{share, thinned};
use crate::hough::points::{MAX_SEARCHED, among_entries, among_points};
use crate::hough::search::Tuned;
use crate::hough::shape::detector;
use crate::hough::tokens::Entry;
use crate::hough::{HoughParams, Scene, Shape, Token};
use crate::linear::dot;
use crate::{Cancelled, Progress};

/// Ratios of variances: a sheet is 5 times as wide as thick, and at most 100 times as long as wide.
const WIDTH_TO_THICKNESS: f64 = 25.0;
const WIDTH_TO_LENGTH: f64 = 1e-4;
/// Floors and walls are among the best so many planes, and have this share of the points.
const MAX_WALLS: usize = 12;
const WALL_SHARE: f64 = 0.03;
/// Their tolerance, as a share of the scene's radius. A thicker band can hold a whole pole.
const THICKEST_WALL: f64 = 0.015;

/// A plane in space.
pub type Plane = Flat<3>;

impl Shape<3> for Plane {
    type Limits = ();
    const SAMPLE: usize = 3;
    detector!(among_points::<Plane, 3>);

    fn fit(tokens: &[Token<3>]) -> Option<Self> {
        Self::fit_to(tokens)
    }

    #[inline(always)]
    fn offset(&self, point: [f64; 3]) -> (f64, [f64; 3]) {
        (dot(self.normal, point) + self.offset, self.normal)
    }

    /// Lambert's projection of the normal, whose cells have equal areas on the sphere.
    fn key(&self, scene: &Scene<3>) -> [f64; 4] {
        let ([x, y, z], offset) = self.facing_up(scene);
        let stretch = scene.radius / (1.0 + z).sqrt();
        [x * stretch, y * stretch, offset, 0.0]
    }

    /// A rod lies in many planes, and traces none.
    fn is_traced_by_points(&self, inliers: &[Token<3>]) -> bool {
        let inliers = &middle(inliers);
        let Some((_, [(across, _), (narrow, _), (long, _)])) = principal_axes(inliers) else {
            return false;
        };
        let is_sheet = narrow > WIDTH_TO_THICKNESS * across && narrow > WIDTH_TO_LENGTH * long;
        is_sheet && !self.grazes(inliers)
    }
}

impl Tuned<3> for Plane {
    fn through_oriented(tokens: &[Token<3>]) -> Option<Self> {
        Some(Self::through(tokens[0].at, tokens[0].normal?))
    }
}

/// Those of `points` that are on no floor or wall. Most points of a scan are, and would leave balls and
/// pipes too few in the sample.
pub(super) fn off_walls(
    points: &[Entry<3>],
    seed: u64,
    progress: Progress,
) -> Result<Vec<Entry<3>>, Cancelled> {
    let scene = Scene::of(thinned(points, MAX_SEARCHED).map(|(token, _)| token));
    let thickest = scene.map_or(0.0, |scene| THICKEST_WALL * scene.radius);
    let renumbered = points.iter().map(|&(token, _)| token).zip(0..points.len()).collect();
    let params = HoughParams { max: MAX_WALLS, seed, ..HoughParams::default() };
    let mut is_off = vec![true; points.len()];
    for plane in among_entries::<Plane, 3>(renumbered, &params, progress, None)? {
        if share(plane.inliers.len(), points.len()) >= WALL_SHARE && plane.tolerance < thickest {
            plane.inliers.into_iter().for_each(|position| is_off[position] = false);
        }
    }
    Ok(points.iter().zip(is_off).filter_map(|(&point, is_off)| is_off.then_some(point)).collect())
}

//! Planes.

use serde::{Deserialize, Serialize};

use super::flat::{Flat, across, middle, principal_axes};
use super::polygon;
use crate::hough::averages::{mean, share, thinned};
use crate::hough::points::{MAX_SEARCHED, Sizes, among_entries, among_points};
use crate::hough::search::Tuned;
use crate::hough::shape::detector;
use crate::hough::tokens::Entry;
use crate::hough::{HoughParams, Scene, Shape, Token};
use crate::linear::{dot, length, minus, plus_scaled, scaled};
use crate::{Cancelled, Progress};

/// Ratios of variances: a sheet is 5 times as wide as thick, and at most 100 times as long as wide.
const WIDTH_TO_THICKNESS: f64 = 25.0;
const WIDTH_TO_LENGTH: f64 = 1e-4;
/// 8 degrees. The normals of a surface that is only rough or warped lean less, on average.
const LEAN_COSINE: f64 = 0.99;
/// The mean of the normals is this long if most inliers have one.
const MOST: f64 = 0.5;
/// Floors and walls are among the best so many planes, and have this share of the points.
const MAX_WALLS: usize = 12;
const WALL_SHARE: f64 = 0.03;
/// Their tolerance, as a share of the scene's radius. A thicker band can hold a whole pole.
const THICKEST_WALL: f64 = 0.015;

/// A plane in space.
pub type Plane = Flat<3>;

/// The part of a plane that its points cover.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outline {
    /// The corners of a polygon on the plane, anticlockwise as seen from where the normal points.
    pub corners: Vec<[f64; 3]>,
    /// The polygon's area, which includes any holes.
    pub area: f64,
}

impl Plane {
    /// The polygon around `inliers`. It follows their wide bays, such as the corner of an L.
    ///
    /// ```
    /// use vote_core::hough::Plane;
    ///
    /// let floor = Plane { normal: [0.0, 0.0, 1.0], offset: 0.0 };
    /// let outline = floor.outline((0..35).map(|i| [i % 7, i / 7, 0].map(f64::from)));
    /// assert_eq!((outline.corners.len(), outline.area), (4, 24.0));
    /// ```
    pub fn outline(&self, inliers: impl IntoIterator<Item = [f64; 3]>) -> Outline {
        let mut inliers = inliers.into_iter().filter(|at| length(*at).is_finite()).peekable();
        let Some(&first) = inliers.peek() else { return Outline::default() };
        let origin = plus_scaled(first, self.normal, -self.offset(first).0);
        let [u, v] = across(self.normal);
        let flattened = |point| [u, v].map(|side| dot(minus(point, origin), side));
        let corners = polygon::around(inliers.map(flattened).collect());
        let lifted = |&[x, y]: &[f64; 2]| plus_scaled(plus_scaled(origin, u, x), v, y);
        Outline { corners: corners.iter().map(lifted).collect(), area: polygon::area(&corners) }
    }

    /// Whether the normals of `inliers` all lean one way, as under a slope through terraces or stairs.
    fn is_across_steps(&self, inliers: &[Token<3>]) -> bool {
        let usual = mean(inliers, |token| {
            let own = token.normal.unwrap_or_default();
            scaled(own, dot(own, self.normal).signum())
        });
        length(usual) > MOST && dot(usual, self.normal) < LEAN_COSINE * length(usual)
    }
}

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
        is_sheet && !self.grazes(inliers) && !self.is_across_steps(inliers)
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
    points: Vec<Entry<3>>,
    seed: u64,
    progress: Progress,
) -> Result<Vec<Entry<3>>, Cancelled> {
    let scene = Scene::of(thinned(&points, MAX_SEARCHED).map(|(token, _)| token));
    let thickest = scene.map_or(0.0, |scene| THICKEST_WALL * scene.radius);
    let renumbered = points.iter().map(|&(token, _)| token).zip(0..points.len()).collect();
    let params = HoughParams { max: MAX_WALLS, seed, ..HoughParams::default() };
    let mut is_off = vec![true; points.len()];
    for plane in among_entries::<Plane, 3>(renumbered, Sizes::Large, &params, progress, None)? {
        if share(plane.inliers.len(), points.len()) >= WALL_SHARE && plane.tolerance < thickest {
            plane.inliers.into_iter().for_each(|position| is_off[position] = false);
        }
    }
    Ok(points
        .into_iter()
        .zip(is_off)
        .filter_map(|(point, is_off)| is_off.then_some(point))
        .collect())
}

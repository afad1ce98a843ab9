//! Ellipses.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::outline::{TURNING_EDGES, seen_share, turns_with};
use super::round::{Circle, Radii};
use crate::ParamError;
use crate::hough::averages::{centroid, mean};
use crate::hough::edges::{EdgeShape, Edges, Sight, among_edges_or_points, arcs};
use crate::hough::search::{Extent, Tuned};
use crate::hough::shape::detector;
use crate::hough::{Scene, Shape, Token};
use crate::linear::{add_outer, dot, eigen, length, minus, plus_scaled, scaled, solve, turned};

/// The least ratio of the radii: a circle seen at 80 degrees. Anything thinner is a stroke.
const THINNEST: f64 = 0.17;
/// What a radian of error in a normal counts for in a fit, as a share of the tokens' spread.
const LEVER: f64 = 0.1;
/// The share of an ellipse that a picture must show. Some ellipse fits most corners and letters, so one
/// with a minor radius of about these pixels needs up to this much more. With its size known, less is needed.
const NEEDED: f64 = 0.5;
const NEEDED_IF_SIZED: f64 = 0.35;
const SMALL: f64 = 5.0;
const MORE_IF_SMALL: f64 = 0.35;
/// The share that points must show, in the sectors of this radius: so few that sparse points fill them.
const NEEDED_OF_POINTS: f64 = 0.6;
const COARSE: f64 = 4.0;

/// A circle seen at a slant.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ellipse {
    /// The centre.
    pub center: [f64; 2],
    /// Half of the major axis, and half of the minor one.
    pub radii: [f64; 2],
    /// A unit vector along the major axis.
    pub axis: [f64; 2],
}

impl Ellipse {
    /// The direction of the major axis, from -pi/2 to pi/2, from the x axis towards the y axis.
    pub fn angle(&self) -> f64 {
        (self.axis[1] / self.axis[0]).atan()
    }

    /// The point on it at the eccentric anomaly `angle`.
    pub fn point_at(&self, angle: f64) -> [f64; 2] {
        let on_axis = plus_scaled(self.center, self.axis, self.radii[0] * angle.cos());
        plus_scaled(on_axis, turned(self.axis), self.radii[1] * angle.sin())
    }

    /// `point` in the frame where this is the unit circle.
    #[inline(always)]
    fn unsqueezed(&self, point: [f64; 2]) -> [f64; 2] {
        let offset = minus(point, self.center);
        let [along, across] = [1.0 / self.radii[0], 1.0 / self.radii[1]];
        [dot(offset, self.axis) * along, dot(offset, turned(self.axis)) * across]
    }

    /// From `a x^2 + b x y + (1 - a) y^2 + d x + e y + f = 0`.
    fn of_conic([a, b, d, e, f]: [f64; 5]) -> Option<Self> {
        let form = [[a, b / 2.0], [b / 2.0, 1.0 - a]];
        let center = solve(form, [-d / 2.0, -e / 2.0])?;
        let level = -f - dot([d, e], center) / 2.0;
        let [(least, axis), (most, _)] = eigen(form);
        let radii = [least, most].map(|value| (level / value).sqrt());
        (radii[1].is_normal() && radii[1] > THINNEST * radii[0]).then_some(Self {
            center,
            radii,
            axis,
        })
    }
}

impl Shape<2> for Ellipse {
    /// Of the major radius, which is the circle's own if it is seen at a slant.
    type Limits = Radii;
    const SAMPLE: usize = 5;
    detector!(among_edges_or_points::<Ellipse, 2>);

    /// The algebraic fit with a trace of 1. Normals add equations, which steady it on short arcs.
    fn fit(tokens: &[Token<2>]) -> Option<Self> {
        let origin = centroid(tokens)?;
        let scale = mean(tokens, |token| [length(minus(token.at, origin))])[0];
        let (mut matrix, mut right) = ([[0.0; 5]; 5], [0.0; 5]);
        let mut add = |terms: [f64; 5], value: f64, weight: f64| {
            add_outer(&mut matrix, terms, weight);
            right = plus_scaled(right, terms, weight * value);
        };
        for token in tokens {
            let [x, y] = scaled(minus(token.at, origin), 1.0 / scale);
            add([x * x - y * y, x * y, x, y, 1.0], -y * y, token.weight);
            if let Some([u, v]) = token.normal.map(turned) {
                let slope = [2.0 * (x * u - y * v), x * v + y * u, u, v, 0.0];
                add(slope, -2.0 * y * v, token.weight * LEVER * LEVER);
            }
        }
        let Self { center, radii, axis } = Self::of_conic(solve(matrix, right)?)?;
        let center = plus_scaled(origin, center, scale);
        Some(Self { center, radii: radii.map(|radius| radius * scale), axis })
    }

    /// To the tangent where the ray from the centre through `point` meets it.
    #[inline(always)]
    fn offset(&self, point: [f64; 2]) -> (f64, [f64; 2]) {
        let [x, y] = self.unsqueezed(point);
        let (along, across) = (x * (1.0 / self.radii[0]), y * (1.0 / self.radii[1]));
        let (level, slope) = (length([x, y]), length([along, across]));
        if slope == 0.0 {
            return (-self.radii[1], turned(self.axis));
        }
        let scale = 1.0 / slope;
        let normal = plus_scaled(scaled(self.axis, along), turned(self.axis), across);
        ((level - 1.0) * level * scale, scaled(normal, scale))
    }

    #[inline(always)]
    fn clearance(&self, point: [f64; 2]) -> f64 {
        (length(self.unsqueezed(point)) - 1.0).abs() * self.radii[1]
    }

    fn key(&self, scene: &Scene<2>) -> [f64; 4] {
        let [x, y, _, major] = Circle { center: self.center, radius: self.radii[0] }.key(scene);
        [x, y, self.radii[1], major]
    }

    fn check(limits: &Radii) -> Result<(), ParamError> {
        limits.check()
    }

    fn within(self, limits: &Radii, slack: f64, _: &[Token<2>]) -> Option<Self> {
        let major = limits.admit(self.radii[0], slack)?;
        Some(Self { radii: [major, self.radii[1].min(major)], ..self })
    }

    fn is_traced_by_points(&self, inliers: &[Token<2>]) -> bool {
        seen_share(inliers.iter().map(|token| self.unsqueezed(token.at)), COARSE) > NEEDED_OF_POINTS
    }

    fn is_traced_by_edges(&self, inliers: &[Token<2>], pixel: f64) -> bool {
        self.is_traced_in(inliers, &Sight::bare(pixel))
    }
}

impl Tuned<2> for Ellipse {
    const EXTENT: Extent = Extent::Closed;

    fn bend(&self) -> f64 {
        self.radii[1]
    }
}

impl EdgeShape<2> for Ellipse {
    fn peaks(edges: &Edges<2>, _: &Radii) -> Option<Vec<(Self, f64)>> {
        Some(arcs::peaks(edges, Self::girth).map(|peak| (peak, f64::INFINITY)).collect())
    }

    fn girth(&self) -> f64 {
        PI * (self.radii[0] + self.radii[1])
    }

    fn is_sized_by(limits: &Radii) -> bool {
        limits.is_narrow()
    }

    fn is_traced_in(&self, inliers: &[Token<2>], sight: &Sight) -> bool {
        let [major, minor] = self.radii.map(|radius| radius / sight.pixel);
        let for_size = (SMALL / minor).powi(2).min(MORE_IF_SMALL);
        let needed = sight.needed(NEEDED, NEEDED_IF_SIZED) + for_size;
        let axes = [scaled(self.axis, self.radii[0]), scaled(turned(self.axis), self.radii[1])];
        let allowance = sight.allowance(self.center, axes);
        let places = inliers.iter().map(|token| self.unsqueezed(token.at));
        seen_share(places, (major * minor).sqrt()) >= allowance * needed
            && turns_with(self, inliers, TURNING_EDGES)
    }
}

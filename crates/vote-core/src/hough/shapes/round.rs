//! What circles and spheres have in common.

use serde::{Deserialize, Serialize};

use crate::hough::averages::{centroid, mean};
use crate::hough::{Scene, Token};
use crate::linear::{add_outer, dot, length, minus, normalized, plus_scaled, solve};
use crate::{ParamError, check_range};

/// Radii whose greatest is at most so many times their least say how large the shapes are.
const NARROW: f64 = 3.0;
/// In radii of the scene. Anything larger is a line or a plane.
const LARGEST: f64 = 4.0;
/// Two tokens whose distances from where their normals meet differ by this share are on no one shape.
const UNEQUAL: f64 = 0.2;

/// The points at one distance from a centre.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Round<const N: usize> {
    /// The centre.
    #[serde(with = "crate::array")]
    pub center: [f64; N],
    /// The distance.
    pub radius: f64,
}

/// A circle in the plane.
pub type Circle = Round<2>;
/// A sphere in space.
pub type Sphere = Round<3>;

/// The radii that are wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Radii {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

impl Default for Radii {
    fn default() -> Self {
        Self { min: 0.0, max: f64::INFINITY }
    }
}

impl Radii {
    pub(super) fn check(&self) -> Result<(), ParamError> {
        check_range("the least radius", self.min, 0.0..=1e100)?;
        check_range("the greatest radius", self.max, self.min.max(1e-100)..=f64::INFINITY)
    }

    /// Whether they say how large the shapes are, and do not just rule some out.
    pub(super) fn is_narrow(&self) -> bool {
        self.max <= NARROW * self.min
    }

    /// `radius` if it is wanted, moved into the range if it misses by less than `slack`.
    pub(super) fn admit(&self, radius: f64, slack: f64) -> Option<f64> {
        Some(radius.clamp(self.min, self.max)).filter(|wanted| (wanted - radius).abs() <= slack)
    }
}

/// The items of a trait that a circle and a sphere implement alike.
macro_rules! as_round {
    (Shape<$n:literal> $(, unless $is_other:ident)?) => {
        type Limits = Radii;
        const SAMPLE: usize = $n + 1;

        fn fit(tokens: &[Token<$n>]) -> Option<Self> {
            Self::fit_to(tokens)
        }

        #[inline(always)]
        fn offset(&self, point: [f64; $n]) -> (f64, [f64; $n]) {
            self.offset_of(point)
        }

        fn key(&self, scene: &Scene<$n>) -> [f64; 4] {
            self.key_in(scene)
        }

        fn check(limits: &Radii) -> Result<(), ParamError> {
            limits.check()
        }

        fn within(self, limits: &Radii, slack: f64, _: &[Token<$n>]) -> Option<Self> {
            Some(Self { radius: limits.admit(self.radius, slack)?, ..self })
        }

        fn is_traced_by_points(&self, inliers: &[Token<$n>]) -> bool {
            is_wrapped_by(self, inliers) $(&& !$is_other(self, inliers))?
        }
    };
    (Tuned<$n:literal>) => {
        const EXTENT: Extent = Extent::Closed;

        fn bend(&self) -> f64 {
            self.radius
        }

        fn through_oriented(tokens: &[Token<$n>]) -> Option<Self> {
            Self::where_normals_meet(tokens)
        }
    };
}
pub(super) use as_round;

impl<const N: usize> Round<N> {
    /// Kasa's algebraic fit, and then a Gauss-Newton step on the true distances.
    pub(super) fn fit_to(tokens: &[Token<N>]) -> Option<Self> {
        let origin = centroid(tokens)?;
        let (mut matrix, mut right) = ([[0.0; N]; N], [0.0; N]);
        for token in tokens {
            let at = minus(token.at, origin);
            add_outer(&mut matrix, at, token.weight);
            right = plus_scaled(right, at, token.weight * dot(at, at) / 2.0);
        }
        let mut center = plus_scaled(origin, solve(matrix, right)?, 1.0);
        if tokens.len() > N + 1 {
            center = plus_scaled(center, step_of_center(tokens, center)?, 1.0);
        }
        let round =
            Self { center, radius: mean(tokens, |token| [length(minus(token.at, center))])[0] };
        round.radius.is_normal().then_some(round)
    }

    #[inline(always)]
    pub(super) fn offset_of(&self, point: [f64; N]) -> (f64, [f64; N]) {
        let outwards = minus(point, self.center);
        (length(outwards) - self.radius, normalized(outwards))
    }

    pub(super) fn key_in(&self, scene: &Scene<N>) -> [f64; 4] {
        let center = minus(self.center, scene.center);
        let radius = if self.radius < LARGEST * scene.radius { self.radius } else { f64::NAN };
        [center[0], center[1], center.get(2).copied().unwrap_or_default(), radius]
    }

    /// From the first two `tokens`.
    pub(super) fn where_normals_meet(tokens: &[Token<N>]) -> Option<Self> {
        let center = meeting_point(&tokens[..2])?;
        let [a, b] = [0, 1].map(|i| length(minus(tokens[i].at, center)));
        ((a - b).abs() < UNEQUAL * a).then_some(Self { center, radius: a.midpoint(b) })
    }
}

/// The Gauss-Newton step from `center`: the regression of the tokens' distances on their directions.
fn step_of_center<const N: usize>(tokens: &[Token<N>], center: [f64; N]) -> Option<[f64; N]> {
    // Summed from the first token's, so that a short arc loses no digits.
    let first = minus(tokens[0].at, center);
    let (mut matrix, mut right) = ([[0.0; N]; N], [0.0; N]);
    let (mut turns, mut excesses, mut total) = ([0.0; N], 0.0, 0.0);
    for token in tokens {
        let outwards = minus(token.at, center);
        let turn = minus(normalized(outwards), normalized(first));
        let excess = token.weight * (length(outwards) - length(first));
        add_outer(&mut matrix, turn, token.weight);
        right = plus_scaled(right, turn, excess);
        turns = plus_scaled(turns, turn, token.weight);
        excesses += excess;
        total += token.weight;
    }
    add_outer(&mut matrix, turns, -1.0 / total);
    solve(matrix, plus_scaled(right, turns, -excesses / total))
}

/// The point nearest to the lines along the tokens' normals.
fn meeting_point<const N: usize>(tokens: &[Token<N>]) -> Option<[f64; N]> {
    let origin = tokens.first()?.at;
    let (mut matrix, mut right) = ([[0.0; N]; N], [0.0; N]);
    for token in tokens {
        let (at, normal) = (minus(token.at, origin), token.normal?);
        (0..N).for_each(|i| matrix[i][i] += 1.0);
        add_outer(&mut matrix, normal, -1.0);
        right = plus_scaled(right, plus_scaled(at, normal, -dot(at, normal)), 1.0);
    }
    Some(plus_scaled(origin, solve(matrix, right)?, 1.0))
}

//! The convex hull of a figure's edges.

use super::pose::{Vector, dot};
use crate::polygon::Polygon;

const SIDES: usize = 16;

#[derive(Debug, Clone)]
pub(crate) struct Hull {
    pub(crate) polygon: Polygon,
    /// Of each side: the x and the y of its outward normal, and how far out it is.
    sides: [[f32; SIDES]; 3],
}

impl Hull {
    pub(super) fn new(whole: Polygon) -> Self {
        let mut sides = [[0.0; SIDES], [0.0; SIDES], [f32::MAX; SIDES]];
        let polygon = whole.clone().simplified(SIDES);
        for (side, [from, to]) in polygon.sides().enumerate() {
            let [x, y] = [to[1] - from[1], from[0] - to[0]].map(|along| along as f32);
            let normal = [x, y].map(|along| along / x.hypot(y));
            let distances = whole.0.iter().map(|corner| dot(normal, corner.map(|at| at as f32)));
            [sides[0][side], sides[1][side]] = normal;
            sides[2][side] = distances.fold(f32::MIN, f32::max);
        }
        Self { polygon, sides }
    }

    /// About how far `at` is outside it; negative within.
    #[inline]
    pub(crate) fn beyond(&self, at: Vector) -> f32 {
        let [xs, ys, distances] = &self.sides;
        let mut most = f32::MIN;
        for side in 0..SIDES {
            let beyond = xs[side] * at[0] + ys[side] * at[1] - distances[side];
            most = if beyond > most { beyond } else { most };
        }
        most
    }
}

use std::array::from_fn;

use serde::{Deserialize, Serialize};

pub(super) type Point = [f64; 2];

/// A projective map of the plane: a 3 x 3 matrix, by rows, that multiplies (x, y, 1).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Homography(pub [[f64; 3]; 3]);

impl Homography {
    /// Where `point` goes.
    #[inline]
    pub fn apply(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, y, w] = self.homogeneous(point);
        [x / w, y / w]
    }

    /// The map that undoes this one, if there is one.
    pub fn inverse(&self) -> Option<Self> {
        let entry = |row: usize, column: usize| self.0[row % 3][column % 3];
        let cofactor = |r, c| {
            entry(r + 1, c + 1) * entry(r + 2, c + 2) - entry(r + 1, c + 2) * entry(r + 2, c + 1)
        };
        let determinant: f64 = (0..3).map(|column| entry(0, column) * cofactor(0, column)).sum();
        Self(from_fn(|row| from_fn(|column| cofactor(column, row) / determinant))).finite()
    }

    /// The map that does this one, and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self(from_fn(|row| {
            from_fn(|column| (0..3).map(|i| next.0[row][i] * self.0[i][column]).sum())
        }))
    }

    /// Positive on the side of the horizon that the fitted points are on.
    #[inline]
    pub fn depth(&self, point: Point) -> f64 {
        self.homogeneous(point)[2]
    }

    /// The linear map that this one is like near `point`, by rows.
    #[inline]
    pub fn jacobian(&self, point: Point) -> [[f64; 2]; 2] {
        let ([x, y], h, scale) = (self.apply(point), &self.0, 1.0 / self.depth(point));
        [
            [(h[0][0] - x * h[2][0]) * scale, (h[0][1] - x * h[2][1]) * scale],
            [(h[1][0] - y * h[2][0]) * scale, (h[1][1] - y * h[2][1]) * scale],
        ]
    }

    /// The map that turns by `angle` and enlarges by `scale`, and takes `from` to `to`.
    pub fn similarity(from: Point, to: Point, scale: f64, angle: f64) -> Self {
        let (sin, cos) = angle.sin_cos();
        let (a, b) = (scale * cos, scale * sin);
        Self([
            [a, -b, to[0] - a * from[0] + b * from[1]],
            [b, a, to[1] - b * from[0] - a * from[1]],
            [0.0, 0.0, 1.0],
        ])
    }

    #[inline]
    pub(super) fn homogeneous(&self, [x, y]: Point) -> [f64; 3] {
        let h = &self.0;
        [
            h[0][0] * x + h[0][1] * y + h[0][2],
            h[1][0] * x + h[1][1] * y + h[1][2],
            h[2][0] * x + h[2][1] * y + h[2][2],
        ]
    }

    pub(super) fn finite(self) -> Option<Self> {
        self.0.as_flattened().iter().all(|entry| entry.is_finite()).then_some(self)
    }
}

//! How a plane looks from elsewhere, and fitting that to matched points.

use nalgebra::{Matrix3, SMatrix, SVector};

pub(crate) type Point = [f64; 2];

/// A projective map of the plane: a 3 x 3 matrix, by rows, that multiplies (x, y, 1).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Homography(pub [[f64; 3]; 3]);

/// A point, where it was seen, and the inverse variance of that sighting.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sighting {
    pub(crate) from: Point,
    pub(crate) to: Point,
    pub(crate) weight: f64,
}

impl Homography {
    /// Where `point` goes.
    #[inline]
    pub fn apply(&self, point: Point) -> Point {
        let [x, y, w] = self.homogeneous(point);
        [x / w, y / w]
    }

    /// The map that undoes this one, if there is one.
    pub fn inverse(&self) -> Option<Self> {
        self.matrix().try_inverse().map(Self::from_matrix)
    }

    /// Positive on the side of the horizon that the fitted points are on.
    #[inline]
    pub(crate) fn depth(&self, point: Point) -> f64 {
        self.homogeneous(point)[2]
    }

    /// The linear map that this one is like near `point`, by rows.
    #[inline]
    pub(crate) fn jacobian(&self, point: Point) -> [[f64; 2]; 2] {
        let ([x, y], h, scale) = (self.apply(point), &self.0, 1.0 / self.depth(point));
        [
            [(h[0][0] - x * h[2][0]) * scale, (h[0][1] - x * h[2][1]) * scale],
            [(h[1][0] - y * h[2][0]) * scale, (h[1][1] - y * h[2][1]) * scale],
        ]
    }

    /// The map that turns by `angle` and enlarges by `scale`, and takes `from` to `to`.
    pub(crate) fn similarity(from: Point, to: Point, scale: f64, angle: f64) -> Self {
        let (sin, cos) = angle.sin_cos();
        let (a, b) = (scale * cos, scale * sin);
        Self([
            [a, -b, to[0] - a * from[0] + b * from[1]],
            [b, a, to[1] - b * from[0] - a * from[1]],
            [0.0, 0.0, 1.0],
        ])
    }

    /// One Gauss-Newton step from this map towards `sightings`, on an object `extent` across.
    ///
    /// What a few or bunched points leave open stays as in an ordinary view: close to the current
    /// map, with little perspective.
    pub(crate) fn refit(&self, sightings: &[Sighting], extent: f64) -> Option<Self> {
        /// The usual change in depth across an object, as a share of the depth.
        const PERSPECTIVE: f64 = 0.15;
        /// The usual change in one step to the linear part.
        const STRETCH: f64 = 0.3;

        // Centred, and in units of the object on both sides, the unknowns are all of one size.
        let count = sightings.len() as f64;
        let middle = [0, 1].map(|axis| sightings.iter().map(|s| s.from[axis]).sum::<f64>() / count);
        let [[a, b], [c, d]] = self.jacobian(middle);
        let seen_extent = extent * (a * d - b * c).abs().sqrt();
        let into_from = Self::similarity(middle, [0.0; 2], 1.0 / extent, 0.0);
        let into_to = Self::similarity(self.apply(middle), [0.0; 2], 1.0 / seen_extent, 0.0);
        let local = into_to.matrix() * self.matrix() * into_from.matrix().try_inverse()?;
        let mut local = Self::from_matrix(local / local[(2, 2)]);

        let mut normal = SMatrix::<f64, 8, 8>::zeros();
        let mut gradient = SVector::<f64, 8>::zeros();
        for sighting in sightings {
            let (from, to) = (into_from.apply(sighting.from), into_to.apply(sighting.to));
            let ([u, v], w) = (local.apply(from), 1.0 / local.depth(from));
            let (x, y) = (from[0] * w, from[1] * w);
            let weight = sighting.weight * seen_extent * seen_extent;
            let along_u = SVector::from([x, y, w, 0.0, 0.0, 0.0, -u * x, -u * y]);
            let along_v = SVector::from([0.0, 0.0, 0.0, x, y, w, -v * x, -v * y]);
            normal +=
                (along_u * weight) * along_u.transpose() + (along_v * weight) * along_v.transpose();
            gradient += (along_u * (to[0] - u) + along_v * (to[1] - v)) * weight;
        }
        for linear in [0, 1, 3, 4] {
            normal[(linear, linear)] += STRETCH.powi(-2);
        }
        for axis in 0..2 {
            normal[(6 + axis, 6 + axis)] += PERSPECTIVE.powi(-2);
            gradient[6 + axis] -= local.0[2][axis] * PERSPECTIVE.powi(-2);
        }
        let step = normal.cholesky()?.solve(&gradient);
        local.0.as_flattened_mut().iter_mut().zip(&step).for_each(|(entry, step)| *entry += step);
        let fitted = into_to.matrix().try_inverse()? * local.matrix() * into_from.matrix();
        fitted.iter().all(|entry| entry.is_finite()).then(|| Self::from_matrix(fitted))
    }

    #[inline]
    fn homogeneous(&self, [x, y]: Point) -> [f64; 3] {
        let h = &self.0;
        [
            h[0][0] * x + h[0][1] * y + h[0][2],
            h[1][0] * x + h[1][1] * y + h[1][2],
            h[2][0] * x + h[2][1] * y + h[2][2],
        ]
    }

    fn matrix(&self) -> Matrix3<f64> {
        Matrix3::from(self.0).transpose()
    }

    fn from_matrix(matrix: Matrix3<f64>) -> Self {
        Self(matrix.transpose().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refitting_reaches_a_view_in_perspective() {
        let truth = Homography([[0.9, -0.3, 210.0], [0.2, 1.1, 40.0], [6e-4, -3e-4, 1.0]]);
        let grid = (0..25).map(|i| [f64::from(i % 5) * 100.0, f64::from(i / 5) * 100.0]);
        let sightings: Vec<_> =
            grid.map(|from| Sighting { from, to: truth.apply(from), weight: 1.0 }).collect();
        let mut fit = Homography::similarity([200.0; 2], truth.apply([200.0; 2]), 1.0, 0.0);
        for _ in 0..4 {
            fit = fit.refit(&sightings, 400.0).unwrap();
        }
        for Sighting { from, to, .. } in sightings {
            let ([x, y], back) = (fit.apply(from), fit.inverse().unwrap().apply(to));
            assert!((x - to[0]).hypot(y - to[1]) < 0.1 && (back[0] - from[0]).abs() < 0.2);
        }
    }
}

//! Weighted least squares from a map that is roughly right.

use vote_core::linear::solve;

use super::map::{Homography, Point};

/// A point, where it was seen, and the inverse variance of that sighting.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct Sighting {
    pub from: Point,
    pub to: Point,
    pub weight: f64,
}

/// All entries but the last, which stays 1.
const UNKNOWNS: usize = 8;

impl Homography {
    /// One Gauss-Newton step from this map towards `sightings`, on an object `extent` across.
    ///
    /// What a few or bunched points leave open stays as in an ordinary view: close to the current
    /// map, with little perspective.
    #[doc(hidden)]
    pub fn refit(&self, sightings: &[Sighting], extent: f64) -> Option<Self> {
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
        let Self(local) = into_from.inverse()?.then(self).then(&into_to);
        let mut local = Self(local.map(|row| row.map(|entry| entry / local[2][2])));

        let mut normal = [[0.0; UNKNOWNS]; UNKNOWNS];
        let mut gradient = [0.0; UNKNOWNS];
        for sighting in sightings {
            let (from, to) = (into_from.apply(sighting.from), into_to.apply(sighting.to));
            let [u, v] = local.apply(from);
            let w = 1.0 / local.depth(from);
            let (x, y) = (from[0] * w, from[1] * w);
            let weight = sighting.weight * seen_extent * seen_extent;
            let along_u = [x, y, w, 0.0, 0.0, 0.0, -u * x, -u * y];
            let along_v = [0.0, 0.0, 0.0, x, y, w, -v * x, -v * y];
            for row in 0..UNKNOWNS {
                let (by_u, by_v) = (along_u[row] * weight, along_v[row] * weight);
                for column in 0..UNKNOWNS {
                    normal[row][column] += by_u * along_u[column] + by_v * along_v[column];
                }
                gradient[row] += by_u * (to[0] - u) + by_v * (to[1] - v);
            }
        }
        for linear in [0, 1, 3, 4] {
            normal[linear][linear] += STRETCH.powi(-2);
        }
        for axis in 0..2 {
            normal[6 + axis][6 + axis] += PERSPECTIVE.powi(-2);
            gradient[6 + axis] -= local.0[2][axis] * PERSPECTIVE.powi(-2);
        }
        let step = solve(normal, gradient)?;
        local.0.as_flattened_mut().iter_mut().zip(step).for_each(|(entry, step)| *entry += step);
        into_from.then(&local).then(&into_to.inverse()?).finite()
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

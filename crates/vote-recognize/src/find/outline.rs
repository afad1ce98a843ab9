use crate::{Homography, Point};

/// Where a reference's four corners lie in a photo, clockwise from its top left.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outline([Point; 4]);

impl Outline {
    /// The outline of a reference of `size`, unless `pose` mirrors, folds or crushes it as no
    /// camera would.
    pub(super) fn under(pose: &Homography, size: [u32; 2]) -> Option<Self> {
        /// How many times further the far corner may be than the near one.
        const MAX_DEPTH_RATIO: f64 = 4.0;
        /// How many times more one direction may be shrunk than the other: a view at 78 degrees.
        const MAX_SQUASH: f64 = 5.0;

        let corners @ [_, _, [right, bottom], _] = corners_of(size);
        let depths = corners.map(|corner| pose.depth(corner));
        let furthest = depths.into_iter().fold(0.0, f64::max);
        let [[a, b], [c, d]] = pose.jacobian([right / 2.0, bottom / 2.0]);
        let in_front = depths.iter().all(|depth| depth * MAX_DEPTH_RATIO > furthest);
        // False too for a mirror image, whose determinant is negative.
        let upright =
            a * a + b * b + c * c + d * d < (MAX_SQUASH + 1.0 / MAX_SQUASH) * (a * d - b * c);
        (in_front && upright).then(|| Self(corners.map(|corner| pose.apply(corner))))
    }

    pub(super) fn contains(&self, point: Point) -> bool {
        (0..4).all(|i| cross(self.0[i], self.0[(i + 1) % 4], point) >= 0.0)
    }

    pub(super) fn area(&self) -> f64 {
        let [a, b, c, d] = self.0;
        (cross(a, b, c) + cross(a, c, d)) / 2.0
    }
}

/// The outer corners of a picture's pixels.
pub(super) fn corners_of(size: [u32; 2]) -> [Point; 4] {
    let [right, bottom] = size.map(|side| f64::from(side) - 0.5);
    [[-0.5, -0.5], [right, -0.5], [right, bottom], [-0.5, bottom]]
}

/// Twice the area of a triangle that runs clockwise on screen.
fn cross(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_folded_outlines_are_refused() {
        let under = |rows| Outline::under(&Homography(rows), [100, 50]);
        let plain = under([[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0]]).unwrap();
        assert!(
            plain.area() == 20_000.0 && plain.contains([5.0, 5.0]) && !plain.contains([5.0, 100.0])
        );
        assert!(under([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).is_none());
        assert!(under([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-0.015, 0.0, 1.0]]).is_none());
    }
}

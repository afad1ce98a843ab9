//! Which poses a camera could give.

use vote_features::Homography;

use crate::polygon::Polygon;

/// How many times further the far corner may be than the near one.
const MAX_DEPTH_RATIO: f64 = 4.0;
/// How many times more one direction may be shrunk than the other: a view at 78 degrees.
const MAX_SQUASH: f64 = 5.0;

/// Where `pose` puts `object`, unless it folds or crushes it as no camera would, or is not as
/// `is_mirrored` says.
pub(crate) fn outline_under(
    pose: &Homography,
    object: &Polygon,
    is_mirrored: bool,
) -> Option<Polygon> {
    let depths = || object.0.iter().map(|&corner| pose.depth(corner));
    let furthest = depths().fold(0.0, f64::max);
    let in_front = depths().all(|depth| depth * MAX_DEPTH_RATIO > furthest);
    let [[a, b], [c, d]] = pose.jacobian(object.middle());
    let area = if is_mirrored { b * c - a * d } else { a * d - b * c };
    let upright = a * a + b * b + c * c + d * d < (MAX_SQUASH + 1.0 / MAX_SQUASH) * area;
    (in_front && upright).then(|| object.mapped(pose))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_folded_outlines_are_refused() {
        let under =
            |rows| outline_under(&Homography(rows), &Polygon::around_pixels([100, 50]), false);
        assert_eq!(
            under([[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0]]).unwrap().area(),
            20_000.0
        );
        assert!(under([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).is_none());
        assert!(under([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-0.015, 0.0, 1.0]]).is_none());
    }
}

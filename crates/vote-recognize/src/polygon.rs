//! Convex polygons: the outlines of objects.

use vote_core::linear::{length, minus};
use vote_features::Homography;

pub(crate) type Point = [f64; 2];

#[inline]
pub(crate) fn gap(a: Point, b: Point) -> f64 {
    length(minus(a, b))
}

/// Its corners run clockwise on screen.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Polygon(pub(crate) Vec<Point>);

impl Polygon {
    pub(crate) fn rectangle([left, top]: Point, [right, bottom]: Point) -> Self {
        Self(vec![[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    /// The outer corners of a picture's pixels, from its top left.
    pub(crate) fn around_pixels(size: [u32; 2]) -> Self {
        Self::rectangle([-0.5; 2], size.map(|side| f64::from(side) - 0.5))
    }

    /// The convex hull, by Andrew's monotone chain.
    pub(crate) fn hull(mut points: Vec<Point>) -> Self {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let chain = |points: &mut dyn Iterator<Item = &Point>| {
            let mut chain: Vec<Point> = Vec::new();
            for &point in points {
                while matches!(chain[..], [.., a, b] if cross(a, b, point) <= 0.0) {
                    chain.pop();
                }
                chain.push(point);
            }
            chain.pop();
            chain
        };
        Self([chain(&mut points.iter()), chain(&mut points.iter().rev())].concat())
    }

    /// Without the corners that matter least, until at most `most` are left and none is slight.
    pub(crate) fn simplified(mut self, most: usize) -> Self {
        let slight = 2e-3 * self.area();
        while self.0.len() > 4 {
            let count = self.0.len();
            let cut = |i: usize| {
                cross(self.0[(i + count - 1) % count], self.0[i], self.0[(i + 1) % count]) / 2.0
            };
            let least = (0..count).min_by(|&a, &b| cut(a).total_cmp(&cut(b))).unwrap_or(0);
            if count <= most && cut(least) > slight {
                break;
            }
            self.0.remove(least);
        }
        self
    }

    /// With `margin` added on every side.
    pub(crate) fn grown(&self, margin: f64) -> Self {
        let around =
            |&[x, y]: &Point| [[x - margin, y], [x + margin, y], [x, y - margin], [x, y + margin]];
        Self::hull(self.0.iter().flat_map(around).collect())
    }

    pub(crate) fn mapped(&self, pose: &Homography) -> Self {
        let mut mapped = Self(self.0.iter().map(|&corner| pose.apply(corner)).collect());
        if mapped.area() < 0.0 {
            mapped.0.reverse();
        }
        mapped
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        self.0.len() > 2 && self.sides().all(|[a, b]| cross(a, b, point) >= 0.0)
    }

    pub(crate) fn area(&self) -> f64 {
        self.sides().map(|[a, b]| cross(self.0[0], a, b)).sum::<f64>() / 2.0
    }

    /// The top left and the bottom right of the box around it.
    pub(crate) fn bounds(&self) -> [Point; 2] {
        [f64::min, f64::max].map(|extreme| {
            [0, 1]
                .map(|axis| self.0.iter().map(|corner| corner[axis]).reduce(extreme).unwrap_or(0.0))
        })
    }

    /// The middle of the box around it.
    pub(crate) fn middle(&self) -> Point {
        let [low, high] = self.bounds();
        [0, 1].map(|axis| low[axis].midpoint(high[axis]))
    }

    /// The width and height of the box around it.
    pub(crate) fn sizes(&self) -> [f64; 2] {
        let [low, high] = self.bounds();
        minus(high, low)
    }

    /// The longer of its [`sizes`](Self::sizes).
    pub(crate) fn extent(&self) -> f64 {
        let [width, height] = self.sizes();
        width.max(height)
    }

    /// What lies in both, by Sutherland and Hodgman's clipping.
    pub(crate) fn intersection(&self, other: &Self) -> Self {
        other.sides().fold(self.clone(), |rest, [a, b]| {
            let mut kept = Vec::with_capacity(rest.0.len() + 1);
            for [from, to] in rest.sides() {
                let (before, after) = (cross(a, b, from), cross(a, b, to));
                kept.extend((before >= 0.0).then_some(from));
                if (before >= 0.0) != (after >= 0.0) {
                    let along = before / (before - after);
                    kept.push([0, 1].map(|axis| from[axis] + along * (to[axis] - from[axis])));
                }
            }
            Self(kept)
        })
    }

    /// The share of its area that lies in `other`.
    pub(crate) fn share_within(&self, other: &Self) -> f64 {
        if self.is_near(other) { self.intersection(other).area() / self.area() } else { 0.0 }
    }

    /// Whether the boxes around the two overlap.
    pub(crate) fn is_near(&self, other: &Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.bounds(), other.bounds());
        (0..2).all(|axis| high[axis] >= other_low[axis] && other_high[axis] >= low[axis])
    }

    /// The distance from `point` to the nearest corner, or 0 from within.
    pub(crate) fn distance_to(&self, point: Point) -> f64 {
        let gaps = self.0.iter().map(|&corner| gap(corner, point));
        if self.contains(point) { 0.0 } else { gaps.fold(f64::INFINITY, f64::min) }
    }

    pub(crate) fn sides(&self) -> impl Iterator<Item = [Point; 2]> {
        let next = self.0.iter().skip(1).chain(self.0.first());
        self.0.iter().zip(next).map(|(&from, &to)| [from, to])
    }
}

/// Twice the area of a triangle that runs clockwise on screen.
fn cross(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hull_drops_what_is_inside_and_overlaps_are_measured() {
        let grid = (0..25).map(|i| [f64::from(i % 5), f64::from(i / 5)]);
        let square = Polygon::hull(grid.collect());
        assert_eq!(square, Polygon::rectangle([0.0; 2], [4.0; 2]));
        assert!(square.contains([1.0, 3.9]) && !square.contains([1.0, 4.1]));
        assert_eq!(square.share_within(&Polygon::rectangle([3.0, 2.0], [9.0; 2])), 0.125);
        assert_eq!(square.share_within(&Polygon::rectangle([5.0; 2], [9.0; 2])), 0.0);
    }
}

//! Drawing clouds as dots.

use vote_core::linear::{Matrix, add_outer, cross, dot, eigen, minus, plus_scaled, scaled};
use vote_core::quantile::nth;
use vote_jobs::Rows;

use crate::canvas::{Canvas, Color};

/// The side of a panel, in pixels.
pub(crate) const PANEL: u32 = 900;
/// At each end of an axis, one point in so many may be out of view.
const ONE_WILD_IN: usize = 500;
const FROM_ABOVE: Matrix<3> = [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]];

/// A view that fills a panel with a cloud: from above in 2-D, and from an angle otherwise. Only the
/// first three coordinates show.
pub(crate) struct View {
    origin: [f64; 3],
    /// From offsets to rightwards, downwards and nearness.
    camera: Matrix<3>,
    middle: [f64; 2],
    zoom: f64,
}

impl View {
    pub(crate) fn of(points: Rows) -> Self {
        let finite =
            points.iter().map(vector).filter(|point| point.iter().all(|value| value.is_finite()));
        let sample: Vec<[f64; 3]> = finite.step_by(points.len() / 20_000 + 1).collect();
        let origin = sample.first().copied().unwrap_or_default();
        let camera = if points.width() == 2 { FROM_ABOVE } else { oblique(&sample) };
        // A few wild points should not shrink the rest to a speck.
        let span = |axis: usize| {
            let mut values: Vec<f64> =
                sample.iter().map(|point| dot(camera[axis], minus(*point, origin))).collect();
            let wild = values.len() / ONE_WILD_IN;
            let ranks = [wild, values.len().saturating_sub(1 + wild)];
            ranks.map(|rank| nth(&mut values, rank).unwrap_or_default())
        };
        let [[left, right], [top, bottom]] = [0, 1].map(span);
        let zoom =
            0.88 * f64::from(PANEL) / (right - left).max(bottom - top).max(f64::MIN_POSITIVE);
        Self { origin, camera, middle: [left.midpoint(right), top.midpoint(bottom)], zoom }
    }

    fn seen(&self, point: &[f64]) -> [f64; 3] {
        self.camera.map(|axis| dot(axis, minus(vector(point), self.origin)))
    }

    /// Where `point` is in panel number `panel`.
    pub(crate) fn place(&self, point: &[f64], panel: u32) -> [f64; 2] {
        let (seen, half) = (self.seen(point), f64::from(PANEL) / 2.0);
        [
            (seen[0] - self.middle[0]) * self.zoom + half + f64::from(panel * PANEL),
            (seen[1] - self.middle[1]) * self.zoom + half,
        ]
    }

    /// Draws `points` in panel number `panel`, the furthest first.
    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas,
        panel: u32,
        points: Rows,
        color: impl Fn(usize) -> Color,
    ) {
        let side = (600 / points.len().isqrt().max(1)).clamp(2, 6);
        let mut order: Vec<(f64, usize)> =
            points.iter().map(|point| self.seen(point)[2]).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, point) in order {
            if self
                .place(points.row(point), 0)
                .iter()
                .all(|at| (0.0..f64::from(PANEL)).contains(at))
            {
                canvas.dot(self.place(points.row(point), panel), side, color(point));
            }
        }
    }
}

fn vector(point: &[f64]) -> [f64; 3] {
    [point[0], point[1], point.get(2).copied().unwrap_or_default()]
}

/// Looks down at a slant on the plane that the points spread over most.
fn oblique(points: &[[f64; 3]]) -> Matrix<3> {
    let share = 1.0 / points.len() as f64;
    let mean = points.iter().fold([0.0; 3], |mean, &point| plus_scaled(mean, point, share));
    let mut spread = [[0.0; 3]; 3];
    points.iter().for_each(|&point| add_outer(&mut spread, minus(point, mean), 1.0));
    if !spread.as_flattened().iter().all(|entry| entry.is_finite()) {
        return FROM_ABOVE;
    }
    let [(_, up), _, (_, along)] = eigen(spread);
    // An eigenvector has either sign, so take the one towards which x + y + z grows.
    let along = scaled(along, dot(along, [1.0; 3]).signum());
    // A survey has z up. A depth camera has y down, and looks along z.
    let up = scaled(up, if up[2].abs() > 0.9 { up[2].signum() } else { -up[1].signum() });
    let right = plus_scaled(scaled(along, 0.9), cross(up, along), 0.19f64.sqrt());
    let towards = plus_scaled(scaled(cross(right, up), 0.8), up, 0.6);
    [right, cross(right, towards), towards]
}

/// Dark blue at 0, through red, to yellow at 1. Even its darkest shows on a blank sheet.
pub(crate) fn heat(share: f64) -> Color {
    colorous::PLASMA.eval_continuous(share.clamp(0.0, 1.0)).into_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wild_point_in_500_does_not_shrink_the_rest() {
        for wild in [-1e6, 1e6] {
            let mut points: Vec<_> = (0..500).map(|at| [f64::from(at); 2]).collect();
            points[7] = [wild; 2];
            assert!(View::of(points[..].into()).zoom > 1.0);
        }
    }
}

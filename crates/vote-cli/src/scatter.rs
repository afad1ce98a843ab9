//! Drawing clouds as dots.

use nalgebra::{Matrix3, Vector3};
use vote_jobs::Rows;

use crate::canvas::{Canvas, Color};

/// The side of a panel, in pixels.
pub(crate) const PANEL: u32 = 900;

/// A view that fills a panel with a cloud: from above in 2-D, and from an angle otherwise. Only the
/// first three coordinates show.
pub(crate) struct View {
    origin: Vector3<f64>,
    /// From offsets to rightwards, downwards and nearness.
    camera: Matrix3<f64>,
    middle: [f64; 2],
    zoom: f64,
}

impl View {
    pub(crate) fn of(points: Rows) -> Self {
        let finite =
            points.iter().map(vector).filter(|point| point.iter().all(|value| value.is_finite()));
        let sample: Vec<Vector3<f64>> = finite.step_by(points.len() / 20_000 + 1).collect();
        let origin = sample.first().copied().unwrap_or_default();
        let camera = if points.width() == 2 {
            Matrix3::from_diagonal(&Vector3::new(1.0, -1.0, 1.0))
        } else {
            oblique(&sample)
        };
        // A few wild points should not shrink the rest to a speck.
        let span = |axis: usize| {
            let mut values: Vec<f64> =
                sample.iter().map(|point| (camera * (point - origin))[axis]).collect();
            values.sort_by(f64::total_cmp);
            let at = |position: usize| values.get(position).copied().unwrap_or_default();
            [at(values.len() / 500), at(values.len().saturating_sub(1 + values.len() / 500))]
        };
        let [[left, right], [top, bottom]] = [0, 1].map(span);
        let zoom =
            0.88 * f64::from(PANEL) / (right - left).max(bottom - top).max(f64::MIN_POSITIVE);
        Self { origin, camera, middle: [left.midpoint(right), top.midpoint(bottom)], zoom }
    }

    /// Where `point` is in panel number `panel`.
    pub(crate) fn place(&self, point: &[f64], panel: u32) -> [f64; 2] {
        let (seen, half) = (self.camera * (vector(point) - self.origin), f64::from(PANEL) / 2.0);
        [
            (seen.x - self.middle[0]) * self.zoom + half + f64::from(panel * PANEL),
            (seen.y - self.middle[1]) * self.zoom + half,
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
        let mut order: Vec<(f64, usize)> = points
            .iter()
            .map(|point| (self.camera * (vector(point) - self.origin)).z)
            .zip(0..)
            .collect();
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

fn vector(point: &[f64]) -> Vector3<f64> {
    Vector3::new(point[0], point[1], point.get(2).copied().unwrap_or_default())
}

/// Looks down at a slant on the plane that the points spread over most.
fn oblique(points: &[Vector3<f64>]) -> Matrix3<f64> {
    let mean = points.iter().sum::<Vector3<f64>>() / points.len() as f64;
    let spread: Matrix3<f64> =
        points.iter().map(|point| (point - mean) * (point - mean).transpose()).sum();
    let Some(eigen) = spread.try_symmetric_eigen(1e-12, 100) else { return Matrix3::identity() };
    let (along, up) = (
        eigen.eigenvectors.column(eigen.eigenvalues.imax()),
        eigen.eigenvectors.column(eigen.eigenvalues.imin()),
    );
    // A survey has z up. A depth camera has y down, and looks along z.
    let up: Vector3<f64> = up * if up.z.abs() > 0.9 { up.z.signum() } else { -up.y.signum() };
    let right = along * 0.9 + up.cross(&along) * 0.19f64.sqrt();
    let towards = right.cross(&up) * 0.8 + up * 0.6;
    Matrix3::from_columns(&[right, right.cross(&towards), towards]).transpose()
}

/// Dark blue at 0, through red, to yellow at 1. Even its darkest shows on a blank sheet.
pub(crate) fn heat(share: f64) -> Color {
    colorous::PLASMA.eval_continuous(share.clamp(0.0, 1.0)).into_array()
}

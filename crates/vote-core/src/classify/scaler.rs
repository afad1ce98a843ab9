use serde::{Deserialize, Serialize};

use super::{ClassifyError, Training, check_width};
use crate::Rows;

/// The most categories of a column that get a coordinate. The rarer ones count as missing.
const MAX_INDICATORS: usize = 32;
/// Scaled values are cut off here, so that squared distances stay finite in `f32`.
const FAR: f64 = 1e12;

/// How columns are brought to one scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scaling {
    /// Each column gets a standard deviation of 1.
    Standard,
    /// Each column gets a range of 1.
    Range,
    /// All columns are divided by one number, which keeps their proportions and all angles.
    Uniform,
}

/// Turns rows into points for methods that measure distance, using only what training rows showed.
///
/// Columns are centred and scaled, a missing value becomes the column's mean, a category becomes a
/// coordinate of its own, and constant columns are dropped.
#[derive(Debug, Clone, PartialEq)]
pub struct Scaler {
    width: usize,
    coordinates: Vec<Coordinate>,
}

/// Saved as it is, in format 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Coordinate {
    column: usize,
    category: Option<usize>,
    mean: f64,
    /// Half of the length that becomes 1. Halves keep the widest range of `f64` from overflowing.
    half_unit: f64,
    weight: f64,
}

crate::saved_as!(Scaler, ScalerV1);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scaler")]
struct ScalerV1 {
    width: usize,
    coordinates: Vec<Coordinate>,
}

impl Scaler {
    /// Measures the columns of `training`.
    pub fn fit(training: &Training, scaling: Scaling) -> Self {
        let mut coordinates = Vec::new();
        for column in 0..training.rows().width() {
            let values: Vec<f64> =
                training.rows().iter().map(|row| row[column]).filter(|v| !v.is_nan()).collect();
            match training.categories(column) {
                0 => coordinates.extend(number(column, &values, scaling)),
                categories => coordinates.extend(indicators(column, &values, categories)),
            }
        }
        if scaling == Scaling::Uniform {
            let mut numbers: Vec<_> =
                coordinates.iter_mut().filter(|c| c.category.is_none()).collect();
            let largest = numbers.iter().map(|c| c.half_unit).fold(0.0, f64::max);
            let mean_square = numbers.iter().map(|c| (c.half_unit / largest).powi(2)).sum::<f64>()
                / numbers.len() as f64;
            numbers.iter_mut().for_each(|c| c.half_unit = largest * mean_square.sqrt());
        }
        Self { width: training.rows().width(), coordinates }
    }

    /// Stretches each column's coordinates by its entry in `weights`.
    pub fn weighted(mut self, weights: &[f64]) -> Result<Self, ClassifyError> {
        check_width(weights.len(), self.width)?;
        weights
            .iter()
            .try_for_each(|&weight| crate::check_range("a column's weight", weight, 0.0..=1e6))?;
        self.coordinates
            .iter_mut()
            .for_each(|coordinate| coordinate.weight *= weights[coordinate.column]);
        Ok(self)
    }

    /// The number of columns that it takes.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of coordinates that it gives, at least 1.
    pub fn dimension(&self) -> usize {
        self.coordinates.len().max(1)
    }

    /// The point for each of `rows`, one after another.
    pub fn transform(&self, rows: Rows) -> Result<Vec<f64>, ClassifyError> {
        check_width(rows.width(), self.width)?;
        let mut points = vec![0.0; rows.len() * self.dimension()];
        for (point, row) in points.chunks_mut(self.dimension()).zip(rows.iter()) {
            for (out, coordinate) in point.iter_mut().zip(&self.coordinates) {
                let value = *row.get(coordinate.column).ok_or(ClassifyError::Malformed)?;
                if !value.is_nan() {
                    let value = coordinate.category.map_or(value, |c| f64::from(value == c as f64));
                    let scaled = (value / 2.0 - coordinate.mean / 2.0) / coordinate.half_unit;
                    *out = scaled.clamp(-FAR, FAR) * coordinate.weight;
                }
            }
        }
        Ok(points)
    }

    /// The row that `point` stands for. Categorical and constant columns are NaN.
    pub fn restore(&self, point: &[f64]) -> Vec<f64> {
        let mut row = vec![f64::NAN; self.width];
        for (value, c) in point.iter().zip(&self.coordinates).filter(|(_, c)| c.category.is_none())
        {
            row[c.column] = c.mean + 2.0 * c.half_unit * value / c.weight;
        }
        row
    }
}

fn number(column: usize, values: &[f64], scaling: Scaling) -> Option<Coordinate> {
    let (low, high) =
        values.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
    let (half_range, count) = (high / 2.0 - low / 2.0, values.len() as f64);
    let shares = || values.iter().map(|value| (value / 2.0 - low / 2.0) / half_range);
    let mean_share = shares().sum::<f64>() / count;
    let deviation =
        (shares().map(|share| (share - mean_share).powi(2)).sum::<f64>() / count).sqrt();
    let half_unit = if scaling == Scaling::Range { half_range } else { half_range * deviation };
    let mean = low * (1.0 - mean_share) + high * mean_share;
    (half_unit > 0.0).then_some(Coordinate { column, category: None, mean, half_unit, weight: 1.0 })
}

fn indicators(
    column: usize,
    values: &[f64],
    categories: usize,
) -> impl Iterator<Item = Coordinate> + use<> {
    let mut counts: Vec<(usize, usize)> = (0..categories).map(|category| (category, 0)).collect();
    values.iter().for_each(|&value| counts[value as usize].1 += 1);
    let total = values.len();
    counts.retain(|&(_, count)| count > 0 && count < total);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().take(MAX_INDICATORS).map(move |(category, count)| Coordinate {
        column,
        category: Some(category),
        mean: count as f64 / total as f64,
        half_unit: 0.5,
        weight: 1.0,
    })
}

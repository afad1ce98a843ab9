//! Made-up clouds, and measures of what voting finds in them.

use tensor_voting::{Field, VotingParams};
use vote_core::Stream;

pub(crate) type Point = [f64; 3];
pub(crate) const UP: Point = [0.0, 0.0, 1.0];

pub(crate) fn vote(points: &[Point]) -> Field {
    Field::vote(points.into(), &VotingParams::default()).unwrap()
}

pub(crate) fn made(count: usize, mut point: impl FnMut(&mut Stream) -> Point) -> Vec<Point> {
    let mut stream = Stream::new(count as u64, 0);
    (0..count).map(|_| point(&mut stream)).collect()
}

pub(crate) fn direction(stream: &mut Stream) -> Point {
    let [x, y, z] = [(); 3].map(|()| stream.normal());
    [x, y, z].map(|part| part / (x * x + y * y + z * z).sqrt())
}

pub(crate) fn blurred(points: &[Point], noise: f64) -> Vec<Point> {
    let mut stream = Stream::new(0, 1);
    points.iter().map(|point| point.map(|part| part + noise * stream.normal())).collect()
}

/// Between the normal of `point` and the unit vector `truth`; 0 if it has none.
pub(crate) fn cosine(field: &Field, point: usize, truth: Point) -> f64 {
    let normal = field.tensors().get(point).normal().unwrap_or(&[0.0; 3]);
    normal.iter().zip(truth).map(|(&a, b)| f64::from(a) * b).sum()
}

pub(crate) fn mean(points: impl IntoIterator<Item = usize>, value: impl Fn(usize) -> f64) -> f64 {
    let values: Vec<f64> = points.into_iter().map(value).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn share(points: impl IntoIterator<Item = usize>, holds: impl Fn(usize) -> bool) -> f64 {
    mean(points, |point| holds(point).into())
}

//! Choosing one sigma for all points.
//!
//! Around a sample of points, neighbourhoods are grown until they look thin enough for a normal to
//! be certain, or until curvature starts to thicken them again. So clean data gets a small sigma,
//! which keeps detail, and noisy data a large one.

use std::num::NonZero;

use nalgebra::{DMatrix, DVector};
use vote_core::Rows;
use vote_core::quantile::{median, quantile};

use crate::engine::checks::{VotingError, check_sigma};
use crate::engine::tensors::sorted_eigen;
use crate::neighbours::Neighbours;
use crate::parallel;
use crate::vector::squared_distance;

/// The sizes of neighbourhood that are tried.
const SIZES: [usize; 10] = [12, 17, 24, 34, 48, 68, 96, 136, 192, 272];
/// How many of them are tried first.
const FIRST_SIZES: usize = 4;
/// The error in a normal, in radians, at which more neighbours no longer pay.
const CERTAIN: f64 = 0.016;
/// Neighbourhoods that never get thinner than this are full of strays. They say nothing about the
/// noise, so a size is taken that averages many strays away.
const CLUTTERED: f64 = 0.2;
const SIZE_IN_CLUTTER: usize = 6;
/// Only this share of the points, the thinnest, need be on a structure.
const ON_STRUCTURE: f64 = 0.15;
/// Within this factor and this margin, thicknesses are alike, so that rounding cannot choose among them.
const ALIKE: (f64, f64) = (2.0, 1e-3);
/// A variance under this share of the largest is across the structure, so no later gap counts.
const ACROSS: f64 = 0.02;
/// A few points span few dimensions whatever they lie on, so a gap counts for each so many.
const POINTS_A_GAP: usize = 4;
/// Sigma, in radii of the neighbourhood that is chosen.
const SIGMA: f64 = 0.55;
/// The points in the sample, and above 8 dimensions, where each costs a scan of all.
const SAMPLE: usize = 1024;
const SCANNED_SAMPLE: usize = 128;
/// To see past copies, a search asks for these multiples of the points that it needs, and a few more.
const WIDENINGS: [usize; 4] = [1, 2, 8, 64];
const SPARE: usize = 8;

/// A neighbourhood of one size around one point.
#[derive(Clone, Copy)]
struct Flatness {
    /// The ratio of the variance across it to that along it.
    thickness: f64,
    radius: f64,
}

/// What the neighbourhoods suggest.
pub(super) struct GlobalScale {
    pub(super) sigma: f64,
    /// Whether some of the points clearly lie on a structure.
    pub(super) has_structure: bool,
}

pub(super) fn choose(points: Rows, search: &Neighbours) -> Result<GlobalScale, VotingError> {
    let sample = sample(points);
    let certain_of = |typical: &[Flatness]| {
        (0..typical.len()).find(|&at| typical[at].thickness <= CERTAIN.powi(2) * SIZES[at] as f64)
    };
    // Clean data is settled by the small neighbourhoods, which are far quicker to find.
    let mut typical = typical_flatness(points, &sample, &SIZES[..FIRST_SIZES], search);
    let is_settled = |first: &Vec<Flatness>| certain_of(first).is_some() && has_structure(first);
    if !typical.as_ref().is_ok_and(is_settled) {
        typical = typical_flatness(points, &sample, &SIZES, search);
    }
    let typical = typical?;
    let (sizes, certain) = (typical.len(), certain_of(&typical));
    let thinnest =
        (0..sizes).min_by(|&a, &b| typical[a].thickness.total_cmp(&typical[b].thickness));
    let is_clear = |&size: &usize| typical[size].thickness < CLUTTERED;
    let size = certain.into_iter().chain(thinnest).min().filter(is_clear);
    let in_clutter = SIZE_IN_CLUTTER.min(sizes / 2 + sizes / 4);
    let sigma = SIGMA * typical[size.unwrap_or(in_clutter)].radius;
    check_sigma(sigma)?;
    Ok(GlobalScale { sigma, has_structure: has_structure(&typical) })
}

/// The smallest neighbourhoods can be thin by chance.
fn has_structure(typical: &[Flatness]) -> bool {
    typical.iter().skip(FIRST_SIZES - 1).any(|one| one.thickness < CLUTTERED)
}

/// For each of `sizes` that there are points for, the flatness at a point of `sample` that is on a structure.
fn typical_flatness(
    points: Rows,
    sample: &[usize],
    sizes: &[usize],
    search: &Neighbours,
) -> Result<Vec<Flatness>, VotingError> {
    let mut measured =
        parallel::map(sample, |&point| flatness_around(points.row(point), points, sizes, search));
    measured.retain(|own| !own.is_empty());
    let typical = |size: usize| {
        let column = measured.iter().map(|own| own[size]);
        let mut thicknesses: Vec<f64> = column.clone().map(|one| one.thickness).collect();
        let thickness = quantile(&mut thicknesses, ON_STRUCTURE)?;
        let alike = column.filter(|one| one.thickness <= ALIKE.0 * thickness + ALIKE.1);
        let radius = median(&mut alike.map(|one| one.radius).collect::<Vec<_>>())?;
        Some(Flatness { thickness, radius })
    };
    let reached = measured.iter().map(Vec::len).min().ok_or(VotingError::TooFewPoints)?;
    Ok((0..reached).map_while(typical).collect())
}

/// Evenly spaced by distance from the mean, which neither the pose nor the order of the points changes.
fn sample(points: Rows) -> Vec<usize> {
    let count = if points.width() <= 8 { SAMPLE } else { SCANNED_SAMPLE };
    let mut mean = vec![0.0; points.width()];
    for point in points.iter() {
        mean.iter_mut().zip(point).for_each(|(sum, value)| *sum += value / points.len() as f64);
    }
    let mut order: Vec<(u64, usize)> =
        points.iter().map(|point| squared_distance(point, &mean).to_bits()).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().step_by(points.len().div_ceil(count).max(1)).map(|(_, point)| point).collect()
}

/// The flatness at each size around `center`, as far as there are different points for it.
fn flatness_around(
    center: &[f64],
    points: Rows,
    sizes: &[usize],
    search: &Neighbours,
) -> Vec<Flatness> {
    let (largest, width) = (sizes[sizes.len() - 1], points.width());
    // Copies of a point say nothing about the spacing, so they are looked past.
    let mut others: Vec<&[f64]> = Vec::new();
    for asked in WIDENINGS.into_iter().filter_map(|times| NonZero::new(times * largest + SPARE)) {
        let nearest = search.nearest(center, asked);
        others = nearest.into_iter().map(|(_, at)| points.row(at as usize)).collect();
        others.dedup();
        others.retain(|&point| point != center);
        if others.len() >= largest || asked.get() >= points.len() {
            break;
        }
    }
    let reached = if others.is_empty() { 0 } else { others.len().max(SIZES[0]) };
    let sizes = sizes.iter().copied().take_while(|&size| size <= reached);
    // Each neighbourhood holds the one before, so their sums are carried on.
    let (mut sum, mut products) = (DVector::zeros(width), DMatrix::zeros(width, width));
    let (mut offset, mut count) = (DVector::zeros(width), 0);
    let flatness = |size: usize| {
        for point in &others[count..size.min(others.len())] {
            offset.iter_mut().zip(*point).zip(center).for_each(|((out, a), b)| *out = a - b);
            products.ger(1.0, &offset, &offset, 1.0);
            sum += &offset;
            count += 1;
        }
        let radius = offset.norm();
        let covariance = (&products - &sum * sum.transpose() / count as f64) / (radius * radius);
        if !covariance.iter().all(|entry| entry.is_finite()) {
            return None;
        }
        let variances = sorted_eigen(covariance);
        let gaps = variances.windows(2).take((size / POINTS_A_GAP).max(1));
        let gaps = gaps.take_while(|pair| pair[0].0 > ACROSS * variances[0].0);
        let thickness = gaps.map(|pair| pair[1].0 / pair[0].0).fold(1.0, f64::min);
        Some(Flatness { thickness, radius })
    };
    sizes.map_while(flatness).collect()
}

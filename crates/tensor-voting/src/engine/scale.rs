//! Choosing sigma from the points.
//!
//! Around a sample of points, neighbourhoods are grown until they look thin enough for a normal to
//! be certain, or until curvature starts to thicken them again. So clean data gets a small sigma,
//! which keeps detail, and noisy data a large one.

use std::num::NonZero;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use vote_core::Rows;

use super::VotingError;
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

/// A neighbourhood of one size around one point.
#[derive(Clone, Copy)]
struct Patch {
    /// The ratio of the variance across it to that along it.
    thickness: f64,
    radius: f64,
}

/// What the neighbourhoods suggest.
pub(super) struct Scale {
    pub(super) sigma: f64,
    /// Whether some of the points clearly lie on a structure.
    pub(super) has_structure: bool,
}

/// `nearest` lists the positions of the points nearest to one, in order.
pub(super) fn choose(
    points: Rows,
    nearest: impl Fn(&[f64], NonZero<usize>) -> Vec<u32> + Sync,
) -> Result<Scale, VotingError> {
    let sample = sample(points);
    let certain_of = |typical: &[Patch]| {
        (0..typical.len())
            .find(|&size| typical[size].thickness <= CERTAIN.powi(2) * SIZES[size] as f64)
    };
    // Clean data is settled by the small neighbourhoods, which are far quicker to find.
    let mut typical = typical_patches(points, &sample, &SIZES[..FIRST_SIZES], &nearest);
    if !typical.as_ref().is_ok_and(|first| certain_of(first).is_some() && has_structure(first)) {
        typical = typical_patches(points, &sample, &SIZES, &nearest);
    }
    let typical = typical?;
    let (sizes, certain) = (typical.len(), certain_of(&typical));
    let thinnest =
        (0..sizes).min_by(|&a, &b| typical[a].thickness.total_cmp(&typical[b].thickness));
    let size = certain
        .into_iter()
        .chain(thinnest)
        .min()
        .filter(|&size| typical[size].thickness < CLUTTERED);
    let sigma = 0.55 * typical[size.unwrap_or(SIZE_IN_CLUTTER.min(sizes / 2 + sizes / 4))].radius;
    super::check_sigma(sigma)?;
    Ok(Scale { sigma, has_structure: has_structure(&typical) })
}

/// The smallest neighbourhoods can be thin by chance.
fn has_structure(typical: &[Patch]) -> bool {
    typical.iter().skip(FIRST_SIZES - 1).any(|patch| patch.thickness < CLUTTERED)
}

/// For each of `sizes` that there are points for, the patch of a point of `sample` that is on a structure.
fn typical_patches(
    points: Rows,
    sample: &[usize],
    sizes: &[usize],
    nearest: &(impl Fn(&[f64], NonZero<usize>) -> Vec<u32> + Sync),
) -> Result<Vec<Patch>, VotingError> {
    let patches: Vec<Vec<Patch>> = (sample.par_iter())
        .map(|&point| patches_around(points.row(point), points, sizes, nearest))
        .filter(|patches| !patches.is_empty())
        .collect();
    let typical = |size: usize| {
        let mut column: Vec<Patch> = patches.iter().map(|patches| patches[size]).collect();
        column.sort_by(|a, b| a.thickness.total_cmp(&b.thickness));
        let thickness = column[(ON_STRUCTURE * column.len() as f64) as usize].thickness;
        // Among equally flat patches, rounding must not decide which are taken.
        column.retain(|patch| patch.thickness <= 2.0 * thickness + 1e-3);
        column.sort_by(|a, b| a.radius.total_cmp(&b.radius));
        Patch { thickness, radius: column[column.len() / 2].radius }
    };
    let reached = patches.iter().map(Vec::len).min().ok_or(VotingError::TooFewPoints)?;
    Ok((0..reached).map(typical).collect())
}

/// Evenly spaced by distance from the mean, which neither the pose nor the order of the points changes.
fn sample(points: Rows) -> Vec<usize> {
    let count = if points.width() <= 8 { 1024 } else { 128 };
    let mut mean = vec![0.0; points.width()];
    points.iter().for_each(|point| {
        mean.iter_mut().zip(point).for_each(|(sum, value)| *sum += value / points.len() as f64)
    });
    let mut order: Vec<(u64, usize)> =
        points.iter().map(|point| squared_distance(point, &mean).to_bits()).zip(0..).collect();
    order.par_sort_unstable();
    order.into_iter().step_by(points.len().div_ceil(count).max(1)).map(|(_, point)| point).collect()
}

/// The patch of each size around `center`, as far as there are different points for it.
fn patches_around(
    center: &[f64],
    points: Rows,
    sizes: &[usize],
    nearest: impl Fn(&[f64], NonZero<usize>) -> Vec<u32>,
) -> Vec<Patch> {
    let (largest, width) = (sizes[sizes.len() - 1], points.width());
    // Copies of a point say nothing about the spacing, so they are looked past.
    let mut others: Vec<&[f64]> = Vec::new();
    for asked in [1, 2, 8, 64].into_iter().filter_map(|factor| NonZero::new(factor * largest + 8)) {
        others = nearest(center, asked).into_iter().map(|at| points.row(at as usize)).collect();
        others.dedup();
        others.retain(|&point| point != center);
        if others.len() >= largest || asked.get() >= points.len() {
            break;
        }
    }
    let sizes = sizes
        .iter()
        .copied()
        .take_while(|&size| size <= others.len().max(SIZES[0]) && !others.is_empty());
    // Each patch holds the one before, so their sums are carried on.
    let (mut sum, mut products) = (DVector::zeros(width), DMatrix::zeros(width, width));
    let (mut offset, mut count) = (DVector::zeros(width), 0);
    let patch = |size: usize| {
        for point in &others[count..size.min(others.len())] {
            offset.iter_mut().zip(*point).zip(center).for_each(|((out, a), b)| *out = a - b);
            products.ger(1.0, &offset, &offset, 1.0);
            sum += &offset;
            count += 1;
        }
        let radius = offset.norm();
        let covariance = (&products - &sum * sum.transpose() / count as f64) / (radius * radius);
        let variances = covariance
            .iter()
            .all(|entry| entry.is_finite())
            .then(|| super::tensors::sorted_eigen(covariance))?;
        // A few points span few dimensions whatever they lie on, so only the first gaps count.
        let gaps = variances
            .windows(2)
            .take((size / 4).max(1))
            .take_while(|pair| pair[0].0 > 0.02 * variances[0].0);
        Some(Patch {
            thickness: gaps.map(|pair| pair[1].0 / pair[0].0).fold(1.0, f64::min),
            radius,
        })
    };
    sizes.map_while(patch).collect()
}

//! Multiscale voting, above three dimensions: one scale for many points, then larger ones for the rest.

mod global_scale;

use vote_core::{Progress, Rows};

use super::checks::VotingError;
use super::general::VoterSet;
use super::tensors::{Tensor, Tensors};
use super::voted::{Voted, by_row};
use crate::distinct::Distinct;
use crate::vector::as_points;

/// The most scales in one field.
const MAX_LEVELS: u8 = 12;
/// A smaller share of the points is not worth a scale of its own.
const MIN_SHARE: f64 = 0.01;
/// A point is too sparse for a scale under this share of the density on a typical structure.
const SPARSE: f32 = 0.3;

/// Votes at one scale. Unless that was given, the points that are too sparse for it then vote among
/// themselves at a larger one, again and again, for as long as they show structure. Strays show none.
pub(super) fn vote(
    points: Rows,
    distinct: &Distinct,
    given: Option<f64>,
    passes: usize,
    progress: Progress,
) -> Result<Voted, VotingError> {
    let vote_among = |chosen: &[usize], needs_structure: bool| {
        let values = points.gather(chosen.iter().map(|&point| distinct.firsts[point] as usize));
        OneScale::vote(as_points(&values, points.width()), given, passes, needs_structure, progress)
    };
    let count = distinct.firsts.len();
    let mut sparse: Vec<usize> = (0..count).collect();
    let OneScale { sigma, mut tensors, dense, mut salient } =
        vote_among(&sparse, false)?.ok_or(VotingError::TooFewPoints)?;
    sparse.retain(|&point| !dense[point]);
    let mut sigmas = vec![sigma];
    let mut levels = vec![0; count];
    for number in 1..MAX_LEVELS {
        if given.is_some() || (sparse.len() as f64 / count as f64) < MIN_SHARE {
            break;
        }
        let level = match vote_among(&sparse, true) {
            Ok(Some(level)) => level,
            Err(cancelled @ VotingError::Cancelled(_)) => return Err(cancelled),
            _ => break,
        };
        for (own, &point) in sparse.iter().enumerate() {
            if level.dense[own] || tensors.get(point).support() == 0.0 {
                tensors.copy_from(point, &level.tensors, own);
                levels[point] = number;
            }
            salient[point] |= level.salient[own];
        }
        let mut dense = level.dense.into_iter();
        sparse.retain(|_| dense.next() == Some(false));
        sigmas.push(level.sigma);
    }
    let (salient, levels) = (by_row(&salient, &distinct.kinds), by_row(&levels, &distinct.kinds));
    Ok(Voted { points: Vec::new(), tensors: tensors.at(&distinct.kinds), sigmas, salient, levels })
}

/// Finite points after voting at one scale.
struct OneScale {
    sigma: f64,
    tensors: Tensors,
    /// Whether each point has enough neighbours for this scale.
    dense: Vec<bool>,
    salient: Vec<bool>,
}

impl OneScale {
    /// `None` if it `needs_structure`, and choosing a scale shows none.
    fn vote(
        points: Rows,
        given: Option<f64>,
        passes: usize,
        needs_structure: bool,
        progress: Progress,
    ) -> Result<Option<Self>, VotingError> {
        let stage = progress.stage("voting", points.len() * (1 + passes))?;
        let voters = VoterSet::new(points);
        let sigma = match given {
            Some(sigma) => sigma,
            None => match global_scale::choose(points, &voters.search)? {
                scale if needs_structure && !scale.has_structure => return Ok(None),
                scale => scale.sigma,
            },
        };
        let mut tensors = voters.cast(None, points, sigma, &stage)?;
        for _ in 0..passes {
            tensors = voters.cast(Some(&tensors.into_voters()), points, sigma, &stage)?;
        }
        // Each pass multiplies a tensor by the density once more.
        let density = |value: f32| value.powf(1.0 / (1 + passes) as f32);
        let [dense, salient] = [|t: Tensor| t.support(), |t: Tensor| t.saliency()]
            .map(|value| near_typical(tensors.iter().map(value).map(density).collect()));
        Ok(Some(Self { sigma, tensors, dense, salient }))
    }
}

/// Whether each of `densities` is not [`SPARSE`] beside that of a typical point of a structure.
fn near_typical(densities: Vec<f32>) -> Vec<bool> {
    let mut sorted: Vec<u32> = densities.iter().map(|density| density.to_bits()).collect();
    sorted.sort_unstable();
    // The median by weight, so that strays count for little even where they are most points.
    let mut rest = densities.iter().map(|&density| f64::from(density)).sum::<f64>() / 2.0;
    let typical = sorted.into_iter().map(f32::from_bits).find(|&density| {
        rest -= f64::from(density);
        rest <= 0.0
    });
    densities.into_iter().map(|density| density > SPARSE * typical.unwrap_or(0.0)).collect()
}

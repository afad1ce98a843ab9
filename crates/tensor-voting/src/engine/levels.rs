//! One scale for many points: how points vote above three dimensions.

use vote_core::{Progress, Rows};

use super::distinct::Distinct;
use super::field::Voted;
use super::scale::{self, Scale};
use super::{Tensor, Tensors, VotingError, VotingParams, general, tuned};

/// The most scales in one field.
const MAX_LEVELS: u8 = 12;
/// A smaller share of the points is not worth a scale of its own.
const MIN_SHARE: f64 = 0.01;

/// Votes at one scale. Unless that was given, the points that are too sparse for it then vote among
/// themselves at a larger one, again and again, for as long as they show structure. Strays show none.
pub(super) fn vote(
    points: Rows,
    distinct: &Distinct,
    params: &VotingParams,
    progress: Progress,
) -> Result<Voted, VotingError> {
    let vote_among = |chosen: &[usize], is_worth_it: fn(&Scale) -> bool| {
        let values = points.gather(chosen.iter().map(|&point| distinct.rows[point] as usize));
        Level::vote(rows_like(&values, points), params, progress, is_worth_it)
    };
    let count = distinct.rows.len();
    let mut sparse: Vec<usize> = (0..count).collect();
    let Level { sigma, mut tensors, dense, mut salient } =
        vote_among(&sparse, |_| true)?.ok_or(VotingError::TooFewPoints)?;
    sparse.retain(|&point| !dense[point]);
    let mut sigmas = vec![sigma];
    let mut levels = vec![0; count];
    for number in 1..MAX_LEVELS {
        if params.sigma.is_some() || (sparse.len() as f64 / count as f64) < MIN_SHARE {
            break;
        }
        let level = match vote_among(&sparse, |scale| scale.has_structure) {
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
    let mut places = vec![u32::MAX; points.len()];
    (0..).zip(&distinct.rows).for_each(|(place, &row)| places[row as usize] = place);
    distinct.share_with_copies(&mut places);
    Ok(Voted::spread(tensors.at(&places), sigmas, &salient, &levels, &places))
}

pub(super) fn rows_like<'a>(values: &'a [f64], like: Rows) -> Rows<'a> {
    Rows::new(values, like.width()).expect("whole rows were gathered")
}

/// Finite points after voting at one scale.
struct Level {
    sigma: f64,
    tensors: Tensors,
    /// Whether each point has enough neighbours for this scale.
    dense: Vec<bool>,
    salient: Vec<bool>,
}

impl Level {
    /// `None` if a scale is chosen and `is_worth_it` refuses it.
    fn vote(
        points: Rows,
        params: &VotingParams,
        progress: Progress,
        is_worth_it: impl Fn(&Scale) -> bool,
    ) -> Result<Option<Self>, VotingError> {
        let sigma_from = |nearest: &(dyn Fn(&[f64], _) -> Vec<u32> + Sync)| match params.sigma {
            Some(sigma) => Ok(Some(sigma)),
            None => scale::choose(points, nearest)
                .map(|scale| is_worth_it(&scale).then_some(scale.sigma)),
        };
        let stage = progress.stage("voting", points.len() * (1 + params.oriented_passes))?;
        let (sigma, tensors) = if points.width() <= 3 {
            let tree = tuned::Tree::of_all(points, tuned::Frame::around(points, 0..points.len()));
            let Some(sigma) = sigma_from(&|point, count| tree.nearest_rows(point, count))? else {
                return Ok(None);
            };
            let sigmas = vec![tree.frame.length(sigma); points.len()];
            (sigma, tree.in_given_order(&tree.vote(&sigmas, params.oriented_passes, &stage)?))
        } else {
            let voters = general::Voters::new(points);
            let Some(sigma) = sigma_from(&|point, count| voters.nearest(point, count))? else {
                return Ok(None);
            };
            let balls = voters.cast(None, points, sigma, &stage)?;
            let again = |before: Tensors, _| {
                voters.cast(Some(&before.into_voters()), points, sigma, &stage)
            };
            (sigma, (0..params.oriented_passes).try_fold(balls, again)?)
        };
        // Each pass multiplies a tensor by the density once more.
        let density = |value: f32| value.powf(1.0 / (1 + params.oriented_passes) as f32);
        let [dense, salient] = [|t: Tensor| t.support(), |t: Tensor| t.saliency()]
            .map(|value| near_typical(tensors.iter().map(value).map(density).collect()));
        Ok(Some(Self { sigma, tensors, dense, salient }))
    }
}

/// Whether each of `densities` is at least 0.3 times that of a typical point of a structure.
fn near_typical(densities: Vec<f32>) -> Vec<bool> {
    let mut sorted: Vec<u32> = densities.iter().map(|density| density.to_bits()).collect();
    sorted.sort_unstable();
    // The median by weight, so that strays count for little even where they are most points.
    let mut rest = densities.iter().map(|&density| f64::from(density)).sum::<f64>() / 2.0;
    let typical = sorted.into_iter().map(f32::from_bits).find(|&density| {
        rest -= f64::from(density);
        rest <= 0.0
    });
    densities.into_iter().map(|density| density > 0.3 * typical.unwrap_or(0.0)).collect()
}

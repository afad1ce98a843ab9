use serde::{Deserialize, Serialize};
use vote_core::{Progress, Rows, Stream, check_range};

use super::scale::{self, Scale};
use super::{
    Finite, Tensor, Tensors, VotingError, VotingParams, cast_votes_with, check_sigma, check_size,
    general, tuned,
};

/// Points, and the tensors that they have voted for each other.
///
/// Time grows with the number of points times the neighbours within three sigma; above 8
/// dimensions, finding those takes time in the square of the number of points.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Field {
    #[serde(with = "vote_core::raw")]
    points: Vec<f64>,
    sigmas: Vec<f64>,
    tensors: Tensors,
    salient: Vec<bool>,
    /// For each point, the position of its scale among `sigmas`.
    levels: Vec<u8>,
}

#[derive(Deserialize)]
struct Unchecked {
    #[serde(with = "vote_core::raw")]
    points: Vec<f64>,
    sigmas: Vec<f64>,
    tensors: Tensors,
    salient: Vec<bool>,
    levels: Vec<u8>,
}

impl TryFrom<Unchecked> for Field {
    type Error = &'static str;

    fn try_from(
        Unchecked { points, sigmas, tensors, salient, levels }: Unchecked,
    ) -> Result<Self, Self::Error> {
        let count = tensors.len();
        let lengths_agree = [points.len(), salient.len(), levels.len()]
            == [count * tensors.dimension(), count, count];
        let is_whole = lengths_agree && !sigmas.is_empty();
        is_whole
            .then_some(Self { points, sigmas, tensors, salient, levels })
            .ok_or("the field's parts do not fit together")
    }
}

/// The most scales in one field.
const MAX_LEVELS: u8 = 12;

impl Field {
    /// Lets `points` vote. A row with NaN or an infinity takes no part, and its tensor is NaN.
    pub fn vote(points: Rows, params: &VotingParams) -> Result<Self, VotingError> {
        Self::vote_with(points, params, Progress::default())
    }

    /// [`vote`](Self::vote), watched by `progress`. Each scale is a stage.
    pub fn vote_with(
        points: Rows,
        params: &VotingParams,
        progress: Progress,
    ) -> Result<Self, VotingError> {
        check_size(points)?;
        check_range("oriented_passes", params.oriented_passes, 0..=100)?;
        params.sigma.map_or(Ok(()), check_sigma)?;
        let finite = Finite::of(points);
        let first = Level::vote(finite.rows(), params, progress, |_| true)?
            .ok_or(VotingError::TooFewPoints)?;
        let mut salient = vec![false; points.len()];
        let mut sparse = Vec::new();
        for (point, &row) in finite.positions.iter().enumerate() {
            salient[row] = first.salient[point];
            sparse.extend((!first.dense[point]).then_some(row));
        }
        let mut field = Self {
            points: points.values().to_vec(),
            sigmas: vec![first.sigma],
            tensors: finite.spread(first.tensors),
            salient,
            levels: vec![0; points.len()],
        };
        if params.sigma.is_none() {
            field.vote_again(sparse, params, progress)?;
        }
        Ok(field)
    }

    /// The scales that were used. The first is that of the densest part of the cloud.
    pub fn sigmas(&self) -> &[f64] {
        &self.sigmas
    }

    /// The tensor of each point, after the last pass.
    pub fn tensors(&self) -> &Tensors {
        &self.tensors
    }

    /// For each point, whether it belongs to a structure. The others are outliers.
    pub fn salient(&self) -> &[bool] {
        &self.salient
    }

    /// The votes that the points, with their final tensors, cast at any `places`. A place gets those
    /// of the scale that supports it most.
    pub fn gather(&self, places: Rows) -> Result<Tensors, VotingError> {
        self.gather_with(places, Progress::default())
    }

    /// [`gather`](Self::gather), watched by `progress`.
    pub fn gather_with(&self, places: Rows, progress: Progress) -> Result<Tensors, VotingError> {
        let cast = |level: usize| {
            let own: Vec<usize> = (0..self.levels.len())
                .filter(|&row| usize::from(self.levels[row]) == level)
                .collect();
            let (values, tensors) = (
                self.rows().gather(own.iter().copied()),
                self.tensors.selected(&own).into_voters(),
            );
            cast_votes_with(
                rows_like(&values, self.rows()),
                Some(&tensors),
                places,
                self.sigmas[level],
                progress,
            )
        };
        let mut best = cast(0)?;
        for level in 1..self.sigmas.len() {
            let other = cast(level)?;
            for place in 0..places.len() {
                if other.get(place).support() > best.get(place).support() {
                    best.copy_from(place, &other, place);
                }
            }
        }
        Ok(best)
    }

    /// A scan thins out with distance. So the `sparse` rows vote among themselves at a larger scale,
    /// again and again, for as long as they show structure. Strays show none.
    fn vote_again(
        &mut self,
        mut sparse: Vec<usize>,
        params: &VotingParams,
        progress: Progress,
    ) -> Result<(), VotingError> {
        /// Fewer points than this are not worth a scale of their own.
        const MIN_SHARE: f64 = 0.01;
        for number in 1..MAX_LEVELS {
            if (sparse.len() as f64 / self.levels.len() as f64) < MIN_SHARE {
                break;
            }
            let values = self.rows().gather(sparse.iter().copied());
            let level =
                match Level::vote(rows_like(&values, self.rows()), params, progress, |scale| {
                    scale.has_structure
                }) {
                    Ok(Some(level)) => level,
                    Err(cancelled @ VotingError::Cancelled(_)) => return Err(cancelled),
                    _ => break,
                };
            for (point, &row) in sparse.iter().enumerate() {
                if level.dense[point] || self.tensors.get(row).support() == 0.0 {
                    self.tensors.copy_from(row, &level.tensors, point);
                    self.levels[row] = number;
                }
                self.salient[row] |= level.salient[point];
            }
            sparse = sparse
                .into_iter()
                .zip(level.dense)
                .filter(|&(_, is_dense)| !is_dense)
                .map(|(row, _)| row)
                .collect();
            self.sigmas.push(level.sigma);
        }
        Ok(())
    }

    fn rows(&self) -> Rows<'_> {
        Rows::new(&self.points, self.tensors.dimension()).expect("whole rows were kept")
    }
}

fn rows_like<'a>(values: &'a [f64], like: Rows) -> Rows<'a> {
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
            let cloud = tuned::Cloud::new(points);
            let Some(sigma) = sigma_from(&|point, count| cloud.nearest(point, count))? else {
                return Ok(None);
            };
            (sigma, cloud.vote(sigma, params.oriented_passes, &stage)?)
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

/// Coarse normals that are only fit to steer a search for large shapes. For normals to keep, use
/// [`Field::vote`] and [`Tensor::normal`].
///
/// A sample of the points votes once, at one scale, so corners and small objects are blurred away. The
/// result is row after row, with NaN for a point that lies on no surface (or curve, in 2-D).
pub fn coarse_normals(points: Rows, progress: Progress) -> Result<Vec<f32>, VotingError> {
    const VOTERS: usize = 8000;
    check_size(points)?;
    let sample = points.gather(Stream::new(0, 0).sample(points.len(), VOTERS));
    let sample = Finite::of(rows_like(&sample, points));
    let params = VotingParams { sigma: None, oriented_passes: 0 };
    let level = Level::vote(sample.rows(), &params, progress, |_| true)?
        .ok_or(VotingError::TooFewPoints)?;
    let voters = level.tensors.into_voters();
    let receivers = Finite::of(points);
    let received =
        cast_votes_with(sample.rows(), Some(&voters), receivers.rows(), level.sigma, progress)?;
    let mut normals = vec![f32::NAN; points.values().len()];
    for (tensor, row) in received.iter().zip(receivers.positions) {
        // One normal, with more saliency than everything else together.
        if tensor.saliencies().next().is_some_and(|gap| gap > 0.5 * tensor.support()) {
            normals[row * points.width()..][..points.width()]
                .copy_from_slice(tensor.eigenvector(0));
        }
    }
    Ok(normals)
}

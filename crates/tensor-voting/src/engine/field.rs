use serde::{Deserialize, Serialize};
use vote_core::{Progress, Rows, check_range};

use super::algorithm::{Algorithm, VotingParams};
use super::cast::cast_votes_with;
use super::checks::{VotingError, check_sigma, check_size, check_viewpoint};
use super::tensors::Tensors;
use super::voted::Voted;
use super::{multiscale, per_point};
use crate::distinct::Distinct;
use crate::parallel::{self, RUN};
use crate::vector::as_points;

/// Points, and the tensors that they have voted for each other.
///
/// In two and three dimensions, time grows with the number of points alone, and the normals agree
/// over each surface: they face upwards on terrain, and outwards elsewhere. In more, normals face
/// either way, and time grows with the points times their neighbours within three sigma; above 8
/// dimensions, finding those takes time in the square of the number of points.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Voted")]
pub struct Field(Voted);

impl TryFrom<Voted> for Field {
    type Error = &'static str;

    fn try_from(saved: Voted) -> Result<Self, Self::Error> {
        let Voted { points, sigmas, tensors, salient, levels } = &saved;
        let count = tensors.len();
        let lengths_agree = [points.len(), salient.len(), levels.len()]
            == [count * tensors.dimension(), count, count];
        if !lengths_agree || sigmas.is_empty() {
            return Err("the field's parts do not fit together");
        }
        Ok(Self(saved))
    }
}

impl Field {
    /// Lets `points` vote. A row with NaN or an infinity takes no part, and its tensor is NaN.
    /// Copies of a point vote once, and share its tensor.
    pub fn vote(points: Rows, params: &VotingParams) -> Result<Self, VotingError> {
        Self::vote_with(points, params, Progress::default())
    }

    /// [`vote`](Self::vote), watched by `progress`.
    pub fn vote_with(
        points: Rows,
        params: &VotingParams,
        progress: Progress,
    ) -> Result<Self, VotingError> {
        Self::vote_from(points, None, params, progress)
    }

    /// [`vote_with`](Self::vote_with), for points that a sensor saw from `viewpoint`, if that is known.
    /// Normals then face it. Up to three dimensions, the test for strays allows for range, which
    /// finds falling snow, and for patches seen edge-on, which finds a depth camera's veils.
    pub fn vote_from(
        points: Rows,
        viewpoint: Option<&[f64]>,
        params: &VotingParams,
        progress: Progress,
    ) -> Result<Self, VotingError> {
        check_size(points)?;
        viewpoint.map_or(Ok(()), |viewpoint| check_viewpoint(viewpoint, points.width()))?;
        check_range("oriented_passes", params.oriented_passes, 0..=100)?;
        params.sigma.map_or(Ok(()), check_sigma)?;
        let distinct = Distinct::of_finite(points);
        if distinct.firsts.len() < 2 && params.sigma.is_none() {
            return Err(VotingError::TooFewPoints);
        }
        let (distinct, passes) = (&distinct, params.oriented_passes);
        let voted = match Algorithm::of(params, points.width()) {
            Algorithm::PatchVoting => {
                per_point::by_patches(points, distinct, passes, viewpoint, progress)
            }
            Algorithm::BallVoting { sigma } => {
                per_point::by_balls(points, distinct, sigma, passes, viewpoint, progress)
            }
            Algorithm::Multiscale { sigma } => {
                multiscale::vote(points, distinct, sigma, passes, progress)
            }
        }?;
        let points = parallel::tabulate(points.values().len(), |at| points.values()[at]);
        let mut field = Self(Voted { points, ..voted });
        viewpoint.map_or(Ok(()), |viewpoint| field.face(viewpoint))?;
        Ok(field)
    }

    /// Turns each normal to face `viewpoint`, and leaves the strays as they are.
    pub fn face(&mut self, viewpoint: &[f64]) -> Result<(), VotingError> {
        let size = self.0.tensors.dimension();
        check_viewpoint(viewpoint, size)?;
        let face = |(slot, point): (&mut [f32], &[f64])| {
            let normal = &mut slot[size..2 * size];
            let towards = |axis: usize| f64::from(normal[axis]) * (viewpoint[axis] - point[axis]);
            if (0..size).map(towards).sum::<f64>() < 0.0 {
                normal.iter_mut().for_each(|part| *part = 0.0 - *part);
            }
        };
        let stride = Tensors::stride(size);
        let runs =
            self.0.tensors.entries.chunks_mut(RUN * stride).zip(self.0.points.chunks(RUN * size));
        parallel::map(runs, |(slots, points)| {
            slots.chunks_mut(stride).zip(points.chunks(size)).for_each(face)
        });
        Ok(())
    }

    /// The scales that were used. The first is the typical one. Where each point has its own, the
    /// others stand for those within half an octave.
    pub fn sigmas(&self) -> &[f64] {
        &self.0.sigmas
    }

    /// The tensor of each point, after the last pass.
    pub fn tensors(&self) -> &Tensors {
        &self.0.tensors
    }

    /// For each point, whether it belongs with the rest. The others are strays, or are not finite.
    pub fn salient(&self) -> &[bool] {
        &self.0.salient
    }

    /// The votes that the points, with their final tensors, cast at any `places`. A place gets those
    /// of the scale that supports it most.
    pub fn gather(&self, places: Rows) -> Result<Tensors, VotingError> {
        self.gather_with(places, Progress::default())
    }

    /// [`gather`](Self::gather), watched by `progress`.
    pub fn gather_with(&self, places: Rows, progress: Progress) -> Result<Tensors, VotingError> {
        let size = self.0.tensors.dimension();
        let cast = |level: usize| {
            let own: Vec<u32> = (0..self.0.levels.len() as u32)
                .filter(|&row| usize::from(self.0.levels[row as usize]) == level)
                // Strays that have a scale to themselves would outvote the structure.
                .filter(|&row| level == 0 || self.0.salient[row as usize])
                .collect();
            let values =
                as_points(&self.0.points, size).gather(own.iter().map(|&row| row as usize));
            let (voters, tensors) =
                (as_points(&values, size), self.0.tensors.at(&own).into_voters());
            cast_votes_with(voters, Some(&tensors), places, self.0.sigmas[level], progress)
        };
        let mut best = cast(0)?;
        for level in 1..self.0.sigmas.len() {
            let other = cast(level)?;
            for place in 0..places.len() {
                if other.get(place).support() > best.get(place).support() {
                    best.copy_from(place, &other, place);
                }
            }
        }
        Ok(best)
    }
}

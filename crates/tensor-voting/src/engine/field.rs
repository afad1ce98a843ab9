use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::{ParamError, Progress, Rows, check_range};

use super::distinct::Distinct;
use super::levels::rows_like;
use super::{
    Tensors, VotingError, VotingParams, cast_votes_with, check_sigma, check_size, levels, local,
};

/// Points, and the tensors that they have voted for each other.
///
/// In two and three dimensions, time grows with the number of points alone, and the normals agree
/// over each surface: they face upwards on terrain, and outwards elsewhere. In more, normals face
/// either way, and time grows with the points times their neighbours within three sigma; above 8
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

/// What voting found for each row.
pub(super) struct Voted {
    tensors: Tensors,
    sigmas: Vec<f64>,
    salient: Vec<bool>,
    levels: Vec<u8>,
}

impl Voted {
    /// `tensors` are by row already. The rest is by distinct point, and each row is at one of `places`.
    pub(super) fn spread(
        tensors: Tensors,
        sigmas: Vec<f64>,
        salient: &[bool],
        levels: &[u8],
        places: &[u32],
    ) -> Self {
        fn by_row<T: Copy + Default + Send + Sync>(values: &[T], places: &[u32]) -> Vec<T> {
            places
                .par_iter()
                .map(|&at| values.get(at as usize).copied().unwrap_or_default())
                .collect()
        }
        Self { tensors, sigmas, salient: by_row(salient, places), levels: by_row(levels, places) }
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
        check_size(points)?;
        check_range("oriented_passes", params.oriented_passes, 0..=100)?;
        params.sigma.map_or(Ok(()), check_sigma)?;
        let distinct = Distinct::of(points);
        if distinct.rows.len() < 2 && params.sigma.is_none() {
            return Err(VotingError::TooFewPoints);
        }
        let Voted { tensors, sigmas, salient, levels } = match points.width() {
            ..=3 => local::vote(points, &distinct, params, progress)?,
            _ => levels::vote(points, &distinct, params, progress)?,
        };
        Ok(Self {
            points: points.values().par_iter().copied().collect(),
            sigmas,
            tensors,
            salient,
            levels,
        })
    }

    /// Turns each normal to face `viewpoint`, such as the place of the scanner.
    pub fn face(&mut self, viewpoint: &[f64]) -> Result<(), VotingError> {
        let size = self.tensors.dimension();
        if viewpoint.len() != size || !viewpoint.iter().all(|part| part.is_finite()) {
            let given = viewpoint.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
            return Err(
                ParamError::new("the viewpoint", given, format!("{size} finite numbers")).into()
            );
        }
        let slots = self.tensors.entries.par_chunks_mut(Tensors::stride(size));
        slots.zip(self.points.par_chunks(size)).for_each(|(slot, point)| {
            let normal = &mut slot[size..2 * size];
            let towards = |axis: usize| f64::from(normal[axis]) * (viewpoint[axis] - point[axis]);
            if (0..size).map(towards).sum::<f64>() < 0.0 {
                normal.iter_mut().for_each(|part| *part = 0.0 - *part);
            }
        });
        Ok(())
    }

    /// The scales that were used. The first is the typical one. Where each point has its own, the
    /// others stand for those within half an octave.
    pub fn sigmas(&self) -> &[f64] {
        &self.sigmas
    }

    /// The tensor of each point, after the last pass.
    pub fn tensors(&self) -> &Tensors {
        &self.tensors
    }

    /// For each point, whether it belongs with the rest. The others are strays, or are not finite.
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
                // Strays that have a scale to themselves would outvote the structure.
                .filter(|&row| level == 0 || self.salient[row])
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

    fn rows(&self) -> Rows<'_> {
        Rows::new(&self.points, self.tensors.dimension()).expect("whole rows were kept")
    }
}

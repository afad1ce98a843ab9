//! The classifier: training it, and its answers.

use vote_core::classify::{Classifier, ClassifyError, Scaler, Subset, Training};
use vote_core::{ParamError, Rows, check_range};

use super::class_pair::{ClassPair, class_pairs};
use super::pairs::Pairing;
use super::params::{Tvbc1Params, Tvbc1Settings};
use super::planes::{LocalPlane, nearest_planes};
use super::sweep::{best_settings, candidates, scores};
use crate::classify::points::{Points, Space, check_size};
use crate::classify::tuning::{check_sigma, settled_order};
use crate::engine::MAX_DIMENSION;
use crate::parallel;
use crate::vector::as_points;

/// Every two classes get a boundary, so time grows with the square of their number.
const MAX_CLASSES: usize = 200;
/// The votes that the classes' priors have together: enough to break a tie.
const PRIOR: f32 = 1e-3;
/// The rows that a thread answers at a time.
const BATCH: usize = 256;

/// TVBC1. With more than two classes, the boundaries between every two of them vote.
#[derive(Debug, Clone, PartialEq)]
pub struct Tvbc1 {
    pub(in crate::classify) space: Space,
    /// The share of the training rows in each class, which breaks ties.
    pub(in crate::classify) priors: Vec<f64>,
    pub(in crate::classify) settings: Tvbc1Settings,
    pub(in crate::classify) boundaries: Vec<Boundary>,
}

/// The boundary between two classes, with the steps that led to it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Boundary {
    /// The first class and the second.
    pub classes: [u32; 2],
    /// The training rows that were paired, one of each class. Their midpoints are the candidates.
    pub pairs: Vec<[u32; 2]>,
    /// The positions of the pairs whose midpoints were salient enough to stay.
    pub kept: Vec<u32>,
    /// The local planes.
    pub planes: Vec<LocalPlane>,
}

impl Tvbc1 {
    /// The settings that were given or tuned.
    pub fn settings(&self) -> Tvbc1Settings {
        self.settings
    }

    /// The boundary between every two classes.
    pub fn boundaries(&self) -> &[Boundary] {
        &self.boundaries
    }

    /// Turns rows into the coordinates of the planes, and back.
    pub fn scaler(&self) -> &Scaler {
        &self.space.0
    }

    /// Each combination of the settings that `params` leaves open, with how many rows of `unseen` it
    /// gets right when trained on `known`. The steps that they share are done once.
    ///
    /// With many classes or rows, only a few close pairs of classes and a sample of their rows count.
    pub fn sweep(
        known: &Training,
        unseen: &Subset,
        params: &Tvbc1Params,
    ) -> Result<Vec<(Tvbc1Settings, f64)>, ClassifyError> {
        let known = known.subset(&order_of(known, params)?);
        let scores = scores(&known.training()?, unseen, params)?;
        Ok(candidates(params).into_iter().zip(scores.into_iter().map(f64::round)).collect())
    }
}

impl Classifier for Tvbc1 {
    const NAME: &'static str = "tvbc1";
    type Params = Tvbc1Params;

    fn train(training: &Training, params: &Tvbc1Params) -> Result<Self, ClassifyError> {
        let order = order_of(training, params)?;
        let rows = training.subset(&order);
        let settings = best_settings(&rows.training()?, params)?;
        let points = Points::scaled(&rows.training()?, settings.scaling)?;

        let members = points.by_class();
        let unit = points.median_distance();
        let contests = class_pairs(&members);
        let stage = training.progress().stage("fitting boundaries", contests.len())?;
        let boundary = |&classes: &[usize; 2]| {
            let sides = classes.map(|class| &members[class][..]);
            let class_pair = ClassPair::new(&points, sides, unit, params, stage.nested())?;
            let (kept, planes) = class_pair.boundary(&settings)?;
            stage.advance(1)?;
            let pairs =
                class_pair.pairs.iter().map(|pair| pair.map(|point| order[point] as u32)).collect();
            Ok(Boundary { classes: classes.map(|class| class as u32), pairs, kept, planes })
        };
        let priors =
            members.iter().map(|members| members.len() as f64 / order.len() as f64).collect();
        let boundaries = parallel::try_map::<_, _, ClassifyError>(&contests, boundary)?;
        Ok(Self { space: points.space, priors, settings, boundaries })
    }

    fn check_size(training: &Training) -> Result<(), ParamError> {
        check_range("the number of classes", training.classes(), 1..=MAX_CLASSES)?;
        check_size(training, MAX_DIMENSION, |coordinates| coordinates.pow(2))
    }

    fn width(&self) -> usize {
        self.space.0.width()
    }

    fn classes(&self) -> usize {
        self.priors.len()
    }

    fn probabilities(&self, rows: Rows) -> Result<Vec<f32>, ClassifyError> {
        let points = self.space.place(rows)?;
        let size = self.space.dimension();
        let count = self.classes();
        let is_sound = |Boundary { classes, planes, .. }: &Boundary| {
            !planes.is_empty()
                && planes.iter().all(|plane| plane.point.len() == size)
                && classes.iter().all(|&class| (class as usize) < count)
        };
        if !self.boundaries.iter().all(is_sound) {
            return Err(ClassifyError::Malformed);
        }
        let priors: Vec<f32> = self.priors.iter().map(|&prior| PRIOR * prior as f32).collect();
        let mut shares = priors.repeat(rows.len());
        let batches = shares.chunks_mut(BATCH * count).zip(as_points(&points, size).blocks(BATCH));
        parallel::map(batches, |(shares, points)| {
            for Boundary { classes, planes, .. } in &self.boundaries {
                for (row, plane) in nearest_planes(planes, points).into_iter().enumerate() {
                    let side = usize::from(!planes[plane].gives_first_class(points.row(row)));
                    shares[row * count + classes[side] as usize] += 1.0;
                }
            }
            shares.iter_mut().for_each(|share| *share /= self.boundaries.len() as f32 + PRIOR);
        });
        Ok(shares)
    }
}

/// Checks the settings, and returns the order in which the rows are taken.
fn order_of(training: &Training, params: &Tvbc1Params) -> Result<Vec<usize>, ClassifyError> {
    check_sigma(params.sigma)?;
    params.prune.map_or(Ok(()), |share| check_range("prune", share, 0.0..=0.99))?;
    params.tolerance.map_or(Ok(()), |given| check_range("tolerance", given, 0.0..=1e6))?;
    Tvbc1::check_size(training)?;
    let mut order = settled_order(training, params.seed);
    if params.pairing == Pairing::RowOrder {
        order.sort_unstable();
    }
    Ok(order)
}

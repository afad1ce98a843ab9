//! The paper's first classifier (section 2): midpoints of closest pairs outline the boundary, voting
//! prunes them and gives them normals, local planes replace them, and the nearest plane decides.

mod class_pair;
mod pairs;
mod planes;
mod tuning;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::classify::{Classifier, ClassifyError, Scaler, Scaling, Training};
use vote_core::{ParamError, Rows, check_range};

use super::points::{Points, Space, check_sigma, check_size, settled_order};
use crate::MAX_DIMENSION;
use class_pair::ClassPair;
pub use pairs::Pairing;
pub use planes::LocalPlane;

/// Every two classes get a boundary, so time grows with the square of their number.
const MAX_CLASSES: usize = 200;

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

/// The settings of [`Tvbc1`]; those that are `None` are tuned. [`Tvbc1Settings`] explains them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Tvbc1Params {
    pub scaling: Option<Scaling>,
    pub sigma: Option<f64>,
    pub prune: Option<f64>,
    pub tolerance: Option<f64>,
    pub fit_offsets: Option<bool>,
    /// How points are paired.
    pub pairing: Pairing,
    /// Leave out the absolute value, as Eq. 3 is printed, so that a plane removes a whole half-space.
    pub eq3_as_printed: bool,
    /// Decides the folds of tuning, and ties.
    pub seed: u64,
}

impl Tvbc1Params {
    /// The paper to the letter: pairs in row order, Eq. 3 as printed, and planes on their midpoints.
    pub fn as_written() -> Self {
        Self {
            pairing: Pairing::RowOrder,
            eq3_as_printed: true,
            fit_offsets: Some(false),
            ..Self::default()
        }
    }

    /// Checks the settings, and returns the order in which the rows are taken.
    fn order_of(&self, training: &Training) -> Result<Vec<usize>, ClassifyError> {
        check_sigma(self.sigma)?;
        self.prune.map_or(Ok(()), |share| check_range("prune", share, 0.0..=0.99))?;
        self.tolerance
            .map_or(Ok(()), |tolerance| check_range("tolerance", tolerance, 0.0..=1e6))?;
        Tvbc1::check_size(training)?;
        let mut order = settled_order(training, self.seed);
        if self.pairing == Pairing::RowOrder {
            order.sort_unstable();
        }
        Ok(order)
    }
}

/// The settings that a [`Tvbc1`] was trained with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tvbc1Settings {
    /// How columns are scaled.
    pub scaling: Scaling,
    /// The scale of voting.
    pub sigma: f64,
    /// The share of midpoints, the least salient, that is dropped.
    pub prune: f64,
    /// The threshold of Eq. 3, in the units of `sigma`.
    pub tolerance: f64,
    /// Whether each plane slides to fit its own training rows, which lets it follow unequal classes.
    /// The paper's planes stay on their midpoints.
    pub fit_offsets: bool,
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
}

impl Classifier for Tvbc1 {
    const NAME: &'static str = "tvbc1";
    type Params = Tvbc1Params;

    fn train(training: &Training, params: &Tvbc1Params) -> Result<Self, ClassifyError> {
        let order = params.order_of(training)?;
        let rows = training.subset(&order);
        let settings = tuning::best_settings(&rows.training()?, params)?;
        let points = place(&rows.training()?, settings.scaling)?;

        let members = points.by_class();
        let unit = points.median_distance();
        let rivals = rivals(&members);
        let stage = training.progress().stage("fitting boundaries", rivals.len())?;
        let boundary = |&classes: &[usize; 2]| {
            let class_pair = ClassPair::new(
                &points,
                classes.map(|class| &members[class][..]),
                unit,
                params,
                stage.nested(),
            )?;
            let (kept, planes) = class_pair.boundary(&settings)?;
            stage.advance(1)?;
            let pairs =
                class_pair.pairs.iter().map(|pair| pair.map(|point| order[point] as u32)).collect();
            Ok(Boundary { classes: classes.map(|class| class as u32), pairs, kept, planes })
        };
        let priors =
            members.iter().map(|members| members.len() as f64 / order.len() as f64).collect();
        Ok(Self {
            boundaries: rivals.par_iter().map(boundary).collect::<Result<_, ClassifyError>>()?,
            space: points.space,
            priors,
            settings,
        })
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
        let mut shares: Vec<f32> = self
            .priors
            .iter()
            .map(|prior| 1e-3 * *prior as f32)
            .collect::<Vec<_>>()
            .repeat(rows.len());
        shares.par_chunks_mut(256 * count).zip(points.par_chunks(256 * size)).for_each(
            |(shares, points)| {
                let points = Rows::new(points, size).expect("whole points were made");
                for Boundary { classes, planes, .. } in &self.boundaries {
                    for (row, plane) in
                        planes::nearest_planes(planes, points).into_iter().enumerate()
                    {
                        let side = usize::from(!planes[plane].gives_first_class(points.row(row)));
                        shares[row * count + classes[side] as usize] += 1.0;
                    }
                }
                shares.iter_mut().for_each(|share| *share /= self.boundaries.len() as f32 + 1e-3);
            },
        );
        Ok(shares)
    }
}

fn place(training: &Training, scaling: Scaling) -> Result<Points, ClassifyError> {
    Points::new(training, Scaler::fit(training, scaling))
}

/// Every two classes that have rows.
fn rivals(members: &[Vec<usize>]) -> Vec<[usize; 2]> {
    let present: Vec<usize> =
        (0..members.len()).filter(|&class| !members[class].is_empty()).collect();
    present
        .iter()
        .flat_map(|&a| present.iter().filter(move |&&b| a < b).map(move |&b| [a, b]))
        .collect()
}

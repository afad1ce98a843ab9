//! The voting engine: a pass of ball votes, then passes in which each point votes with what it has
//! learned.

mod decay;
mod distinct;
mod field;
pub(crate) mod general;
mod levels;
mod local;
mod scale;
pub(crate) mod tensors;
mod tuned;

use vote_core::{Cancelled, ParamError, Progress, Rows, check_range};

pub use field::Field;
pub use tensors::{Tensor, Tensors};

/// The most coordinates that a point may have.
pub const MAX_DIMENSION: usize = 256;
/// The most points times their dimension squared: 4 GB of eigenvectors, or 119 million points in 3-D.
pub const MAX_TENSOR_ENTRIES: usize = 1 << 30;

/// How a [`Field`] is voted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct VotingParams {
    /// The scale of voting, in the units of the points; votes reach three times as far. If not
    /// given, each point gets one that suits the spacing and the noise around it.
    pub sigma: Option<f64>,
    /// How many passes follow the first, in which no point has a direction yet.
    pub oriented_passes: usize,
}

impl Default for VotingParams {
    fn default() -> Self {
        Self { sigma: None, oriented_passes: 2 }
    }
}

/// Why points could not vote.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VotingError {
    /// A setting, or the size of the data, is out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// The watcher stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// There is no distance to take a scale from.
    #[error("there must be at least two different points with finite coordinates")]
    TooFewPoints,
    /// Voters, their tensors and receivers differ in dimension or number.
    #[error("{what}: found {found}, but {expected} are needed")]
    Mismatch {
        /// What differs.
        what: &'static str,
        /// What was given.
        found: usize,
        /// What the voters call for.
        expected: usize,
    },
}

/// One pass: the sum of the votes that `voters` cast at each of `receivers`. Voters are balls, unless
/// `tensors` gives each its own. Rows that are not finite neither vote nor receive.
pub fn cast_votes(
    voters: Rows,
    tensors: Option<&Tensors>,
    receivers: Rows,
    sigma: f64,
) -> Result<Tensors, VotingError> {
    cast_votes_with(voters, tensors, receivers, sigma, Progress::default())
}

/// [`cast_votes`], watched by `progress`.
pub fn cast_votes_with(
    voters: Rows,
    tensors: Option<&Tensors>,
    receivers: Rows,
    sigma: f64,
    progress: Progress,
) -> Result<Tensors, VotingError> {
    check_size(voters)?;
    check_size(receivers)?;
    check_sigma(sigma)?;
    let agree = |what, found, expected| {
        if found == expected {
            Ok(())
        } else {
            Err(VotingError::Mismatch { what, found, expected })
        }
    };
    agree("coordinates of a receiver", receivers.width(), voters.width())?;
    if let Some(tensors) = tensors {
        agree("dimensions of a tensor", tensors.dimension(), voters.width())?;
        agree("tensors", tensors.len(), voters.len())?;
    }
    let (voters, receivers) = (Finite::of(voters), Finite::of(receivers));
    let tensors = tensors.map(|tensors| tensors.selected(&voters.positions));
    let stage = progress.stage("voting", receivers.positions.len())?;
    Ok(receivers.spread(match voters.rows().width() {
        ..=3 => {
            let frame =
                tuned::Frame::around(voters.rows(), 0..voters.rows().len()).with_unit(sigma);
            let places = tuned::Tree::of_all(receivers.rows(), frame);
            tuned::Tree::of_all(voters.rows(), frame).cast(
                tensors.as_ref(),
                &places,
                sigma,
                &stage,
            )?
        }
        _ => general::Voters::new(voters.rows()).cast(
            tensors.as_ref(),
            receivers.rows(),
            sigma,
            &stage,
        )?,
    }))
}

fn check_size(points: Rows) -> Result<(), ParamError> {
    check_range("the number of coordinates", points.width(), 2..=MAX_DIMENSION)?;
    check_range(
        "the number of points",
        points.len(),
        0..=MAX_TENSOR_ENTRIES / points.width().pow(2),
    )
}

fn check_sigma(sigma: f64) -> Result<(), ParamError> {
    check_range("sigma", sigma, 1e-100..=1e100)
}

/// The rows that can vote, and where they were.
struct Finite<'a> {
    all: Rows<'a>,
    positions: Vec<usize>,
    /// Their values, if some rows were left out.
    copy: Option<Vec<f64>>,
}

impl<'a> Finite<'a> {
    fn of(all: Rows<'a>) -> Self {
        let positions: Vec<usize> =
            (0..all.len()).filter(|&row| all.row(row).iter().all(|v| v.is_finite())).collect();
        Self {
            copy: (positions.len() < all.len()).then(|| all.gather(positions.iter().copied())),
            all,
            positions,
        }
    }

    fn rows(&self) -> Rows<'_> {
        Rows::new(self.copy.as_deref().unwrap_or(self.all.values()), self.all.width())
            .expect("whole rows were kept")
    }

    /// The finite rows' `tensors` back in their places, with NaN between.
    fn spread(&self, tensors: Tensors) -> Tensors {
        if self.copy.is_none() {
            tensors
        } else {
            tensors.placed_at(&self.positions, self.all.len())
        }
    }
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;

    #[test]
    fn the_tuned_path_equals_the_general_one() {
        let mut stream = Stream::new(0, 0);
        for width in [2, 3] {
            // A wavy sheet, a few strays far off, and duplicates.
            let mut values: Vec<f64> =
                (0..600 * width).map(|_| stream.uniform(0.0, 10.0)).collect();
            values
                .chunks_mut(width)
                .take(500)
                .for_each(|point| point[1] = point[0].sin() + 0.01 * point[1]);
            values[..2 * width].fill(1e9);
            values.extend_from_within(..30 * width);
            let points = Rows::new(&values, width).unwrap();
            let general = general::Voters::new(points);
            let stage = Progress::default().stage("", 0).unwrap();
            let balls = general.cast(None, points, 0.7, &stage).unwrap();
            for voters in [None, Some(&balls)] {
                let fast = cast_votes(points, voters, points, 0.7).unwrap();
                for (fast, plain) in
                    fast.iter().zip(general.cast(voters, points, 0.7, &stage).unwrap().iter())
                {
                    let error = (fast.matrix() - plain.matrix()).norm();
                    assert!(
                        error <= 1e-4 * f64::from(plain.support()) + 1e-6,
                        "{fast:?} {plain:?}"
                    );
                }
            }
        }
    }
}

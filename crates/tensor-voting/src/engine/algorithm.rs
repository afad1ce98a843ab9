//! The settings, and the algorithm that they come to.

/// How a [`Field`](crate::Field) is voted.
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

pub(super) enum Algorithm {
    /// In 2-D and 3-D, each point selects its scale, and the patch that it lies on votes.
    PatchVoting,
    /// In 2-D and 3-D, points vote as balls and then with their tensors, at `sigma` or each at its own.
    BallVoting { sigma: Option<f64> },
    /// Above, they do so at one scale. Unless that is `sigma`, the sparse ones go on to larger scales.
    Multiscale { sigma: Option<f64> },
}

impl Algorithm {
    pub(super) fn of(params: &VotingParams, dimension: usize) -> Self {
        match (dimension, params.sigma, params.oriented_passes) {
            (4.., sigma, _) => Self::Multiscale { sigma },
            (_, None, 1..) => Self::PatchVoting,
            (_, sigma, _) => Self::BallVoting { sigma },
        }
    }
}

use super::chart::Chart;
use super::pyramid::Levels;
use super::{Found, HoughParams};
use crate::{Cancelled, Progress};

/// All that a search is given.
pub struct Request<'a, Limits, const N: usize> {
    pub(super) levels: Levels<'a, N>,
    pub(super) params: &'a HoughParams<Limits>,
    pub(super) progress: Progress<'a>,
    /// It gets a copy of the votes.
    pub(super) chart: Option<&'a Chart<N>>,
}

/// The shapes, in no particular order.
pub(super) type Answer<S> = Result<Vec<Found<S>>, Cancelled>;

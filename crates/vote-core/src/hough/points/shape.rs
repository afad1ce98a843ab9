//! What a shape can supply to be found among points.

use crate::hough::search::Tuned;
use crate::hough::tokens::Entry;
use crate::{Cancelled, Progress};

/// It takes the points and a seed.
pub(crate) type Sieve<const N: usize> =
    fn(&[Entry<N>], u64, Progress) -> Result<Vec<Entry<N>>, Cancelled>;

pub(in crate::hough) trait PointShape<const N: usize>: Tuned<N> {
    /// The points that are worth searching, if not all are.
    const SIEVE: Option<Sieve<N>> = None;
}

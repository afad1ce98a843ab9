//! A picture that shows many things of one size is likely to show more, so those need less evidence.

use crate::hough::averages::share;

/// A crowd has at least so many shapes, and this share of all that were found.
const LEAST: usize = 6;
const LEAST_SHARE: f64 = 0.5;
/// Their radii are within this factor of each other.
const ALIKE: f64 = 1.7;
/// More of them are sought within this factor of their middle radius.
const SOUGHT: f64 = 1.45;

/// Many shapes of about one size.
#[derive(Clone, Copy)]
pub(super) struct Crowd {
    /// The least and the greatest radius of another.
    pub(super) radii: [f64; 2],
    pub(super) count: usize,
}

impl Crowd {
    /// The largest among shapes of these `radii`.
    pub(super) fn among(radii: impl Iterator<Item = f64>) -> Option<Self> {
        let mut radii: Vec<f64> = radii.filter(|radius| radius.is_finite()).collect();
        radii.sort_unstable_by(f64::total_cmp);
        let from =
            |first: usize| first..radii.partition_point(|&other| other <= ALIKE * radii[first]);
        let members = &radii[(0..radii.len()).map(from).max_by_key(ExactSizeIterator::len)?];
        let (count, middle) = (members.len(), members[members.len() / 2]);
        let is_crowd = count >= LEAST && share(count, radii.len()) >= LEAST_SHARE;
        is_crowd.then_some(Self { radii: [middle / SOUGHT, middle * SOUGHT], count })
    }

    /// The same when the caller has said how large its shapes are.
    pub(super) fn of_any_size(self) -> Self {
        Self { radii: [0.0, f64::INFINITY], ..self }
    }
}

//! A picture that shows many things of one size is likely to show more, so those need less evidence.

use crate::hough::averages::share;
use crate::quantile::nth;

/// A crowd has at least so many shapes, and this share of all that were found.
const LEAST: usize = 6;
const LEAST_SHARE: f64 = 0.5;
/// Their radii are within this factor of each other.
const ALIKE: f64 = 1.7;
/// More of them are sought within this factor of their middle radius.
const SOUGHT: f64 = 1.45;
/// Another may show this much less of its outline than the lower quartile of them. So whole rings on a
/// card do not make circles of its rounded corners.
const LESS_SEEN: f64 = 0.35;

/// A shape that was found.
pub(super) struct Member {
    pub(super) radius: f64,
    /// Its edges for each pixel of its outline.
    pub(super) seen: f64,
}

/// Many shapes of about one size.
#[derive(Clone, Copy)]
pub(super) struct Crowd {
    /// The least and the greatest radius of another.
    pub(super) radii: [f64; 2],
    /// The least share of its outline that another is likely to show.
    pub(super) least_expected: f64,
    pub(super) count: usize,
}

impl Crowd {
    /// The largest among `shapes`.
    pub(super) fn among(shapes: impl Iterator<Item = Member>) -> Option<Self> {
        let mut shapes: Vec<Member> = shapes.filter(|shape| shape.radius.is_finite()).collect();
        shapes.sort_unstable_by(|a, b| a.radius.total_cmp(&b.radius));
        let from = |first: usize| {
            first..shapes.partition_point(|other| other.radius <= ALIKE * shapes[first].radius)
        };
        let members = &shapes[(0..shapes.len()).map(from).max_by_key(ExactSizeIterator::len)?];
        let (count, middle) = (members.len(), members[members.len() / 2].radius);
        let mut seen: Vec<f64> = members.iter().map(|member| member.seen).collect();
        let least_expected = nth(&mut seen, count / 4)? - LESS_SEEN;
        let is_crowd = count >= LEAST && share(count, shapes.len()) >= LEAST_SHARE;
        is_crowd.then_some(Self {
            radii: [middle / SOUGHT, middle * SOUGHT],
            least_expected,
            count,
        })
    }

    /// The same when the caller has said how large its shapes are, and so that they may be partly hidden.
    pub(super) fn of_any_size(self) -> Self {
        Self { radii: [0.0, f64::INFINITY], least_expected: 0.0, ..self }
    }
}

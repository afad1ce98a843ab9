//! Censoring votes that agree with no other (chapter 11.3), and the box from those that are left.

use vote_core::accumulator::{Accumulator, Axis, Sparse};
use vote_core::quantile::median;
use vote_features::Homography;

use super::choices::Censor;
use crate::find::pair::Pair;
use crate::find::propose::agreeing_on_pose;
use crate::polygon::{Point, Polygon};

impl Censor {
    /// The largest group of `pairs` that agree, for a reference of `size` in a photo of `photo_size`.
    pub(super) fn survivors(
        self,
        mut pairs: Vec<Pair>,
        size: [u32; 2],
        photo_size: [u32; 2],
    ) -> Vec<Pair> {
        match self {
            Self::None => return pairs,
            Self::Center => {
                let cell = 0.05 * f64::from(photo_size[0].max(photo_size[1]));
                let mut centers =
                    Sparse::new([Axis::unbounded(cell).expect("a photo has a size"); 2]);
                pairs.iter().for_each(|pair| centers.vote_around(center(pair, size), pair.weight));
                let best =
                    centers.occupied().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
                pairs.retain(|pair| {
                    best.is_some_and(|(cell, _)| centers.reaches(center(pair, size), cell))
                });
            }
            Self::Pose => {
                let object = Polygon::rectangle([0.0; 2], size.map(f64::from));
                pairs = agreeing_on_pose(pairs, &object).into_iter().next().unwrap_or_default();
            }
        }
        // One token that reaches the same match in several trees is still alone.
        if pairs.iter().all(|pair| pair.seen == pairs[0].seen) { Vec::new() } else { pairs }
    }
}

/// Where `pair` puts the centre of a reference of `size`.
pub(super) fn center(pair: &Pair, size: [u32; 2]) -> Point {
    pair.pose().apply(middle(size))
}

/// The voters' median centre and scale, and their mean angle. There is at least one.
pub(super) fn consensus(voters: &[Pair], size: [u32; 2]) -> Homography {
    let typical = |value: &dyn Fn(&Pair) -> f64| {
        median(&mut voters.iter().map(value).collect::<Vec<_>>()).expect("there is a voter")
    };
    let [sin, cos] =
        [f64::sin, f64::cos].map(|part| voters.iter().map(|pair| part(pair.angle())).sum::<f64>());
    let at = [0, 1].map(|axis| typical(&|pair| center(pair, size)[axis]));
    Homography::similarity(middle(size), at, typical(&Pair::scale), sin.atan2(cos))
}

fn middle(size: [u32; 2]) -> Point {
    size.map(|side| f64::from(side) / 2.0 - 0.5)
}

//! Matching the features of two pictures.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vote_core::distance::squared_euclidean;
use vote_core::{ParamError, check_range};

use crate::{Descriptor, Features};

/// The settings of [`Features::matches`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MatchParams {
    /// Lowe's ratio test: the nearest descriptor must be within this share of the second's distance.
    pub ratio: f32,
}

impl Default for MatchParams {
    fn default() -> Self {
        Self { ratio: 0.8 }
    }
}

/// Two features that look alike.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Match {
    /// Its position among the features of the first picture, and of the second.
    pub features: [usize; 2],
    /// Where it is in the first picture, and in the second.
    pub points: [[f64; 2]; 2],
    /// The Euclidean distance between the descriptors.
    pub distance: f32,
}

impl Features {
    /// The features that have one clear counterpart among `others`, the most alike first. No feature
    /// is in two matches.
    ///
    /// Every two descriptors are compared. To search many pictures, use `vote-recognize`.
    pub fn matches(&self, others: &Self, params: &MatchParams) -> Result<Vec<Match>, ParamError> {
        check_range("ratio", params.ratio, 0.0..=1.0)?;
        let counterpart = |distances: &mut Vec<f32>, (own, descriptor): (usize, &Descriptor)| {
            squared_euclidean(descriptor, others.descriptors.as_flattened(), distances);
            let (other, [nearest, second]) = nearest_two(distances);
            let frames = [self.frames.get(own)?, others.frames.get(other)?];
            let points = frames.map(|frame| [frame.x, frame.y].map(f64::from));
            let is_clear = nearest < params.ratio.powi(2) * second;
            is_clear.then(|| Match { features: [own, other], points, distance: nearest.sqrt() })
        };
        let scratch = || vec![0.0; others.descriptors.len()];
        let found = self.descriptors.par_iter().enumerate().map_init(scratch, counterpart);
        let mut matches: Vec<Match> = found.flatten_iter().collect();
        matches.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut is_taken = vec![false; others.descriptors.len()];
        matches.retain(|one| !std::mem::replace(&mut is_taken[one.features[1]], true));
        Ok(matches)
    }
}

/// The position of the least of `distances`, and the least two.
fn nearest_two(distances: &[f32]) -> (usize, [f32; 2]) {
    let (mut best, mut least) = (0, [f32::INFINITY; 2]);
    for (position, &distance) in distances.iter().enumerate() {
        if distance < least[0] {
            (best, least) = (position, [distance, least[0]]);
        } else if distance < least[1] {
            least[1] = distance;
        }
    }
    (best, least)
}

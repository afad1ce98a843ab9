//! The points that two pictures have in common, and the homography between them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use vote_features::{FitParams, GrayImage, Homography, MatchParams, Sift, SiftParams};

use crate::Error;

/// Matched features are not independent, so unrelated photos beat chance. Of 1,596 real pairs of
/// photos, those that this refuses reached 2.87, and those that it keeps began at 3.52.
const MIN_SIGNIFICANCE: f64 = 3.5;

/// How two pictures correspond. Unrelated ones have no homography and no matches.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Correspondence {
    /// From pixels of the first picture to pixels of the second.
    pub homography: Option<Homography>,
    /// The points that agree with it, the most alike first: x and y in the first, and in the second.
    pub matches: Vec<[f64; 4]>,
}

/// Matches the features of two pictures, and keeps those that one homography explains.
pub fn match_pictures(
    first: &GrayImage,
    second: &GrayImage,
    seed: u64,
) -> Result<Correspondence, Error> {
    let params = SiftParams::default();
    let sift = Sift::new(params)?;
    let (own, theirs) = rayon::join(|| sift.extract(first), || sift.extract(second));
    let mut pairs: Vec<_> =
        own.matches(&theirs, &MatchParams::default())?.iter().map(|one| one.points).collect();
    // A point with two orientations is two features, but one piece of evidence.
    let mut seen = HashSet::new();
    pairs.retain(|[_, to]| seen.insert(to.map(f64::to_bits)));

    let area = second.pixels().len() as f64;
    let defaults = FitParams::default();
    let tolerance = defaults.tolerance * (area / params.max_pixels as f64).sqrt().max(1.0);
    explained(&pairs, &FitParams { tolerance, seed })
}

fn explained(pairs: &[[[f64; 2]; 2]], params: &FitParams) -> Result<Correspondence, Error> {
    let fit = Homography::fit(pairs, params)?;
    let Some(fit) = fit.filter(|fit| fit.significance > MIN_SIGNIFICANCE) else {
        return Ok(Correspondence::default());
    };
    let matches =
        fit.inliers.iter().map(|&inlier| pairs[inlier]).map(|[[x, y], [x2, y2]]| [x, y, x2, y2]);
    Ok(Correspondence { homography: Some(fit.homography), matches: matches.collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn photos_must_beat_chance_by_more_than_pairs_must() {
        // Their significances are 3.49 and 3.51.
        for (height, matches) in [(550.0, 0), (570.0, 5)] {
            let places = [[0.0, 0.0], [800.0, 0.0], [800.0, height], [0.0, height], [90.0, 20.0]];
            let found = explained(&places.map(|at| [at; 2]), &FitParams::default()).unwrap();
            assert_eq!(found.matches.len(), matches);
        }
    }
}

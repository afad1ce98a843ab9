//! The points that two pictures have in common, and the homography between them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use vote_features::{FitParams, GrayImage, Homography, MatchParams, Sift, SiftParams};

use crate::Error;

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
    let Some(fit) = Homography::fit(&pairs, &FitParams { tolerance, seed })? else {
        return Ok(Correspondence::default());
    };
    let matches =
        fit.inliers.iter().map(|&inlier| pairs[inlier]).map(|[[x, y], [x2, y2]]| [x, y, x2, y2]);
    Ok(Correspondence { homography: Some(fit.homography), matches: matches.collect() })
}

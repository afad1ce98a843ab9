//! The points that two pictures have in common, and the homography between them.

use std::collections::HashSet;
use std::f64::consts::PI;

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
    let fit = Homography::fit(&pairs, &FitParams { tolerance, seed })?;
    let chance = PI * tolerance * tolerance / area;
    let Some(fit) =
        fit.filter(|fit| ln_false_alarms(pairs.len(), fit.inliers.len(), chance) < -10.0)
    else {
        return Ok(Correspondence::default());
    };
    let matches =
        fit.inliers.iter().map(|&inlier| pairs[inlier]).map(|[[x, y], [x2, y2]]| [x, y, x2, y2]);
    Ok(Correspondence { homography: Some(fit.homography), matches: matches.collect() })
}

/// The logarithm of how many homographies would have so many `inliers` among random `pairs`, each
/// of which agrees by `chance`. Four pairs agree with any.
fn ln_false_alarms(pairs: usize, inliers: usize, chance: f64) -> f64 {
    let ln_choose = |n: usize, k: usize| {
        (0..k.min(n)).map(|i| ((n - i) as f64 / (i + 1) as f64).ln()).sum::<f64>()
    };
    ln_choose(pairs, inliers)
        + ln_choose(inliers, 4)
        + inliers.saturating_sub(4) as f64 * chance.ln()
}

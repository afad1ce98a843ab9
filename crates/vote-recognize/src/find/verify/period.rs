//! On a pattern that repeats, a pose that slips by a period, all over or from one side to the other,
//! still matches many points. Only the points that do not repeat tell it from the right one.

use vote_features::{FitParams, Homography};

use crate::find::pair::Pair;

/// A pattern repeats if this many features, and this share of those that match, match several points.
const MIN_REPEATED: f32 = 30.0;
const REPEATED_SHARE: f32 = 0.3;
/// So many of the least ambiguous matches decide.
const WITNESSES: usize = 120;

/// The pose that the least ambiguous `matches` agree on within `tolerance`, if the pattern repeats and
/// that is not `pose`. A match weighs one over the number of those that its feature has.
pub(super) fn in_phase(pose: &Homography, matches: &[Pair], tolerance: f64) -> Option<Homography> {
    let features =
        |pairs: &mut dyn Iterator<Item = &Pair>| pairs.map(|pair| pair.weight).sum::<f32>();
    let repeated = features(&mut matches.iter().filter(|pair| pair.weight < 1.0));
    if repeated < MIN_REPEATED.max(REPEATED_SHARE * features(&mut matches.iter())) {
        return None;
    }
    let mut witnesses = matches.to_vec();
    witnesses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    witnesses.truncate(WITNESSES);
    let agreeing = witnesses.iter().filter(|pair| pair.miss(pose) < tolerance).count();
    if 2 * agreeing > witnesses.len() {
        return None;
    }
    let places: Vec<_> = witnesses.iter().map(|pair| [pair.known_at(), pair.seen_at()]).collect();
    let fit = Homography::fit(&places, &FitParams { tolerance, seed: 0 }).ok()??;
    (fit.inliers.len() > agreeing).then_some(fit.homography)
}

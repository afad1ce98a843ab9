//! Whether a picture has the texture to be found by its interest points, or is plain.

use vote_features::Frame;

use crate::code::{self, Code};
use crate::polygon::Polygon;

/// So many features are enough if they are strong, and differ in more than so many bits.
const ENOUGH: usize = 80;
const ALIKE: u32 = 16;
/// So many that are strong may do, however alike.
const MANY: usize = 150;
/// With fewer than this, points are not worth a trial.
const SOME: usize = 40;
/// A feature is strong with this share of the strongest's strength, once so many are passed over.
const STRONG: f32 = 0.1;
const STRONGEST_BUT: usize = 2;
/// Grain gives features of up to this share of the object's size.
const GRAIN: f64 = 0.01;
/// A plain picture keeps so many, which leaves room for its sketch.
pub(super) const PLAIN_FEATURES: usize = 400;

/// Its strength, its frame and its code.
pub(super) type Feature = (f32, (Frame, Code));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Texture {
    /// Its points find it.
    Rich,
    /// A form has many strong points and few that differ, and a retina many faint ones within a strong
    /// rim. Their outlines are shared with all their kind, so they are plain only if the points fail.
    Doubtful,
    /// It is plain, but its points may find it too.
    Sparse,
    /// It has next to no points, or only those of grain.
    Bare,
}

impl Texture {
    /// The `features` of what is within `outline`, strongest first, of which no more than `cap` were kept.
    pub(super) fn of(features: &[Feature], outline: &Polygon, cap: usize) -> Self {
        let strong = strong_ones(features);
        // Under a low cap, a few say nothing of the picture.
        let is_capped = (cap..PLAIN_FEATURES).contains(&features.len());
        let is_crowded = features.len() > PLAIN_FEATURES;
        let grain = (GRAIN * outline.area().sqrt()) as f32;
        let coarse = features.iter().filter(|(_, (frame, _))| frame.scale > grain).count();
        if is_capped || are_varied(strong) {
            Self::Rich
        } else if strong.len() >= MANY || is_crowded && coarse >= SOME {
            Self::Doubtful
        } else if is_crowded || features.len() < SOME {
            Self::Bare
        } else {
            Self::Sparse
        }
    }
}

fn strong_ones(features: &[Feature]) -> &[Feature] {
    let strongest =
        features.get(STRONGEST_BUT).or(features.last()).map_or(0.0, |feature| feature.0);
    &features[..features.partition_point(|feature| feature.0 >= STRONG * strongest)]
}

/// Whether enough of the `features` are unlike the others to rely on.
fn are_varied(features: &[Feature]) -> bool {
    let mut distinct: Vec<&(Frame, Code)> = Vec::new();
    features.iter().any(|(_, own @ (frame, code))| {
        let is_like = |(other, theirs): &&(Frame, Code)| {
            (frame.x, frame.y) == (other.x, other.y) || code::distance(code, theirs) <= ALIKE
        };
        if !distinct.iter().any(is_like) {
            distinct.push(own);
        }
        distinct.len() == ENOUGH
    })
}

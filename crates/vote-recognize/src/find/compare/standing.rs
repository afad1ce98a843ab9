//! What the measurements of one part amount to.
//!
//! The levels of correlation were set by eye on maps of true and false matches in all of the sets
//! that the verdict was fitted on.

use super::part::Part;

/// The textures between which a part comes to have detail.
const TEXTURED: [f32; 2] = [0.03, 0.2];
/// The degree from which a part is said to agree, to differ, and so on.
pub(crate) const MOSTLY: f32 = 0.5;
/// A part with less detail than this is blank.
pub(crate) const MIN_DETAIL: f32 = 0.3;
/// What a straight edge counts for, and the isotropies between which a part comes to count in full.
const EDGE_WEIGHT: f32 = 0.25;
const ISOTROPIC: [f32; 2] = [0.1, 0.6];
/// How far below the photo's usual best correlation a part begins to agree, and agrees fully; and the
/// least correlations for those.
const AGREES_BELOW_BEST: [f32; 2] = [0.25, 0.08];
const AGREES_AT_LEAST: [f32; 2] = [0.5, 0.7];
/// How far below it a part differs fully, and no longer does.
const DIFFERS_BELOW_BEST: [f32; 2] = [0.5, 0.25];
/// How far a blank part differs where the photo has detail.
const BLANK_DIFFERS: f32 = 0.5;

/// 0 up to `low`, 1 from `high`, and in proportion between.
#[inline]
pub(crate) fn ramp(value: f32, [low, high]: [f32; 2]) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

/// One part's standing. All but `weight` are degrees, from 0 to 1.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Standing {
    /// What its agreement counts for: 1 for detail, less for a straight edge, and 0 if it is blank.
    pub(crate) weight: f32,
    pub(crate) has_detail: f32,
    pub(crate) agrees: f32,
    /// The photo has other detail there.
    pub(crate) differs: f32,
    /// Whether it is within the convex hull of the agreeing parts, and whether well within. What
    /// covers an object comes from an edge, so a difference in there is the object's own.
    pub(crate) is_within: bool,
    pub(crate) is_surrounded: bool,
    /// It is in or beside a highlight.
    pub(super) glare: f32,
    /// Its colour is off, by the measure of the object's other colours; or is of another hue.
    pub(crate) discoloured: f32,
    pub(crate) other_hue: f32,
}

impl Standing {
    /// From `part` alone, in a photo where a part that is the same usually correlates `best`.
    pub(super) fn of(part: &Part, best: f32) -> Self {
        let in_view = f32::from(part.is_in_view);
        let agreeing = [0, 1].map(|end| (best - AGREES_BELOW_BEST[end]).max(AGREES_AT_LEAST[end]));
        let is_unlike =
            in_view * (1.0 - ramp(part.correlation, DIFFERS_BELOW_BEST.map(|by| best - by)));
        Self {
            weight: weight(part),
            has_detail: detail(part.texture),
            agrees: in_view * ramp(part.correlation, agreeing),
            differs: is_unlike
                * detail(part.seen_texture)
                * detail(part.texture).max(BLANK_DIFFERS),
            ..Self::default()
        }
    }

    /// What it adds to the weight that agrees.
    pub(crate) fn agreeing(&self) -> f32 {
        self.weight * self.agrees
    }

    /// How far it differs in detail or in colour, in the midst of what agrees.
    pub(crate) fn contradicts(&self) -> f32 {
        (f32::from(self.is_surrounded) * self.differs).max(self.discoloured).max(self.other_hue)
    }
}

pub(super) fn detail(texture: f32) -> f32 {
    ramp(texture, TEXTURED)
}

pub(super) fn weight(part: &Part) -> f32 {
    detail(part.texture) * (EDGE_WEIGHT + (1.0 - EDGE_WEIGHT) * ramp(part.isotropy, ISOTROPIC))
}

//! A verified pose of a picture, and how its parts compare with the photo.

use vote_features::Homography;

use super::agreement::Agreement;
use super::part::PartGrid;
use super::points::Points;
use super::standing::{MIN_DETAIL, MOSTLY};
use crate::index::PictureId;
use crate::polygon::{Point, Polygon};

/// What a matched point counts for, in parts, and how much more if it matches nothing else.
const SUPPORT_WORTH: f32 = 0.25;
const UNAMBIGUOUS_WORTH: f32 = 0.5;
/// On a repeating pattern, a wrong pose nearby gets this share of the support.
const PATTERN_SHARE: f32 = 0.2;
/// With less, its pose is rough, and a sibling may have been missed by a point or two.
const ENOUGH_SUPPORT: f32 = 10.0;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) picture: PictureId,
    /// From the reference to the photo.
    pub(crate) pose: Homography,
    pub(crate) is_mirrored: bool,
    /// Of the object, in the photo.
    pub(crate) outline: Polygon,
    pub(crate) points: Points,
    /// Pixels of the photo for each pixel of the portrait.
    pub(crate) scale: f32,
    /// Of all its parts in view.
    pub(super) coarse_correlation: f32,
    /// Whether that portrait is of format 1.
    pub(super) is_coarse: bool,
    pub(crate) parts: PartGrid,
    pub(crate) agreement: Agreement,
}

impl Candidate {
    pub(crate) fn is_of(&self, picture: PictureId, is_mirrored: bool) -> bool {
        self.picture == picture && self.is_mirrored == is_mirrored
    }

    /// How many times more its middle is shrunk one way than the other.
    pub(crate) fn foreshortening(&self) -> f64 {
        let middle =
            self.parts.center(self.parts.rows() / 2 * self.parts.columns + self.parts.columns / 2);
        let [[a, b], [c, d]] = self.parts.to_photo.jacobian(middle);
        let (turned, mirrored) = ((a + d).hypot(c - b), (a - d).hypot(c + b));
        (turned + mirrored) / (turned - mirrored).abs()
    }

    /// Whether a closer look would have nothing to add.
    pub(crate) fn is_well_supported(&self) -> bool {
        self.points.support > ENOUGH_SUPPORT
    }

    /// Whether it was matched on a pattern that repeats, where its pose may have slipped.
    pub(crate) fn is_on_a_pattern(&self) -> bool {
        self.points.chance_support > PATTERN_SHARE * self.points.support
    }

    /// How it ranks against others for the same place. Points tell where the detail is too fine for parts.
    pub(crate) fn rank(&self) -> f32 {
        self.agreement.merit
            + SUPPORT_WORTH * self.points.support
            + UNAMBIGUOUS_WORTH * self.points.unambiguous
    }

    /// The share of what is in view that agrees.
    pub(crate) fn share(&self) -> f32 {
        self.agreement.agreeing / self.agreement.in_view
    }

    /// Whether the photo, at `place`, shows a part of the object or nothing against it.
    pub(crate) fn explains(&self, place: Point) -> bool {
        let fits =
            |at: usize| self.parts.list[at].is_object && self.agreement.parts[at].differs < MOSTLY;
        self.parts.at(place).map_or_else(|| self.outline.contains(place), fits)
    }

    /// How well the part at `place` in the photo correlates; 0 if it has none with detail there.
    pub(crate) fn correlation_at(&self, place: Point) -> f32 {
        let part =
            self.parts.at(place).filter(|&at| self.agreement.parts[at].has_detail > MIN_DETAIL);
        part.map_or(0.0, |at| self.parts.list[at].correlation)
    }
}

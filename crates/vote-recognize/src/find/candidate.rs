//! A verified pose of a picture, and how its parts compare with the photo.

use vote_features::Sighting;

use super::photo_features::PhotoFeatures;
use super::verdict;
use super::verify::{self, Verified};
use super::votes::Owner;
use crate::parts::{Agreement, FOUND, Part, Parts};
use crate::polygon::Polygon;
use crate::portrait::Portrait;
use crate::pyramid::Pyramids;
use crate::{Homography, Point};

/// With less support, no agreement of parts would be believed, so none are compared.
const MIN_SUPPORT: f32 = 3.5;
/// Chance makes about this many parts agree.
pub(super) const BY_CHANCE: f32 = 25.0;
/// A format-1 portrait has a quarter of the parts, each of which covers more and says less. On covers,
/// banknotes and cards, 1.5 misses more objects, and 2.5 names more strangers.
const COARSE_WORTH: f32 = 2.0;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(super) owner: Owner,
    /// From the reference to the photo.
    pub(super) pose: Homography,
    pub(super) is_mirrored: bool,
    /// Of the object, in the photo.
    pub(crate) outline: Polygon,
    pub(super) inliers: usize,
    /// See [`Verified::support`].
    pub(super) support: f32,
    /// Pixels of the photo for each pixel of the portrait.
    pub(super) scale: f32,
    /// What each of its parts counts for in a verdict.
    pub(super) worth: f32,
    pub(crate) parts: Parts,
    pub(crate) agreement: Agreement,
}

impl Candidate {
    pub(super) fn new(
        owner: Owner,
        verified: &Verified,
        portrait: &Portrait,
        view: &PhotoFeatures,
        photo: &Pyramids,
    ) -> Option<Self> {
        const MAX_REFITS: usize = 3;
        let support = Some(verified.support()).filter(|&support| support >= MIN_SUPPORT)?;
        let (object, is_mirrored) = (portrait.outline(), view.is_mirrored());
        let place = |pose| {
            Some((
                pose,
                verify::outline_under(&pose, &object, is_mirrored)?,
                Parts::compare(portrait, &pose, photo)?,
            ))
        };
        let (mut pose, mut outline, mut parts) = place(verified.pose.then(&view.to_photo))?;

        let inliers = verified.inliers.iter().map(|pair| Sighting {
            from: pair.known_at(),
            to: view.to_photo.apply(pair.seen_at()),
            weight: 1.0 / ((0.5 * view.pitch).powi(2) + (0.2 * f64::from(pair.seen.scale)).powi(2)),
        });
        // A few bunched points fix a pose only near them. The parts that are found carry it further.
        for _ in 0..MAX_REFITS {
            let Some(mut sightings) = shifted_parts(&parts, portrait) else { break };
            sightings.extend(inliers.clone());
            match pose.refit(&sightings, verify::extent_of(&object)).and_then(place) {
                Some(next) if Agreement::roughly(&next.2) > 1.03 * Agreement::roughly(&parts) => {
                    (pose, outline, parts) = next
                }
                _ => break,
            }
        }
        let (agreement, scale) = (Agreement::of(&parts), parts.scale() as f32);
        Some(Self {
            owner,
            pose,
            is_mirrored,
            outline,
            inliers: verified.inliers.len(),
            support,
            scale,
            worth: if portrait.is_coarse() { COARSE_WORTH } else { 1.0 },
            parts,
            agreement,
        })
    }

    /// The log odds that this object, or one much like it, is there.
    pub(crate) fn presence(&self) -> f32 {
        verdict::presence(self.support, self.worth * self.agreement.agreeing, self.scale)
    }

    /// Whether it is more than chance, and so worth a rival's answer.
    pub(super) fn is_present(&self) -> bool {
        self.presence() > -2.0
    }

    /// How many times more its middle is shrunk one way than the other.
    pub(super) fn foreshortening(&self) -> f64 {
        let middle =
            self.parts.center(self.parts.rows() / 2 * self.parts.columns + self.parts.columns / 2);
        let [[a, b], [c, d]] = self.parts.to_photo.jacobian(middle);
        let (turned, mirrored) = ((a + d).hypot(c - b), (a - d).hypot(c + b));
        (turned + mirrored) / (turned - mirrored).abs()
    }

    /// The share of what is in view that agrees.
    pub(crate) fn share(&self) -> f32 {
        self.agreement.agreeing / self.agreement.in_view
    }

    /// Whether the photo, at `place`, shows a part of the object or nothing against it.
    pub(super) fn explains(&self, place: Point) -> bool {
        let fits =
            |at: usize| self.parts.list[at].is_object && self.agreement.parts[at].differs < 0.5;
        self.parts.at(place).map_or_else(|| self.outline.contains(place), fits)
    }

    /// How well the part at `place` in the photo correlates; 0 if it has none with detail there.
    pub(super) fn correlation_at(&self, place: Point) -> f32 {
        let part = self.parts.at(place).filter(|&at| self.agreement.parts[at].has_detail > 0.3);
        part.map_or(0.0, |at| self.parts.list[at].correlation)
    }

    /// Whether `other` is another pose of the same object: the two put some of its parts in the same
    /// place, as two faces of a box do along their fold.
    pub(super) fn is_hinged_to(&self, other: &Self) -> bool {
        let reach = 3.0 * f64::from(self.scale);
        let meets = |at: usize| {
            let [a, b] = [self, other].map(|one| one.parts.to_photo.apply(one.parts.center(at)));
            self.parts.list[at].is_object && (a[0] - b[0]).hypot(a[1] - b[1]) < reach
        };
        let is_same_picture = self.owner == other.owner && self.is_mirrored == other.is_mirrored;
        is_same_picture && (0..self.parts.list.len()).any(meets)
    }

    /// Takes over the parts of `face` if it finds many that this pose does not.
    pub(super) fn add_face(&mut self, face: &Self, portrait: &Portrait) {
        let gain = |at: usize| {
            let (own, theirs) = (self.agreement.parts[at], face.agreement.parts[at]);
            theirs.weight * (theirs.agrees - own.agrees).max(0.0)
        };
        let gained: f32 = (0..self.parts.list.len()).map(gain).sum();
        if gained < BY_CHANCE.max(0.5 * face.agreement.agreeing) {
            return;
        }
        // Each corner goes where the face that is nearer to it puts it.
        let Some(into_portrait) = portrait.onto_reference().inverse() else { return };
        let corners =
            portrait.outline().0.into_iter().chain(self.fold_ends(face, portrait)).map(|corner| {
                let gap = |one: &Self| one.agreement.hull.distance_to(into_portrait.apply(corner));
                if gap(face) < gap(self) {
                    face.pose.apply(corner)
                } else {
                    self.pose.apply(corner)
                }
            });
        self.outline = Polygon::hull(corners.collect()).simplified(16);
        for (at, (own, theirs)) in self.parts.list.iter_mut().zip(&face.parts.list).enumerate() {
            if face.agreement.parts[at].is_within && theirs.correlation > own.correlation {
                *own = *theirs;
            }
        }
        self.inliers += face.inliers;
        self.support += face.support;
        self.agreement = Agreement::of(&self.parts);
    }

    /// On each side of the object, the point where the two poses are closest, if they meet there.
    fn fold_ends(&self, face: &Self, portrait: &Portrait) -> Vec<Point> {
        let gap = |&point: &Point| {
            let (a, b) = (self.pose.apply(point), face.pose.apply(point));
            (a[0] - b[0]).hypot(a[1] - b[1])
        };
        let closest = |[from, to]: [Point; 2]| {
            let along = (0..=64).map(|step| {
                [0, 1].map(|axis| from[axis] + f64::from(step) / 64.0 * (to[axis] - from[axis]))
            });
            along
                .min_by(|a, b| gap(a).total_cmp(&gap(b)))
                .filter(|point| gap(point) < 4.0 * f64::from(self.scale))
        };
        portrait.outline().sides().filter_map(closest).collect()
    }
}

/// Where the found parts are, if so many are off their places that the pose should move.
fn shifted_parts(parts: &Parts, portrait: &Portrait) -> Option<Vec<Sighting>> {
    let found = || {
        parts
            .list
            .iter()
            .enumerate()
            .filter(|(_, part)| part.is_object && part.correlation >= FOUND)
    };
    let shifted = found().filter(|(_, part)| part.shift != [0; 2]).count();
    if Agreement::roughly(parts) < BY_CHANCE || shifted < found().count() / 3 {
        return None;
    }
    let to_reference = portrait.onto_reference();
    // Parts overlap, and are placed to whole pixels, so each counts as an error of two.
    let weight = 0.25 / parts.scale().powi(2);
    let sighting = |(at, part): (usize, &Part)| Sighting {
        from: to_reference.apply(parts.center(at)),
        to: part.seen_at,
        weight: weight * f64::from(part.isotropy + 0.1),
    };
    Some(found().map(sighting).collect())
}

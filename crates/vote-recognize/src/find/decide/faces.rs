//! Joining the faces of a box, each of which has a pose of its own.

use vote_core::linear::{minus, plus_scaled};

use crate::find::compare::{Agreement, BY_CHANCE, Candidate};
use crate::polygon::{Point, Polygon, gap};
use crate::portrait::{MAX_CORNERS, Portrait};

/// How close two poses come where they meet, in pixels of the portrait: at a part, and on the outline.
const HINGE_PIXELS: f64 = 3.0;
const FOLD_PIXELS: f64 = 4.0;
/// Each side of the outline is searched for the fold in this many steps.
const FOLD_STEPS: u8 = 64;
/// A face is another one if this share of what agrees with it is new.
const MIN_NEW_SHARE: f32 = 0.5;

impl Candidate {
    /// Whether `other` is another pose of the same object: the two put some of its parts in the same
    /// place, as two faces of a box do along their fold.
    pub(super) fn is_hinged_to(&self, other: &Self) -> bool {
        let reach = HINGE_PIXELS * f64::from(self.scale);
        let meets = |at: usize| {
            let [a, b] = [self, other].map(|one| one.parts.to_photo.apply(one.parts.center(at)));
            self.parts.list[at].is_object && gap(a, b) < reach
        };
        self.is_of(other.picture, other.is_mirrored) && (0..self.parts.list.len()).any(meets)
    }

    /// Takes over the parts of `face` if it finds many that this pose does not.
    pub(super) fn add_face(&mut self, face: &Self, portrait: &Portrait) {
        let gain = |at: usize| {
            let (own, theirs) = (self.agreement.parts[at], face.agreement.parts[at]);
            theirs.weight * (theirs.agrees - own.agrees).max(0.0)
        };
        let gained: f32 = (0..self.parts.list.len()).map(gain).sum();
        if gained < BY_CHANCE.max(MIN_NEW_SHARE * face.agreement.agreeing) {
            return;
        }
        // Each corner goes where the face that is nearer to it puts it.
        let Some(into_portrait) = portrait.onto_reference().inverse() else { return };
        let corners = portrait.outline().0.into_iter().chain(self.fold_ends(face, portrait));
        let corners = corners.map(|corner| {
            let distance = |one: &Self| one.agreement.hull.distance_to(into_portrait.apply(corner));
            if distance(face) < distance(self) { face.pose } else { self.pose }.apply(corner)
        });
        self.outline = Polygon::hull(corners.collect()).simplified(MAX_CORNERS);
        for (at, (own, theirs)) in self.parts.list.iter_mut().zip(&face.parts.list).enumerate() {
            if face.agreement.parts[at].is_within && theirs.correlation > own.correlation {
                *own = *theirs;
            }
        }
        self.points.add_face(&face.points);
        self.agreement = Agreement::of(&self.parts);
    }

    /// On each side of the object, the point where the two poses are closest, if they meet there.
    fn fold_ends(&self, face: &Self, portrait: &Portrait) -> Vec<Point> {
        let apart = |&point: &Point| gap(self.pose.apply(point), face.pose.apply(point));
        let closest = |[from, to]: [Point; 2]| {
            let shares = (0..=FOLD_STEPS).map(|step| f64::from(step) / f64::from(FOLD_STEPS));
            let along = shares.map(|share| plus_scaled(from, minus(to, from), share));
            let closest = along.min_by(|a, b| apart(a).total_cmp(&apart(b)));
            closest.filter(|point| apart(point) < FOLD_PIXELS * f64::from(self.scale))
        };
        portrait.outline().sides().filter_map(closest).collect()
    }
}

//! The sums over a candidate's parts that a verdict is made from.

use serde::{Deserialize, Serialize};

use super::agreement::Agreement;
use super::candidate::Candidate;
use super::part::AROUND;

/// A format-1 portrait has a quarter of the parts, each of which covers more and says less. On covers,
/// banknotes and cards, 1.5 misses more objects, and 2.5 names more strangers.
const COARSE_WORTH: f32 = 2.0;

/// What speaks for and against an object. Most is counted in parts: a whole cover has about 400 with
/// detail, and a part that is blank or only a straight edge counts for less.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The matched points, each counted by how alike it looks.
    pub support: f32,
    /// Pixels of the photo for each pixel at which parts are compared.
    pub resolution: f32,
    /// All of the object's parts.
    pub whole: f32,
    /// Those that agree with the photo.
    pub agreeing: f32,
    /// Of those, the ones that do not also agree with two or more other objects.
    pub own: f32,
    /// Parts where the photo has other detail, in the midst of those that agree.
    pub contradicted: f32,
    /// Parts there whose colour is off.
    pub discoloured: f32,
    /// Parts there that have another hue, under any lamp.
    pub other_hue: f32,
    /// Parts beyond those that agree, where the photo has other detail that is no known object's.
    pub replaced: f32,
    /// How well it explains its place: what agrees, less what differs, by the share with the right colours.
    pub merit: f32,
    /// The same for its best rival there, or 0.
    pub rival_merit: f32,
}

/// What the other objects in a photo mean for a candidate. By default there are none.
#[derive(Default)]
pub(crate) struct Surroundings {
    /// For each part, how far it is under another object, and how far rivals agree with it too.
    pub(crate) covered: Vec<f32>,
    pub(crate) shared: Vec<f32>,
    pub(crate) rival_merit: f32,
}

impl Surroundings {
    pub(crate) fn covers(&self, part: usize) -> f32 {
        self.covered.get(part).copied().unwrap_or(0.0)
    }

    pub(crate) fn shares(&self, part: usize) -> f32 {
        self.shared.get(part).copied().unwrap_or(0.0)
    }
}

impl Candidate {
    /// Parts count against it only as far as they are not covered.
    pub(crate) fn evidence(&self, surroundings: &Surroundings) -> Evidence {
        let standings = &self.agreement.parts;
        let mut sums = Evidence { rival_merit: surroundings.rival_merit, ..self.totals() };
        for (at, part) in standings.iter().enumerate() {
            let in_sight = 1.0 - surroundings.covers(at);
            // A lone part differs by glare or noise. Another picture or word differs in a patch.
            if part.is_surrounded && part.differs > 0.0 {
                let around: f32 = self.parts.around(at).map(|other| standings[other].differs).sum();
                sums.contradicted += part.differs * around / AROUND as f32 * in_sight;
            }
            sums.replaced += f32::from(!part.is_within) * part.weight * part.differs * in_sight;
            sums.discoloured += part.discoloured * in_sight;
            sums.other_hue += part.other_hue * in_sight;
            sums.own += part.agreeing() * (1.0 - surroundings.shares(at));
        }
        self.in_full_parts(sums)
    }

    /// Only what is already summed, which is all that presence asks for.
    pub(crate) fn quick_evidence(&self) -> Evidence {
        self.in_full_parts(self.totals())
    }

    fn totals(&self) -> Evidence {
        let Agreement { whole, agreeing, merit, .. } = self.agreement;
        let (support, resolution) = (self.support, self.scale);
        Evidence { support, resolution, whole, agreeing, merit, ..Evidence::default() }
    }

    /// The one place where a format-1 portrait's parts are given their worth.
    fn in_full_parts(&self, mut sums: Evidence) -> Evidence {
        if self.is_coarse {
            let counts = &mut sums;
            let Evidence { whole, agreeing, own, merit, rival_merit, .. } = counts;
            let Evidence { contradicted, discoloured, other_hue, replaced, .. } = counts;
            let differences = [contradicted, discoloured, other_hue, replaced];
            for parts in [whole, agreeing, own, merit, rival_merit].into_iter().chain(differences) {
                *parts *= COARSE_WORTH;
            }
        }
        sums
    }
}

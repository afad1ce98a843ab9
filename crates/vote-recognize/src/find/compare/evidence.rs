//! The sums over a candidate's parts that a verdict is made from.

use serde::{Deserialize, Serialize};

use super::agreement::Agreement;
use super::candidate::Candidate;
use super::colour::length;
use super::composition::Composition;
use super::part::AROUND;
use super::patches::Patches;
use super::points::Points;
use super::standing::{MOSTLY, detail};
use super::tones::Tones;

/// A format-1 portrait has a quarter of the parts, each of which covers more and says less. On covers,
/// banknotes and cards, 1.5 misses more objects, and 2.5 names more strangers.
const COARSE_WORTH: f32 = 2.0;
/// A part is weak by what it correlates worse than the usual best, beyond this.
const USUAL_SPREAD: f32 = 0.1;
/// The bend is a mean over so many more parts, so that a few say little.
const FEW_PARTS: f32 = 3.0;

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
    /// The most `support` that a rival has there, or 0.
    pub rival_support: f32,
    /// The `support` that a wrong pose nearby gets, as it does on text or a pattern.
    pub chance_support: f32,
    /// The matched points that match nothing else in the reference, and so pass a ratio test.
    pub unambiguous: f32,
    /// The matched points that are within a pixel or two of their places.
    pub exact: f32,
    /// The points that match near their places, as those of a bent or solid object do.
    pub loose: f32,
    /// The points that could have matched.
    pub matchable: f32,
    /// Of those, the ones that are near a match.
    pub reached: f32,
    /// Of those, the ones where the parts agree but few points do, as in other small print.
    pub unmatched: f32,
    /// The parts that are in the photo, and under no other object.
    pub in_sight: f32,
    /// Of those, the ones that agree or are in the midst of those that do.
    pub enclosed: f32,
    /// How far the parts there correlate worse than is usual, in all.
    pub weak: f32,
    /// Parts there where only the photo has detail, as on a filled-in form.
    pub added: f32,
    /// Parts there where only the object has detail.
    pub missing: f32,
    /// The parts in the largest patch that is contradicted.
    pub patch: f32,
    /// Parts in patches that differ and reach no edge of the object, as another symbol does.
    pub island: f32,
    /// Contradicted parts in patches that do reach one, as a band around it does.
    pub crossing: f32,
    /// How far the agreeing parts are off their places, as on a bent or solid object.
    pub bend: f32,
    /// How well a part that is the same usually correlates in this photo.
    pub usual_best: f32,
    /// How well all that is in view correlates at half size, once it is densely aligned.
    pub coarse_correlation: f32,
    /// The correlation of its light and dark.
    pub shading: f32,
    /// That of where it has detail.
    pub detailing: f32,
    /// That of its colours, or 0 in grey.
    pub colouring: f32,
    /// How far those colours are off, under a usual lamp.
    pub colour_error: f32,
    /// 1 if the colours are the same where parts agree; about 0 by chance.
    pub likeness: f32,
    /// How far its tones are off beyond the parts that agree, once they are fitted to those.
    pub outer_error: f32,
    /// The share of its parts that are blank in the photo too, and have the right tone.
    pub blank_alike: f32,
    /// The object's mean chroma. Colours can say little for a grey one.
    pub colourfulness: f32,
    /// The share of the box around the object that it fills: 1 for a page or a view, less for a solid.
    pub fill: f32,
}

/// What the other objects in a photo mean for a candidate. By default there are none.
#[derive(Default)]
pub(crate) struct Surroundings {
    /// For each part, how far it is under another object, and how far rivals agree with it too.
    pub(crate) covered: Vec<f32>,
    pub(crate) shared: Vec<f32>,
    pub(crate) rival_merit: f32,
    pub(crate) rival_support: f32,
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
        let (standings, usual_best) = (&self.agreement.parts, self.agreement.usual_best);
        let Surroundings { rival_merit, rival_support, .. } = *surroundings;
        let uncovered = self.parts.without(|at| surroundings.covers(at) >= MOSTLY);
        let Composition { shading, detailing, colouring, colour_error } =
            Composition::of(&uncovered);
        let Tones { outer_error, blank_alike } = Tones::of(&uncovered, standings);
        let Patches { largest: patch, island, crossing } = Patches::of(&uncovered, standings);
        let object = self.parts.list.iter().filter(|part| part.is_object);
        let on_object = object.clone().count().max(1) as f32;
        let chroma = object.map(|part| length([part.colour[1], part.colour[2]]));
        let mut sums = Evidence {
            rival_merit,
            rival_support,
            coarse_correlation: uncovered.coarse_correlation(),
            shading,
            colouring,
            colour_error,
            detailing,
            outer_error,
            blank_alike,
            patch,
            island,
            crossing,
            colourfulness: chroma.sum::<f32>() / on_object,
            fill: on_object / standings.len() as f32,
            ..self.totals()
        };
        for (at, (part, measured)) in standings.iter().zip(&self.parts.list).enumerate() {
            let in_sight = f32::from(measured.is_in_view) * (1.0 - surroundings.covers(at));
            sums.in_sight += part.weight * in_sight;
            sums.enclosed += f32::from(part.is_within) * part.weight * in_sight;
            sums.replaced += f32::from(!part.is_within) * part.weight * part.differs * in_sight;
            sums.discoloured += part.discoloured * in_sight;
            sums.other_hue += part.other_hue * in_sight;
            sums.own += part.agreeing() * (1.0 - surroundings.shares(at));
            sums.bend += part.agreeing() * length(measured.shift.map(f32::from))
                / (self.agreement.agreeing + FEW_PARTS);
            if !part.is_surrounded {
                continue;
            }
            let is_clear = in_sight * (1.0 - part.glare);
            let more_detail =
                (detail(measured.seen_texture) - part.has_detail) * (1.0 - part.agrees);
            sums.added += more_detail.max(0.0) * is_clear;
            sums.missing += (-more_detail).max(0.0) * is_clear;
            sums.weak += part.weight
                * (usual_best - USUAL_SPREAD - measured.correlation).max(0.0)
                * is_clear;
            // A lone part differs by glare or noise. Another picture or word differs in a patch.
            if part.differs > 0.0 {
                let around: f32 = self.parts.around(at).map(|other| standings[other].differs).sum();
                sums.contradicted += part.differs * around / AROUND as f32 * in_sight;
            }
        }
        self.in_full_parts(sums)
    }

    /// Only what is already summed, which is all that presence asks for.
    pub(crate) fn quick_evidence(&self) -> Evidence {
        self.in_full_parts(self.totals())
    }

    fn totals(&self) -> Evidence {
        let Agreement { whole, agreeing, merit, likeness, usual_best, .. } = self.agreement;
        let Points { support, chance_support, exact, loose, matchable, reached, unmatched, .. } =
            self.points;
        let points = Evidence {
            coarse_correlation: self.coarse_correlation,
            support,
            chance_support,
            unambiguous: self.points.unambiguous,
            exact,
            loose,
            matchable,
            reached,
            unmatched,
            ..Evidence::default()
        };
        Evidence { resolution: self.scale, whole, agreeing, merit, likeness, usual_best, ..points }
    }

    /// The one place where a format-1 portrait's parts are given their worth.
    fn in_full_parts(&self, mut sums: Evidence) -> Evidence {
        if self.is_coarse {
            let counts = &mut sums;
            let Evidence { whole, in_sight, enclosed, agreeing, own, merit, rival_merit, .. } =
                counts;
            let Evidence { contradicted, discoloured, other_hue, replaced, .. } = counts;
            let Evidence { weak, added, missing, patch, island, crossing, .. } = counts;
            let agreements = [whole, in_sight, enclosed, agreeing, own, merit, rival_merit];
            let differences =
                [contradicted, discoloured, other_hue, replaced, weak, added, missing];
            for parts in agreements.into_iter().chain(differences).chain([patch, island, crossing])
            {
                *parts *= COARSE_WORTH;
            }
        }
        sums
    }
}

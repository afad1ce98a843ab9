//! The rule that turns evidence into a score.
//!
//! It asks two things. Presence: is the match more than chance? Identity: is it this object, and not
//! another of its series? Each is a logistic regression on the logarithms of a few sums of parts.
//!
//! The weights were fitted together, on cartons, banknotes, cards, covers, landmarks and rendered
//! banners, with a wrong name costing twice a miss.
//! `docs/figures.md` gives the results with each set left out of the fitting.

use serde::{Deserialize, Serialize};

use crate::parts::ramp;

/// The score from which a candidate is believed.
pub(super) const ACCEPTED: f64 = 0.5;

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

/// The log odds that an object, or one much like it, is there.
pub(super) fn presence(support: f32, agreeing: f32, resolution: f32) -> f32 {
    // Where the photo is coarser than the portrait, parts overlap and agree more easily.
    let independent = agreeing * (resolution / 1.5).min(1.0).powi(2);
    -21.67 + (support + 2.0).ln() + 4.48 * (independent + 3.0).ln()
}

impl Evidence {
    /// From 0 to 1. It is [`ACCEPTED`] where both questions together are as likely to be answered yes as no.
    pub(super) fn score(&self) -> f64 {
        let [against_presence, against_identity] =
            [self.presence(), self.identity()].map(|log_odds| f64::from(-log_odds).exp());
        let odds_against =
            against_presence + against_identity + against_presence * against_identity;
        // The root keeps sure detections apart, so that the score still ranks them.
        1.0 / (1.0 + odds_against.sqrt())
    }

    pub(super) fn presence(&self) -> f32 {
        presence(self.support, self.agreeing, self.resolution)
    }

    /// The log odds that it is this very object.
    pub(super) fn identity(&self) -> f32 {
        let unconfirmed = self.whole - self.agreeing;
        let confirmation =
            2.61 * (self.merit.max(0.0) + 5.0).ln() - 1.92 * (unconfirmed + 2.0).ln();
        // A stranger with the same banner is commoner than an object that is mostly covered.
        let outweighs = (self.replaced / (self.agreeing + 5.0) - 1.5).max(0.0);
        let mere_banner = 3.09 * self.replaced / self.whole.max(1.0) + 4.93 * outweighs;
        6.95 + confirmation - mere_banner - self.contradiction() - self.ambiguity()
    }

    /// What the differences take from its identity, beyond lowering its merit.
    pub(super) fn contradiction(&self) -> f32 {
        // Set, not fitted: glare and stickers contradict more than this share of 1 true object in 200.
        const TOLERATED: f32 = 0.21;
        let excess = (self.contradicted / self.whole.max(1.0) - TOLERATED).max(0.0);
        50.0 * excess + 1.47 * (self.other_hue + 3.0).ln() + 0.65 * (self.contradicted + 3.0).ln()
    }

    /// What its siblings take from its identity. They take nothing from an object that is seen whole
    /// and agrees throughout, so adding them to an index cannot lose it.
    pub(super) fn ambiguity(&self) -> f32 {
        let room_for_doubt = ramp(1.0 - self.agreeing / self.whole, 0.1, 0.35).max(ramp(
            self.contradicted,
            0.5,
            3.0,
        ));
        let own_share = (self.own + 3.0) / (self.agreeing + 3.0);
        let lead = ((self.merit - self.rival_merit).max(0.0) + 5.0) / (self.merit.max(0.0) + 5.0);
        -room_for_doubt * (2.92 * own_share.ln() + 1.18 * lead.ln())
    }
}

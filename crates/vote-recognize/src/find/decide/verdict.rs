//! The rule that turns evidence into a score.
//!
//! It asks two things. Presence: is the match more than chance? Identity: is it this object, and not
//! another of its series? Each is a logistic regression on the logarithms of a few sums of parts.

use super::weights::*;
use crate::find::compare::{Candidate, Evidence, ramp};

/// The presence from which a candidate is more than chance, and so worth a rival's answer.
const PRESENT: f32 = -2.0;

impl Candidate {
    pub(crate) fn presence(&self) -> f32 {
        self.quick_evidence().presence()
    }

    pub(crate) fn is_present(&self) -> bool {
        self.presence() > PRESENT
    }
}

impl Evidence {
    /// From 0 to 1. It is a half where both questions together are as likely to be answered yes as no.
    pub(crate) fn score(&self) -> f64 {
        let [against_presence, against_identity] =
            [self.presence(), self.identity()].map(|log_odds| f64::from(-log_odds).exp());
        let odds_against =
            against_presence + against_identity + against_presence * against_identity;
        // The root keeps sure detections apart, so that the score still ranks them.
        1.0 / (1.0 + odds_against.sqrt())
    }

    /// The log odds that this object, or one much like it, is there.
    pub(super) fn presence(&self) -> f32 {
        let independent = self.agreeing * (self.resolution / FULL_RESOLUTION).min(1.0).powi(2);
        PRESENCE_BIAS + SUPPORT.of(self.support) + AGREEING.of(independent)
    }

    /// The log odds that it is this very object.
    pub(super) fn identity(&self) -> f32 {
        let confirmation =
            MERIT.of(self.merit.max(0.0)) - UNCONFIRMED.of(self.whole - self.agreeing);
        // A stranger with the same banner is commoner than an object that is mostly covered.
        let mere_banner = REPLACED_SHARE * self.replaced / self.whole.max(1.0)
            + REPLACED_RATIO.of(self.replaced / (self.agreeing + REPLACED_RATIO_FLOOR));
        IDENTITY_BIAS + confirmation - mere_banner - self.contradiction() - self.ambiguity()
    }

    /// What the differences take from its identity, beyond lowering its merit.
    pub(super) fn contradiction(&self) -> f32 {
        CONTRADICTED_SHARE.of(self.contradicted / self.whole.max(1.0))
            + OTHER_HUE.of(self.other_hue)
            + CONTRADICTED.of(self.contradicted)
    }

    /// What its siblings take from its identity. They take nothing from an object that is seen whole
    /// and agrees throughout, so adding them to an index cannot lose it.
    pub(super) fn ambiguity(&self) -> f32 {
        let room_for_doubt = ramp(1.0 - self.agreeing / self.whole, DOUBT_BY_UNCONFIRMED)
            .max(ramp(self.contradicted, DOUBT_BY_CONTRADICTED));
        let own_share = OWN_SHARE.of_share(self.own, self.agreeing);
        let lead = LEAD.of_share((self.merit - self.rival_merit).max(0.0), self.merit.max(0.0));
        -room_for_doubt * (own_share + lead)
    }
}

impl LogTerm {
    fn of(&self, sum: f32) -> f32 {
        self.weight * (sum + self.floor).ln()
    }

    fn of_share(&self, part: f32, whole: f32) -> f32 {
        self.weight * ((part + self.floor) / (whole + self.floor)).ln()
    }
}

impl Excess {
    fn of(&self, share: f32) -> f32 {
        self.weight * (share - self.tolerated).max(0.0)
    }
}

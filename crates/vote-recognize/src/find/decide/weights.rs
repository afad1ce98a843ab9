//! Every number of the verdict.
//!
//! The weights were fitted together, on cartons, banknotes, cards, covers, landmarks and rendered
//! banners, with a wrong name costing twice a miss. `docs/figures.md` gives the results with each set
//! left out of the fitting.

/// The log of a sum of parts, in log odds. The `floor` is added first, so that a few say little.
pub(super) struct LogTerm {
    pub(super) weight: f32,
    pub(super) floor: f32,
}

/// What a share has beyond `tolerated`, in log odds.
pub(super) struct Excess {
    pub(super) weight: f32,
    pub(super) tolerated: f32,
}

// Presence.
pub(super) const PRESENCE_BIAS: f32 = -21.67;
pub(super) const SUPPORT: LogTerm = LogTerm { weight: 1.0, floor: 2.0 };
pub(super) const AGREEING: LogTerm = LogTerm { weight: 4.48, floor: 3.0 };
/// Below this resolution parts overlap in the photo, and agree more easily.
pub(super) const FULL_RESOLUTION: f32 = 1.5;

// For identity.
pub(super) const IDENTITY_BIAS: f32 = 6.95;
pub(super) const MERIT: LogTerm = LogTerm { weight: 2.61, floor: 5.0 };
/// These two are of shares: what is its own of what agrees, and its lead over its rival of its merit.
pub(super) const OWN_SHARE: LogTerm = LogTerm { weight: 2.92, floor: 3.0 };
pub(super) const LEAD: LogTerm = LogTerm { weight: 1.18, floor: 5.0 };
/// They come to count as this share of the object is unconfirmed, or this many parts are contradicted.
pub(super) const DOUBT_BY_UNCONFIRMED: [f32; 2] = [0.1, 0.35];
pub(super) const DOUBT_BY_CONTRADICTED: [f32; 2] = [0.5, 3.0];

// Against identity.
pub(super) const UNCONFIRMED: LogTerm = LogTerm { weight: 1.92, floor: 2.0 };
pub(super) const OTHER_HUE: LogTerm = LogTerm { weight: 1.47, floor: 3.0 };
pub(super) const CONTRADICTED: LogTerm = LogTerm { weight: 0.65, floor: 3.0 };
/// Set, not fitted: glare and stickers contradict more than this share of 1 true object in 200.
pub(super) const CONTRADICTED_SHARE: Excess = Excess { weight: 50.0, tolerated: 0.21 };
/// What is replaced: as a share of the whole, and of what agrees with its floor.
pub(super) const REPLACED_SHARE: f32 = 3.09;
pub(super) const REPLACED_RATIO: Excess = Excess { weight: 4.93, tolerated: 1.5 };
pub(super) const REPLACED_RATIO_FLOOR: f32 = 5.0;

//! What the verdict reads from the evidence. `weights.txt` says how much each term counts.
//!
//! Counts enter as logarithms and as shares. The small numbers that are added to them keep a few
//! points or parts from saying much.

use crate::find::compare::{Evidence, ramp};
use Effect::{Against, Either, For};
use Topic::{Difference, Extent, Presence, Rivalry};

/// Beyond these, more says no more.
const RESOLUTIONS: [f32; 2] = [0.3, 4.0];
const MAX_COLOUR_ERROR: f32 = 0.8;
const CLEAR_LEAD: f32 = 1.5;
/// Rivals come to count as this share of an object is unconfirmed, or this many parts are contradicted.
const DOUBT_BY_UNCONFIRMED: [f32; 2] = [0.05, 0.3];
const DOUBT_BY_CONTRADICTED: [f32; 2] = [0.5, 3.0];

/// A number that is made from the evidence.
#[derive(Debug)]
pub struct Term<E> {
    /// Its row among the weights.
    pub name: &'static str,
    /// What it is about.
    pub topic: Topic,
    /// Which way it may count.
    pub effect: Effect,
    /// Makes it.
    pub value: fn(&E) -> f32,
}

/// What a term is about, and so the reason for a refusal that it causes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    /// Whether there is more than chance would give. These are known before any rival is heard.
    Presence,
    /// How much of the object is borne out.
    Extent,
    /// What the photo has in its place.
    Difference,
    /// What other objects explain as well.
    Rivalry,
}

/// A fit keeps to this, so that no set can teach that agreeing is bad.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// More of it never lowers the score.
    For,
    /// More of it never raises the score.
    Against,
    /// It says what to expect of the others.
    Either,
}

pub(super) const fn term<E>(
    name: &'static str,
    topic: Topic,
    effect: Effect,
    value: fn(&E) -> f32,
) -> Term<E> {
    Term { name, topic, effect, value }
}

/// Every term of an object that was found by its points.
#[rustfmt::skip]
pub(super) const TERMS: &[Term<Evidence>] = &[
    term("support", Presence, For, |e| (e.support + 2.0).ln()),
    term("loose", Presence, For, |e| (e.loose + 2.0).ln()),
    term("beyond_chance", Presence, For, |e| log_ratio(e.support, e.chance_support, 4.0)),
    term("share_exact", Presence, Either, |e| log_ratio(e.exact, e.support, 4.0)),
    term("unambiguous", Presence, For, |e| (e.unambiguous + 2.0).ln()),
    term("share_unambiguous", Presence, Either, |e| log_ratio(e.unambiguous, e.support, 3.0)),
    term("agreeing", Presence, For, |e| (e.agreeing + 3.0).ln()),
    term("coarse_correlation", Presence, For, |e| e.coarse_correlation),
    term("resolution", Presence, Either, |e| e.resolution.clamp(RESOLUTIONS[0], RESOLUTIONS[1]).ln()),
    term("matchable", Presence, Either, |e| (e.matchable + 10.0).ln()),
    term("usual_best", Presence, Either, |e| e.usual_best),

    term("merit", Extent, For, |e| (e.merit.max(0.0) + 5.0).ln()),
    term("share_in_sight", Extent, Either, |e| log_ratio(e.in_sight, e.whole, 3.0)),
    term("share_enclosed", Extent, For, |e| e.enclosed / (e.in_sight + 5.0)),
    term("unconfirmed", Extent, Against, |e| ((e.in_sight - e.agreeing).max(0.0) + 2.0).ln()),
    term("chance_support", Extent, Either, |e| (e.chance_support + 4.0).ln()),
    term("loose_to_support", Extent, Either, |e| log_ratio(e.loose, e.support, 4.0)),
    term("share_matched", Extent, For, |e| log_ratio(e.support, e.matchable, 2.0)),
    term("share_reached", Extent, For, |e| (e.reached + 1.0) / (e.matchable + 10.0)),
    term("shading", Extent, For, |e| e.shading),
    term("detailing", Extent, For, |e| e.detailing),
    term("blank_alike", Extent, Either, |e| e.blank_alike),
    term("bend", Extent, Either, |e| e.bend.ln_1p()),
    term("colourfulness", Extent, Either, |e| e.colourfulness.ln_1p()),
    term("fill", Extent, Either, |e| e.fill),

    term("contradicted", Difference, Against, |e| (e.contradicted + 1.0).ln()),
    term("share_contradicted", Difference, Against, |e| e.contradicted / (e.enclosed + 10.0)),
    term("share_weak", Difference, Against, |e| e.weak / (e.enclosed + 10.0)),
    term("patch", Difference, Against, |e| (e.patch + 1.0).ln()),
    term("island", Difference, Against, |e| e.island.ln_1p()),
    term("crossing", Difference, Either, |e| e.crossing.ln_1p()),
    term("outer_error", Difference, Either, |e| e.outer_error),
    term("added", Difference, Either, |e| (e.added + 1.0).ln()),
    term("missing", Difference, Against, |e| (e.missing + 1.0).ln()),
    term("share_unmatched", Difference, Against, |e| e.unmatched / (e.matchable + 10.0)),
    term("share_replaced", Difference, Against, |e| e.replaced / (e.in_sight + 5.0)),
    term("replaced_to_agreeing", Difference, Against, |e| log_ratio(e.replaced, e.agreeing, 5.0)),
    term("other_hue", Difference, Against, |e| (e.other_hue + 3.0).ln()),
    term("share_other_hue", Difference, Against, |e| e.other_hue / (e.enclosed + 10.0)),
    term("share_discoloured", Difference, Against, |e| e.discoloured / (e.enclosed + 10.0)),
    term("colour_error", Difference, Against, |e| e.colour_error.min(MAX_COLOUR_ERROR)),
    term("colouring", Difference, For, |e| e.colouring),
    term("likeness", Difference, For, |e| e.likeness.clamp(0.0, 1.0)),

    term("share_own", Rivalry, For, |e| doubt(e) * log_ratio(e.own, e.agreeing, 3.0)),
    term("lead_in_merit", Rivalry, For, |e| doubt(e) * log_ratio(e.merit - e.rival_merit, e.merit, 5.0)),
    term("lead_in_support", Rivalry, For, |e| doubt(e) * (log_ratio(e.support, e.rival_support, 5.0) - CLEAR_LEAD).min(0.0)),
    term("rivalled_other_hue", Rivalry, Against, |e| rivalry(e) * (e.other_hue / 3.0).ln_1p()),
    term("rivalled_discoloured", Rivalry, Against, |e| rivalry(e) * e.discoloured / (e.enclosed + 10.0)),
    term("rivalled_replaced", Rivalry, Against, |e| rivalry(e) * e.replaced / (e.in_sight + 5.0)),
    term("rivalled_patch", Rivalry, Against, |e| rivalry(e) * e.patch.ln_1p()),
];

/// Rivals take nothing from an object that is seen whole and agrees throughout, so adding siblings to an
/// index cannot lose it.
fn doubt(evidence: &Evidence) -> f32 {
    let unconfirmed = 1.0 - evidence.agreeing / evidence.whole.max(1.0);
    ramp(unconfirmed, DOUBT_BY_UNCONFIRMED).max(ramp(evidence.contradicted, DOUBT_BY_CONTRADICTED))
}

/// From 0 to 1. Among look-alikes a difference says more, since there may be others that are not indexed.
fn rivalry(evidence: &Evidence) -> f32 {
    doubt(evidence) * (evidence.rival_support / (evidence.support + 2.0)).min(1.0)
}

/// Of two counts, each with `floor` added.
fn log_ratio(part: f32, whole: f32, floor: f32) -> f32 {
    ((part.max(0.0) + floor) / (whole.max(0.0) + floor)).ln()
}

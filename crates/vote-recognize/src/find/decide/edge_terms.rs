//! What the verdict reads from the evidence for a plain object.

use super::terms::Effect::{Against, Either, For};
use super::terms::Topic::{Difference, Extent, Presence, Rivalry};
use super::terms::{Term, term};
use crate::find::compare::{EdgeEvidence, ramp};

/// Between these shares of other edges, something may be hiding a part of a figure.
const HIDING: [f32; 2] = [0.05, 0.25];
/// Between these, the strengths of its edges come to be uneven.
const UNEVEN: [f32; 2] = [0.05, 0.15];
/// A rival comes to count between these shares of a figure's quality.
const CLOSE_RIVAL: [f32; 2] = [0.6, 1.0];
/// Chance knows no upright, but screens, pages and signs do. A figure comes to be turned between these degrees.
const TURNED: [f32; 2] = [2.0, 6.0];

#[rustfmt::skip]
pub(super) const EDGE_TERMS: &[Term<EdgeEvidence>] = &[
    term("significance", Presence, For, |e| (e.significance + 1.0).ln()),
    term("size", Presence, For, |e| e.size.ln()),
    term("intricacy", Presence, For, |e| (e.edges / e.size + 1.0).ln()),
    term("detail", Presence, For, |e| e.detail.min(1.0)),
    term("variety", Presence, For, |e| e.variety),
    term("symmetry", Presence, Either, |e| e.symmetry.min(8.0).ln()),
    term("contrast", Presence, For, |e| e.contrast.clamp(2.0, 30.0).ln()),
    term("clutter", Presence, Against, |e| (e.clutter + 0.02).ln()),
    term("shading", Presence, For, |e| e.shading),
    term("any_shading", Presence, For, |e| e.shading.max(e.inner_shading)),
    term("upright", Presence, For, |e| 1.0 - ramp(e.turning, TURNED)),
    term("slant", Presence, Against, |e| (e.slant + 0.05).ln()),

    term("roughly_found", Extent, For, |e| e.roughly_found),
    term("near", Extent, For, |e| e.near),
    term("found", Extent, For, |e| (e.found + 0.05).ln()),
    term("found_in_sight", Extent, For, |e| (e.found / e.in_sight.max(0.5)).min(1.0)),
    term("exact", Extent, For, |e| nearness(e.exact / e.near.max(0.1))),
    term("found_in_the_rest", Extent, For, |e| e.found_in_the_rest),
    term("found_in_any_direction", Extent, For, |e| e.found_in_any_direction),
    term("found_on_the_rim", Extent, For, |e| e.found_on_the_rim),
    term("found_within", Extent, For, |e| (e.found_within + 0.1).ln()),
    term("missing_within", Extent, Against, |e| (e.found_on_the_rim - e.found_within).max(0.0)),

    // What hides a part has edges of its own. With none, that part is just not there.
    term("absent", Difference, Against, |e| (e.in_sight - e.near - e.strays).max(0.0)),
    term("bare_patch", Difference, Against, |e| e.patch * (1.0 - ramp(e.strays, HIDING))),
    // Where edges are crisp, neither blur nor shine explains one that is out of place.
    term("misshapen", Difference, Against, |e| (1.0 - e.exact / e.near.max(0.1)) * (1.0 - ramp(e.unevenness, UNEVEN))),
    term("flipped", Difference, Against, |e| e.flipped),
    term("flipped_on_the_rim", Difference, Against, |e| e.flipped_on_the_rim),
    term("inverted", Difference, Against, |e| e.inverted),
    term("unevenness", Difference, Against, |e| (e.unevenness + 0.05).ln()),
    term("strays", Difference, Against, |e| (e.strays + 0.03).ln()),
    term("strays_on_ink", Difference, Against, |e| (e.strays_on_ink + 0.03).ln()),
    term("inner_shading", Difference, For, |e| e.inner_shading),
    term("ink_error", Difference, Against, |e| (e.ink_error + 0.03).ln()),
    term("ground_error", Difference, Against, |e| e.ground_error),
    term("ring_error", Difference, Against, |e| e.ring_error),
    term("patch", Difference, Against, |e| e.patch),
    term("colouring", Difference, For, |e| e.colouring),
    term("same_hue", Difference, For, |e| e.same_hue),
    term("other_hue", Difference, Against, |e| e.other_hue),
    term("colour_lost", Difference, Against, |e| e.colour_lost),
    term("colour_gained", Difference, Against, |e| e.colour_gained),
    term("colour_error", Difference, Against, |e| e.colour_error),

    // A photo that shows one thing well would show this one as well.
    term("outdone", Rivalry, Against, |e| (e.best_elsewhere - e.quality).max(0.0)),
    term("shared", Rivalry, Against, |e| e.shared),
    term("quality", Rivalry, For, |e| (e.quality + 0.05).ln()),
    // Rivals take nothing from a figure that is exact.
    term("rivalled", Rivalry, Against, |e| (1.0 - e.quality) * ramp(e.rival_quality / e.quality.max(0.1), CLOSE_RIVAL)),
];

/// Grows ever faster as a `share` nears 1, since the last few percent tell look-alikes apart.
fn nearness(share: f32) -> f32 {
    -(1.08 - share.min(1.0)).ln()
}

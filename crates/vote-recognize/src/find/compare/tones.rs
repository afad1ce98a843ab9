//! What the tones of an object say where its detail says nothing. The photo's are fitted to the
//! portrait's on the parts that agree, by a gain and a shift, and then compared on the rest.

use std::array::from_fn;

use super::colour::{has_colour, red_green_blue};
use super::part::{Part, PartGrid};
use super::standing::{Standing, detail};

/// A tone is the logarithms of red, green and blue, each with this added. So much of one is noise.
const ADDED_SHADES: f32 = 20.0;
const FAINT: f32 = 0.05;
/// The say that a part has in the fit though it does not agree.
const LEAST_SAY: f32 = 0.02;
/// A tone is right within this many times the usual miss.
const RIGHT_WITHIN: f32 = 2.0;
/// A mean is taken over so many more parts, so that a few say little.
const FEW_PARTS: f32 = 10.0;

type Tone = [f32; 3];

/// Each is described in [`Evidence`](super::Evidence).
pub(super) struct Tones {
    pub(super) outer_error: f32,
    pub(super) blank_alike: f32,
}

/// A part's tone in the portrait and in the photo, and its say in the fit.
struct Compared {
    own: Tone,
    seen: Tone,
    say: f32,
}

impl Tones {
    pub(super) fn of(parts: &PartGrid, standings: &[Standing]) -> Self {
        let are_coloured =
            has_colour(parts, |part| part.colour) && has_colour(parts, |part| part.seen_colour);
        let tone = |colour: [f32; 3]| -> Tone {
            let shades = if are_coloured { red_green_blue(colour) } else { [colour[0]; 3] };
            shades.map(|shade| (shade + ADDED_SHADES).ln())
        };
        let seen = || parts.list.iter().zip(standings).filter(|(part, _)| part.is_seen());
        let compared = |(part, standing): (&Part, &Standing)| Compared {
            own: tone(part.colour),
            seen: tone(part.seen_colour),
            say: standing.agrees * standing.has_detail + LEAST_SAY,
        };
        let (misses, usual_miss) = misses(&Vec::from_iter(seen().map(compared)));

        let (mut outer_misses, mut outer_parts, mut blank_alike) = (0.0, FEW_PARTS, 0.0);
        for ((part, standing), &miss) in seen().zip(&misses) {
            if !standing.is_within {
                outer_misses += miss;
                outer_parts += 1.0;
            }
            if miss < RIGHT_WITHIN * usual_miss {
                blank_alike += (1.0 - detail(part.texture)) * (1.0 - detail(part.seen_texture));
            }
        }
        Self {
            outer_error: outer_misses / outer_parts,
            blank_alike: blank_alike / (misses.len() as f32 + FEW_PARTS),
        }
    }
}

/// How far each of `parts` is from the fit, and how far is usual.
fn misses(parts: &[Compared]) -> (Vec<f32>, f32) {
    let total = |value: &dyn Fn(&Compared) -> f32| -> f32 {
        parts.iter().map(|part| part.say * value(part)).sum()
    };
    let say = total(&|_| 1.0).max(LEAST_SAY);
    let own_mean: Tone = from_fn(|at| total(&|part| part.own[at]) / say);
    let seen_mean: Tone = from_fn(|at| total(&|part| part.seen[at]) / say);
    let own = |part: &Compared| from_fn(|at| part.own[at] - own_mean[at]);
    let seen = |part: &Compared| from_fn(|at| part.seen[at] - seen_mean[at]);
    let dot = |a: Tone, b: Tone| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let gain = (total(&|part| dot(own(part), seen(part))) + FAINT)
        / (total(&|part| dot(own(part), own(part))) + FAINT);
    let squared_miss = |part: &Compared| {
        let miss = from_fn(|at| seen(part)[at] - gain * own(part)[at]);
        dot(miss, miss)
    };
    let each = parts.iter().map(|part| squared_miss(part).sqrt());
    (each.collect(), (total(&squared_miss) / say).sqrt() + FAINT)
}

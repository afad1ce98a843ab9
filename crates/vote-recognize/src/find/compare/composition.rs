//! Whether an object is light, dark, coloured and busy in the right places. That asks for no exact
//! alignment, so it holds for a solid from another side, where few parts agree.

use super::colour::{Colour, FAINT, colour_reader, dot, length, shows_colour, usual_lamp};
use super::part::PartGrid;

/// Shades are compared between parts this far apart, so that uneven light drops out.
const STEP: isize = 2;
/// A variance of those steps that is mere noise.
const FAINT_STEP: f32 = 10.0;
/// A sum of squared textures that is.
const FAINT_TEXTURE: f32 = 0.05;

/// Over all the parts in view, whether they agree or not.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Composition {
    /// The correlation of light and dark.
    pub(crate) shading: f32,
    /// That of where there is detail.
    pub(crate) detailing: f32,
    /// The correlation of colours, and how far they are off under a usual lamp. Both are 0 if the
    /// portrait or the photo is grey.
    pub(crate) colouring: f32,
    pub(crate) colour_error: f32,
}

impl Composition {
    pub(super) fn of(parts: &PartGrid) -> Self {
        let (colouring, colour_error) = colouring(parts).unwrap_or_default();
        Self { shading: shading(parts), detailing: detailing(parts), colouring, colour_error }
    }
}

fn shading(parts: &PartGrid) -> f32 {
    let is_seen = |&at: &usize| parts.list[at].is_seen();
    let (mut together, mut own, mut seen) = (0.0, FAINT_STEP, FAINT_STEP);
    for at in (0..parts.list.len()).filter(is_seen) {
        let others = [[STEP, 0], [0, STEP]].into_iter().filter_map(|step| parts.beside(at, step));
        for other in others.filter(is_seen) {
            let (here, there) = (&parts.list[at], &parts.list[other]);
            let (a, b) =
                (here.colour[0] - there.colour[0], here.seen_colour[0] - there.seen_colour[0]);
            together += a * b;
            own += a * a + FAINT_STEP;
            seen += b * b + FAINT_STEP;
        }
    }
    together / (own * seen).sqrt()
}

fn colouring(parts: &PartGrid) -> Option<(f32, f32)> {
    let own = colour_reader(parts, |part| part.colour)?;
    let seen = colour_reader(parts, |part| part.seen_colour)?;
    let shown = parts.list.iter().filter(|part| shows_colour(part));
    let pairs: Vec<[Colour; 2]> = shown.map(|part| [own(part), seen(part)]).collect();
    let mean = |value: &dyn Fn(Colour, Colour) -> f32| {
        pairs.iter().map(|&[own, seen]| value(own, seen)).sum::<f32>() / pairs.len().max(1) as f32
    };
    let (own_mean, seen_mean) = (
        [0, 1].map(|axis| mean(&|own, _| own[axis])),
        [0, 1].map(|axis| mean(&|_, seen| seen[axis])),
    );
    let own_variance = mean(&|own, _| dot(own, own)) - dot(own_mean, own_mean) + FAINT;
    let seen_variance = mean(&|_, seen| dot(seen, seen)) - dot(seen_mean, seen_mean) + FAINT;
    let correlation =
        (mean(&dot) - dot(own_mean, seen_mean)) / (own_variance * seen_variance).sqrt();
    let lamp = usual_lamp([0, 1].map(|axis| seen_mean[axis] - own_mean[axis]));
    let error = mean(&|own, seen| length([0, 1].map(|axis| seen[axis] - lamp[axis] - own[axis])));
    Some((correlation, error))
}

fn detailing(parts: &PartGrid) -> f32 {
    let seen = || parts.list.iter().filter(|part| part.is_seen());
    let count = seen().count().max(1) as f32;
    let total = |value: fn(f32, f32) -> f32| -> f32 {
        seen().map(|part| value(part.texture, part.seen_texture)).sum()
    };
    let (own, theirs) = (total(|own, _| own), total(|_, seen| seen));
    let own_spread = total(|own, _| own * own) - own * own / count;
    let seen_spread = total(|_, seen| seen * seen) - theirs * theirs / count;
    let together = total(|own, seen| own * seen) - own * theirs / count;
    together / ((own_spread * seen_spread).max(0.0).sqrt() + FAINT_TEXTURE)
}

//! Whether an object has its own colours, allowing for the lamp and the camera.
//!
//! A colour is two logarithms of ratios between red, green and blue. Shading then drops out, the
//! colour of the light is a shift, and a camera's saturation a factor.

use std::array::from_fn;

use super::part::{Part, PartGrid};
use super::standing::{Standing, detail, ramp};

pub(super) type Colour = [f32; 2];

/// The shifts that usual lamps make: far along blue to red, and little along magenta to green.
const LAMPS: [[f32; 2]; 2] = [[-0.3, 0.5], [-0.06, 0.1]];
/// A colour this far from grey still shows the lamp's.
const NEUTRAL: f32 = 0.12;
/// Above this shade a pixel is clipped, and has lost its colour.
const CLIPPED: f32 = 245.0;
/// A variance of colour this small is noise.
pub(super) const FAINT: f32 = 0.003;
/// How many neutral parts the usual lamp counts for.
const PRIOR: f32 = 2.0;
/// A picture whose chroma never passes this is grey.
const GREY_CHROMA: f32 = 2.5;
/// The colour of a dark part is mostly noise, so all get these shades more, and this share of the mean.
const ADDED_SHADES: f32 = 10.0;
const ADDED_SHARE: f32 = 0.15;
/// The least and the most that a camera multiplies colours by.
const SATURATIONS: [f32; 2] = [0.5, 1.8];
/// A colour may be off by this, and by this share of the spread of the object's colours. Between so
/// many times that, it comes to be discoloured.
const MIN_TOLERANCE: f32 = 0.08;
const SPREAD_TOLERANCE: f32 = 0.5;
const DISCOLOURED: [f32; 2] = [1.0, 2.0];
/// Where a part comes to have a hue, by its chroma and by its colour. The tint of a black and white
/// print, or of a shadow, is none.
const HUE_CHROMA: [f32; 2] = [4.0, 10.0];
const HUE_LENGTH: [f32; 2] = [0.03, 0.1];
/// The cosines between which two hues come to be the same.
const SAME_HUE_COSINE: [f32; 2] = [0.0, 0.7];

/// The map from a portrait's colours to the photo's, fitted on the parts that agree.
pub(super) struct Colours {
    /// For each part: its colour in the portrait and in the photo, and its say in the fit.
    parts: Vec<(Colour, Colour, f32)>,
    saturation: f32,
    shift: Colour,
    /// How far the portrait's colours are from their mean.
    spread: f32,
    /// The colour of the light.
    lamp: Colour,
    /// 1 if the colours are the same, or too faint to tell; about 0 by chance.
    pub(super) likeness: f32,
}

impl Colours {
    /// `None` if the portrait or the photo is grey.
    pub(super) fn fit(parts: &PartGrid, standings: &[Standing]) -> Option<Self> {
        let own = colour_reader(parts, |part| part.colour)?;
        let seen = colour_reader(parts, |part| part.seen_colour)?;
        let entry = |(part, standing): (&Part, &Standing)| {
            if !shows_colour(part) || !standing.is_within {
                return ([0.0; 2], [0.0; 2], 0.0);
            }
            let is_blank_in_both = (1.0 - standing.has_detail) * (1.0 - detail(part.seen_texture));
            let say = (standing.agrees * standing.has_detail)
                .max(f32::from(standing.is_surrounded) * is_blank_in_both);
            (own(part), seen(part), say * (1.0 - standing.glare))
        };
        let parts: Vec<_> = parts.list.iter().zip(standings).map(entry).collect();

        let total = parts.iter().map(|part| part.2).sum::<f32>() + 1e-3;
        let mean = |value: &dyn Fn(Colour, Colour) -> f32| {
            parts.iter().map(|&(own, seen, say)| say * value(own, seen)).sum::<f32>() / total
        };
        let own_mean: Colour = from_fn(|axis| mean(&|own, _| own[axis]));
        let seen_mean: Colour = from_fn(|axis| mean(&|_, seen| seen[axis]));
        let own_variance = (mean(&|own, _| dot(own, own)) - dot(own_mean, own_mean)).max(0.0);
        let seen_variance = (mean(&|_, seen| dot(seen, seen)) - dot(seen_mean, seen_mean)).max(0.0);
        let covariance = mean(&dot) - dot(own_mean, seen_mean);
        let saturation =
            ((covariance + FAINT) / (own_variance + FAINT)).clamp(SATURATIONS[0], SATURATIONS[1]);
        let shift: Colour = from_fn(|axis| seen_mean[axis] - saturation * own_mean[axis]);
        let lamp = lamp(&parts, shift);
        let correlation = (covariance + FAINT) / ((own_variance * seen_variance).sqrt() + FAINT);
        // A print in one ink has no colours to rise and fall together, but it has a hue.
        let unlit = |seen: Colour| from_fn(|axis| seen[axis] - lamp[axis]);
        let same_hues = (mean(&|own, seen| dot(own, unlit(seen))) + FAINT)
            / (mean(&|own, seen| length(own) * length(unlit(seen))) + FAINT);
        let likeness = correlation.midpoint(same_hues);
        Some(Self { saturation, shift, spread: own_variance.sqrt(), lamp, likeness, parts })
    }

    pub(super) fn judge(&self, parts: &PartGrid, standings: &mut [Standing]) {
        let tolerance = MIN_TOLERANCE + SPREAD_TOLERANCE * self.saturation * self.spread;
        for ((&(own, seen, say), part), standing) in
            self.parts.iter().zip(&parts.list).zip(standings)
        {
            let is_inner =
                f32::from(standing.is_surrounded && shows_colour(part)) * (1.0 - standing.glare);
            let miss: Colour =
                from_fn(|axis| seen[axis] - self.saturation * own[axis] - self.shift[axis]);
            standing.discoloured = say.max(is_inner) * ramp(length(miss) / tolerance, DISCOLOURED);
            // An object of one colour fits any other by some shift, but not by the lamp's.
            let unlit: Colour = from_fn(|axis| seen[axis] - self.lamp[axis]);
            let is_coloured = ramp(length([part.colour[1], part.colour[2]]), HUE_CHROMA);
            let both_have_a_hue = is_coloured * ramp(length(own).min(length(unlit)), HUE_LENGTH);
            let cosine = dot(own, unlit) / (length(own) * length(unlit) + 1e-6);
            standing.other_hue =
                say.max(is_inner) * both_have_a_hue * (1.0 - ramp(cosine, SAME_HUE_COSINE));
        }
    }
}

/// Whether the object has any colour in the portrait, or in the photo: `side` says which.
pub(super) fn has_colour(parts: &PartGrid, side: fn(&Part) -> [f32; 3]) -> bool {
    on_object(parts).map(side).any(|[_, cb, cr]| cb.abs().max(cr.abs()) > GREY_CHROMA)
}

/// What gives a part's colour on that `side`, unless it is grey.
pub(super) fn colour_reader(
    parts: &PartGrid,
    side: fn(&Part) -> [f32; 3],
) -> Option<impl Fn(&Part) -> Colour + use<>> {
    let shades: f32 = on_object(parts).map(|part| side(part)[0]).sum();
    let floor = ADDED_SHADES + ADDED_SHARE * shades / on_object(parts).count() as f32;
    has_colour(parts, side).then_some(move |part: &Part| log_ratios(side(part), floor))
}

fn on_object(parts: &PartGrid) -> impl Iterator<Item = &Part> {
    parts.list.iter().filter(|part| part.is_seen())
}

/// The shift nearest to `shift` that a usual lamp makes.
pub(super) fn usual_lamp(shift: Colour) -> Colour {
    from_fn(|axis| shift[axis].clamp(LAMPS[axis][0], LAMPS[axis][1]))
}

/// What the object's white, grey and black look like. If it has none, the usual lamp nearest to `shift`.
fn lamp(parts: &[(Colour, Colour, f32)], shift: Colour) -> Colour {
    let mut sum = usual_lamp(shift).map(|lamp| PRIOR * lamp);
    let mut total = PRIOR;
    for &(own, seen, say) in parts.iter().filter(|part| part.2 > 0.0) {
        let weight = say * (-dot(own, own) / (NEUTRAL * NEUTRAL)).exp();
        sum = from_fn(|axis| sum[axis] + weight * (seen[axis] - own[axis]));
        total += weight;
    }
    sum.map(|sum| sum / total)
}

pub(super) fn shows_colour(part: &Part) -> bool {
    part.is_seen() && !part.is_transparent && part.seen_colour[0] < CLIPPED
}

/// From JPEG's YCbCr.
pub(super) fn red_green_blue([luma, cb, cr]: [f32; 3]) -> [f32; 3] {
    [luma + 1.402 * cr, luma - 0.344 * cb - 0.714 * cr, luma + 1.772 * cb]
        .map(|shade| shade.clamp(0.0, 255.0))
}

/// Red against blue, and green against both.
fn log_ratios(colour: [f32; 3], floor: f32) -> Colour {
    let [red, green, blue] = red_green_blue(colour).map(|shade| shade + floor);
    [(red / blue).ln() / 2f32.sqrt(), (green * green / (red * blue)).ln() / 6f32.sqrt()]
}

pub(super) fn dot(a: Colour, b: Colour) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

pub(super) fn length(colour: Colour) -> f32 {
    dot(colour, colour).sqrt()
}

//! Highlights on a glossy object. They are brighter than any print could be, and hide what is under them.

use vote_core::quantile::median;

use super::part::PartGrid;
use super::standing::{Standing, ramp};

const WHITE: f32 = 255.0;
/// How many times brighter than white a highlight is. Uneven light alone can add a tenth.
const HIGHLIGHT: [f32; 2] = [1.1, 1.3];
/// A part shows how the object is lit if it agrees, in detail, this far.
const MIN_WITNESS: f32 = 0.5;
/// With less contrast than this in all, as a sum of squares, the slope is mostly noise.
const MIN_CONTRAST: f32 = 5000.0;

/// Finds the parts in or beside a highlight, and drops what differs there.
pub(super) fn judge(parts: &PartGrid, standings: &mut [Standing]) {
    let Some(gain) = gain(parts, standings) else { return };
    let as_in_portrait = |at: usize| parts.list[at].seen_colour[0] / gain;
    let witnesses = (0..standings.len()).filter(|&at| is_witness(&standings[at]));
    let mut veils: Vec<f32> =
        witnesses.map(|at| as_in_portrait(at) - parts.list[at].colour[0]).collect();
    let Some(veil) = median(&mut veils) else { return };
    for (at, standing) in standings.iter_mut().enumerate() {
        let brightest = parts.around(at).map(as_in_portrait).fold(0.0, f32::max);
        standing.glare = ramp((brightest - veil) / WHITE, HIGHLIGHT);
        standing.differs *= 1.0 - standing.glare;
    }
}

fn is_witness(standing: &Standing) -> bool {
    standing.agrees * standing.has_detail > MIN_WITNESS
}

/// Shades of the photo for each shade of the portrait. It is taken between nearby parts, so that
/// neither shading nor an even veil of light comes into it.
fn gain(parts: &PartGrid, standings: &[Standing]) -> Option<f32> {
    let (mut together, mut contrast) = (0.0, 0.0);
    for at in (0..standings.len()).filter(|&at| is_witness(&standings[at])) {
        let others = [[2, 0], [0, 2]].into_iter().filter_map(|step| parts.beside(at, step));
        for other in others.filter(|&other| is_witness(&standings[other])) {
            let (here, there) = (&parts.list[at], &parts.list[other]);
            let step = here.colour[0] - there.colour[0];
            together += step * (here.seen_colour[0] - there.seen_colour[0]);
            contrast += step * step;
        }
    }
    (contrast > MIN_CONTRAST && together > 0.0).then_some(together / contrast)
}

//! Measuring each part against the photo.
//!
//! The photo is rectified by the pose, and each part is sought a pixel around its place. One that is
//! found hands its shift on to its neighbours, so that agreement spreads over a bent note or a
//! bulging carton.

use std::array::from_fn;

use fearless_simd::{Simd, dispatch};
use vote_features::{Homography, Sighting};

use super::flow::{self, align_densely};
use super::gradients::GradientImage;
use super::part::{FOUND, Lead, Part, PartGrid, WINDOW};
use crate::portrait::{CELL, Portrait};
use crate::pyramid::Pyramids;

/// How far from its place a part can be found.
const MAX_SHIFT: i8 = 2 * flow::REACH as i8;
/// With fewer matched points, an object is not worth aligning densely.
const MIN_SIGHTINGS: usize = 4;
/// The rectified photo reaches this far beyond the portrait.
const MARGIN: usize = MAX_SHIFT as usize + 2;
/// A part that correlates better than this is sought no further.
const PLAINLY_FOUND: f32 = 0.85;
/// A part does not slide along an edge for less correlation than this.
const MIN_GAIN: f32 = 0.03;
/// How often the portrait is blurred for a photo of its own scale, and at most; and how often the
/// photo is for a format-1 portrait.
const BLURS_AT_UNIT_SCALE: f64 = 1.2;
const MAX_BLURS: usize = 6;
const COARSE_BLURS: usize = 2;

const STEPS: [[i8; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]];
const SIDES: [[isize; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
/// From a part's middle to those of its cells.
const CELL_MIDDLES: [[f64; 2]; 4] = [[-2.0, -2.0], [2.0, -2.0], [-2.0, 2.0], [2.0, 2.0]];
const NO_CHROMA: f32 = 128.0;

/// Compares `portrait` with what `photo` shows where `pose` puts its reference. Parts are also sought
/// where `sightings` of points put them.
pub(super) fn measure(
    portrait: &Portrait,
    pose: &Homography,
    sightings: &[Sighting],
    photo: &Pyramids,
) -> Option<PartGrid> {
    let mut parts = PartGrid::lay_out(portrait, pose, &photo.gray)?;
    let leads = (sightings.len() >= MIN_SIGHTINGS).then(|| shifts_of(sightings, pose, &parts));
    dispatch!(vote_core::simd::level(), simd => measure_all(simd, &mut parts, portrait, leads, photo));
    Some(parts)
}

/// The parts that `sightings` put beyond the reach of a first search.
fn shifts_of(sightings: &[Sighting], pose: &Homography, parts: &PartGrid) -> Vec<Lead> {
    let lead = |sighting: &Sighting| {
        let expected = pose.apply(sighting.from);
        let [from, to] = [expected, sighting.to].map(|at| parts.in_portrait(at));
        let shift: [i8; 2] = from_fn(|axis| (to[axis] - from[axis]).round() as i8);
        let reach = shift[0].saturating_abs().max(shift[1].saturating_abs());
        Some((parts.at(expected)?, shift)).filter(|_| (2..=MAX_SHIFT).contains(&reach))
    };
    sightings.iter().filter_map(lead).collect()
}

#[inline(always)]
fn measure_all<S: Simd>(
    simd: S,
    parts: &mut PartGrid,
    portrait: &Portrait,
    leads: Option<Vec<Lead>>,
    photo: &Pyramids,
) {
    let [width, height] = portrait.grid().map(|cells| cells * CELL);
    let seen_width = width + 2 * MARGIN;
    let scale = parts.scale();
    let with_margin =
        Homography::similarity([MARGIN as f64; 2], [0.0; 2], 1.0, 0.0).then(&parts.to_photo);
    let seen_shades =
        photo.gray.level(scale).rectify(&with_margin, seen_width, height + 2 * MARGIN);
    let own_shades = shades_on_backdrop(portrait, &seen_shades);
    // Whichever has more detail than the other can show is blurred to match.
    let own_blurs = ((BLURS_AT_UNIT_SCALE / (scale * scale)) as usize).clamp(1, MAX_BLURS);
    let own = GradientImage::of(simd, &own_shades, width, own_blurs);
    let seen_blurs = if portrait.is_coarse() { COARSE_BLURS } else { 1 };
    let seen = GradientImage::of(simd, &seen_shades, seen_width, seen_blurs);

    let mut all_leads = Vec::new();
    if let Some(leads) = leads {
        let flow = align_densely(simd, parts, [&own_shades, &seen_shades], width, MARGIN);
        all_leads = [leads, flow].concat();
    }
    seek(simd, parts, &all_leads, &own, &seen);

    let mut chroma_places = Vec::with_capacity(4 * parts.list.len());
    for at in 0..parts.list.len() {
        let (corner, center, columns) = (parts.corner(at), parts.center(at), parts.columns);
        let part = &mut parts.list[at];
        if !part.is_compared {
            continue;
        }
        // Where a part is not found, its best shift is mere luck.
        let shift = if part.correlation >= FOUND { part.shift } else { [0; 2] };
        let place = |offset: [f64; 2]| {
            parts
                .to_photo
                .apply(from_fn(|axis| center[axis] + f64::from(shift[axis]) + offset[axis]))
        };
        part.texture = own.energy(corner);
        part.isotropy = own.isotropy(simd, corner);
        part.seen_at = place([0.0; 2]);
        part.seen_texture = seen.energy(shifted(corner, shift));
        let first_cell = at + at / columns;
        let cells =
            [0, 1, columns + 1, columns + 2].map(|step| &portrait.cells()[first_cell + step]);
        part.is_transparent = cells.iter().any(|cell| cell.transparent != 0);
        let own_chroma = |plane: usize| {
            cells.iter().map(|cell| f32::from(cell.chroma[plane])).sum::<f32>() / 4.0 - NO_CHROMA
        };
        part.colour = [window_mean(&own_shades, width, corner), own_chroma(0), own_chroma(1)];
        part.seen_colour[0] = window_mean(&seen_shades, seen_width, shifted(corner, shift));
        chroma_places.extend(CELL_MIDDLES.map(place));
    }
    for (channel, plane) in (1..).zip(photo.chroma.iter().flatten()) {
        let samples = plane.level(CELL as f64 * scale).sample(&chroma_places);
        let compared = parts.list.iter_mut().filter(|part| part.is_compared);
        for (part, samples) in compared.zip(samples.chunks(4)) {
            part.seen_colour[channel] = samples.iter().sum::<f32>() / 4.0 - NO_CHROMA;
        }
    }
}

/// Finds each part's best correlation, and its shift.
#[inline(always)]
fn seek<S: Simd>(
    simd: S,
    parts: &mut PartGrid,
    leads: &[Lead],
    own: &GradientImage,
    seen: &GradientImage,
) {
    let mut queue: Vec<Lead> = (0..parts.list.len()).map(|at| (at, [0; 2])).collect();
    queue.extend(leads);
    let mut last_sought = vec![[i8::MAX; 2]; parts.list.len()];
    let mut next = 0;
    while let Some(&(at, around)) = queue.get(next) {
        next += 1;
        let (corner, part) = (parts.corner(at), &mut parts.list[at]);
        let is_first = next <= last_sought.len();
        let has_new_lead = || part.correlation < FOUND && last_sought[at] != around;
        if !(part.is_compared && part.is_in_view && (is_first || has_new_lead())) {
            continue;
        }
        last_sought[at] = around;
        let around = around.map(|along| along.clamp(1 - MAX_SHIFT, MAX_SHIFT - 1));
        let mut consider = |correlation: f32, step: [i8; 2]| {
            if part.correlation <= PLAINLY_FOUND && correlation > part.correlation + MIN_GAIN {
                (part.correlation, part.shift) =
                    (correlation, from_fn(|axis| around[axis] + step[axis]));
            }
        };
        let [in_place] = own.correlations(simd, corner, seen, shifted(corner, around), [[0, 0]]);
        consider(in_place, [0, 0]);
        if in_place <= PLAINLY_FOUND {
            let nearby = own.correlations(simd, corner, seen, shifted(corner, around), STEPS);
            nearby
                .into_iter()
                .zip(STEPS)
                .for_each(|(correlation, step)| consider(correlation, step));
        }
        let Part { correlation, shift, .. } = *part;
        if correlation >= FOUND && shift != [0; 2] {
            let neighbours = SIDES.into_iter().filter_map(|step| parts.beside(at, step));
            queue.extend(neighbours.map(|neighbour| (neighbour, shift)));
        }
    }
}

/// From a part's corner in the portrait to that in the rectified photo.
#[inline]
fn shifted(corner: [usize; 2], shift: [i8; 2]) -> [usize; 2] {
    from_fn(|axis| (corner[axis] + MARGIN).wrapping_add_signed(shift[axis].into()))
}

#[inline(always)]
fn window_mean(shades: &[f32], width: usize, [x, y]: [usize; 2]) -> f32 {
    let mut sums = [0.0; WINDOW];
    for row in y..y + WINDOW {
        sums.iter_mut()
            .zip(&shades[row * width + x..][..WINDOW])
            .for_each(|(sum, shade)| *sum += shade);
    }
    sums.iter().sum::<f32>() / (WINDOW * WINDOW) as f32
}

/// The portrait's shades, row after row. Where it is transparent it gets the shade that stands to
/// the object as the photo's does there.
fn shades_on_backdrop(portrait: &Portrait, seen: &[f32]) -> Vec<f32> {
    let [columns, rows] = portrait.grid();
    let width = columns * CELL;
    let mut shades = vec![0.0; width * rows * CELL];
    for (at, cell) in portrait.cells().iter().enumerate() {
        for (row, own) in cell.shades().chunks(CELL).enumerate() {
            shades[(at / columns * CELL + row) * width + at % columns * CELL..][..CELL]
                .copy_from_slice(own);
        }
    }
    if portrait.cells().iter().all(|cell| cell.transparent == 0) {
        return shades;
    }
    let is_clear = |at: usize| {
        let (x, y) = (at % width, at / width);
        portrait.cells()[y / CELL * columns + x / CELL].is_clear(x % CELL, y % CELL)
    };
    let mean = |clear: bool, shade: &dyn Fn(usize) -> f32| {
        let chosen = || (0..shades.len()).filter(|&at| is_clear(at) == clear);
        chosen().map(shade).sum::<f32>() / chosen().count().max(1) as f32
    };
    let seen_shade =
        |at: usize| seen[(at / width + MARGIN) * (width + 2 * MARGIN) + at % width + MARGIN];
    let backdrop =
        mean(false, &|at| shades[at]) + mean(true, &seen_shade) - mean(false, &seen_shade);
    (0..shades.len()).filter(|&at| is_clear(at)).for_each(|at| shades[at] = backdrop);
    shades
}

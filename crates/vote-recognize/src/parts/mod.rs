//! Comparing a portrait with a photo, part by part.
//!
//! A part is a window of two by two cells, and one starts at each cell. The photo is rectified by the
//! pose, and each part is sought a pixel around its place. One that is found hands its shift on to
//! its neighbours, so that agreement spreads over a bent note or a bulging carton.

mod agreement;
mod colour;
mod glare;
mod gradients;

use std::array::from_fn;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::portrait::{CELL, Portrait};
use crate::pyramid::Pyramids;
use crate::{Homography, Point};
pub(crate) use agreement::{Agreement, ramp};
use gradients::Gradients;

/// The side of a part, in pixels of the portrait.
const WINDOW: usize = 2 * CELL;
/// How far from its place a part can be found.
const MAX_SHIFT: i8 = 6;
/// The rectified photo reaches this far beyond the portrait.
const MARGIN: usize = MAX_SHIFT as usize + 2;
/// A part that correlates this well is found.
pub(crate) const FOUND: f32 = 0.6;
/// One that correlates better than this is sought no further.
const PLAINLY_FOUND: f32 = 0.85;
const STEPS: [[i8; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]];

/// How one part of an object compares with the photo.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Part {
    /// Whether it is of the object, and not of a margin or a background.
    pub(crate) is_object: bool,
    /// Whether it is compared at all. A background is, since it was only inferred to be one.
    is_compared: bool,
    pub(crate) is_in_view: bool,
    /// Whether any of it shows what is behind the object.
    is_transparent: bool,
    /// How much there is to see in it, from 0 to 1: in the portrait, and in the photo.
    pub(crate) texture: f32,
    pub(crate) seen_texture: f32,
    /// See [`Gradients::isotropy`]. A straight edge agrees with many things.
    pub(crate) isotropy: f32,
    pub(crate) correlation: f32,
    /// From its place under the pose to where it correlates best, in pixels of the portrait.
    pub(crate) shift: [i8; 2],
    /// Its brightness, Cb and Cr: in the portrait, and in the photo.
    pub(crate) colour: [f32; 3],
    pub(crate) seen_colour: [f32; 3],
    /// Where in the photo it was sought last.
    pub(crate) seen_at: Point,
}

/// The parts of an object under one pose.
#[derive(Debug, Clone)]
pub(crate) struct Parts {
    pub(crate) columns: usize,
    /// Row after row.
    pub(crate) list: Vec<Part>,
    /// From pixels of the portrait to those of the photo, and back.
    pub(crate) to_photo: Homography,
    from_photo: Homography,
}

impl Parts {
    /// Compares `portrait` with what `photo` shows where `pose` puts its reference.
    pub(crate) fn compare(
        portrait: &Portrait,
        pose: &Homography,
        photo: &Pyramids,
    ) -> Option<Self> {
        let to_photo = portrait.onto_reference().then(pose);
        let [columns, rows] = portrait.grid().map(|cells| cells - 1);
        let mut parts = Self {
            columns,
            list: vec![Part::default(); columns * rows],
            to_photo,
            from_photo: to_photo.inverse()?,
        };
        let outline = portrait.outline().mapped(&portrait.onto_reference().inverse()?);
        for at in 0..parts.list.len() {
            let center = parts.center(at);
            let part = &mut parts.list[at];
            part.is_object = outline.contains(center);
            part.is_compared = part.is_object || portrait.has_background();
            part.seen_at = to_photo.apply(center);
            part.is_in_view = photo.gray.shows(part.seen_at);
        }
        dispatch!(vote_core::simd::level(), simd => measure(simd, &mut parts, portrait, photo));
        Some(parts)
    }

    /// The middle of part number `at`, in pixels of the portrait.
    pub(crate) fn center(&self, at: usize) -> Point {
        self.corner(at).map(|start| (start + CELL) as f64 - 0.5)
    }

    /// The part that lies nearest to a place in the photo, if one is near.
    pub(crate) fn at(&self, place: Point) -> Option<usize> {
        let [column, row] = self.from_photo.apply(place).map(|at| (at + 0.5) / CELL as f64 - 0.5);
        let is_inside = (0.0..self.columns as f64).contains(&column)
            && (0.0..self.rows() as f64).contains(&row);
        is_inside.then(|| row as usize * self.columns + column as usize)
    }

    /// A part's eight neighbours and itself, as far as they exist.
    pub(crate) fn around(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let (columns, column, row) = (self.columns, at % self.columns, at / self.columns);
        let across = column.saturating_sub(1)..(column + 2).min(columns);
        let down = row.saturating_sub(1)..(row + 2).min(self.rows());
        down.flat_map(move |row| across.clone().map(move |column| row * columns + column))
    }

    pub(crate) fn rows(&self) -> usize {
        self.list.len() / self.columns
    }

    /// The part that is this many columns and rows from part number `at`.
    #[inline]
    pub(crate) fn beside(&self, at: usize, [across, down]: [isize; 2]) -> Option<usize> {
        let column = (at % self.columns)
            .checked_add_signed(across)
            .filter(|&column| column < self.columns)?;
        let other = (at / self.columns).checked_add_signed(down)? * self.columns + column;
        (other < self.list.len()).then_some(other)
    }

    /// Pixels of the photo for each pixel of the portrait, about the parts in view.
    pub(crate) fn scale(&self) -> f64 {
        let in_view = || (0..self.list.len()).filter(|&at| self.list[at].is_in_view);
        let count = in_view().count().max(1) as f64;
        let middle =
            [0, 1].map(|axis| in_view().map(|at| self.center(at)[axis]).sum::<f64>() / count);
        let [[a, b], [c, d]] = self.to_photo.jacobian(middle);
        (a * d - b * c).abs().sqrt()
    }

    #[inline(always)]
    fn corner(&self, at: usize) -> [usize; 2] {
        [at % self.columns * CELL, at / self.columns * CELL]
    }
}

#[simd]
fn measure<S: Simd>(simd: S, parts: &mut Parts, portrait: &Portrait, photo: &Pyramids) {
    let [width, height] = portrait.grid().map(|cells| cells * CELL);
    let seen_width = width + 2 * MARGIN;
    let scale = parts.scale();
    let with_margin =
        Homography::similarity([MARGIN as f64; 2], [0.0; 2], 1.0, 0.0).then(&parts.to_photo);
    let seen_shades =
        photo.gray.level(scale).rectify(&with_margin, seen_width, height + 2 * MARGIN);
    let own_shades = shades_on_backdrop(portrait, &seen_shades);
    // Whichever has more detail than the other can show is blurred to match.
    let own_blurs = ((1.2 / (scale * scale)) as usize).clamp(1, 6);
    let own = Gradients::of(simd, &own_shades, width, own_blurs);
    let seen =
        Gradients::of(simd, &seen_shades, seen_width, if portrait.is_coarse() { 2 } else { 1 });

    let shifted = |corner: [usize; 2], shift: [i8; 2]| {
        from_fn(|axis| (corner[axis] + MARGIN).wrapping_add_signed(shift[axis].into()))
    };
    // Each part to seek, and the shift to seek it around.
    let mut queue: Vec<(usize, [i8; 2])> = (0..parts.list.len()).map(|at| (at, [0; 2])).collect();
    let mut last_sought = vec![[i8::MAX; 2]; parts.list.len()];
    let mut next = 0;
    while let Some(&(at, around)) = queue.get(next) {
        next += 1;
        let (corner, part) = (parts.corner(at), &mut parts.list[at]);
        let is_first = next <= last_sought.len();
        let is_open = is_first || part.correlation < FOUND && last_sought[at] != around;
        if !(part.is_compared && part.is_in_view && is_open) {
            continue;
        }
        last_sought[at] = around;
        let around = around.map(|along| along.clamp(1 - MAX_SHIFT, MAX_SHIFT - 1));
        let mut consider = |correlation: f32, step: [i8; 2]| {
            // A part does not slide along an edge for a trifle.
            if part.correlation <= PLAINLY_FOUND && correlation > part.correlation + 0.03 {
                (part.correlation, part.shift) =
                    (correlation, from_fn(|axis| around[axis] + step[axis]));
            }
        };
        let [in_place] = own.correlations(simd, corner, &seen, shifted(corner, around), [[0, 0]]);
        consider(in_place, [0, 0]);
        if in_place <= PLAINLY_FOUND {
            let nearby = own.correlations(simd, corner, &seen, shifted(corner, around), STEPS);
            nearby
                .into_iter()
                .zip(STEPS)
                .for_each(|(correlation, step)| consider(correlation, step));
        }
        let Part { correlation, shift, .. } = *part;
        if correlation >= FOUND && shift != [0; 2] {
            let neighbours = [[1, 0], [-1, 0], [0, 1], [0, -1]]
                .into_iter()
                .filter_map(|step| parts.beside(at, step));
            queue.extend(neighbours.map(|neighbour| (neighbour, shift)));
        }
    }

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
            cells.iter().map(|cell| f32::from(cell.chroma[plane])).sum::<f32>() / 4.0 - 128.0
        };
        part.colour = [window_mean(&own_shades, width, corner), own_chroma(0), own_chroma(1)];
        part.seen_colour[0] = window_mean(&seen_shades, seen_width, shifted(corner, shift));
        chroma_places.extend([[-2.0, -2.0], [2.0, -2.0], [-2.0, 2.0], [2.0, 2.0]].map(place));
    }
    for (channel, plane) in (1..).zip(photo.chroma.iter().flatten()) {
        let samples = plane.level(CELL as f64 * scale).sample(&chroma_places);
        let compared = parts.list.iter_mut().filter(|part| part.is_compared);
        for (part, samples) in compared.zip(samples.chunks(4)) {
            part.seen_colour[channel] = samples.iter().sum::<f32>() / 4.0 - 128.0;
        }
    }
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
        portrait.cells()[y / CELL * columns + x / CELL].transparent >> (y % CELL * CELL + x % CELL)
            & 1
            == 1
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

//! Dense alignment at half size. A bent or solid object is off its pose by more than a part can be
//! sought, and large windows show roughly by how much.

use fearless_simd::Simd;

use super::gradients::GradientImage;
use super::part::{Lead, PartGrid};
use crate::portrait::CELL;

/// Each window is sought this far, in pixels at half size: in blocks of three by three shifts.
pub(super) const REACH: usize = 4;
const SHIFTS: usize = 2 * REACH + 1;
const NINE_STEPS: [[i8; 2]; 9] =
    [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];
/// A window starts at every other part.
const PARTS_A_WINDOW: usize = 2;
/// The correlation that a shift must gain, for each pixel of its length.
const STIFFNESS: f32 = 0.01;
/// A window that correlates this well leads its parts.
const LEADING: f32 = 0.4;

/// The correlation of a window at each shift, row after row.
type Correlations = [f32; SHIFTS * SHIFTS];

/// From the portrait's shades, in rows of `width`, to the photo's, which have a `margin` all round. It
/// gives the `parts` their coarse correlations, and returns where to seek them.
#[inline(always)]
pub(super) fn align_densely<S: Simd>(
    simd: S,
    parts: &mut PartGrid,
    [own, seen]: [&[f32]; 2],
    width: usize,
    margin: usize,
) -> Vec<Lead> {
    let [columns, rows] = [parts.columns, parts.rows()].map(|parts| (parts - 1) / PARTS_A_WINDOW);
    if columns * rows == 0 {
        return Vec::new();
    }
    let own = GradientImage::of(simd, &halved(own, width), width / 2, 0);
    let seen = GradientImage::of(simd, &halved(seen, width + 2 * margin), width / 2 + margin, 0);
    let corner = |window: usize| [window % columns * CELL, window / columns * CELL];
    let part_columns = parts.columns;
    let middle_part = |window: usize| {
        let [column, row] = [window % columns, window / columns].map(|at| PARTS_A_WINDOW * at + 1);
        row * part_columns + column
    };
    let is_sought: Vec<bool> =
        (0..columns * rows).map(|window| parts.list[middle_part(window)].is_seen()).collect();

    let mut all = vec![[0.0; SHIFTS * SHIFTS]; columns * rows];
    for (window, correlations) in all.iter_mut().enumerate() {
        if !is_sought[window] {
            continue;
        }
        let [x, y] = corner(window);
        for block in 0..(SHIFTS / 3).pow(2) {
            let [across, down] = [3 * (block % 3) + 1, 3 * (block / 3) + 1];
            let theirs = [x + margin / 2 + across - REACH, y + margin / 2 + down - REACH];
            let nine = own.correlations(simd, [x, y], &seen, theirs, NINE_STEPS);
            for (row, three) in (down - 1..).zip(nine.chunks(3)) {
                correlations[row * SHIFTS + across - 1..][..3].copy_from_slice(three);
            }
        }
    }

    let mut leads = Vec::new();
    for window in (0..all.len()).filter(|&window| is_sought[window]) {
        let best = best_shift(&all, columns, window);
        let (correlation, energy) = (all[window][best], own.energy(corner(window)));
        let part = &mut parts.list[middle_part(window)];
        (part.coarse_correlation, part.coarse_texture) = (correlation, energy);
        let shift = [best % SHIFTS, best / SHIFTS].map(|at| 2 * (at as i8 - REACH as i8));
        if correlation > LEADING && shift != [0; 2] {
            let led = [[0, 0], [1, 0], [0, 1], [1, 1]]
                .map(|step| parts.beside(middle_part(window), step));
            leads.extend(led.into_iter().flatten().map(|part| (part, shift)));
        }
    }
    leads
}

/// The best for `window` and its neighbours together, itself counted twice. Alone, it would find something by chance.
#[inline(always)]
fn best_shift(all: &[Correlations], columns: usize, window: usize) -> usize {
    let (column, row) = (window % columns, window / columns);
    let (mut sums, mut count) = (all[window], 1.0);
    for row in row.saturating_sub(1)..(row + 2).min(all.len() / columns) {
        for column in column.saturating_sub(1)..(column + 2).min(columns) {
            sums.iter_mut().zip(&all[row * columns + column]).for_each(|(sum, more)| *sum += more);
            count += 1.0;
        }
    }
    let (mut best, mut most) = (0, f32::MIN);
    for (shift, sum) in sums.into_iter().enumerate() {
        let length = (shift % SHIFTS).abs_diff(REACH) + (shift / SHIFTS).abs_diff(REACH);
        let merit = sum - STIFFNESS * count * length as f32;
        if merit > most {
            (best, most) = (shift, merit);
        }
    }
    best
}

/// The mean of each four `shades`.
#[inline(always)]
fn halved(shades: &[f32], width: usize) -> Vec<f32> {
    let mut means = Vec::with_capacity(shades.len() / 4);
    for rows in shades.chunks_exact(2 * width) {
        let (upper, lower) = rows.split_at(width);
        let pairs = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
        means.extend(pairs.map(|([a, b], [c, d])| (a + b + c + d) / 4.0));
    }
    means
}

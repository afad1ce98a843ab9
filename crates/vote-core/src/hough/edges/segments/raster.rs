//! Edges by the pixel that they lie in, so that a line can be walked along.

use std::ops::Range;

use crate::hough::Tokens;
use crate::hough::averages::thinned;
use crate::kd_tree::Bounds;
use crate::linear::{minus, plus_scaled};
use crate::quantile::median;

/// In cells. Coordinates are kept positive, and within what single precision holds to a 64th of one.
const SPAN: f64 = (1 << 18) as f64;
/// In cells: no walk goes this far past the last edge.
const MARGIN: f64 = 64.0;
/// The table wraps around where edges are sparser than one in so many cells.
const CELLS_AN_EDGE: usize = 32;
/// More than a walk looks across, so that it meets no cell twice.
const MIN_CELLS: usize = 256;
/// So many edges tell where the middle of them all is.
const SAMPLE: usize = 63;

/// How far an edge has come in the search.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum State {
    Fresh,
    /// A walk passed over it, and found too little. Another from here would find the same.
    Tried,
    InPiece,
    Claimed,
}

/// An edge, in cells.
#[derive(Clone, Copy)]
pub(super) struct Dot {
    pub(super) at: [f32; 2],
    pub(super) normal: [f32; 2],
    /// The number of the next one in its cell, or 0.
    pub(super) next: u32,
    pub(super) state: State,
}

pub(super) struct Raster {
    /// The first is a blank, so that 0 can stand for none.
    pub(super) dots: Vec<Dot>,
    /// Their positions in the input.
    pub(super) positions: Vec<usize>,
    /// The number of the first dot of each cell. Their count is a power of two.
    firsts: Vec<u32>,
    stride: i32,
    corner: [f64; 2],
    pub(super) cell: f64,
}

impl Raster {
    /// Of the `tokens` at `positions` that have a direction, in cells of this width.
    pub(super) fn of(tokens: &Tokens<2>, positions: Range<usize>, cell: f64) -> Self {
        let list = &tokens.list[positions.clone()];
        let sample = thinned(list, SAMPLE).filter(|token| token.direction().is_some());
        let middle = [0, 1].map(|axis| {
            median(&mut sample.clone().map(|token| token.at[axis]).collect::<Vec<_>>())
                .unwrap_or(0.0)
        });
        let is_in_span = |at: [f64; 2]| {
            let [x, y] = minus(at, middle).map(|offset| offset.abs() < SPAN / 2.0 * cell);
            x & y
        };
        let Bounds { low, high } = Bounds::of(
            list.iter().map(|token| token.at).filter(|&at| is_in_span(at)).chain([middle]),
        );
        // A picture's edges lie in the middles of its columns or rows, and those become ours.
        let corner = low.map(|low| ((low / cell).floor() - MARGIN - 0.5) * cell);
        let [width, height] = minus(high, low).map(|side| (side / cell) as usize + 3);
        let cells = width.saturating_mul(height).min(CELLS_AN_EDGE * positions.len());
        let none = Dot { at: [0.0; 2], normal: [0.0; 2], next: 0, state: State::Claimed };
        let mut raster = Self {
            dots: Vec::with_capacity(positions.len() + 1),
            positions: Vec::with_capacity(positions.len() + 1),
            firsts: vec![0; cells.max(MIN_CELLS).next_power_of_two()],
            // Odd, so that a column does not wrap onto itself.
            stride: width as i32 | 1,
            corner,
            cell,
        };
        raster.dots.push(none);
        raster.positions.push(0);
        let per_cell = cell.recip();
        for (position, token) in positions.zip(list) {
            let Some(normal) = token.direction().filter(|_| is_in_span(token.at)) else { continue };
            let at = minus(token.at, corner).map(|offset| (offset * per_cell) as f32);
            let slot = raster.slot(at.map(|at| at as i32));
            let next = std::mem::replace(&mut raster.firsts[slot], raster.dots.len() as u32);
            let normal = normal.map(|part| part as f32);
            raster.dots.push(Dot { at, normal, next, state: State::Fresh });
            raster.positions.push(position);
        }
        raster
    }

    #[inline(always)]
    fn slot(&self, [x, y]: [i32; 2]) -> usize {
        y.wrapping_mul(self.stride).wrapping_add(x) as usize & (self.firsts.len() - 1)
    }

    /// Visits the dots of two `cells` with their numbers, and perhaps others.
    #[inline(always)]
    pub(super) fn visit(&self, cells: [[i32; 2]; 2], mut visit: impl FnMut(u32, &Dot)) {
        let [a, b] = cells.map(|cell| self.firsts[self.slot(cell)]);
        // Mostly one cell has a dot, but which is too hard to predict to branch on.
        let (mut number, mut waiting) = (a.max(b), a.min(b));
        while number != 0 {
            let dot = &self.dots[number as usize];
            visit(number, dot);
            number = if dot.next != 0 { dot.next } else { std::mem::take(&mut waiting) };
        }
    }

    pub(super) fn mark(&mut self, numbers: &[u32], state: State) {
        numbers.iter().for_each(|&number| self.dots[number as usize].state = state);
    }

    /// A place in cells, in the coordinates of the input.
    pub(super) fn to_input(&self, at: [f64; 2]) -> [f64; 2] {
        plus_scaled(self.corner, at, self.cell)
    }
}

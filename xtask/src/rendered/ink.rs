//! Drawing with a round pen, and writing in a made-up alphabet.

use std::f32::consts::TAU;

use vote_core::{Picture, Stream};

use super::camera::painted;

type Point = [f32; 2];

/// The strokes that letters are made of, in heights of a small letter, from the left of its base line.
const STROKES: [&[Point]; 9] = [
    &[[0.0, 0.0], [0.0, -1.0]],
    &[[0.0, 0.0], [0.0, -1.45]],
    &[[0.6, 0.4], [0.6, -1.0]],
    &[[0.0, -0.7], [0.2, -1.0], [0.5, -1.0], [0.6, -0.7], [0.6, 0.0]],
    &[[0.6, -0.9], [0.3, -1.0], [0.0, -0.7], [0.0, -0.3], [0.3, 0.0], [0.6, -0.1]],
    &[[0.0, -0.9], [0.3, -1.0], [0.6, -0.7], [0.6, -0.3], [0.3, 0.0], [0.0, -0.1]],
    &[[0.0, -0.5], [0.6, -0.5]],
    &[[0.0, -1.0], [0.3, 0.0], [0.6, -1.0]],
    &[[0.0, -1.0], [0.0, -0.3], [0.2, 0.0], [0.6, -0.2]],
];
/// From one letter to the next.
const ADVANCE: f32 = 0.95;

/// How much ink each pixel of a sheet has, from 0 to 1.
#[derive(Clone)]
pub(super) struct Ink {
    size: [usize; 2],
    cover: Vec<f32>,
}

impl Ink {
    pub(super) fn new(size: [usize; 2]) -> Self {
        Self { size, cover: vec![0.0; size[0] * size[1]] }
    }

    pub(super) fn line(&mut self, from: Point, to: Point, radius: f32) {
        let [columns, rows] = [0, 1].map(|axis| {
            let (low, high) = (from[axis].min(to[axis]), from[axis].max(to[axis]));
            (low - radius - 1.0) as usize..((high + radius + 2.0) as usize).min(self.size[axis])
        });
        let [across, down] = [to[0] - from[0], to[1] - from[1]];
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let [u, v] = [x as f32 - from[0], y as f32 - from[1]];
            let along =
                ((u * across + v * down) / (across * across + down * down + 1e-6)).clamp(0.0, 1.0);
            let distance = (u - along * across).hypot(v - along * down);
            let cover = &mut self.cover[y * self.size[0] + x];
            *cover = cover.max((radius + 0.5 - distance).min(1.0));
        }
    }

    pub(super) fn ring(&mut self, [x, y]: Point, radius: f32) {
        const SIDES: u8 = 20;
        let corner = |step: u8| {
            let (sin, cos) = (TAU * f32::from(step) / f32::from(SIDES)).sin_cos();
            [x + radius * cos, y + radius * sin]
        };
        (0..SIDES).for_each(|step| self.line(corner(step), corner(step + 1), 0.7));
    }

    /// Letter number `letter`, whose small body is `height` high.
    pub(super) fn letter(&mut self, letter: usize, [x, y]: Point, height: f32) {
        let strokes = [letter % STROKES.len(), (letter / 3 + 3) % STROKES.len()];
        for ends in strokes.into_iter().flat_map(|stroke| STROKES[stroke].windows(2)) {
            let [from, to] = [ends[0], ends[1]].map(|[u, v]| [x + height * u, y + height * v]);
            self.line(from, to, 0.08 * height);
        }
    }

    /// Random words from `start`, for at most `length` pixels.
    pub(super) fn words(&mut self, start: Point, length: f32, height: f32, stream: &mut Stream) {
        let mut room = (length / (ADVANCE * height)) as usize;
        let mut x = start[0];
        while room > 1 {
            let letters = (2 + stream.below(7)).min(room);
            for _ in 0..letters {
                // Some letters are far commoner than others.
                self.letter(
                    [26; 3].map(|letters| stream.below(letters)).into_iter().min().unwrap_or(0),
                    [x, start[1]],
                    height,
                );
                x += ADVANCE * height;
            }
            x += ADVANCE * height;
            room = room.saturating_sub(letters + 1);
        }
    }

    /// The sheet in the colour `ink`, on `paper` of a colour at each column and row.
    pub(super) fn printed(
        &self,
        ink: [f32; 3],
        paper: impl Fn(usize, usize) -> [f32; 3],
    ) -> Picture {
        painted(self.size, |x, y| {
            let (cover, paper) = (self.cover[y * self.size[0] + x], paper(x, y));
            std::array::from_fn(|channel| paper[channel] + cover * (ink[channel] - paper[channel]))
        })
    }
}

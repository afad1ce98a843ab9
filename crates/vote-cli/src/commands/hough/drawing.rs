//! The shapes over their input, and the accumulator as a picture.

use anyhow::Result;
use vote_jobs::Rows;
use vote_jobs::picture::Picture;
use vote_jobs::shapes::{Dense, Found, Input};

use super::kinds::Shown;
use crate::canvas::{self, Canvas, Color};
use crate::scatter::{PANEL, View, heat};

/// Among more shapes than this, what matters is which were missed, so lines are thin and all stand out.
const CROWD: usize = 50;

pub(super) fn shapes<S: Shown<N>, const N: usize>(
    input: &Input<S, N>,
    found: &[Found<S>],
) -> Result<Canvas> {
    let points: Vec<[f64; N]> = input.tokens().list.iter().map(|token| token.at).collect();
    let (mut canvas, view) = match input.picture() {
        Some(picture) => (Canvas::over(picture)?, None),
        None => {
            let mut colors = vec![[90; 3]; points.len()];
            for (number, found) in found.iter().enumerate() {
                found.inliers.iter().for_each(|&token| colors[token] = canvas::color(number));
            }
            let mut canvas = Canvas::blank(PANEL, PANEL);
            let view = View::of(Rows::from(&points));
            view.draw(&mut canvas, 0, Rows::from(&points), |point| colors[point]);
            (canvas, Some(view))
        }
    };
    let place =
        |point: &[f64; N]| view.as_ref().map_or([point[0], point[1]], |view| view.place(point, 0));
    let crowded = input.picture().filter(|_| found.len() > CROWD);
    for (number, found) in found.iter().enumerate() {
        let outline = found.shape.outline(found.inliers.iter().map(|&token| points[token]));
        let outline: Vec<_> = outline.iter().map(place).collect();
        match crowded.zip(outline.first()) {
            Some((picture, &at)) => canvas.line(&outline, 0.8, contrasting(picture, at)),
            None => canvas.line(&outline, 1.5, canvas::color(number)),
        }
    }
    Ok(canvas)
}

/// Blue or yellow, whichever stands out from `picture` at a place.
fn contrasting(picture: &Picture, [x, y]: [f64; 2]) -> Color {
    let [red, green, _] = picture.rgb_at(x as f32, y as f32);
    if red + green > 200.0 { [0, 70, 255] } else { [255, 230, 0] }
}

/// Brighter cells have more votes. The first axis runs rightwards, and the second down unless `y_up`.
pub(super) fn accumulator(votes: &Dense<2>, y_up: bool) -> Canvas {
    let [columns, rows] = votes.shape();
    let most = votes.totals().iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let mut canvas = Canvas::blank(2 * columns as u32, 2 * rows as u32);
    for (cell, &total) in votes.totals().iter().enumerate().filter(|&(_, &total)| total > 0.0) {
        let (x, y) = (cell / rows, if y_up { rows - 1 - cell % rows } else { cell % rows });
        canvas.dot([x, y].map(|at| 2.0 * at as f64), 2, heat(f64::from(total / most).sqrt()));
    }
    canvas
}

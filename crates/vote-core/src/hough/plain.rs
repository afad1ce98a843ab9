use std::f64::consts::TAU;

use super::Tokens;
use super::pyramid::Levels;
use crate::ParamError;
use crate::accumulator::{Accumulator, Axis, Dense};
use crate::linear::length;

/// In degrees: how far a line may be from the normal of a token that votes for it.
const SPREAD: f64 = 5.0;

/// The chapter's transform: each token adds its weight to every cell of line space whose line
/// passes through it. A token with a normal votes only within 5 degrees of that.
///
/// The axes are theta, from 0 to 2 pi, and r, from 0 to the furthest token, for the line
/// x cos(theta) + y sin(theta) + r = 0. `cells` says how finely each is divided.
pub fn plain_lines(tokens: &Tokens<2>, cells: [usize; 2]) -> Result<Dense<2>, ParamError> {
    let entries = Levels::one(tokens).points();
    let voters = || entries.iter().map(|(token, _)| token);
    let furthest = voters().map(|token| length(token.at)).fold(1e-100, f64::max);
    let thetas = Axis::wrapping(0.0, TAU, cells[0])?;
    let mut lines = Dense::new([thetas, Axis::bounded(0.0, furthest, cells[1])?])?;
    let min_cosine = (SPREAD.to_radians() + thetas.cell_size() / 2.0).cos();
    for theta in (0..cells[0]).map(|cell| thetas.center(cell as i32)) {
        let (sin, cos) = theta.sin_cos();
        for token in voters().filter(|token| {
            token.normal.is_none_or(|[x, y]| (x * cos + y * sin).abs() >= min_cosine)
        }) {
            lines.vote([theta, -(token.at[0] * cos + token.at[1] * sin)], token.weight as f32);
        }
    }
    Ok(lines)
}

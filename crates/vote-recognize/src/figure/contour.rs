//! The outline of a figure that stands out from its backdrop.

use super::pose::{Vector, dot};
use super::rendition::Rendition;

/// An outline may stray by so many pixels from the shape.
const TOLERANCE: f32 = 0.6;
/// The largest piece stands for the figure if its box has this share of each side of the box of all.
const MOST: f32 = 0.9;
/// Clockwise on screen, from the right.
const STEPS: [[isize; 2]; 8] =
    [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// Clockwise on screen, in the figure's coordinates. There is none if it is in several large pieces,
/// or runs off the picture.
pub(super) fn outline(rendition: &Rendition) -> Option<Vec<Vector>> {
    let (ink, width) = (&rendition.ink, rendition.picture.gray.width());
    let is_object = |at: usize| ink[at] > 1.0;

    let is_on_border = |at: usize| at < width || at + width >= ink.len() || (at + 1) % width < 2;
    if (0..ink.len()).any(|at| is_on_border(at) && is_object(at)) {
        return None;
    }
    let (mut largest, mut is_traced) = (Vec::new(), vec![false; ink.len()]);
    for start in 1..ink.len() {
        if is_object(start) && !is_object(start - 1) && !is_traced[start] {
            let border = trace(start, width, &is_object);
            border.iter().for_each(|&at| is_traced[at] = true);
            if sides(&border, width).iter().product::<f32>()
                > sides(&largest, width).iter().product()
            {
                largest = border;
            }
        }
    }
    let all: Vec<usize> = (0..ink.len()).filter(|&at| is_traced[at]).collect();
    let [own, whole] = [&largest, &all].map(|pixels| sides(pixels, width));
    if largest.len() < 4 || (0..2).any(|axis| own[axis] < MOST * whole[axis]) {
        return None;
    }
    // From the middle of each pixel of the border, out to where it stops standing out.
    let on_level = |&at: &usize| {
        let slope =
            [ink[at + 1] - ink[at - 1], ink[at + width] - ink[at - width]].map(|by| by / 2.0);
        let steepness = dot(slope, slope).sqrt().max(0.01);
        let step = ((ink[at] - 1.0) / steepness).min(1.0) / steepness;
        [(at % width) as f32 - step * slope[0], (at / width) as f32 - step * slope[1]]
    };
    let border: Vec<Vector> = largest.iter().chain(&largest[..1]).map(on_level).collect();
    let mut corners = Vec::new();
    simplify(&border, &mut corners);
    (corners.len() > 2)
        .then(|| corners.into_iter().map(|pixel| rendition.place_of(pixel)).collect())
}

/// The width and height of the box around some `pixels`.
fn sides(pixels: &[usize], width: usize) -> Vector {
    let span = |along: &dyn Fn(&usize) -> usize| {
        pixels
            .iter()
            .map(along)
            .max()
            .zip(pixels.iter().map(along).min())
            .map_or(0, |(high, low)| high - low + 1)
    };
    [span(&|at| at % width) as f32, span(&|at| at / width) as f32]
}

/// Moore's tracing, from a pixel that has the backdrop on its left.
fn trace(start: usize, width: usize, is_object: &dyn Fn(usize) -> bool) -> Vec<usize> {
    let next = |(at, outside): (usize, usize)| {
        (1..STEPS.len()).map(|turn| (outside + turn) % STEPS.len()).find_map(|direction| {
            let [across, down] = STEPS[direction];
            let other = at.wrapping_add_signed(down * width as isize + across);
            is_object(other).then_some((other, (direction + 6 - direction % 2) % STEPS.len()))
        })
    };
    let Some(first) = next((start, 4)) else { return vec![start] };
    let later = std::iter::successors(next(first), |&state| next(state))
        .take_while(|&state| state != first);
    [first].into_iter().chain(later).map(|(at, _)| at).collect()
}

/// Douglas and Peucker's: adds the corners of `line` to `corners`, all but its end.
fn simplify(line: &[Vector], corners: &mut Vec<Vector>) {
    let (from, to) = (line[0], line[line.len() - 1]);
    let along = [to[0] - from[0], to[1] - from[1]];
    let distance = |&at: &usize| {
        let out = [line[at][0] - from[0], line[at][1] - from[1]];
        let share = (dot(out, along) / dot(along, along).max(1e-6)).clamp(0.0, 1.0);
        (out[0] - share * along[0]).hypot(out[1] - share * along[1])
    };
    match (1..line.len() - 1).max_by(|a, b| distance(a).total_cmp(&distance(b))) {
        Some(at) if distance(&at) > TOLERANCE => {
            simplify(&line[..=at], corners);
            simplify(&line[at..], corners);
        }
        _ => corners.push(from),
    }
}

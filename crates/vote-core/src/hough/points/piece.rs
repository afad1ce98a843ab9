//! The connected component, or piece, of a shape's points.

use crate::hough::Scene;
use crate::hough::averages::{share, thinned};
use crate::linear::{dot, length, minus, plus_scaled};
use crate::quantile::nth;

/// One point in so many is a mark, within these bounds. The cost grows with the square of the marks,
/// and it takes a few of them to tell each piece from the next.
const POINTS_A_MARK: usize = 8;
const MARKS: [usize; 2] = [64, 320];
/// A mark reaches so many times as far as its neighbour of this rank. So a surface may thin out, as
/// it does with the range from a scanner.
const REACH: f64 = 1.5;
const NEIGHBOUR: usize = 4;
/// A gap is bridged if it is under this share of the geometric mean of the diameters of the pieces
/// beside it. More would join tables in a row, and less would part a floor at each shadow.
const BRIDGED: f64 = 0.25;
/// Too few marks would blur very many pieces into one. So of many points, one in so many, in one place,
/// are looked at too, and so on. They are of very many pieces if the largest has less than this share of them.
const CLOSE_UP: usize = 8;
const SCATTERED: f64 = 0.2;

/// A point that stands for those around it.
#[derive(Clone, Copy)]
pub(super) struct Mark<const N: usize> {
    pub(super) at: [f64; N],
    pub(super) reach: f64,
}

pub(super) struct Piece<const N: usize> {
    marks: Vec<Mark<N>>,
    /// It holds all the marks.
    pub(super) ball: Scene<N>,
    /// The share of all marks that are its own.
    share: f64,
}

impl<const N: usize> Piece<N> {
    /// The piece with the most of `points`, each of which comes with the least that it reaches.
    pub(super) fn largest(mut points: Vec<Mark<N>>) -> Option<Self> {
        let count = (points.len() / POINTS_A_MARK).clamp(MARKS[0], MARKS[1]);
        let whole = Self::largest_by_marks(&points, count)?;
        let center = points[points.len() / 2].at;
        let distance = |point: &Mark<N>| squared_distance(point.at, center);
        while points.len() > POINTS_A_MARK * MARKS[1] / 2 {
            let nearest = (points.len() / CLOSE_UP).max(MARKS[1]);
            let bound = nth(&mut points.iter().map(distance).collect::<Vec<_>>(), nearest)?;
            points.retain(|point| distance(point) < bound);
            match Self::largest_by_marks(&points, MARKS[1]) {
                Some(near) if near.share < SCATTERED => return Some(near),
                _ => {}
            }
        }
        Some(whole)
    }

    fn largest_by_marks(points: &[Mark<N>], count: usize) -> Option<Self> {
        let mut marks: Vec<Mark<N>> = thinned(points, count).copied().collect();
        if marks.len() <= NEIGHBOUR {
            return None;
        }
        let places: Vec<[f64; N]> = marks.iter().map(|mark| mark.at).collect();
        for (position, mark) in marks.iter_mut().enumerate() {
            mark.reach = mark.reach.max(REACH * distance_to_neighbour(position, &places));
        }
        let labels = components(&marks);
        let mut sizes = vec![0; marks.len()];
        labels.iter().for_each(|&label| sizes[label] += 1);
        let largest = (0..marks.len()).max_by_key(|&label| sizes[label])?;
        let mut labels = labels.into_iter();
        marks.retain(|_| labels.next() == Some(largest));
        Some(Self { ball: ball_around(&marks), share: share(marks.len(), places.len()), marks })
    }

    /// A test of whether a point is on the piece or within `margin` of it. It is quickest when each
    /// point is close to the last.
    pub(super) fn holder(&self, margin: f64) -> impl FnMut([f64; N]) -> bool {
        let mut latest = 0;
        move |point| {
            let reaches = |&mark: &usize| {
                let Mark { at, reach } = self.marks[mark];
                squared_distance(at, point) <= (reach + margin).powi(2)
            };
            let mark = (latest..self.marks.len()).chain(0..latest).find(reaches);
            mark.inspect(|&mark| latest = mark).is_some()
        }
    }
}

#[inline(always)]
fn squared_distance<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    let apart = minus(a, b);
    dot(apart, apart)
}

fn distance_to_neighbour<const N: usize>(position: usize, places: &[[f64; N]]) -> f64 {
    let (point, mut nearest) = (places[position], [f64::INFINITY; NEIGHBOUR + 1]);
    // Those beside it in the list are likely to be near, and then few others need to be ranked.
    let (before, after) = places.split_at(position);
    let mut rank = |&place: &[f64; N]| {
        let mut squared = squared_distance(place, point);
        if squared < nearest[NEIGHBOUR] {
            for kept in &mut nearest {
                (*kept, squared) = (kept.min(squared), kept.max(squared));
            }
        }
    };
    after.iter().take(2 * NEIGHBOUR).for_each(&mut rank);
    before.iter().rev().for_each(&mut rank);
    after.iter().skip(2 * NEIGHBOUR).for_each(&mut rank);
    nearest[NEIGHBOUR].sqrt()
}

/// For each mark, a label that those of its piece share. Marks that reach each other are joined, and
/// then pieces across the gaps that are small beside them.
fn components<const N: usize>(marks: &[Mark<N>]) -> Vec<usize> {
    let mut labels: Vec<usize> = (0..marks.len()).collect();
    let in_reach = |a: usize, b: usize| marks[a].reach.min(marks[b].reach).powi(2);
    labels = joined(marks, &labels, in_reach);
    while labels.iter().any(|&label| label != labels[0]) {
        let diameters = diameters(marks, &labels);
        let bridged =
            |a: usize, b: usize| BRIDGED.powi(2) * diameters[labels[a]] * diameters[labels[b]];
        let fewer = joined(marks, &labels, bridged);
        if fewer == labels {
            break;
        }
        labels = fewer;
    }
    labels
}

/// Floods from mark to mark, where they share a label or the square of their distance is within
/// `squared_gap`. Each new label is the position of its first mark.
fn joined<const N: usize>(
    marks: &[Mark<N>],
    labels: &[usize],
    squared_gap: impl Fn(usize, usize) -> f64,
) -> Vec<usize> {
    let mut joined = vec![0; marks.len()];
    let mut dry: Vec<usize> = (0..marks.len()).rev().collect();
    while let Some(first) = dry.pop() {
        let mut frontier = vec![first];
        while let Some(a) = frontier.pop() {
            joined[a] = first;
            dry.retain(|&b| {
                let is_joined = labels[a] == labels[b]
                    || squared_distance(marks[a].at, marks[b].at) <= squared_gap(a, b);
                if is_joined {
                    frontier.push(b);
                }
                !is_joined
            });
        }
    }
    joined
}

/// For each label, about the diameter of its marks: the way to the furthest from the one that is
/// furthest from the first.
fn diameters<const N: usize>(marks: &[Mark<N>], labels: &[usize]) -> Vec<f64> {
    let mut furthest: Vec<([f64; N], f64)> = marks.iter().map(|mark| (mark.at, 0.0)).collect();
    for _ in 0..2 {
        let starts = furthest.clone();
        for (mark, &label) in marks.iter().zip(labels) {
            let distance = length(minus(mark.at, starts[label].0));
            if distance > furthest[label].1 {
                furthest[label] = (mark.at, distance);
            }
        }
    }
    furthest.into_iter().map(|(_, diameter)| diameter).collect()
}

fn ball_around<const N: usize>(marks: &[Mark<N>]) -> Scene<N> {
    let (origin, share) = (marks[0].at, 1.0 / marks.len() as f64);
    let add = |center, mark: &Mark<N>| plus_scaled(center, minus(mark.at, origin), share);
    let center = plus_scaled(origin, marks.iter().fold([0.0; N], add), 1.0);
    let squared = marks.iter().map(|mark| squared_distance(mark.at, center)).fold(0.0, f64::max);
    Scene { center, radius: squared.sqrt() }
}

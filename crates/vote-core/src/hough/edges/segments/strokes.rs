//! One segment for the two sides of a stroke that stands alone.
//!
//! The edges of a window frame or a moulding are as close, but they come in threes and fours, and each
//! is a segment of its own.

use super::raster::Raster;
use super::run::Run;
use crate::linear::{dot, minus, plus_scaled, scaled, turned};

/// In pixels: the widest stroke, and how far from its sides no other run may lie along them.
const WIDEST: f64 = 10.0;
const CLEARANCE: f64 = 8.0;
/// A thin stroke needs only so many of its widths, so that each line of a stave is one.
const CLEAR_WIDTHS: f64 = 1.5;
/// What lies beside less than this share of a stroke, as a tick does, leaves it clear.
const SLIGHT: f64 = 0.2;
/// In pixels: runs that face the same way and are closer than this are on one blurred edge.
const RESOLVED: f64 = 2.5;
/// In pixels: runs lie along each other if their distance changes by less.
const PARALLEL: f64 = 1.5;
/// The sides of a stroke face opposite ways to within 37 degrees, and share this much of its length.
const OPPOSED_COSINE: f64 = 0.8;
const SHARED: f64 = 0.5;
/// In pixels: how far past its sides a stroke's cap is sought, and how far off its middle. A short stub
/// past a crossing has no sides, but it has a cap.
const CAP_REACH: usize = 10;
const CAP_WIDTH: f64 = 0.8;
/// 18 degrees: a cap lies squarely across its stroke.
const CAP_COSINE: f64 = 0.95;

/// A run that lies along another, as seen from that.
#[derive(Clone, Copy)]
struct Beside {
    run: usize,
    /// How far to the side it is.
    offset: f64,
    /// Where it begins and ends, from the other's start.
    span: [f64; 2],
}

/// `runs`, with the sides of each stroke made one. Each comes with half of its width.
pub(super) fn joined(raster: &Raster, mut runs: Vec<Run>) -> Vec<(Run, f64)> {
    runs.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let neighbours = neighbours(&runs);
    let mut runs: Vec<Option<Run>> = runs.into_iter().map(Some).collect();
    let mut joined = Vec::with_capacity(runs.len());
    for (number, beside) in neighbours.iter().enumerate() {
        let Some(mut run) = runs[number].take() else { continue };
        for other in beside.iter().filter(|other| other.offset.abs() < RESOLVED) {
            let faces_alike = |echo: &mut Run| dot(echo.facing, run.facing) > OPPOSED_COSINE;
            run.numbers.extend(
                runs[other.run].take_if(faces_alike).into_iter().flat_map(|echo| echo.numbers),
            );
        }
        let Some((width, side)) = far_side(&run, beside, &runs) else {
            joined.push((run, 0.0));
            continue;
        };
        let ([first, last], length) = (span_of(&side), run.length());
        let across = turned(run.along());
        run.ends = run.ends.map(|end| plus_scaled(end, across, width / 2.0));
        run.prolong([(-first).max(0.0), (last - length).max(0.0)]);
        for other in side.iter().filter_map(|piece| runs[piece.run].take()) {
            run.numbers.extend(other.numbers);
            run.rarity += other.rarity;
        }
        let (half, along) = (width.abs() / 2.0, run.along());
        let ways = [(run.ends[0], scaled(along, -1.0)), (run.ends[1], along)];
        // A cap faces away from the stroke if its sides do.
        let outwards = -(width * dot(run.facing, across)).signum();
        let past = |(end, way)| {
            to_cap(raster, end, way, outwards).map_or(0.0, |cap| (cap - half).max(0.0))
        };
        run.prolong(ways.map(past));
        joined.push((run, half));
    }
    joined
}

/// If `run` is one side of a stroke: the signed width of that, and the pieces of its other side.
fn far_side(run: &Run, beside: &[Beside], runs: &[Option<Run>]) -> Option<(f64, Vec<Beside>)> {
    let is_opposed = |other: &&Beside| {
        let other = runs[other.run].as_ref();
        other.is_some_and(|other| dot(other.facing, run.facing) < -OPPOSED_COSINE)
    };
    let offsets = beside.iter().filter(is_opposed).map(|other| other.offset);
    let width = offsets.min_by(|a, b| a.abs().total_cmp(&b.abs()))?;
    let clearance = CLEARANCE.min(CLEAR_WIDTHS * width.abs());
    let clear = width.min(0.0) - clearance..width.max(0.0) + clearance;
    let (side, others): (Vec<Beside>, Vec<Beside>) = beside
        .iter()
        .filter(|other| clear.contains(&other.offset))
        .partition(|other| (other.offset - width).abs() < PARALLEL && is_opposed(other));
    let ([first, last], length) = (span_of(&side), run.length());
    let crowded: f64 = others.iter().map(|other| overlap(other.span, length)).sum();
    if width.abs() > WIDEST || crowded > SLIGHT * length {
        return None;
    }
    let shared: f64 = side.iter().map(|other| overlap(other.span, length)).sum();
    (shared >= SHARED * (last.max(length) - first.min(0.0))).then_some((width, side))
}

fn span_of(pieces: &[Beside]) -> [f64; 2] {
    let widened = |[first, last]: [f64; 2], piece: &Beside| {
        [first.min(piece.span[0]), last.max(piece.span[1])]
    };
    pieces.iter().fold([f64::MAX, f64::MIN], widened)
}

fn overlap([first, last]: [f64; 2], length: f64) -> f64 {
    last.min(length) - first.max(0.0)
}

/// For each of `runs`, which are the longest first, those that lie along it.
fn neighbours(runs: &[Run]) -> Vec<Vec<Beside>> {
    let reach = WIDEST + CLEARANCE;
    let extent = |run: &Run, axis: usize| {
        let [a, b] = run.ends.map(|end| end[axis]);
        [a.min(b), a.max(b) + reach]
    };
    let boxed = |(number, run)| (number, extent(run, 0), extent(run, 1));
    let mut boxes: Vec<_> = runs.iter().enumerate().map(boxed).collect();
    boxes.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    let mut neighbours = vec![Vec::new(); runs.len()];
    for (rank, &(one, xs, ys)) in boxes.iter().enumerate() {
        let later = boxes[rank + 1..].iter().take_while(|other| other.1[0] < xs[1]);
        for &(other, ..) in later.filter(|other| (other.2[0] < ys[1]) & (ys[0] < other.2[1])) {
            let [longer, shorter] = [one.min(other), one.max(other)];
            let Some(beside) = seen_from(&runs[longer], runs, shorter) else { continue };
            neighbours[longer].push(beside);
            let side = dot(runs[longer].along(), runs[shorter].along()).signum();
            let span = [0.0, runs[shorter].length()];
            neighbours[shorter].push(Beside { run: longer, offset: -side * beside.offset, span });
        }
    }
    neighbours
}

/// The run with the number `shorter`, if most of it lies along `longer`.
fn seen_from(longer: &Run, runs: &[Run], shorter: usize) -> Option<Beside> {
    let along = longer.along();
    let ends = runs[shorter].ends.map(|end| minus(end, longer.ends[0]));
    let [near, far] = ends.map(|end| dot(end, turned(along)));
    let [a, b] = ends.map(|end| dot(end, along));
    let span = [a.min(b), a.max(b)];
    let is_along = overlap(span, longer.length()) > SHARED * (span[1] - span[0]);
    let is_parallel = (near - far).abs() < PARALLEL;
    (is_parallel && is_along).then_some(Beside { run: shorter, offset: near.midpoint(far), span })
}

/// How far from `end` the first edge is that faces the `way` on or, if `sign` is -1, back.
fn to_cap(raster: &Raster, end: [f64; 2], way: [f64; 2], sign: f64) -> Option<f64> {
    let mut nearest: Option<f64> = None;
    let cell = |distance: f64| plus_scaled(end, way, distance).map(|at| at as i32);
    for step in 0..CAP_REACH {
        raster.visit([cell(step as f64), cell(step as f64 + 0.5)], |_, edge| {
            let offset = minus(edge.at.map(f64::from), end);
            let lies_across = sign * dot(edge.normal.map(f64::from), way) > CAP_COSINE;
            let is_ahead = dot(offset, turned(way)).abs() < CAP_WIDTH
                && dot(offset, way).abs() < CAP_REACH as f64;
            if lies_across && is_ahead {
                nearest.get_or_insert(dot(offset, way));
            }
        });
    }
    nearest
}

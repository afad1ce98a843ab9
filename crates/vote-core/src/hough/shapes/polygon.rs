//! The polygon around points in the plane: their convex hull, less its wide bays. The bays are dug as in
//! the characteristic shape of Duckham and others (2008), one Delaunay triangle at a time.

use crate::linear::{dot, length, minus, turned};

type Point = [f64; 2];

/// A bay is dug while its mouth is wider than so many spacings of the points, and than this share of
/// the side of a square with the hull's area. Narrower ones are gaps in the sampling.
const MOUTH_SPACINGS: f64 = 5.0;
const MOUTH_SHARE: f64 = 0.15;
/// In mouths: a shallower bay is filled again, and a corner that stands out by less is dropped.
const SHALLOW: f64 = 0.5;
const BLUNT: f64 = 0.05;
/// In mouths: digging looks at one point in each square of this side.
const CELL: f64 = 0.125;
/// Strays are told on a grid with at most so many cells a side, and so many points to a cell.
const MAX_CELLS: usize = 32;
const POINTS_A_CELL: usize = 16;
/// A cell has only strays if one within so many cells has so many times its points.
const NEARBY: usize = 4;
const DENSER: usize = 12;

/// The corners, anticlockwise.
pub(super) fn around(mut points: Vec<Point>) -> Vec<Point> {
    drop_strays(&mut points);
    let hull = convex_hull(&points);
    let side = area(&hull).sqrt();
    let mouth = side * MOUTH_SHARE.max(MOUTH_SPACINGS / (points.len() as f64).sqrt());
    if !mouth.is_normal() {
        return hull;
    }
    let mut seen = rustc_hash::FxHashSet::default();
    points.retain(|point| seen.insert(point.map(|part| (part / (CELL * mouth)).floor() as i64)));
    points.extend(&hull);
    let (mut reached, mut corners) = (hull.clone(), Vec::new());
    for (from, to) in sides(&hull) {
        let shore = dug([from, to], &points, mouth, &mut reached);
        let is_deep = shore.iter().any(|&point| depth([from, to], point) > SHALLOW * mouth);
        corners.push(from);
        corners.extend(shore.into_iter().filter(|_| is_deep));
    }
    without_blunt_corners(corners, BLUNT * mouth)
}

/// By the shoelace formula.
pub(super) fn area(corners: &[Point]) -> f64 {
    sides(corners).map(|(from, to)| dot(turned(from), to)).sum::<f64>().abs() / 2.0
}

fn sides(corners: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Twice the area of the triangle, which is positive if `point` is to the left of the side.
fn leftwards([from, to]: [Point; 2], point: Point) -> f64 {
    dot(turned(minus(to, from)), minus(point, from))
}

fn depth(side: [Point; 2], point: Point) -> f64 {
    leftwards(side, point) / length(minus(side[1], side[0]))
}

/// Strays that happen to be in a plane, beside its points, would widen its outline.
fn drop_strays(points: &mut Vec<Point>) {
    let cells = (points.len() / POINTS_A_CELL).isqrt().clamp(1, MAX_CELLS);
    let extremes = |axis: usize| {
        let widen =
            |[low, high]: Point, point: &Point| [low.min(point[axis]), high.max(point[axis])];
        points.iter().fold([f64::MAX, f64::MIN], widen)
    };
    let bounds = [0, 1].map(extremes);
    let cell_of = |point: &Point| {
        [0, 1].map(|axis| {
            let [low, high] = bounds[axis];
            (((point[axis] - low) / (high - low) * cells as f64) as usize).min(cells - 1)
        })
    };
    let mut counts = [[0; MAX_CELLS]; MAX_CELLS];
    points.iter().map(cell_of).for_each(|[x, y]| counts[x][y] += 1);
    let nearby = |cell: usize| cell.saturating_sub(NEARBY)..(cell + NEARBY + 1).min(cells);
    let is_sparse = |x: usize, y: usize| {
        let mut others = counts[nearby(x)].iter().flat_map(|column| &column[nearby(y)]);
        others.any(|&other| other > DENSER * counts[x][y])
    };
    let sparse: Vec<bool> =
        (0..cells * cells).map(|cell| is_sparse(cell / cells, cell % cells)).collect();
    points.retain(|point| {
        let [x, y] = cell_of(point);
        !sparse[x * cells + y]
    });
}

/// By Andrew's monotone chain, on the points outside the quadrilateral of four extreme ones.
fn convex_hull(points: &[Point]) -> Vec<Point> {
    let furthest =
        |way: Point| points.iter().max_by(|a, b| dot(way, **a).total_cmp(&dot(way, **b)));
    let ways = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
    let extremes: Vec<Point> = ways.into_iter().filter_map(furthest).copied().collect();
    let is_inside = |point| sides(&extremes).all(|(from, to)| leftwards([from, to], point) > 0.0);
    let mut outer: Vec<Point> = points.iter().copied().filter(|&point| !is_inside(point)).collect();
    outer
        .sort_unstable_by(|a, b| (a[0] + 0.0).total_cmp(&(b[0] + 0.0)).then(a[1].total_cmp(&b[1])));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<Point> = Vec::new();
        for &point in &outer {
            while chain.last_chunk().is_some_and(|&side| leftwards(side, point) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        hull.extend(chain);
        outer.reverse();
    }
    hull
}

/// The points between the ends of `side`, once no step between them is wider than `mouth`. A point that
/// was `reached` before is not used again, so the polygon stays in one piece.
fn dug(side: [Point; 2], points: &[Point], mouth: f64, reached: &mut Vec<Point>) -> Vec<Point> {
    let (mut shore, mut ahead, mut from) = (Vec::new(), vec![side[1]], side[0]);
    while let Some(&to) = ahead.last() {
        let is_wide = length(minus(to, from)) > mouth;
        let apex = if is_wide { apex([from, to], points) } else { None };
        if let Some(apex) = apex.filter(|apex| !reached.contains(apex)) {
            reached.push(apex);
            ahead.push(apex);
        } else {
            shore.extend(ahead.pop());
            from = to;
        }
    }
    shore.pop();
    shore
}

/// The third corner of the Delaunay triangle to the left of `side`: the point that sees it widest.
fn apex(side @ [from, to]: [Point; 2], points: &[Point]) -> Option<Point> {
    let cotangent = |&point: &Point| {
        let (sine, cosine) = (leftwards(side, point), dot(minus(from, point), minus(to, point)));
        // Rounding can put a point of the side itself just to its right.
        let is_on_side = cosine < 0.0 && sine.abs() <= -1e-9 * cosine;
        (is_on_side || sine > 0.0).then(|| (cosine / sine.abs(), point))
    };
    points.iter().filter_map(cotangent).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
}

/// Drops the corner that stands out least, while that is under `least`.
fn without_blunt_corners(mut corners: Vec<Point>, least: f64) -> Vec<Point> {
    while corners.len() > 3 {
        let at = |corner: usize| corners[corner % corners.len()];
        let height = |corner: usize| {
            depth([at(corner + corners.len() - 1), at(corner + 1)], at(corner)).abs()
        };
        let bluntest = (0..corners.len()).min_by(|&a, &b| height(a).total_cmp(&height(b)));
        let Some(bluntest) = bluntest.filter(|&corner| height(corner) < least) else { break };
        corners.remove(bluntest);
    }
    corners
}

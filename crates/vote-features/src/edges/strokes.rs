//! One edge for the two sides of a thin stroke.

use super::Edge;

/// Positions are followed in whole numbers with this many bits after the point.
const FRACTION_BITS: u32 = 16;

/// Which edge is at each pixel, with a margin so that no ray leaves it.
struct Map {
    /// Counted from 1.
    numbers: Vec<u32>,
    margin: usize,
    stride: usize,
}

impl Map {
    fn of(edges: &[Edge], [width, height]: [usize; 2], reach: usize) -> Self {
        let margin = reach + 2;
        let stride = width + 2 * margin;
        let mut map = Self { numbers: vec![0; stride * (height + 2 * margin)], margin, stride };
        // Two pixels wide, so that a ray cannot slip between the pixels of a slanting edge.
        for (number, edge) in (1..).zip(edges) {
            let pixel = map.pixel(map.place(edge));
            map.numbers[pixel] = number;
            if map.numbers[pixel + 1] == 0 {
                map.numbers[pixel + 1] = number;
            }
        }
        map
    }

    #[inline(always)]
    fn place(&self, edge: &Edge) -> [i64; 2] {
        let shift = self.margin as f32 + 0.5;
        [fixed(edge.at[0] + shift), fixed(edge.at[1] + shift)]
    }

    #[inline(always)]
    fn pixel(&self, [x, y]: [i64; 2]) -> usize {
        (y >> FRACTION_BITS) as usize * self.stride + (x >> FRACTION_BITS) as usize
    }

    /// The nearest edge within `stroke` that faces `edge`, and whether it lies along its normal.
    fn opposite(&self, edge: &Edge, edges: &[Edge], stroke: f32) -> Option<(u32, bool)> {
        let ([x, y], [dx, dy]) = (self.place(edge), [fixed(edge.normal[0]), fixed(edge.normal[1])]);
        let along_normal = |[x, y]: [f32; 2]| x * edge.normal[0] + y * edge.normal[1];
        let is_opposite = |other: &Edge| {
            let width = along_normal([other.at[0] - edge.at[0], other.at[1] - edge.at[1]]);
            let is_alike = (0.4 * edge.strength..2.5 * edge.strength).contains(&other.strength);
            along_normal(other.normal) < -0.9 && is_alike && width.abs() <= stroke + 1.0
        };
        for distance in 2..(stroke + 1.5) as i64 {
            for side in [-1, 1] {
                let along = side * distance;
                let number = self.numbers[self.pixel([x + along * dx, y + along * dy])];
                if number > 0 && is_opposite(&edges[number as usize - 1]) {
                    return Some((number - 1, side > 0));
                }
            }
        }
        None
    }
}

#[inline(always)]
fn fixed(value: f32) -> i64 {
    (value * (1 << FRACTION_BITS) as f32) as i64
}

/// Replaces each two edges that face each other across a stroke by one between them.
pub(super) fn join_strokes(
    edges: &[Edge],
    size: [usize; 2],
    stroke: f32,
) -> impl Iterator<Item = Edge> {
    let map = Map::of(edges, size, stroke.ceil() as usize);
    let opposites: Vec<_> = edges.iter().map(|edge| map.opposite(edge, edges, stroke)).collect();
    edges.iter().enumerate().filter_map(move |(number, edge)| {
        let Some((other, _)) = opposites[number]
            .filter(|&(other, side)| opposites[other as usize].is_some_and(|back| back.1 == side))
        else {
            return Some(*edge);
        };
        let (other, [x, y]) = (&edges[other as usize], edge.normal);
        let half = 0.5 * ((other.at[0] - edge.at[0]) * x + (other.at[1] - edge.at[1]) * y);
        let normal = [x - other.normal[0], y - other.normal[1]];
        let length = (normal[0] * normal[0] + normal[1] * normal[1]).sqrt();
        // Each side would give the same token, so only one does.
        (0.6 * x + 0.8 * y > 0.0).then(|| Edge {
            at: [edge.at[0] + half * x, edge.at[1] + half * y],
            normal: [normal[0] / length, normal[1] / length],
            ..*edge
        })
    })
}

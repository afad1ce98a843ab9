//! Edges linked into chains, and chains cut into straight pieces.

use crate::hough::Token;
use crate::linear::{dot, length, minus, normalized, turned};
use crate::quantile::sort_key;

/// The longest link, in pixels. It bridges one missing edge.
const REACH: f64 = 2.6;
/// 37 degrees: a chain turns no more from one edge to the next.
const MIN_COSINE: f64 = 0.8;
/// A link should follow its edge, so the square of a step across that counts so many times.
const ACROSS_COST: f64 = 4.0;

/// The chains of at least `least` edges, each in order along its outline.
pub(crate) fn chains(edges: &[Token<2>], pixel: f64, least: usize) -> Vec<Vec<Token<2>>> {
    let reach = REACH * pixel;
    let row = |edge: &Token<2>| ((edge.at[1] / reach).floor(), *edge);
    let mut rows: Vec<_> = edges.iter().filter(|edge| edge.normal.is_some()).map(row).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.at[0].total_cmp(&b.1.at[0])));
    let nearest = nearest_on_each_side(&rows, reach);
    let links = |edge: usize| {
        let nearest = &nearest;
        nearest[edge]
            .into_iter()
            .flatten()
            .filter(move |&other| nearest[other].contains(&Some(edge)))
    };

    let mut is_chained = vec![false; rows.len()];
    let mut chains = Vec::new();
    // Open chains from their ends first. What is then left are loops.
    let ends = (0..rows.len()).filter(|&edge| links(edge).count() == 1);
    for start in ends.chain(0..rows.len()) {
        let mut chain = Vec::new();
        let mut next = Some(start).filter(|&start| !is_chained[start]);
        while let Some(edge) = next {
            is_chained[edge] = true;
            chain.push(rows[edge].1);
            next = links(edge).find(|&other| !is_chained[other]);
        }
        if chain.len() >= least {
            chains.push(chain);
        }
    }
    chains
}

/// For each edge, the one that best continues it each way. `rows` has them by row, and then by x.
fn nearest_on_each_side(rows: &[(f64, Token<2>)], reach: f64) -> Vec<[Option<usize>; 2]> {
    let mut cursors = [0; 3];
    let nearest = |(own, &(row, edge)): (usize, &(f64, Token<2>))| {
        let normal = edge.normal.unwrap_or_default();
        let (mut best, mut least) = ([None; 2], [reach * reach; 2]);
        for (cursor, row) in cursors.iter_mut().zip([row - 1.0, row, row + 1.0]) {
            let key = |other: usize| rows.get(other).map(|(row, edge)| (*row, edge.at[0]));
            while key(*cursor).is_some_and(|key| key < (row, edge.at[0] - reach)) {
                *cursor += 1;
            }
            let is_near =
                |&other: &usize| key(other).is_some_and(|key| key <= (row, edge.at[0] + reach));
            for other in (*cursor..).take_while(is_near).filter(|&other| other != own) {
                let step = minus(rows[other].1.at, edge.at);
                let (along, across) = (dot(step, turned(normal)), dot(step, normal));
                let (side, cost) =
                    (usize::from(along > 0.0), along * along + ACROSS_COST * across * across);
                let is_parallel =
                    dot(normal, rows[other].1.normal.unwrap_or_default()).abs() > MIN_COSINE;
                if cost < least[side] && is_parallel {
                    (best[side], least[side]) = (Some(other), cost);
                }
            }
        }
        best
    };
    rows.iter().enumerate().map(nearest).collect()
}

/// The positions in `chain` of the corners of a polygon within `tolerance` of it, its ends included.
/// By Douglas and Peucker's algorithm.
pub(crate) fn corners(chain: &[Token<2>], tolerance: f64) -> Vec<usize> {
    let (mut corners, mut ahead) = (vec![0], vec![chain.len() - 1]);
    while let Some(&last) = ahead.last() {
        let first = corners[corners.len() - 1];
        let chord = minus(chain[last].at, chain[first].at);
        let across = turned(normalized(chord));
        let is_loop = length(chord) < tolerance;
        let distance = |&edge: &usize| {
            let offset = minus(chain[edge].at, chain[first].at);
            if is_loop { length(offset) } else { dot(offset, across).abs() }
        };
        let furthest = (first + 1..last).max_by_key(|edge| sort_key(distance(edge)));
        match furthest.filter(|edge| distance(edge) > tolerance) {
            Some(corner) => ahead.push(corner),
            None => corners.extend(ahead.pop()),
        }
    }
    corners
}

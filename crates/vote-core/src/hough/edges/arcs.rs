//! Ellipses in pictures: arcs of edges vote, alone and in pairs, for the ellipse that they fit.

use super::chains::{chains, corners};
use super::shape::Edges;
use super::sight::Sight;
use crate::accumulator::exemplars::Exemplars;
use crate::hough::averages::thinned;
use crate::hough::search::Tuned;
use crate::hough::{Shape, Token};
use crate::linear::{dot, length, minus, normalized, turned};

/// The edges of the shortest arc, of the shortest that is halved if it fits nothing, and those that
/// are fitted.
const MIN_EDGES: usize = 10;
const MIN_HALVED: usize = 40;
const FITTED_EDGES: usize = 16;
/// In pixels: the width of a cell, and how far edges may stray from their ellipse or their polygon.
const CELL: f64 = 2.0;
const CLOSE: f64 = 0.7;
/// In radians: a sharper corner ends an arc, and an arc that turns less is straight.
const SHARPEST: f64 = 1.2;
const LEAST_TURN: f64 = 0.35;
/// An arc looks for partners within this many of its lengths, and pairs with the longest few.
const PARTNER_REACH: f64 = 3.0;
const PARTNERS: usize = 8;
/// The share of an ellipse that its voters must be.
const MIN_SHARE: f64 = 0.25;

/// A piece of a chain that bends one way.
struct Arc {
    /// Some of its edges.
    edges: Vec<Token<2>>,
    length: f64,
    middle: [f64; 2],
    /// The middle of its chord, and the direction from there away from the arc.
    mouth: [f64; 2],
    opening: [f64; 2],
}

impl Arc {
    fn of(edges: &[Token<2>]) -> Self {
        let [first, middle, last] =
            [0, edges.len() / 2, edges.len() - 1].map(|edge| edges[edge].at);
        let mouth = [first[0].midpoint(last[0]), first[1].midpoint(last[1])];
        let across = turned(normalized(minus(last, first)));
        Self {
            edges: thinned(edges, FITTED_EDGES).copied().collect(),
            length: edges.windows(2).map(|pair| length(minus(pair[1].at, pair[0].at))).sum(),
            middle,
            mouth,
            opening: across.map(|part| part * dot(across, minus(mouth, middle)).signum()),
        }
    }

    fn faces(&self, other: &Self) -> bool {
        dot(minus(other.middle, self.mouth), self.opening) > 0.0
    }
}

/// The peaks, the best first. `girth` is the length of a shape's outline.
pub(in crate::hough) fn peaks<S: Tuned<2>>(
    &Edges { list, scene, sight: Sight { pixel, .. }, chart, .. }: &Edges<2>,
    girth: fn(&S) -> f64,
) -> impl Iterator<Item = S> {
    let mut totals = Exemplars::new(CELL * pixel);
    let mut vote = |arcs: &[&Arc]| {
        let Some(shape) = fitted(arcs, pixel, girth) else { return false };
        let weight = arcs.iter().map(|arc| arc.length / pixel).sum::<f64>() as f32;
        chart.inspect(|chart| shape.show_vote(chart, weight));
        totals.vote(shape.key(&scene), shape, weight);
        true
    };
    let mut arcs = Vec::new();
    for chain in chains(list, pixel, MIN_EDGES) {
        // The tips of a small ellipse are as sharp as corners.
        vote(&[&Arc::of(&chain)]);
        for piece in convex_pieces(&chain, pixel) {
            let arc = Arc::of(piece);
            // Two outlines can join without a corner.
            if !vote(&[&arc]) && piece.len() >= MIN_HALVED {
                for half in piece.chunks(piece.len().div_ceil(2)).map(Arc::of) {
                    vote(&[&half]);
                    arcs.push(half);
                }
            }
            arcs.push(arc);
        }
    }

    arcs.sort_by(|a, b| a.middle[0].total_cmp(&b.middle[0]));
    for arc in &arcs {
        let reach = PARTNER_REACH * arc.length;
        let [first, end] = [-reach, reach]
            .map(|side| arcs.partition_point(|other| other.middle[0] < arc.middle[0] + side));
        let is_partner = |other: &&Arc| {
            let is_near = (other.middle[1] - arc.middle[1]).abs() < reach;
            is_near && other.length < arc.length && arc.faces(other) && other.faces(arc)
        };
        let mut partners: Vec<&Arc> = arcs[first..end].iter().filter(is_partner).collect();
        let nearness =
            |other: &Arc| other.length / (arc.length + length(minus(other.middle, arc.middle)));
        partners.sort_by(|a, b| nearness(b).total_cmp(&nearness(a)));
        for partner in partners.into_iter().take(PARTNERS) {
            vote(&[arc, partner]);
        }
    }
    totals.peaks(0.0)
}

/// The ellipse that `arcs` lie on, if they do and are enough of it.
fn fitted<S: Shape<2>>(arcs: &[&Arc], pixel: f64, girth: fn(&S) -> f64) -> Option<S> {
    let edges: Vec<Token<2>> = arcs.iter().flat_map(|arc| &arc.edges).copied().collect();
    let ellipse = S::fit(&edges)?;
    let seen: f64 = arcs.iter().map(|arc| arc.length).sum();
    let off: f64 = edges.iter().map(|edge| ellipse.offset(edge.at).0.abs()).sum();
    let is_close = off < CLOSE * pixel * edges.len() as f64;
    (is_close && seen > MIN_SHARE * girth(&ellipse)).then_some(ellipse)
}

/// `chain`, cut at its corners and where it begins to bend the other way.
fn convex_pieces(chain: &[Token<2>], pixel: f64) -> Vec<&[Token<2>]> {
    let corners = corners(chain, CLOSE * pixel);
    let turn_at = |three: &[usize]| {
        let [before, after] = [0, 1].map(|i| minus(chain[three[i + 1]].at, chain[three[i]].at));
        dot(turned(before), after).atan2(dot(before, after))
    };
    let turns: Vec<(usize, f64)> = corners.windows(3).map(turn_at).enumerate().collect();
    let is_smooth = |turn: f64| turn.abs() < SHARPEST;
    let bends = turns.chunk_by(|a, b| a.1 * b.1 > 0.0 && is_smooth(a.1) && is_smooth(b.1));
    let is_arc = |bend: &&[(usize, f64)]| {
        is_smooth(bend[0].1) && bend.iter().map(|(_, turn)| turn.abs()).sum::<f64>() > LEAST_TURN
    };
    let piece =
        |bend: &[(usize, f64)]| &chain[corners[bend[0].0]..=corners[bend[bend.len() - 1].0 + 2]];
    bends.filter(is_arc).map(piece).filter(|piece| piece.len() >= MIN_EDGES).collect()
}

//! The edges of a shape that vote, at each angle: Ballard's R-table.

use std::f64::consts::TAU;

use super::layout::{ANGLES, CELL, MARGIN, direction_of, position};
use crate::accumulator::sliced::VOTERS;
use crate::hough::Token;
use crate::linear::{dot, length, minus, plus_scaled, scaled, turned};
use crate::{ParamError, check_range};

/// Fewer edges are no shape.
const MIN_EDGES: usize = 8;
/// A shape that reaches further is sought at twice as many angles, or its ends would miss.
const LONG: f64 = 17.0;
/// Two edges at right angles are as far apart as this share of the shape's radius.
const RIGHT_ANGLE: f64 = 0.6;

/// A shape to seek, at one size or at a few that are close.
#[derive(Debug, Clone)]
pub struct Template {
    /// For each size and angle, where the votes of each edge start.
    pub(super) starts: Vec<Vec<[u32; VOTERS]>>,
    /// How many of the angles are tried.
    pub(super) tried: usize,
    /// How far its edges are from its centre at most, in pixels.
    pub(super) reach: usize,
}

/// An edge's place, unit normal and weight.
type Edge = ([f64; 2], [f64; 2], f64);

impl Template {
    /// How many edges of a shape vote.
    pub const EDGES: usize = VOTERS;
    /// How far they may be from its centre, in pixels.
    pub const MAX_REACH: f64 = (CELL * (MARGIN - 1)) as f64;

    /// Each of `sizes` is the edges of the shape, in pixels from its centre. Some are chosen that are
    /// spread in place and direction, heavy ones first. Those with no direction are passed over.
    pub fn new(sizes: &[&[Token<2>]]) -> Result<Self, ParamError> {
        check_range("the number of a template's sizes", sizes.len(), 1..=usize::from(u8::MAX))?;
        let (mut voters, mut reach) = (Vec::new(), 0.0f64);
        for tokens in sizes {
            let edges: Vec<Edge> = tokens
                .iter()
                .filter_map(|token| Some((token.at, token.direction()?, token.weight)))
                .collect();
            check_range("the number of a template's edges", edges.len(), MIN_EDGES..=usize::MAX)?;
            let radius = edges.iter().map(|edge| length(edge.0)).fold(0.0, f64::max);
            check_range("a template's reach", radius, 0.0..=Self::MAX_REACH)?;
            voters.push(spread(&edges, radius));
            reach = reach.max(radius);
        }
        let angles = if reach > LONG { 2 * ANGLES } else { ANGLES };
        let at_each_angle = |voters| {
            (0..angles).map(|step| starts_at(voters, TAU * step as f64 / angles as f64)).collect()
        };
        Ok(Self {
            starts: voters.iter().map(at_each_angle).collect(),
            tried: angles,
            reach: reach.ceil() as usize,
        })
    }

    /// For a shape that looks the same `order` times in a turn. It is sought at only so many angles.
    pub fn with_symmetry(self, order: usize) -> Self {
        Self { tried: self.angles().div_ceil(order.max(1)), ..self }
    }

    /// In a whole turn.
    pub(super) fn angles(&self) -> usize {
        self.starts[0].len()
    }

    /// So many `steps` of them, in radians.
    pub(super) fn angle(&self, steps: f64) -> f64 {
        TAU * steps / self.angles() as f64
    }
}

fn starts_at(voters: &[Edge; VOTERS], angle: f64) -> [u32; VOTERS] {
    let (sin, cos) = angle.sin_cos();
    let turn = |vector| plus_scaled(scaled(vector, cos), turned(vector), sin);
    voters.map(|(at, normal, _)| {
        let pixel = turn(at).map(|along| (along + (CELL * MARGIN) as f64 + 0.5) as usize);
        position(direction_of(turn(normal)), pixel) as u32
    })
}

/// Farthest-point sampling: each next edge is the one least like those before it.
fn spread(edges: &[Edge], radius: f64) -> [Edge; VOTERS] {
    // The first is the farthest out.
    let beyond_any = (3.0 * radius).powi(2);
    let mut gaps: Vec<f64> = edges.iter().map(|edge| beyond_any + dot(edge.0, edge.0)).collect();
    std::array::from_fn(|_| {
        let worth = |&at: &usize| gaps[at] * edges[at].2;
        let best = (0..edges.len()).max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(0);
        let chosen @ (place, normal, _) = edges[best];
        for (gap, edge) in gaps.iter_mut().zip(edges) {
            let (apart, across) = (minus(edge.0, place), dot(edge.1, turned(normal)));
            *gap = gap.min(dot(apart, apart) + (RIGHT_ANGLE * radius * across).powi(2));
        }
        // An edge that was chosen comes last, so that a few take turns.
        gaps[best] = gaps.iter().fold(0.0, |least: f64, &gap| least.min(gap)) - 1.0;
        chosen
    })
}

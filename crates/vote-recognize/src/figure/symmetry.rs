//! How often a figure looks about the same in a turn.

use std::f32::consts::TAU;

use vote_core::linear::{add_outer, dot, plus_scaled, solve};

use super::pose::FigurePose;
use super::rendition::Rendition;

/// The order of a figure that looks the same at any angle. No higher one is told from that.
pub(crate) const ROUND: usize = 36;
/// It looks the same if this share of its edges have one within so many pixels.
const SAME: f32 = 0.9;
const TOLERANCE: f64 = 0.8;
/// The shift of a turn is held to nothing as by so many edges.
const DAMPING: f64 = 1.0;
/// About so many edges are tried.
const TRIED: usize = 96;

/// Small marks are passed over, so a photo must still say which of those turns it shows.
pub(super) fn order(rendition: &Rendition) -> usize {
    let has_order = |&order: &usize| {
        (1..=order / 2).all(|step| is_the_same(rendition, TAU * step as f32 / order as f32))
    };
    (2..=ROUND).rev().find(has_order).unwrap_or(1)
}

/// The centre is known only roughly, so it is also shifted as fits best.
fn is_the_same(rendition: &Rendition, angle: f32) -> bool {
    let turn = FigurePose::new([0.0; 2], 1.0, angle);
    let edges = rendition.edges.iter().step_by(rendition.edges.len() / TRIED + 1);
    let mut spare = (1.0 - SAME) * edges.clone().map(|edge| edge.weight).sum::<f32>();
    let (mut matched, mut normal_matrix, mut gradient) =
        (Vec::new(), [[DAMPING, 0.0], [0.0, DAMPING]], [0.0; 2]);
    for edge in edges {
        let normal = turn.normal(edge.normal);
        let Some(way) = rendition.way_to_edge(turn.apply(edge.at), normal) else {
            spare -= edge.weight;
            if spare < 0.0 {
                return false;
            }
            continue;
        };
        let (normal, way) = (normal.map(f64::from), f64::from(way));
        add_outer(&mut normal_matrix, normal, 1.0);
        gradient = plus_scaled(gradient, normal, way);
        matched.push((normal, way, edge.weight));
    }
    let shift = solve(normal_matrix, gradient).unwrap_or_default();
    let missed = matched
        .into_iter()
        .filter(|&(normal, way, _)| (way - dot(normal, shift)).abs() > TOLERANCE);
    missed.map(|(.., weight)| weight).sum::<f32>() <= spare
}

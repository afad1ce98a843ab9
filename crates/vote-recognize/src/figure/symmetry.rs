//! How often a figure looks about the same in a turn.

use std::f32::consts::TAU;

use super::pose::FigurePose;
use super::rendition::Rendition;

/// The order of a figure that looks the same at any angle. No higher one is told from that.
pub(crate) const ROUND: usize = 36;
/// It looks the same if this share of its edges have one within so many pixels.
const SAME: f32 = 0.9;
const TOLERANCE: f32 = 0.9;
/// About so many edges are tried.
const TRIED: usize = 96;

/// Small marks are passed over, so a photo must still say which of those turns it shows.
pub(super) fn order(rendition: &Rendition) -> usize {
    let is_same = |turns: f32| {
        let turn = FigurePose::new([0.0; 2], 1.0, TAU * turns);
        let edges = rendition.edges.iter().step_by(rendition.edges.len() / TRIED + 1);
        let mut spare = (1.0 - SAME) * edges.clone().map(|edge| edge.weight).sum::<f32>();
        edges.into_iter().all(|edge| {
            let distance =
                rendition.distance_to_edge(turn.apply(edge.at), turn.normal(edge.normal));
            spare -= edge.weight * f32::from(distance.is_none_or(|distance| distance > TOLERANCE));
            spare >= 0.0
        })
    };
    let has_order =
        |&order: &usize| (1..=order / 2).all(|step| is_same(step as f32 / order as f32));
    (2..=ROUND).rev().find(has_order).unwrap_or(1)
}

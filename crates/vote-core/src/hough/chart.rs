//! A copy of the votes of a search, on two axes, to be looked at.

use std::cell::RefCell;
use std::f64::consts::PI;

use super::Scene;
use crate::ParamError;
use crate::accumulator::{Accumulator, Axis, Dense};

const CELLS: usize = 360;
/// How far each axis reaches from the middle of the scene, in its radii.
const REACH: f64 = 1.5;

pub(super) struct Chart<const N: usize> {
    /// That of the whole input. Each level, and each sample, has a slightly different one.
    pub(super) scene: Scene<N>,
    axis: Axis,
    votes: RefCell<Dense<2>>,
}

impl<const N: usize> Chart<N> {
    pub(super) fn new(scene: Option<Scene<N>>) -> Result<Self, ParamError> {
        let scene = scene.unwrap_or(Scene { center: [0.0; N], radius: 1.0 });
        let axis = Axis::bounded(-REACH * scene.radius, REACH * scene.radius, CELLS)?;
        Ok(Self { scene, axis, votes: Dense::new([axis; 2])?.into() })
    }

    /// Where `angle` is on an axis that spans half a turn.
    pub(super) fn place_of_angle(&self, angle: f64) -> f64 {
        (2.0 * angle / PI - 1.0) * REACH * self.scene.radius
    }

    /// Copies one vote.
    pub(super) fn vote(&self, place: [f64; 2], weight: f32) {
        self.votes.borrow_mut().vote_soft(place, weight);
    }

    /// Copies a cell of an accumulator. Where cells overlap, the fullest shows.
    pub(super) fn show_cell(&self, center: [f64; 2], sides: [f64; 2], total: f32) {
        let cell = |at: f64| (at / self.axis.cell_size() + CELLS as f64 / 2.0).floor() as i32;
        let [columns, rows] = [0, 1].map(|i| {
            cell(center[i] - sides[i] / 2.0).max(0)
                ..=cell(center[i] + sides[i] / 2.0).min(CELLS as i32)
        });
        let mut votes = self.votes.borrow_mut();
        for cell in columns.flat_map(|x| rows.clone().map(move |y| [x, y])) {
            let rise = total - votes.votes(cell);
            votes.add(cell, rise.max(0.0));
        }
    }

    pub(super) fn into_votes(self) -> Dense<2> {
        self.votes.into_inner()
    }
}

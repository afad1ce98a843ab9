//! Which way a whole piece faces.

use vote_core::linear;
use vote_core::quantile::quantile;

use super::graph::Graph;
use super::pieces::{Member, Pieces};
use crate::engine::scale_selection::sample;
use crate::engine::vectorised::{by_axis, dot};
use crate::parallel;

/// A piece whose mean normal has this much of "up" is open, as ground or a roof is.
const LEVEL: f64 = 0.25;
/// No point stands for more area than one at this quantile of the spacings, and a stray for this share.
const WIDEST: f64 = 0.99;
const STRAY_AREA: f32 = 1e-3;

/// Whether to turn each point, so that an open piece faces up and any other faces outwards.
pub(super) fn flips(mut pieces: Pieces, graph: &Graph) -> Vec<bool> {
    let count = pieces.0.len();
    (0..count).for_each(|point| pieces.0[point] = pieces.find(point));
    // Foliage is mostly pieces of one point, which simply face up and need no sums.
    let mut numbers = vec![u32::MAX; count];
    let mut sums: Vec<Flux> = Vec::new();
    for (point, member) in pieces.0.iter().enumerate() {
        if member.root as usize != point && numbers[member.root as usize] == u32::MAX {
            numbers[member.root as usize] = sums.len() as u32;
            sums.push(Flux::default());
        }
    }
    let mut spacings = sample(count, |point| Some(graph.patches[point].spacing));
    let widest = quantile(&mut spacings, WIDEST).unwrap_or(1.0);
    for (point, member) in pieces.0.iter().enumerate() {
        let root = member.root as usize;
        let Some(sum) = sums.get_mut(numbers[root] as usize) else { continue };
        let patch = &graph.patches[point];
        let area = (patch.spacing / widest).clamp(1e-6, 1.0).powi(graph.tree.dimension as i32 - 1);
        let normal = graph.normal(point);
        let normal = by_axis(|axis| if member.is_flipped { -normal[axis] } else { normal[axis] });
        let offset = graph.tree.sites[point].minus(&graph.tree.sites[root]);
        sum.add(if patch.is_stray { STRAY_AREA * area } else { area }, normal, offset);
    }
    let up = graph.tree.dimension - 1;
    let is_wrong: Vec<bool> = sums.iter().map(|sum| sum.faces_wrong(up)).collect();
    let flip = |member: &Member| match is_wrong.get(numbers[member.root as usize] as usize) {
        Some(is_wrong) => member.is_flipped ^ is_wrong,
        None => graph.normal(member.root as usize)[up] < 0.0,
    };
    parallel::tabulate(count, |point| flip(&pieces.0[point]))
}

/// Sums over a piece, by area.
#[derive(Debug, Clone, Copy, Default)]
struct Flux {
    area: f64,
    normal: [f64; 3],
    offset: [f64; 3],
    outward: f64,
}

impl Flux {
    #[inline]
    fn add(&mut self, area: f32, normal: [f32; 3], offset: [f32; 3]) {
        self.area += f64::from(area);
        self.outward += f64::from(area * dot(normal, offset));
        for axis in 0..3 {
            self.normal[axis] += f64::from(area * normal[axis]);
            self.offset[axis] += f64::from(area * offset[axis]);
        }
    }

    fn faces_wrong(&self, up: usize) -> bool {
        // The normals of a closed surface cancel out.
        let is_level = self.normal[up].abs() > LEVEL * self.area;
        let from_center = self.outward - linear::dot(self.normal, self.offset) / self.area;
        if is_level || from_center == 0.0 { self.normal[up] < 0.0 } else { from_center < 0.0 }
    }
}

//! Telling a landscape from an object.

use super::thin_walls::Wall;
use crate::engine::scale_selection::Patch;
use crate::engine::vectorised::SiteTree;

/// About how many points are looked at.
const SAMPLE: usize = 1000;
/// The most that terrain is high, as a share of its width.
const MAX_HEIGHT: f32 = 0.5;
/// The share of the points at each end that its height and width leave out.
const TRIMMED: f64 = 0.05;
/// The most of its level surface that lies above or below other level surface. A closed slab has half.
const MAX_LAYERED: f32 = 0.25;
/// The most roughness, and the least "up" in the normal, of a level surface.
const SMOOTH: f32 = 0.2;
const LEVEL: f32 = 0.9;
/// The floor of a forest shows through gaps. Under one level point in this many, layers say nothing.
const LITTLE_LEVEL: usize = 3;

/// Whether the cloud is much wider than it is high, and has no underside.
pub(super) fn is_terrain(tree: &SiteTree, patches: &[Patch], walls: &[Wall]) -> bool {
    let sample = (0..patches.len()).step_by((patches.len() / SAMPLE) | 1);
    let sample: Vec<usize> = sample.filter(|&point| !patches[point].is_stray).collect();
    let extent = |axis: usize| tree.extent(&sample, axis, TRIMMED);
    // The sample is too sparse to show the underside of a thin plate.
    let walled: usize = walls.iter().map(|wall| wall.points.len()).sum();
    let is_plate = walled as f32 > MAX_LAYERED * patches.len() as f32;
    if tree.dimension < 3 || is_plate || extent(2) >= MAX_HEIGHT * extent(0).min(extent(1)) {
        return false;
    }

    let is_level =
        |patch: &Patch| !patch.is_curve && patch.roughness < SMOOTH && patch.axis[2].abs() > LEVEL;
    let level: Vec<usize> =
        sample.iter().copied().filter(|&point| is_level(&patches[point])).collect();
    // Seen from above, is its nearest neighbour more above or below it than beside it?
    let is_layered = |&&point: &&usize| {
        let others = level.iter().filter(|&&other| other != point);
        let offsets = others.map(|&other| tree.sites[other].minus(&tree.sites[point]));
        let nearest =
            offsets.map(|[x, y, z]| (x * x + y * y, z * z)).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.is_some_and(|(beside, above)| above > beside)
    };
    level.len() < sample.len() / LITTLE_LEVEL
        || (level.iter().filter(is_layered).count() as f32) < MAX_LAYERED * level.len() as f32
}

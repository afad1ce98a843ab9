//! Mixed pixels. A ray that straddles an edge lands between the two surfaces, and such points form a veil.
//!
//! It is a smooth surface that is seen edge-on, as a far floor is. But a veil is only a few rays wide,
//! and hangs between something nearer and something further off.

use super::patch::Patch;
use super::sensor::Sensor;
use crate::engine::vectorised::{SiteTree, dot};
use crate::parallel;

/// The sine of the angle to the ray under which a patch is edge-on: 20 degrees.
const EDGE_ON: f32 = 0.35;
/// The roughness that a veil is under. Foliage has patches that face every way.
const ROUGHEST: f32 = 0.2;
/// The least spacing in a veil, as a multiple of what its range leads one to expect.
const STRETCHED: f32 = 1.8;
/// The most that a point of a veil is from either surface as the sensor sees it, in expected spacings.
const WIDTH: f32 = 4.0;
/// The most points that are looked at for that. Several times fewer are there in a single frame.
const MOST_SEEN: usize = 512;
/// The least "up" in the normal of ground, which is real at any angle.
const LEVEL: f32 = 0.9;

/// Makes strays of the points of veils. `vertical` is the number of that axis.
pub(super) fn mark(tree: &SiteTree, sensor: &Sensor, vertical: usize, patches: &mut [Patch]) {
    // In the plane, a veil is a few points in line with the sensor, as a real wall may be.
    if tree.dimension < 3 {
        return;
    }
    let is_stretched = |point: usize| sensor.relative_spacing(point) > STRETCHED;
    let is_solid = |point: usize| {
        let patch = &patches[point];
        !patch.is_stray
            && !is_stretched(point)
            && !patch.is_formless()
            && !is_edge_on(patch, sensor.ray(point))
    };
    let is_veil = |point: usize| {
        let patch = &patches[point];
        let is_ground = !patch.is_curve && patch.axis[vertical].abs() > LEVEL;
        is_stretched(point)
            && !patch.is_stray
            && !is_ground
            && patch.roughness < ROUGHEST
            && is_edge_on(patch, sensor.ray(point))
            && hangs_between(point, tree, sensor, &is_solid)
    };
    let veil = parallel::tabulate(patches.len(), is_veil);
    patches.iter_mut().zip(veil).for_each(|(patch, is_veil)| patch.is_stray |= is_veil);
}

fn is_edge_on(patch: &Patch, ray: [f32; 3]) -> bool {
    let squared_cosine = dot(patch.axis, ray).powi(2) / dot(ray, ray);
    let squared_sine_to_patch = if patch.is_curve { 1.0 - squared_cosine } else { squared_cosine };
    squared_sine_to_patch < EDGE_ON.powi(2)
}

/// Whether the rays around that of `point` end on solid points both before and behind it.
fn hangs_between(
    point: usize,
    tree: &SiteTree,
    sensor: &Sensor,
    is_solid: &dyn Fn(usize) -> bool,
) -> bool {
    let (ray, range) = (sensor.ray(point), sensor.range(point));
    let (direction, slope) = (ray.map(|part| part / range), WIDTH * sensor.pitch);
    // A surface that is this near in depth may be the point's own.
    let margin = slope * range;
    let (mut has_front, mut has_back) = (false, false);
    tree.in_cone(point, range, direction, slope).take(MOST_SEEN).any(|(other, behind)| {
        if behind.abs() > margin && is_solid(other) {
            has_front |= behind < 0.0;
            has_back |= behind > 0.0;
        }
        has_front && has_back
    })
}

//! The points that a curve in space can be on: those of wires, creases and rims.

use super::surfels::{NEIGHBOURS, Surfaces, Surfel};
use crate::hough::Token;
use crate::hough::tokens::Entry;
use crate::kd_tree::BlockTree;
use crate::linear::{cross, dot, normalized, plus_scaled, turns};
use crate::{Cancelled, Progress};

/// In turns: a point is on a border if it has no neighbour on its surfel within so wide an angle.
/// Chance leaves that gap around one point in 1,000 inside a surface.
const OPEN: f64 = 0.36;
/// The points that are judged between two chances to cancel.
const BATCH: usize = 1 << 10;

/// Those of `points` that are not inside a surface, and without their normals, which are not a curve's.
pub(crate) fn on_borders(
    mut points: Vec<Entry<3>>,
    _seed: u64,
    progress: Progress,
) -> Result<Vec<Entry<3>>, Cancelled> {
    let stage = progress.stage("finding borders", points.len())?;
    // Neighbours are found faster for points that follow each other in space.
    BlockTree::arranging(&mut points, |(token, _)| token.at);
    let surfaces = Surfaces::of(points.iter().copied());
    let mut kept = Vec::new();
    for batch in points.chunks(BATCH) {
        let outside = batch.iter().filter(|(token, _)| !is_inside(&surfaces, token.at));
        kept.extend(outside.map(|&(token, position)| (Token { normal: None, ..token }, position)));
        stage.advance(batch.len())?;
    }
    Ok(kept)
}

fn is_inside(surfaces: &Surfaces<3>, point: [f64; 3]) -> bool {
    for scale in &surfaces.scales {
        // From further away, wires that run side by side would be a surface.
        if scale.curve(point).is_some() {
            return false;
        }
        let offsets = scale.offsets(point);
        if let Some(surfel) = scale.surfel(point, &offsets) {
            return is_surrounded(point, &surfel, &offsets);
        }
    }
    false
}

/// The angle criterion: whether the neighbours that are on `surfel` lie all around `point`.
fn is_surrounded(point: [f64; 3], surfel: &Surfel<3>, offsets: &[[f64; 3]; NEIGHBOURS]) -> bool {
    let u = normalized(cross(surfel.normal, offsets[NEIGHBOURS - 1]));
    let v = cross(surfel.normal, u);
    let counts =
        |&&offset: &&[f64; 3]| offset != [0.0; 3] && surfel.holds(plus_scaled(point, offset, 1.0));
    let mut angles: Vec<f64> = offsets
        .iter()
        .filter(counts)
        .map(|&offset| turns([dot(offset, u), dot(offset, v)]))
        .collect();
    angles.sort_unstable_by(f64::total_cmp);
    angles.extend(angles.first().map(|first| first + 1.0));
    !angles.is_empty() && angles.windows(2).all(|pair| pair[1] - pair[0] < OPEN)
}

//! Strays that keep each other company: a flock, or a wisp of cloud.
//!
//! Their points are each other's neighbours, so none is sparse. What is sparse is the clump as a whole.
//! Only height counts against it, since the far parts of a scan are small and alone too.

use vote_core::quantile::median;

use super::patch::Patch;
use super::spacing::Adjacent;
use crate::engine::vectorised::{SiteTree, dot};

/// The most points in a clump, and the least that the cloud has for each of them.
const MAX_POINTS: usize = 256;
const OUTNUMBERED: usize = 20;
/// At most one point in this many is in a clump.
const MOST_APART: usize = 5;
/// The most points that are passed on the way to the ground, as through other clumps.
const SEARCHED: usize = 8 * MAX_POINTS;
/// The least gap around a clump, in its own size and in sparse spacings.
const GAP: f32 = 5.0;
/// The least share of that gap that is height.
const STEEP: f32 = 0.7;
/// The least that it is of the cloud's height, since a twig is often that far from the rest of its tree.
const ALOFT: f32 = 0.2;
/// About how many points that height is taken from, and the share at each end that it leaves out.
const SAMPLE: usize = 1000;
const TRIMMED: f64 = 0.05;
/// The sigma, in an island's size, from which a patch shows what is around it instead.
const OUTGROWN: f32 = 2.0;
/// The roughness under which a patch shows a shape. A small ball or pipe is rougher than a plane.
const SHAPELY: f32 = 0.3;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unknown,
    /// The search that is under way has reached it.
    Reached,
    /// Its neighbours lead to more points than a clump has.
    Attached,
    /// They lead to an island: a few points whose neighbours are all among them.
    Apart,
}

/// Makes strays of small clumps that lie on nothing, far above or below the rest. A point is far
/// from the rest at the `sparse` spacing.
pub(super) fn mark(tree: &SiteTree, adjacent: &[Adjacent], sparse: f32, patches: &mut [Patch]) {
    if tree.dimension < 3 {
        return;
    }
    let (islands, standings) = islands(adjacent, patches);
    // Where islands are common they are the data, as when a scan is repeated from one place.
    if islands.iter().map(Vec::len).sum::<usize>() > patches.len() / MOST_APART {
        return;
    }
    let sample: Vec<usize> = (0..patches.len()).step_by((patches.len() / SAMPLE) | 1).collect();
    let least_gap = (GAP * sparse).max(ALOFT * tree.extent(&sample, 2, TRIMMED));
    for island in islands {
        let clump = clump_around(&island, tree, patches, &standings, least_gap);
        clump.into_iter().flatten().for_each(|point| patches[point].is_stray = true);
    }
}

/// Follows the neighbours of each point. Nearly always, the first is known to be attached.
fn islands(adjacent: &[Adjacent], patches: &[Patch]) -> (Vec<Vec<usize>>, Vec<Standing>) {
    let most = MAX_POINTS.min(adjacent.len() / OUTNUMBERED);
    let mut standings = vec![Standing::Unknown; adjacent.len()];
    let (mut islands, mut reached) = (Vec::new(), Vec::new());
    for seed in 0..adjacent.len() {
        if standings[seed] != Standing::Unknown || patches[seed].is_stray {
            continue;
        }
        match follow(seed, adjacent, most, &mut standings, &mut reached) {
            Lead::To(standing) => {
                reached.iter().for_each(|&point| standings[point] = Standing::Unknown);
                standings[seed] = standing;
            }
            Lead::NewIsland => {
                reached.iter().for_each(|&point| standings[point] = Standing::Apart);
                islands.push(reached.clone());
            }
        }
    }
    (islands, standings)
}

/// Where the neighbours of a point lead.
enum Lead {
    To(Standing),
    /// Only to each other.
    NewIsland,
}

/// It leaves in `reached` the points that it passed.
fn follow(
    seed: usize,
    adjacent: &[Adjacent],
    most: usize,
    standings: &mut [Standing],
    reached: &mut Vec<usize>,
) -> Lead {
    reached.clear();
    reached.push(seed);
    standings[seed] = Standing::Reached;
    for next in 0..most {
        let Some(&point) = reached.get(next) else { return Lead::NewIsland };
        for other in adjacent[point].map(|other| other as usize) {
            match standings[other] {
                Standing::Unknown => {
                    standings[other] = Standing::Reached;
                    reached.push(other);
                }
                Standing::Reached => {}
                known => return Lead::To(known),
            }
        }
    }
    Lead::To(Standing::Attached)
}

/// The points of `island` and of its fringe, if it has no shape and the nearest attached point is far above or below.
fn clump_around(
    island: &[usize],
    tree: &SiteTree,
    patches: &[Patch],
    standings: &[Standing],
    least_gap: f32,
) -> Option<Vec<usize>> {
    // The last point to be reached is in the island proper, where the first may be in its fringe.
    let inside = &tree.sites[*island.last()?];
    let offset = |point: usize| tree.sites[point].minus(inside);
    let distance = |point: usize| dot(offset(point), offset(point)).sqrt();
    let size = median(&mut island.iter().map(|&point| distance(point)).collect::<Vec<_>>())?;
    let shows_shape = |&&point: &&usize| {
        patches[point].roughness < SHAPELY && patches[point].sigma < OUTGROWN * size
    };
    if 2 * island.iter().filter(shows_shape).count() > island.len() {
        return None;
    }
    let up_to_ground = |count: usize| {
        let mut nearest = tree.nearest(inside, count);
        let rank = nearest.iter().position(|&point| standings[point] == Standing::Attached)?;
        let ground = nearest[rank];
        nearest.truncate(rank);
        Some((nearest, ground))
    };
    let (mut nearer, ground) = up_to_ground(2 * island.len()).or_else(|| up_to_ground(SEARCHED))?;
    let gap = distance(ground);
    let is_far = gap > least_gap.max(GAP * size);
    let is_steep = offset(ground)[2].abs() > STEEP * gap;
    // Its fringe is nearer to it than to the ground, and does not reach other things in the air.
    nearer.retain(|&point| distance(point) < (0.5 * gap).min(GAP * size));
    (is_far && is_steep).then_some(nearer)
}

//! Keeping the two faces of a thin wall apart.
//!
//! Its rim is too narrow to show the turn from one face to the other, so the links there say that they
//! look the same way. But a line that enters a solid must leave it: faces back to back are opposed.

use std::ops::Range;

use crate::engine::scale_selection::{Adjacent, Patch};
use crate::engine::vectorised::{SiteTree, dot};
use crate::parallel::{self, RUN};

/// One point in this many looks for a face behind its own. It is odd, to vary its place in a leaf.
const PROBE_STEP: usize = 31;
/// A run of points is given up if none of this many finds one.
const SCOUTS: usize = 3;
/// The share of a run's probes that must. Eaves, and sweeps that overlap, give a few pairs too.
const MIN_BACKED: f32 = 0.25;
/// How far to either side it looks, in spacings. That finds walls up to twice as thick, whose rims are
/// wide enough anyway.
const DEPTH: f32 = 2.0;
/// The points that it tries there.
const TRIED: usize = 4;
/// The least cosine between the normals of two faces, and between those and the chord that joins them.
const PARALLEL: f32 = 0.9;
/// The least gap between two faces, in their deviations and in spacings.
const DEVIATIONS: f32 = 6.0;
const NARROWEST: f32 = 1.0;
/// A patch spans both faces if its variance across is this many times that of a neighbour's.
const SPANNING: f32 = 10.0;

/// A run of points that lies on a thin wall.
pub(super) struct Wall {
    pub(super) points: Range<usize>,
    /// Some of them, each with a point of the other face.
    pub(super) pairs: Vec<[usize; 2]>,
}

pub(super) fn find(tree: &SiteTree, patches: &[Patch]) -> Vec<Wall> {
    let wall = |first: usize| {
        let points = first..patches.len().min(first + RUN);
        let pair = |point: usize| Some([point, behind(point, tree, patches)?]);
        points.clone().step_by(RUN.div_ceil(SCOUTS)).find_map(pair)?;
        let probes = points.clone().step_by(PROBE_STEP);
        let pairs: Vec<[usize; 2]> = probes.clone().filter_map(pair).collect();
        (pairs.len() as f32 > MIN_BACKED * probes.len() as f32).then_some(Wall { points, pairs })
    };
    parallel::map((0..patches.len()).step_by(RUN), wall).into_iter().flatten().collect()
}

/// A point that lies back to back with `point`.
fn behind(point: usize, tree: &SiteTree, patches: &[Patch]) -> Option<usize> {
    let (own, site) = (&patches[point], &tree.sites[point]);
    if !is_face(own) {
        return None;
    }
    let nearest_at = |depth: f32| {
        tree.nearest(&site.plus(own.axis.map(|part| part * depth * own.spacing)), TRIED)
    };
    [DEPTH, -DEPTH].into_iter().flat_map(nearest_at).find(|&other| {
        let (theirs, chord) = (&patches[other], tree.sites[other].minus(site));
        let squared_gap = dot(own.axis, chord).powi(2);
        let is_parallel = dot(own.axis, theirs.axis).abs() > PARALLEL;
        let is_opposite = squared_gap > PARALLEL * PARALLEL * dot(chord, chord);
        let is_apart = squared_gap > DEVIATIONS * DEVIATIONS * own.noise().max(theirs.noise())
            && squared_gap > (NARROWEST * own.spacing).powi(2);
        is_face(theirs) && is_parallel && is_opposite && is_apart
    })
}

fn is_face(patch: &Patch) -> bool {
    !patch.is_stray && !patch.is_curve && !patch.is_formless()
}

impl Wall {
    /// Where points happen to be few, a patch grows through the wall and takes it for one noisy sheet.
    /// This gives it the noise of one face, and moves it to its own point.
    pub(super) fn separate_faces(&self, adjacent: &[Adjacent], patches: &mut [Patch]) {
        for point in self.points.clone() {
            let others = adjacent[point].iter().map(|&other| &patches[other as usize]);
            let noises = others.filter(|other| is_face(other)).map(Patch::noise);
            let (least, own) = (noises.fold(f32::INFINITY, f32::min), &mut patches[point]);
            if own.noise() > SPANNING * least {
                own.scatter = least / (own.sigma * own.sigma);
                own.lift = [0.0; 3];
            }
        }
    }

    /// How many points each pair speaks for.
    pub(super) fn weight(&self) -> f32 {
        self.points.len() as f32 / self.pairs.len() as f32
    }
}

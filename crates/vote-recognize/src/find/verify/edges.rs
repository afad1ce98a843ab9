//! From a rough pose of a figure to an exact one, by iterative closest points: each of its edges is
//! matched across to one of the photo's, and the pose is fitted to their lines. It goes from the level that
//! voted to finer ones, and most proposals end at the first step.

use std::array::from_fn;

use vote_core::linear::solve;

use crate::figure::{EdgeMap, Figure, FigureEdge, FigurePose, Sought, dot};
use crate::find::propose::EdgeProposal;
use crate::find::view::EdgeView;

/// A figure is compared at up to this many times the size of its sketch, within these.
const COMPARED_SIZES: [f32; 2] = [30.0, 56.0];
const MAX_ENLARGEMENT: f32 = 1.3;
/// Each step down is to a level where it is at least and at most this many times larger.
const MIN_STEP: f32 = 1.2;
const MAX_STEP: f32 = 2.1;
/// About so many edges are matched at the level that voted, and at finer ones.
const ROUGH_EDGES: usize = 36;
const FINE_EDGES: usize = 100;
/// The tolerance of each step of the fit at the level that voted, in pixels. It goes on if this share is
/// near and dark on one side at first, and these are found later.
const ROUGH_TOLERANCES: [f32; 3] = [1.5, 1.0, 0.8];
const FIRST_SHARE: f32 = 0.47;
const ROUGH_SHARES: [f32; 2] = [0.42, 0.5];
/// At each finer level: the tolerance of each step, and the share that must be found.
const FINE_STEPS: [(f32, f32); 3] = [(2.0, 0.3), (1.3, 0.38), (1.0, 0.42)];
const POLISHING: [f32; 3] = [1.5, 0.8, 0.6];
/// An edge comes to be lost between these misses.
const LOST: [f32; 2] = [0.5, 1.5];
/// A fit has gone astray if one step changes the size by more than this factor, or if it has this slant.
const MAX_GROWTH: f32 = 1.4;
const MAX_SLANT: f32 = 0.5;
/// The unknowns of a similarity, and of a homography.
const FACE_ON: usize = 4;
const SLANTED: usize = 8;
/// The least cosine between matched normals: under a rough pose, and under a good one.
const ROUGH_COSINE: f32 = 0.85;
const FINE_COSINE: f32 = 0.9;
/// What an edge counts for that is dark on the other side than most are.
const WRONG_SIDE: f32 = 0.5;
/// The say that an edge of the rim has in which side that is.
const RIM_SAY: f32 = 0.3;
/// How firmly a pose keeps to no slant, and to where it is, in edges.
const STIFFNESS: f64 = 2.0;
const DAMPING: f64 = 0.05;
/// A slant is real if without it the misses are so many times larger, and so many pixels.
const SLANT_GAIN: [f32; 2] = [1.15, 0.02];

/// A pose in the photo that many of a figure's edges bear out.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Aligned {
    /// The position of the figure among those that are sought.
    pub(crate) figure: usize,
    pub(crate) pose: FigurePose,
    /// 1 if it is light where the figure is, and -1 if it is dark there.
    pub(crate) polarity: f32,
    /// The share of its edges that are found: at the level that voted, and at the last one.
    pub(crate) rough_share: f32,
    pub(crate) share: f32,
    /// Its size at the last level.
    size: f32,
}

/// How the edges matched before a step of the fit. All but `polarity` are from 0 up.
#[derive(Default)]
struct Matched {
    /// The share that has a match, and the share whose match is close.
    near: f32,
    found: f32,
    /// The share that is dark on the figure's side, less the share that is not.
    polarity: f32,
    /// The root mean square of the misses that count, in pixels.
    miss: f32,
}

/// The pose that `proposal` is near, at the level that voted for it.
pub(crate) fn align_roughly(
    proposal: &EdgeProposal,
    figure: &Figure,
    view: &EdgeView,
) -> Option<Aligned> {
    let (level, mut pose) = (proposal.level, proposal.pose);
    let edges = some_of(&figure.rendition(pose.size()).edges, ROUGH_EDGES);
    let sought = Sought { reach: 2, cosine: ROUGH_COSINE, polarity: 0.0 };
    let first = step::<FACE_ON>(edges.clone(), level, &mut pose, sought, ROUGH_TOLERANCES[0])?;
    if first.near.midpoint(first.polarity.abs()) < FIRST_SHARE {
        return None;
    }
    let sought = Sought { polarity: first.polarity.signum(), ..sought };
    if step::<FACE_ON>(edges.clone(), level, &mut pose, sought, ROUGH_TOLERANCES[1])?.found
        < ROUGH_SHARES[0]
    {
        return None;
    }
    let sought = Sought { reach: 1, cosine: FINE_COSINE, ..sought };
    let share = step::<FACE_ON>(edges, level, &mut pose, sought, ROUGH_TOLERANCES[2])?.found;
    let (size, pose) = (pose.size(), view.to_photo(&pose, level));
    let aligned = Aligned {
        figure: proposal.figure,
        pose,
        polarity: sought.polarity,
        rough_share: share,
        share,
        size,
    };
    (share >= ROUGH_SHARES[1]).then_some(aligned)
}

/// The level at which `figure` is compared under `pose`.
pub(crate) fn level_to_compare<'a>(
    figure: &Figure,
    pose: &FigurePose,
    view: &'a EdgeView,
) -> &'a EdgeMap {
    view.level_for(
        pose.size(),
        (MAX_ENLARGEMENT * figure.finest).clamp(COMPARED_SIZES[0], COMPARED_SIZES[1]),
    )
}

impl Aligned {
    /// An exact `pose` that is known beforehand.
    pub(crate) fn known(figure: usize, pose: FigurePose) -> Self {
        Self { figure, pose, polarity: 1.0, rough_share: 1.0, share: 1.0, size: pose.size() }
    }

    pub(crate) fn at(self, pose: FigurePose) -> Self {
        Self { pose, ..self }
    }

    /// At the level where it is compared.
    pub(crate) fn refined(mut self, figure: &Figure, view: &EdgeView) -> Option<Self> {
        let last = level_to_compare(figure, &self.pose, view);
        loop {
            let level = view.level_for(self.pose.size(), MAX_STEP * self.size);
            let is_no_finer = self.pose.size() / level.pitch[0] < MIN_STEP * self.size;
            let is_last = level.pitch[0] <= last.pitch[0] || is_no_finer;
            let level = if is_last { last } else { level };
            let mut pose = view.to_level(&self.pose, level);
            let edges = some_of(&figure.rendition(pose.size()).edges, FINE_EDGES);
            let sought = Sought { reach: 2, cosine: ROUGH_COSINE, polarity: self.polarity };
            for (tolerance, least) in FINE_STEPS {
                self.share =
                    step::<SLANTED>(edges.clone(), level, &mut pose, sought, tolerance)?.found;
                if self.share < least {
                    return None;
                }
            }
            (self.size, self.pose) = (pose.size(), view.to_photo(&pose, level));
            if self.pose.slant() > MAX_SLANT {
                return None;
            }
            if is_last {
                return Some(self);
            }
        }
    }

    /// With every edge, in all the detail that the sketch has. It has a slant only if that is real.
    pub(crate) fn polished(mut self, figure: &Figure, view: &EdgeView) -> Option<Self> {
        let level =
            view.level_for(self.pose.size(), (MAX_ENLARGEMENT * figure.finest).max(self.size));
        let mut slanted = view.to_level(&self.pose, level);
        let edges = figure.rendition(slanted.size()).edges.iter();
        let sought = Sought { reach: 2, cosine: FINE_COSINE, polarity: self.polarity };
        let mut miss = 0.0;
        for tolerance in POLISHING {
            miss = step::<SLANTED>(edges.clone(), level, &mut slanted, sought, tolerance)?.miss;
        }
        let (mut face_on, mut plain) = (slanted.face_on(), None);
        for &tolerance in &POLISHING[1..] {
            plain = step::<FACE_ON>(edges.clone(), level, &mut face_on, sought, tolerance);
        }
        let is_face_on =
            plain.is_some_and(|plain| plain.miss < SLANT_GAIN[0] * miss + SLANT_GAIN[1]);
        self.pose = view.to_photo(if is_face_on { &face_on } else { &slanted }, level);
        Some(self)
    }
}

fn some_of(edges: &[FigureEdge], count: usize) -> impl Iterator<Item = &FigureEdge> + Clone {
    // An odd stride takes from both sides of a stroke, and of the figure.
    edges.iter().step_by((edges.len() / count) | 1)
}

/// One Gauss-Newton step in `N` unknowns. Edges that miss by much more than `tolerance` lose their say.
fn step<'a, const N: usize>(
    edges: impl Iterator<Item = &'a FigureEdge>,
    level: &EdgeMap,
    pose: &mut FigurePose,
    sought: Sought,
    tolerance: f32,
) -> Option<Matched> {
    let (mut normal_matrix, mut gradient) = ([[0.0f32; N]; N], [0.0f32; N]);
    let (mut sums, mut whole, mut polar, size) = (Matched::default(), 0.0, 0.0, pose.size());
    for &FigureEdge { at: at @ [x, y], normal, weight, may_flip, .. } in edges {
        let say_in_polarity = if may_flip { RIM_SAY } else { 1.0 };
        whole += weight;
        polar += weight * say_in_polarity;
        let (place, normal) = (pose.apply(at), pose.normal(normal));
        let Some(seen) = level.matching(place, normal, sought) else { continue };
        let side = dot(seen.normal, normal).signum();
        let weight =
            weight * if side * sought.polarity < 0.0 && !may_flip { WRONG_SIDE } else { 1.0 };
        let miss = dot(normal, [seen.at[0] - place[0], seen.at[1] - place[1]]);
        sums.near += weight;
        sums.polarity += weight * side * say_in_polarity;
        sums.found += weight * ((LOST[1] - miss.abs()) / (LOST[1] - LOST[0])).clamp(0.0, 1.0);
        sums.miss += weight * (miss * miss).min(1.0);

        let say = weight / (1.0 + (miss / tolerance).powi(2)).powi(2);
        let ([u, v], outwards) =
            (normal, dot(normal, [place[0] - pose.center[0], place[1] - pose.center[1]]) / size);
        let all = [
            u,
            v,
            u * x + v * y,
            v * x - u * y,
            u * x - v * y,
            u * y + v * x,
            -outwards * x,
            -outwards * y,
        ];
        let slopes: [f32; N] = from_fn(|unknown| all[unknown]);
        for row in 0..N {
            let by_row = say * slopes[row];
            gradient[row] += by_row * miss;
            for column in 0..N {
                normal_matrix[row][column] += by_row * slopes[column];
            }
        }
    }

    let (mut normal_matrix, mut gradient) =
        (normal_matrix.map(|row| row.map(f64::from)), gradient.map(f64::from));
    let slant = [pose.stretch(), pose.tilt.map(|tilt| tilt * size)];
    for unknown in 0..N {
        normal_matrix[unknown][unknown] += DAMPING;
        if let Some(&now) = unknown.checked_sub(FACE_ON).map(|at| &slant.as_flattened()[at]) {
            normal_matrix[unknown][unknown] += STIFFNESS;
            gradient[unknown] -= STIFFNESS * f64::from(now);
        }
    }
    let solution = solve(normal_matrix, gradient)?;
    let [right, down, grow, turn, stretch, shear, tilt_x, tilt_y] =
        from_fn(|at| solution.get(at).map_or(0.0, |&by| by as f32));
    let (FigurePose { center: [x, y], tilt, .. }, [[a, b], [c, d]]) = (*pose, pose.linear);
    *pose = FigurePose {
        center: [x + right, y + down],
        linear: [[a + grow + stretch, b - turn + shear], [c + turn + shear, d + grow - stretch]],
        tilt: [tilt[0] + tilt_x / size, tilt[1] + tilt_y / size],
    };
    let is_sound = (size / MAX_GROWTH..size * MAX_GROWTH).contains(&pose.size()) && sums.near > 0.0;
    is_sound.then(|| Matched {
        near: sums.near / whole,
        found: sums.found / whole,
        polarity: sums.polarity / polar,
        miss: (sums.miss / sums.near).sqrt(),
    })
}

//! Which of a figure's edges the photo has, and which others it has there.

use vote_core::quantile::median;

use super::shades::Shades;
use crate::figure::{Figure, FigureEdge, Rendition, Sought, Vector, dot};
use crate::find::compare::ramp;
use crate::find::verify::{Aligned, level_to_compare};
use crate::find::view::EdgeView;
use crate::pyramid::Pyramids;

/// An edge is matched within two pixels and 30 degrees.
const SOUGHT: Sought = Sought { reach: 2, cosine: 0.86, polarity: 0.0 };
/// The misses, in pixels, between which it comes to be lost.
const LOST: [f32; 2] = [0.6, 1.4];
/// The shares of the usual contrast between which it comes to be more than noise.
const FIRM: [f32; 2] = [0.1, 0.3];
/// Those between which another edge comes to count.
const STRAY: [f32; 2] = [0.15, 0.7];
/// What an edge loses in quality for each pixel that it is off, and what another one costs.
const MISS_COST: f32 = 0.15;
const STRAY_COST: f32 = 0.5;
/// What lies within this many pixels of the hull is the object's, and within this share of its size, around it.
const RIM: f32 = 0.5;
pub(super) const AROUND: f32 = 0.2;

/// One of the figure's edges, or one of the photo's that is not.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct TracedEdge {
    /// On the figure; and in the photo, with its normal.
    pub(crate) at: Vector,
    pub(crate) place: Vector,
    pub(super) normal: Vector,
    pub(crate) weight: f32,
    pub(crate) is_in_view: bool,
    pub(super) may_flip: bool,
    /// From 0 to 1: how far the photo has it near, and in its place.
    pub(super) near: f32,
    pub(crate) found: f32,
    /// How far off it is, in pixels of the level.
    pub(super) miss: f32,
    /// Between the normals; negative if it is dark on the other side than most are.
    pub(super) cosine: f32,
    /// Its strength in the photo, for each shade of that in the figure.
    pub(super) gain: f32,
}

/// A figure under an exact pose.
pub(crate) struct Traced<'a> {
    pub(crate) figure: &'a Figure,
    pub(crate) aligned: Aligned,
    pub(super) rendition: &'a Rendition,
    /// Pixels of the photo for each of the level's.
    pub(super) pitch: f32,
    /// Of a circle around it in the photo.
    pub(crate) radius: f32,
    quality: f32,
    pub(crate) edges: Vec<TracedEdge>,
    /// The photo's other edges within the hull, and around it.
    pub(crate) strays: Vec<TracedEdge>,
    pub(super) around: Vec<TracedEdge>,
    /// The usual gain of its edges.
    pub(super) gain: f32,
    pub(super) shades: Shades,
}

impl<'a> Traced<'a> {
    pub(crate) fn new(
        aligned: Aligned,
        figure: &'a Figure,
        view: &EdgeView,
        photo: &Pyramids,
    ) -> Option<Self> {
        let level = level_to_compare(figure, &aligned.pose, view);
        let pose = view.to_level(&aligned.pose, level);
        let rendition = figure.rendition(pose.size());
        let sought = Sought { polarity: aligned.polarity, ..SOUGHT };
        let trace = |&FigureEdge { at, normal, strength, weight, may_flip }: &FigureEdge| {
            let (pixel, normal) = (pose.apply(at), pose.normal(normal));
            let place = view.place(pixel, level);
            let own = TracedEdge {
                at,
                place,
                normal,
                weight,
                may_flip,
                is_in_view: level.shows(pixel),
                ..Default::default()
            };
            let Some(seen) = level.matching(pixel, normal, sought) else { return own };
            let miss = dot(normal, [seen.at[0] - pixel[0], seen.at[1] - pixel[1]]).abs();
            let cosine = dot(seen.normal, normal) * aligned.polarity;
            TracedEdge {
                found: 1.0 - ramp(miss, LOST),
                miss,
                cosine,
                gain: seen.strength / strength,
                ..own
            }
        };
        let mut edges: Vec<TracedEdge> = rendition.edges.iter().map(trace).collect();
        let sure = edges.iter().filter(|edge| edge.found * edge.weight > 0.5);
        let gain = median(&mut Vec::from_iter(sure.map(|edge| edge.gain)))?;
        for edge in &mut edges {
            edge.near = ramp(edge.gain / gain, FIRM);
            edge.found *= edge.near;
        }

        let corners =
            figure.hull.polygon.0.iter().map(|corner| pose.apply(corner.map(|at| at as f32)));
        let reach = AROUND * pose.size();
        let low = [0, 1].map(|axis| {
            corners.clone().fold(f32::MAX, |low, corner| low.min(corner[axis] - reach))
        });
        let high = [0, 1].map(|axis| {
            corners.clone().fold(f32::MIN, |high, corner| high.max(corner[axis] + reach))
        });
        let (mut strays, mut around, usual) = (Vec::new(), Vec::new(), gain * rendition.strength);
        for seen in level.within(low, high).filter(|seen| seen.strength > STRAY[0] * usual) {
            let (at, normal) = pose.back(seen.at, seen.normal);
            let beyond = figure.hull.beyond(at);
            if beyond > AROUND || rendition.has_edge(at, normal) {
                continue;
            }
            let (place, weight) = (view.place(seen.at, level), ramp(seen.strength / usual, STRAY));
            let stray = TracedEdge { at, place, normal: seen.normal, weight, ..Default::default() };
            let is_within = beyond * rendition.size < RIM && rendition.is_opaque(at);
            if is_within { &mut strays } else { &mut around }.push(stray);
        }
        let shades = Shades::of(figure, &aligned.pose, gain * aligned.polarity, photo);
        let from_center = |edge: &TracedEdge| {
            (edge.place[0] - aligned.pose.center[0]).powi(2)
                + (edge.place[1] - aligned.pose.center[1]).powi(2)
        };
        let radius = edges.iter().map(from_center).fold(0.0, f32::max).sqrt();
        let quality = edge_quality(&edges, &strays) * shades.likeness(aligned.polarity);
        Some(Self {
            figure,
            aligned,
            rendition,
            pitch: level.pitch[0],
            radius,
            quality,
            edges,
            strays,
            around,
            gain,
            shades,
        })
    }

    /// Whether `edge` of the photo is one of this figure's.
    pub(crate) fn explains(&self, edge: &TracedEdge) -> bool {
        let (at, normal) = self.aligned.pose.back(edge.place, edge.normal);
        self.rendition.has_edge(at, normal)
    }

    /// Whether a `place` in the photo is within its hull.
    pub(crate) fn encloses(&self, place: Vector) -> bool {
        self.figure.hull.beyond(self.aligned.pose.back(place, [1.0, 0.0]).0) < 0.0
    }

    /// The length of its edges that are found, in pixels of the photo.
    pub(crate) fn length(&self) -> f32 {
        self.pitch * self.edges.iter().map(|edge| edge.weight * edge.found).sum::<f32>()
    }

    /// From 0 to 1: how much of it is found, how little else is there, and how alike it looks.
    pub(crate) fn quality(&self) -> f32 {
        self.quality
    }

    /// How many of its edges are found, and the root mean square of their misses, in pixels of the photo.
    pub(crate) fn inliers(&self) -> (usize, f64) {
        let misses =
            self.edges.iter().filter(|edge| edge.found > 0.5).map(|edge| edge.miss * edge.miss);
        let count = misses.clone().count();
        (count, (self.pitch * (misses.sum::<f32>() / count.max(1) as f32).sqrt()).into())
    }
}

fn edge_quality(edges: &[TracedEdge], strays: &[TracedEdge]) -> f32 {
    let total = |edges: &[TracedEdge]| edges.iter().map(|edge| edge.weight).sum::<f32>();
    let closely = edges.iter().map(|edge| edge.weight * edge.found * (1.0 - MISS_COST * edge.miss));
    closely.sum::<f32>() / (total(edges) + STRAY_COST * total(strays))
}

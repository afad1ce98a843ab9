//! A figure as a photo of one size would show it.

use std::sync::OnceLock;

use vote_core::{GrayImage, Picture};
use vote_features::{Edge, resize};

use super::edge_map::{EdgeMap, Sought};
use super::hull::Hull;
use super::ink::ink;
use super::pose::{Vector, dot};

/// The pixels that are added around it, so that an edge on its border is seen.
const PADDING: usize = 5;
/// Edges count from the first of these shares of the usual strength, and in full from the second.
const STRONG: [f32; 2] = [0.25, 0.6];
/// The rim is a pixel and this share of the size deep. A figure has an inside if this share of its edges are deeper.
const RIM: f32 = 0.03;
const INSIDE: f32 = 0.3;
/// A pixel is opaque from this opacity. An edge is clear of what is not, if so are those this far to each side.
const OPAQUE: f32 = 128.0;
const CLEAR: f32 = 1.5;
/// An edge of a photo is the figure's own within a pixel or so, and 30 degrees.
const OWN: Sought = Sought { reach: 1, cosine: 0.86, polarity: 0.0 };

/// What a figure is drawn from.
#[derive(Debug, Clone)]
pub(super) struct Drawing {
    pub(super) picture: Picture,
    pub(super) backdrop: Option<[u8; 3]>,
    /// The left, top, width and height of the picture, in the figure's coordinates.
    pub(super) frame: [f32; 4],
    /// Whether the rim of what is opaque is the object's own, as a cut-out's is and a mask's is not.
    pub(super) has_rim: bool,
    /// Once it is known.
    pub(super) hull: Option<Hull>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct FigureEdge {
    pub(crate) at: Vector,
    pub(crate) normal: Vector,
    pub(crate) strength: f32,
    /// Up to 1.
    pub(crate) weight: f32,
    /// It is on the rim of a figure that has other edges, so which side is dark depends on what is behind.
    pub(crate) may_flip: bool,
}

/// A pixel whose shade says something.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FigurePixel {
    /// Among those of its rendition.
    pub(crate) position: usize,
    pub(crate) at: Vector,
    /// Whether it is the object's own, and not on or beyond its rim.
    pub(crate) is_within: bool,
    /// Whether it stands out from the ground.
    pub(crate) is_ink: bool,
}

#[derive(Debug)]
pub(crate) struct Rendition {
    /// The figure's size in its pixels.
    pub(crate) size: f32,
    /// Those that are strong enough to count.
    pub(crate) edges: Vec<FigureEdge>,
    /// Their usual strength.
    pub(crate) strength: f32,
    pub(crate) picture: Picture,
    pub(super) pixels: OnceLock<Vec<FigurePixel>>,
    /// For each pixel, over 1 if it stands out from the ground.
    pub(super) ink: Vec<f32>,
    map: EdgeMap,
    /// Where its first pixel is, and its pixels for each unit.
    origin: Vector,
    zoom: Vector,
}

impl Rendition {
    pub(super) fn new(drawing: &Drawing, size: f32) -> Self {
        let [left, top, sides @ ..] = drawing.frame;
        let [width, height] = sides.map(|side| ((side * size).round() as usize).max(1));
        let zoom = [width as f32 / sides[0], height as f32 / sides[1]];
        let plane =
            |plane: &GrayImage, margin: Option<u8>| padded(&resize(plane, width, height), margin);
        let Drawing { picture: whole, backdrop, .. } = drawing;
        let picture = Picture {
            gray: plane(&whole.gray, backdrop.map(|colour| colour[0])),
            chroma: whole.chroma.as_ref().map(|planes| {
                [0, 1].map(|at| plane(&planes[at], backdrop.map(|colour| colour[at + 1])))
            }),
            alpha: whole.alpha.as_ref().map(|alpha| plane(alpha, Some(0))),
        };
        let map = EdgeMap::of(&picture);
        let first = 0.5 - PADDING as f32;
        let origin = [left + first / zoom[0], top + first / zoom[1]];
        let mut own = Self {
            size,
            edges: Vec::new(),
            strength: 0.0,
            ink: ink(&picture),
            picture,
            pixels: OnceLock::new(),
            map,
            origin,
            zoom,
        };

        // Beyond a picture with no blank margin, edges only run on.
        let is_known = |edge: &Edge| {
            let is_inside = |axis: usize, side: usize| {
                (edge.at[axis] + first - side as f32 / 2.0).abs() < side as f32 / 2.0 - 0.5
            };
            backdrop.is_some() || is_inside(0, width) && is_inside(1, height)
        };
        let is_clear = |edge: &Edge| {
            let beside = |by: f32| [0, 1].map(|axis| edge.at[axis] + by * edge.normal[axis]);
            drawing.has_rim || [-CLEAR, CLEAR].into_iter().all(|by| own.is_opaque_at(beside(by)))
        };
        let known: Vec<&Edge> =
            own.map.edges.iter().filter(|edge| is_known(edge) && is_clear(edge)).collect();
        let is_on_rim = |edge: &Edge| {
            drawing
                .hull
                .as_ref()
                .is_some_and(|hull| hull.beyond(own.place_of(edge.at)) > -RIM - 1.0 / size)
        };
        let all: Vec<(&Edge, bool)> =
            known.into_iter().map(|edge| (edge, is_on_rim(edge))).collect();
        let strengths = |with_rim: bool| {
            all.iter().filter(move |(_, is_rim)| with_rim || !is_rim).map(|(edge, _)| edge.strength)
        };
        let mut usual = usual_strength(strengths(true).collect());
        // The rim is as strong as the backdrop happened to make it, so it must not drown what is within.
        let count = |with_rim: bool| {
            strengths(with_rim).filter(|&strength| strength >= STRONG[0] * usual).count() as f32
        };
        let has_inside = count(false) >= INSIDE * count(true);
        if has_inside {
            usual = usual.min(usual_strength(strengths(false).collect()));
        }
        let strong = all.iter().filter(|(edge, _)| edge.strength >= STRONG[0] * usual);
        let edges = strong.map(|&(&Edge { at, normal, strength }, is_rim)| FigureEdge {
            at: own.place_of(at),
            normal,
            strength,
            weight: (strength / (STRONG[1] * usual)).min(1.0),
            may_flip: is_rim && has_inside,
        });
        (own.edges, own.strength) = (edges.collect(), usual);
        own
    }

    /// The length of its edges, in its sizes.
    pub(crate) fn intricacy(&self) -> f32 {
        self.edges.iter().map(|edge| edge.weight).sum::<f32>().max(1.0) / self.size
    }

    /// Where on the figure a `pixel` is.
    pub(crate) fn place_of(&self, pixel: Vector) -> Vector {
        [0, 1].map(|axis| self.origin[axis] + pixel[axis] / self.zoom[axis])
    }

    #[inline]
    pub(crate) fn pixel_at(&self, at: Vector) -> Vector {
        [(at[0] - self.origin[0]) * self.zoom[0], (at[1] - self.origin[1]) * self.zoom[1]]
    }

    /// Whether it has an edge, however faint, at about `at` and with about this `normal`.
    #[inline]
    pub(crate) fn has_edge(&self, at: Vector, normal: Vector) -> bool {
        self.map.matching(self.pixel_at(at), normal, OWN).is_some()
    }

    /// How far along the `normal` its nearest such edge is, in pixels, if that is within two.
    pub(super) fn way_to_edge(&self, at: Vector, normal: Vector) -> Option<f32> {
        let pixel = self.pixel_at(at);
        let edge = self.map.matching(pixel, normal, Sought { reach: 2, ..OWN })?;
        Some(dot([edge.at[0] - pixel[0], edge.at[1] - pixel[1]], normal))
    }

    /// Whether it stands out from the ground `at` a place within its hull.
    pub(crate) fn is_ink(&self, at: Vector) -> bool {
        let [x, y] = self.pixel_at(at).map(|along| (along + 0.5) as usize);
        self.ink.get(y * self.picture.gray.width() + x).is_some_and(|&ink| ink > 1.0)
    }

    #[inline]
    pub(crate) fn is_opaque(&self, at: Vector) -> bool {
        self.is_opaque_at(self.pixel_at(at))
    }

    fn is_opaque_at(&self, [x, y]: Vector) -> bool {
        self.picture.alpha.as_ref().is_none_or(|alpha| alpha.sample(x, y) >= OPAQUE)
    }
}

/// The median, with each counted by its square, so that a crowd of faint ones has little say.
fn usual_strength(mut strengths: Vec<f32>) -> f32 {
    strengths.sort_unstable_by(f32::total_cmp);
    let mut left = strengths.iter().map(|strength| strength * strength).sum::<f32>() / 2.0;
    let is_middle = |strength: &f32| {
        left -= strength * strength;
        left <= 0.0
    };
    strengths.into_iter().find(is_middle).unwrap_or(0.0)
}

/// Within the shade `margin`, or else with its border carried on.
fn padded(plane: &GrayImage, margin: Option<u8>) -> GrayImage {
    let (width, height) = (plane.width(), plane.height());
    let mut pixels = Vec::with_capacity((width + 2 * PADDING) * (height + 2 * PADDING));
    for y in 0..height + 2 * PADDING {
        let row = plane.row(y.saturating_sub(PADDING).min(height - 1));
        match margin.filter(|_| !(PADDING..height + PADDING).contains(&y)) {
            Some(shade) => pixels.resize(pixels.len() + width + 2 * PADDING, shade),
            None => {
                pixels.extend([margin.unwrap_or(row[0]); PADDING]);
                pixels.extend(row);
                pixels.extend([margin.unwrap_or(row[width - 1]); PADDING]);
            }
        }
    }
    GrayImage::new(width + 2 * PADDING, pixels).expect("it has whole rows")
}

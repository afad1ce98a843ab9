//! A sketch, ready to be sought.

use std::sync::OnceLock;

use vote_core::hough::Token;
use vote_core::hough::generalised::Template;
use vote_core::{GrayImage, Picture};
use vote_features::Homography;

use super::hull::Hull;
use super::pose::{Vector, dot};
use super::rendition::{Drawing, FigureEdge, FigurePixel, Rendition};
use super::sketch::Sketch;
use super::{contour, symmetry};
use crate::polygon::Polygon;

/// Renditions are numbered from the least size, in steps of a quarter of an octave.
const LEAST_SIZE: f32 = 13.45;
const STEPS_AN_OCTAVE: f32 = 4.0;
const STEPS: usize = 15;
/// The steps that vote: the smallest only in the photo as it is, and the rest at each half octave of it.
const VOTING_SIZES: usize = 4;
const SMALLEST_SIZES: usize = 2;
/// The first step is only for a figure that would be more than so many pixels long at the second.
const LEAST_LENGTH: f32 = 19.5;
/// The sketch is first drawn so many pixels long, to see where its edges are.
const FIRST_SIDE: f32 = 64.0;
/// With fewer edges there, or fainter ones, it is blank.
const MIN_EDGES: usize = 12;
const MIN_STRENGTH: f32 = 3.0;
/// The hull goes round the edges of this weight.
const HULL_WEIGHT: f32 = 0.6;
/// A figure's size is about its width if it is round. A thin one is at most this many sizes from its centre.
const SIZE_BY_AREA: f64 = 1.1;
const MAX_RADIUS: f64 = 0.74;
/// And it is at least this share of its sketch, which bounds its renditions.
const MIN_SIZE: f64 = 0.125;
/// Shades count out to so many pixels beyond the hull.
const RING: f32 = 1.5;
/// Symmetry is judged at this size.
const SYMMETRY_SIZE: f32 = 45.0;

pub(crate) fn size_at(step: usize) -> f32 {
    LEAST_SIZE * (step as f32 / STEPS_AN_OCTAVE).exp2()
}

/// What `cell` holds, or else what `make` gives. A thread that waited for another here could be the one that
/// the other waits for in the pool, so each makes its own.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

#[derive(Debug)]
pub(crate) struct Figure {
    /// From the reference's pixels to its own coordinates.
    pub(crate) from_reference: Homography,
    /// Its size in pixels of the sketch, beyond which it has no more detail.
    pub(crate) finest: f32,
    pub(crate) hull: Hull,
    /// How often it looks about the same in a turn.
    pub(crate) symmetry: usize,
    /// It has the first [`VOTING_SIZES`] steps.
    pub(crate) template: Template,
    /// Whether interest points can find it too.
    pub(crate) is_found_by_points: bool,
    /// The longer side of the box around it.
    length: f32,
    drawing: Drawing,
    renditions: [OnceLock<Rendition>; STEPS],
    outline: OnceLock<Vec<Vector>>,
}

impl Figure {
    /// None if it is blank. Transparency may surround a cut-out, whose rim a photo shows, or mask a part
    /// of a picture, whose rim it does not. So there is then a figure for each, if there are edges for it.
    pub(crate) fn all_of(sketch: &Sketch, is_mirrored: bool) -> Vec<Self> {
        let picture = if is_mirrored { mirrored(&sketch.picture()) } else { sketch.picture() };
        let [_, _, width, height] = sketch.window.map(|pixels| pixels as f32);
        let frame = [0.0, 0.0, width / width.max(height), height / width.max(height)];
        let drawing =
            Drawing { picture, backdrop: sketch.backdrop(), frame, has_rim: true, hull: None };
        let masked =
            drawing.picture.alpha.is_some().then(|| Drawing { has_rim: false, ..drawing.clone() });
        [drawing]
            .into_iter()
            .chain(masked)
            .filter_map(|drawing| Self::new(sketch, drawing, is_mirrored))
            .collect()
    }

    /// At first the `drawing` is one unit long, from its top left.
    fn new(sketch: &Sketch, mut drawing: Drawing, is_mirrored: bool) -> Option<Self> {
        let pixels = drawing.picture.gray.width().max(drawing.picture.gray.height()) as f32;
        let first = Rendition::new(&drawing, FIRST_SIDE.min(pixels.max(FIRST_SIDE / 2.0)));
        if first.edges.len() < MIN_EDGES || first.strength < MIN_STRENGTH {
            return None;
        }
        let center = centroid(&first.edges);
        let strong = first.edges.iter().filter(|edge| edge.weight >= HULL_WEIGHT);
        let corners = strong.map(|edge| [0, 1].map(|axis| f64::from(edge.at[axis] - center[axis])));
        // Even a straight line then has an inside.
        let hull = Polygon::hull(corners.collect()).grown(0.1 / f64::from(first.size));
        let radius = hull.0.iter().map(|&[x, y]| x.hypot(y)).fold(0.0, f64::max);
        let size = (SIZE_BY_AREA * hull.area().sqrt()).max(radius / MAX_RADIUS).max(MIN_SIZE);

        let [left, top, width, height] = sketch.window.map(f64::from);
        let long = width.max(height);
        let in_reference =
            [left - 0.5 + long * f64::from(center[0]), top - 0.5 + long * f64::from(center[1])];
        let upright = Homography::similarity(in_reference, [0.0; 2], 1.0 / (long * size), 0.0);
        let mirror =
            Homography([[-1.0, 0.0, 2.0 * left + width - 1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
        let [_, _, across, down] = drawing.frame;
        drawing.frame = [-center[0], -center[1], across, down].map(|along| along / size as f32);
        let length = (hull.extent() / size) as f32;
        let hull =
            Hull::new(hull.mapped(&Homography::similarity([0.0; 2], [0.0; 2], 1.0 / size, 0.0)));
        drawing.hull = Some(hull.clone());
        let renditions: [OnceLock<Rendition>; STEPS] = Default::default();
        let at_step =
            |step: usize| cached(&renditions[step], || Rendition::new(&drawing, size_at(step)));
        let finest = pixels * size as f32;
        let symmetry = symmetry::order(at_step(step_for(SYMMETRY_SIZE.min(finest))));
        // Fine detail alone leaves nothing at the smallest sizes, and then the next size stands in.
        let mut tokens: Vec<Vec<Token<2>>> = Vec::new();
        for step in (0..VOTING_SIZES).rev() {
            let own = voters(at_step(step), size_at(step));
            let stand_in = || voters(at_step(step_for(finest.min(FIRST_SIDE))), size_at(step));
            tokens.insert(0, if own.len() < MIN_EDGES { stand_in() } else { own });
        }
        let template = Template::new(&Vec::from_iter(tokens.iter().map(Vec::as_slice))).ok()?;
        Some(Self {
            from_reference: if is_mirrored { mirror.then(&upright) } else { upright },
            finest,
            is_found_by_points: sketch.is_found_by_points(),
            length,
            hull,
            symmetry,
            template: template.with_symmetry(symmetry),
            drawing,
            renditions,
            outline: OnceLock::new(),
        })
    }

    /// The one whose size is nearest to `size`.
    pub(crate) fn rendition(&self, size: f32) -> &Rendition {
        let step = step_for(size);
        cached(&self.renditions[step], || Rendition::new(&self.drawing, size_at(step)))
    }

    /// The first step that votes: in the finest level of a photo, or else in a coarser one.
    pub(crate) fn first_step(&self, is_finest: bool) -> usize {
        match is_finest {
            true => usize::from(self.length * size_at(1) < LEAST_LENGTH),
            false => SMALLEST_SIZES,
        }
    }

    /// Its size in pixels of the reference.
    pub(crate) fn size_in_reference(&self) -> f64 {
        self.from_reference.0[1][1].recip()
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.from_reference.0[0][0] < 0.0
    }

    /// Those of one of its renditions that are within the hull or just beyond, as far as its reference says what is there.
    pub(crate) fn pixels<'a>(&self, rendition: &'a Rendition) -> &'a [FigurePixel] {
        let (Drawing { backdrop, frame: [left, top, across, down], has_rim, .. }, gray) =
            (&self.drawing, &rendition.picture.gray);
        let pixel = |position: usize| {
            let at @ [x, y] = rendition
                .place_of([position % gray.width(), position / gray.width()].map(|at| at as f32));
            let (beyond, is_opaque) =
                (self.hull.beyond(at) * rendition.size, rendition.is_opaque(at));
            let is_shown = backdrop.is_some()
                || (*left..left + across).contains(&x) && (*top..top + down).contains(&y);
            let counts = beyond < RING && is_shown && (is_opaque || *has_rim);
            counts.then_some(FigurePixel {
                position,
                at,
                is_within: is_opaque && beyond < -0.5,
                is_ink: rendition.ink[position] > 1.0,
            })
        };
        cached(&rendition.pixels, || Vec::from_iter((0..gray.pixels().len()).filter_map(pixel)))
            .as_slice()
    }

    /// Clockwise on screen. It follows a shape that is in one piece, and is else the hull.
    pub(crate) fn outline(&self) -> &[Vector] {
        cached(&self.outline, || {
            let finest = self.rendition(self.finest);
            let hull =
                || self.hull.polygon.0.iter().map(|corner| corner.map(|at| at as f32)).collect();
            contour::outline(finest).unwrap_or_else(hull)
        })
        .as_slice()
    }
}

fn mirrored(picture: &Picture) -> Picture {
    let flip = |plane: &GrayImage| {
        GrayImage::from_fn(plane.width(), plane.height(), |x, y| {
            plane.row(y)[plane.width() - 1 - x]
        })
    };
    Picture {
        gray: flip(&picture.gray),
        chroma: picture.chroma.as_ref().map(|planes| planes.each_ref().map(flip)),
        alpha: picture.alpha.as_ref().map(flip),
    }
}

fn step_for(size: f32) -> usize {
    (((size / LEAST_SIZE).log2() * STEPS_AN_OCTAVE).round() as usize).min(STEPS - 1)
}

/// It is the centre of any symmetry.
fn centroid(edges: &[FigureEdge]) -> Vector {
    // A diagonal has fewer crests for its length.
    let weight = |edge: &FigureEdge| edge.weight / edge.normal[0].abs().max(edge.normal[1].abs());
    let total: f32 = edges.iter().map(weight).sum();
    [0, 1].map(|axis| edges.iter().map(|edge| weight(edge) * edge.at[axis]).sum::<f32>() / total)
}

fn voters(rendition: &Rendition, size: f32) -> Vec<Token<2>> {
    let is_in_reach = |edge: &&FigureEdge| {
        f64::from(size * dot(edge.at, edge.at).sqrt()) < Template::MAX_REACH - 0.01
    };
    let token = |edge: &FigureEdge| Token {
        at: edge.at.map(|along| f64::from(along * size)),
        normal: Some(edge.normal.map(f64::from)),
        weight: edge.weight.powi(4).into(),
    };
    rendition.edges.iter().filter(is_in_reach).map(token).collect()
}

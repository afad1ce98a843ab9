//! A plain picture as an index keeps it: small, but finer than a portrait, and with what lies around it.

use bytemuck::{Pod, Zeroable};
use vote_core::{GrayImage, Picture};
use vote_features::resize;

use crate::polygon::Polygon;
use crate::silhouette;

const PIXELS: usize = 128 * 128;
const MAX_SIDE: usize = 512;
/// It shows this share of the object's size around it, and these pixels more, for a blurred edge.
const MARGIN: f64 = 0.03;
const MARGIN_PIXELS: f64 = 3.0;
const HALF: u8 = 128;

const HAS_BACKDROP: u8 = 1;
const HAS_COLOUR: u8 = 2;
const HAS_TRANSPARENCY: u8 = 4;
const FOUND_BY_POINTS: u8 = 8;

/// Saved as it is, in format 3.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sketch {
    /// The left, top, width and height of what it shows, in pixels of the reference.
    pub(super) window: [u32; 4],
    size: [u16; 2],
    /// The brightness, Cb and Cr of a blank margin.
    backdrop: [u8; 3],
    flags: u8,
    /// Each is row after row. Cb and Cr have half of the width and the height.
    shades: [u8; PIXELS],
    chroma: [[u8; PIXELS / 4]; 2],
    /// A bit for each pixel.
    opaque: [u8; PIXELS / 8],
}

impl Sketch {
    /// Of the part of `picture` around `outline`. It may be found by its points too.
    pub(crate) fn of(picture: &Picture, outline: &Polygon, is_found_by_points: bool) -> Self {
        let full = [picture.gray.width(), picture.gray.height()];
        let ([low, high], margin) = (outline.bounds(), MARGIN * outline.extent() + MARGIN_PIXELS);
        let [columns, rows] = [0, 1].map(|axis| {
            let start = ((low[axis] - margin) as usize).min(full[axis] - 1);
            start..((high[axis] + margin) as usize + 1).clamp(start + 1, full[axis])
        });
        let sides = [columns.len(), rows.len()].map(|side| side as f64);
        let by_area = (PIXELS as f64 / (sides[0] * sides[1])).sqrt();
        let zoom = by_area.min(MAX_SIDE as f64 / sides[0].max(sides[1])).min(1.0);
        let [width, height] = sides.map(|side| ((side * zoom) as usize).max(2));
        let shrunk = |plane: &GrayImage, halvings: usize| {
            let span = |range: &std::ops::Range<usize>, own: usize, full: usize| {
                range.start * own / full..(range.end * own).div_ceil(full)
            };
            let part = plane
                .crop(span(&columns, plane.width(), full[0]), span(&rows, plane.height(), full[1]));
            resize(&part, width >> halvings, height >> halvings).into_pixels()
        };

        let mut sketch = Self::zeroed();
        sketch.flags = if is_found_by_points { FOUND_BY_POINTS } else { 0 };
        sketch.window = [columns.start, rows.start, columns.len(), rows.len()].map(|at| at as u32);
        sketch.size = [width, height].map(|side| side as u16);
        let mut shades = shrunk(&picture.gray, 0);
        let mut backdrop = silhouette::backdrop(picture);
        if let Some(alpha) = &picture.alpha {
            let alphas = shrunk(alpha, 0);
            backdrop = Some([lay_on_contrast(&mut shades, &alphas, width), HALF, HALF]);
            for (at, _) in alphas.iter().enumerate().filter(|&(_, &alpha)| alpha >= HALF) {
                sketch.opaque[at / 8] |= 1 << (at % 8);
            }
            sketch.flags |= HAS_TRANSPARENCY;
        }
        sketch.shades[..shades.len()].copy_from_slice(&shades);
        for (own, plane) in sketch.chroma.iter_mut().zip(picture.chroma.iter().flatten()) {
            let chroma = shrunk(plane, 1);
            own[..chroma.len()].copy_from_slice(&chroma);
            sketch.flags |= HAS_COLOUR;
        }
        if let Some(backdrop) = backdrop {
            (sketch.backdrop, sketch.flags) = (backdrop, sketch.flags | HAS_BACKDROP);
        }
        sketch
    }

    /// Whether its numbers can be used. Those of a damaged file may be anything.
    pub(crate) fn is_sound(&self) -> bool {
        let [width, height] = self.size.map(usize::from);
        let has_sides = [width, height].iter().all(|side| (2..=MAX_SIDE).contains(side));
        has_sides && width * height <= PIXELS && self.window[2] > 0 && self.window[3] > 0
    }

    /// What is transparent shows the backdrop.
    pub(super) fn picture(&self) -> Picture {
        let [width, height] = self.size.map(usize::from);
        let plane = |pixels: &[u8], halvings: usize| {
            let [width, height] = [width >> halvings, height >> halvings];
            GrayImage::new(width, pixels[..width * height].to_vec()).expect("it has whole rows")
        };
        let opacity = |x: usize, y: usize| {
            let at = y * width + x;
            u8::MAX * (self.opaque[at / 8] >> (at % 8) & 1)
        };
        Picture {
            gray: plane(&self.shades, 0),
            chroma: self.has(HAS_COLOUR).then(|| self.chroma.each_ref().map(|own| plane(own, 1))),
            alpha: self.has(HAS_TRANSPARENCY).then(|| GrayImage::from_fn(width, height, opacity)),
        }
    }

    pub(super) fn backdrop(&self) -> Option<[u8; 3]> {
        self.has(HAS_BACKDROP).then_some(self.backdrop)
    }

    pub(super) fn is_found_by_points(&self) -> bool {
        self.has(FOUND_BY_POINTS)
    }

    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// The `shades` of a cut-out lie on white. If its rim is light, this lays them on black, so that the
/// rim is an edge. It returns the shade that they lie on.
fn lay_on_contrast(shades: &mut [u8], alphas: &[u8], width: usize) -> u8 {
    let (mut ink, mut opacity) = (0u64, 0u64);
    for at in 0..alphas.len() {
        let beside = [at.wrapping_sub(1), at + 1, at.wrapping_sub(width), at + width];
        if beside.iter().any(|&other| alphas.get(other).is_some_and(|&alpha| alpha < HALF)) {
            ink += u64::from(u8::MAX - shades[at]);
            opacity += u64::from(alphas[at]);
        }
    }
    if 2 * ink >= opacity {
        return u8::MAX;
    }
    for (shade, alpha) in shades.iter_mut().zip(alphas) {
        *shade = shade.saturating_sub(u8::MAX - alpha);
    }
    0
}

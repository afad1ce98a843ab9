//! A tiny colour copy of each reference, to compare with what a photo shows in its place.
//!
//! Matched points cannot tell an object from another that shares its banner, or from the same
//! design in other colours. The thumbnail can.

use bytemuck::{Pod, Zeroable};
use vote_core::{GrayImage, Picture};
use vote_features::resize;

use crate::Homography;
use crate::pyramid::{Cells, Pyramids};

const SIDE: usize = 32;
const CHROMA_SIDE: usize = 16;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Thumbnail {
    /// The left, top, width and height of the part of the reference that it shows.
    window: [u32; 4],
    gray: [u8; SIDE * SIDE],
    chroma: [[u8; CHROMA_SIDE * CHROMA_SIDE]; 2],
}

/// How well part of a photo agrees with a thumbnail.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Likeness {
    /// How well the gradients of brightness agree: 1 if all do, about 0 by chance.
    pub(crate) shape: f32,
    /// How far their colours disagree: about 1 by chance, and 0 if either side is grey.
    pub(crate) discoloured: f32,
}

impl Thumbnail {
    pub(crate) fn of(picture: &Picture) -> Self {
        let window = inside_margins(&picture.gray);
        let shrink = |plane: &GrayImage, side| {
            let span = |axis: usize, own: usize, full: usize| {
                let [start, length] =
                    [window[axis], window[axis + 2]].map(|at| at as usize * own / full);
                start..start + length.max(1)
            };
            let columns = span(0, plane.width(), picture.gray.width());
            let rows = span(1, plane.height(), picture.gray.height());
            let pixels = rows.map(|y| &plane.row(y)[columns.clone()]).collect::<Vec<_>>().concat();
            resize(
                &GrayImage::new(columns.len(), pixels).expect("the window is not empty"),
                side,
                side,
            )
        };
        let mut thumbnail = Self { window, gray: [0; _], chroma: [[128; _]; 2] };
        thumbnail.gray.copy_from_slice(shrink(&picture.gray, SIDE).pixels());
        for (small, plane) in thumbnail.chroma.iter_mut().zip(picture.chroma.iter().flatten()) {
            small.copy_from_slice(shrink(plane, CHROMA_SIDE).pixels());
        }
        thumbnail
    }

    /// Compares this with what `photo` shows where `pose` puts the reference.
    pub(crate) fn compare(&self, photo: &Pyramids, pose: &Homography) -> Likeness {
        let seen = photo.gray.cut_out(pose, self.window, SIDE);
        let discoloured = photo.chroma.as_ref().map_or(0.0, |planes| {
            discolouring(
                &self.chroma,
                &planes.each_ref().map(|p| p.cut_out(pose, self.window, CHROMA_SIDE)),
            )
        });
        Likeness { shape: shape_agreement(&self.gray, &seen), discoloured }
    }
}

/// The window left by the blank margins that shops put around covers, and that no photo shows.
fn inside_margins(image: &GrayImage) -> [u32; 4] {
    /// What compression does to a blank margin.
    const NOISE: u8 = 12;
    let blank = image.pixels()[0];
    let is_ink = |&pixel: &u8| pixel.abs_diff(blank) > NOISE;
    let inner = |size: usize, has_ink: &dyn Fn(usize) -> bool| {
        let start = (0..size / 3).find(|&at| has_ink(at)).unwrap_or(size / 3);
        let end = (0..size / 3).find(|&at| has_ink(size - 1 - at)).unwrap_or(size / 3);
        // The rim goes too: it is where a photo shows a case, a frame or the table.
        let rim = size / 50;
        [start + rim, size - start - end - 2 * rim].map(|at| at as u32)
    };
    let (width, height) = (image.width(), image.height());
    let [left, width] = inner(width, &|x| image.pixels()[x..].iter().step_by(width).any(is_ink));
    let [top, height] = inner(height, &|y| image.row(y).iter().any(is_ink));
    [left, top, width, height]
}

type Gradient = [f32; 2];

fn shape_agreement(own: &[u8], seen: &Cells) -> f32 {
    /// How much a part outside the photo counts against a match. A sliver in view proves little.
    const UNSEEN: f32 = 0.25;
    let own = soft_gradients(&own.iter().map(|&shade| Some(shade.into())).collect());
    let (mut agreed, mut possible) = (0.0, 1.0);
    for (own, seen) in own.into_iter().flatten().zip(soft_gradients(seen)) {
        agreed += seen.map_or(0.0, |seen| dot(own, seen));
        possible += dot(own, own) * if seen.is_some() { 1.0 } else { UNSEEN };
    }
    agreed / possible
}

/// The gradient between each four cells, squashed to below length 1 about their typical strength,
/// so that lighting drops out and noise in flat parts counts for little.
fn soft_gradients(cells: &Cells) -> Vec<Option<Gradient>> {
    let between =
        |at: usize| Some([cells[at + SIDE + 1]? - cells[at]?, cells[at + SIDE]? - cells[at + 1]?]);
    let mut gradients: Vec<_> =
        (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE + 1 < SIDE).map(between).collect();
    let lengths = gradients.iter().flatten().map(|&gradient| dot(gradient, gradient).sqrt());
    let knee = 0.5 + 0.5 * lengths.clone().sum::<f32>() / lengths.count().max(1) as f32;
    for gradient in gradients.iter_mut().flatten() {
        *gradient = gradient.map(|part| part / (dot(*gradient, *gradient).sqrt() + knee));
    }
    gradients
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

/// One minus the correlation of the colours, each side taken from its own mean to allow for the
/// tint of the light.
fn discolouring(own: &[[u8; CHROMA_SIDE * CHROMA_SIDE]; 2], seen: &[Cells; 2]) -> f32 {
    /// A variance of colour this small is noise, or no colour at all.
    const FAINT: f32 = 60.0;
    let both = |at: usize| Some([own[0][at].into(), own[1][at].into(), seen[0][at]?, seen[1][at]?]);
    let cells: Vec<[f32; 4]> = (0..CHROMA_SIDE * CHROMA_SIDE).filter_map(both).collect();
    let count = cells.len().max(1) as f32;
    let means: [f32; 4] =
        std::array::from_fn(|i| cells.iter().map(|cell| cell[i]).sum::<f32>() / count);
    let (mut own_variance, mut seen_variance, mut covariance) = (0.0, 0.0, 0.0);
    for cell in &cells {
        let [own, seen] = [0, 2].map(|i| [cell[i] - means[i], cell[i + 1] - means[i + 1]]);
        own_variance += dot(own, own) / count;
        seen_variance += dot(seen, seen) / count;
        covariance += dot(own, seen) / count;
    }
    let possible = (own_variance * seen_variance).sqrt();
    (possible - covariance) / (possible + FAINT)
}

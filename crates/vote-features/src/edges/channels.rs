//! The planes of a picture that edges are sought in.

use std::borrow::Cow;

use vote_core::{GrayImage, Picture};

use crate::resize::resize;

/// A view of a [`GrayImage`], or of a [`Picture`] with its colour.
#[derive(Debug, Clone, Copy)]
pub struct Channels<'a> {
    pub(super) gray: &'a GrayImage,
    chroma: Option<&'a [GrayImage; 2]>,
}

impl<'a> From<&'a GrayImage> for Channels<'a> {
    fn from(gray: &'a GrayImage) -> Self {
        Self { gray, chroma: None }
    }
}

impl<'a> From<&'a Picture> for Channels<'a> {
    fn from(picture: &'a Picture) -> Self {
        Self { gray: &picture.gray, chroma: picture.chroma.as_ref() }
    }
}

impl<'a> Channels<'a> {
    /// Brightness and, if it shows anything more, Cb and Cr; all of `size`.
    pub(super) fn planes(&self, size: [usize; 2]) -> Vec<Cow<'a, GrayImage>> {
        let chroma = self.chroma.filter(|chroma| has_edges_of_its_own(chroma, self.gray));
        [self.gray]
            .into_iter()
            .chain(chroma.into_iter().flatten())
            .map(|plane| sized(plane, size))
            .collect()
    }
}

/// Whether colour changes in places where brightness does not. If not, it would only triple the work
/// and add its noise.
fn has_edges_of_its_own([cb, cr]: &[GrayImage; 2], gray: &GrayImage) -> bool {
    /// Pixels between the places that are compared. The smallest circle holds one.
    const STEP: usize = 4;
    /// In shades: more than JPEG's colour noise.
    const LEAST_CHANGE: u32 = 12;
    /// Of all the places where something changes. Lenses and JPEG put a little colour beside any edge.
    const LEAST_SHARE: f64 = 0.005;
    let (width, height) = (gray.width().div_ceil(STEP), gray.height().div_ceil(STEP));
    let [luma, cb, cr] = [gray, cb, cr].map(|plane| {
        let columns: Vec<_> = (0..width).map(|x| x * STEP * plane.width() / gray.width()).collect();
        let mut shades = Vec::with_capacity(width * height);
        for row in (0..height).map(|y| plane.row(y * STEP * plane.height() / gray.height())) {
            shades.extend(columns.iter().map(|&x| row[x]));
        }
        shades
    });
    // Colour is kept more blurred than brightness, so it changes further out.
    let luma_range_around = |x: usize, y: usize| {
        let around = |at: usize, size: usize| at.saturating_sub(2)..(at + 2).min(size);
        let shades = around(y, height).flat_map(|y| &luma[y * width..][around(x, width)]);
        u32::from(shades.clone().max().unwrap_or(&0) - shades.min().unwrap_or(&0))
    };
    let (mut changes, mut in_color_alone) = (0u32, 0u32);
    for y in 1..height {
        for (x, at) in (1..width).zip(y * width + 1..) {
            let change = |plane: &[u8]| {
                u32::from(
                    plane[at].abs_diff(plane[at - 1]).max(plane[at].abs_diff(plane[at - width])),
                )
            };
            let (in_luma, in_color) = (change(&luma), change(&cb).max(change(&cr)));
            changes += u32::from(in_luma.max(in_color) >= LEAST_CHANGE);
            if in_color >= LEAST_CHANGE && in_color > in_luma && in_color > luma_range_around(x, y)
            {
                in_color_alone += 1;
            }
        }
    }
    f64::from(in_color_alone) > LEAST_SHARE * f64::from(changes)
}

fn sized(plane: &GrayImage, size @ [width, height]: [usize; 2]) -> Cow<'_, GrayImage> {
    let own = [plane.width(), plane.height()];
    if own == size { Cow::Borrowed(plane) } else { Cow::Owned(resize(plane, width, height)) }
}

/// The mean of each four pixels. An odd last row or column is left out.
pub(super) fn halved(plane: &GrayImage) -> GrayImage {
    let mut pixels = Vec::with_capacity(plane.pixels().len() / 4);
    for y in 0..plane.height() / 2 {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| plane.row(y).as_chunks::<2>().0);
        let sum =
            |&pair: &[u8; 2]| (u16::from_le_bytes(pair) & 0xFF) + (u16::from_le_bytes(pair) >> 8);
        pixels.extend(upper.iter().zip(lower).map(|(a, b)| ((sum(a) + sum(b) + 2) / 4) as u8));
    }
    GrayImage::new(plane.width() / 2, pixels).expect("whole rows were made")
}

//! The channels of a picture that edges are sought in.

use std::borrow::Cow;

use vote_core::{GrayImage, Picture};

use crate::resize::resize;

/// Pixels between the places where colour is compared with brightness. The smallest circle holds one.
const STEP: usize = 4;
/// In shades: more than JPEG's colour noise.
const LEAST_CHANGE: u8 = 12;
/// The share of changes that colour alone must show. Lenses and JPEG put a little beside any edge.
const LEAST_SHARE: f64 = 0.005;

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
    pub(super) fn at_size(&self, size: [usize; 2]) -> Vec<Channel<'a>> {
        let chroma = self.chroma.filter(|chroma| has_edges_of_its_own(chroma, self.gray));
        let full_size = [self.gray.width(), self.gray.height()];
        [self.gray]
            .into_iter()
            .chain(chroma.into_iter().flatten())
            .map(|channel| Channel::of(channel, full_size, size))
            .collect()
    }
}

/// Whether colour changes in places where brightness does not. If not, it would only triple the work
/// and add its noise.
fn has_edges_of_its_own([cb, cr]: &[GrayImage; 2], gray: &GrayImage) -> bool {
    let (width, height) = (gray.width().div_ceil(STEP), gray.height().div_ceil(STEP));
    let [luma, cb, cr] = [gray, cb, cr].map(|channel| {
        let columns: Vec<_> =
            (0..width).map(|x| x * STEP * channel.width() / gray.width()).collect();
        let mut shades = Vec::with_capacity(width * height);
        for row in (0..height).map(|y| channel.row(y * STEP * channel.height() / gray.height())) {
            shades.extend(columns.iter().map(|&x| row[x]));
        }
        shades
    });
    // Colour is kept more blurred than brightness, so it changes further out.
    let luma_range_around = |x: usize, y: usize| {
        let around = |at: usize, size: usize| at.saturating_sub(2)..(at + 2).min(size);
        let shades = around(y, height).flat_map(|y| &luma[y * width..][around(x, width)]);
        shades.clone().max().unwrap_or(&0) - shades.min().unwrap_or(&0)
    };
    let (mut changes, mut in_color_alone) = (0u32, 0u32);
    let (mut in_luma, mut in_color) = (vec![0; width - 1], vec![0; width - 1]);
    for y in 1..height {
        in_luma.fill(0);
        in_color.fill(0);
        raise_to_changes(&mut in_luma, &luma[(y - 1) * width..]);
        raise_to_changes(&mut in_color, &cb[(y - 1) * width..]);
        raise_to_changes(&mut in_color, &cr[(y - 1) * width..]);
        let both = || in_luma.iter().zip(&in_color);
        changes += both().map(|(&a, &b)| u32::from(a.max(b) >= LEAST_CHANGE)).sum::<u32>();
        let is_stronger =
            |in_luma: u8, in_color: u8| (in_color >= LEAST_CHANGE) & (in_color > in_luma);
        if !both().fold(false, |any, (&in_luma, &in_color)| any | is_stronger(in_luma, in_color)) {
            continue;
        }
        let is_alone = |&(x, (&in_luma, &in_color)): &(usize, (&u8, &u8))| {
            is_stronger(in_luma, in_color) && in_color > luma_range_around(x, y)
        };
        in_color_alone += (1..).zip(both()).filter(is_alone).count() as u32;
    }
    f64::from(in_color_alone) > LEAST_SHARE * f64::from(changes)
}

/// Raises each of `changes` to the difference between a shade and the one to its left or above it.
/// `rows` begins with two rows, each one longer than `changes`.
fn raise_to_changes(changes: &mut [u8], rows: &[u8]) {
    let (above, row) = rows.split_at(changes.len() + 1);
    let before = row.iter().zip(&above[1..]);
    for ((change, here), (&left, &up)) in changes.iter_mut().zip(&row[1..]).zip(before) {
        *change = here.abs_diff(left).max(here.abs_diff(up)).max(*change);
    }
}

/// Brightness, Cb or Cr at one size.
pub(super) struct Channel<'a> {
    pub(super) stored: Cow<'a, GrayImage>,
    pub(super) size: [usize; 2],
    /// 1 if each stored pixel stands for four, as in the colour of most JPEGs, and else 0. Smoothing
    /// removes the steps between them.
    pub(super) doublings: u32,
}

impl<'a> Channel<'a> {
    /// `image`, which spans a picture of `full_size`, at `size`.
    pub(super) fn of(image: &'a GrayImage, full_size: [usize; 2], size: [usize; 2]) -> Self {
        let own = [image.width(), image.height()];
        let (stored, doublings) = if own == size {
            (Cow::Borrowed(image), 0)
        } else if size == full_size && own == size.map(|side| side.div_ceil(2)) {
            (Cow::Borrowed(image), 1)
        } else {
            (Cow::Owned(resize(image, size[0], size[1])), 0)
        };
        Self { stored, size, doublings }
    }

    pub(super) fn resized(&self, size: [usize; 2]) -> Channel<'static> {
        let [width, height] = size.map(|side| side.div_ceil(1 << self.doublings));
        let stored = Cow::Owned(resize(&self.stored, width, height));
        Channel { stored, size, doublings: self.doublings }
    }

    /// An odd last row or column is left out.
    pub(super) fn halved(self) -> Self {
        let stored = match self.doublings {
            0 => Cow::Owned(self.stored.halved().expect("a level is more than a pixel across")),
            _ => self.stored,
        };
        Self { stored, size: self.size.map(|side| side / 2), doublings: 0 }
    }
}

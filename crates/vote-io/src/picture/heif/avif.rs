//! An AVIF picture from its items: tiles, opacity, and how it is cropped and turned.

use heifer_isobmff::boxes::{ColorInfo, Property};
use heifer_isobmff::{Error, HeifFile, ItemId};
use image::{RgbaImage, imageops};

use super::Coding::Avif;
use super::av1::{self, Meaning};
use crate::picture::error::{PictureProblem, check_size, damaged, most_pixels};

const ALPHA: &str = "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha";

pub(super) fn decode(
    file: &HeifFile,
    item: ItemId,
    bytes: &[u8],
) -> Result<RgbaImage, PictureProblem> {
    let items = Items { file, file_bytes: bytes.len() as u64 };
    let image = items.with_alpha(item, items.stored(item, Meaning::AsCoded)?)?;
    file.item_properties(item).map_err(problem)?.try_fold(image, transformed)
}

struct Items<'a> {
    file: &'a HeifFile<'a>,
    file_bytes: u64,
}

impl Items<'_> {
    fn stored(&self, item: ItemId, meaning: Meaning) -> Result<RgbaImage, PictureProblem> {
        match &self.file.item(item).map_err(problem)?.item_type.0 {
            b"grid" => self.grid(item, self.meaning_of(item, meaning)?),
            _ => self.coded(item, meaning),
        }
    }

    fn coded(&self, item: ItemId, meaning: Meaning) -> Result<RgbaImage, PictureProblem> {
        let kind = self.file.item(item).map_err(problem)?.item_type;
        if kind.0 != *b"av01" {
            return Err(Avif.lacks(&format!("an item of type {}", kind.0.escape_ascii())));
        }
        let data = self.file.item_data(item).map_err(problem)?;
        av1::decode(&data, self.meaning_of(item, meaning)?, most_pixels(self.file_bytes))
    }

    fn grid(&self, item: ItemId, meaning: Meaning) -> Result<RgbaImage, PictureProblem> {
        let grid = self.file.grid(item).map_err(problem)?;
        check_size(grid.output_width.into(), grid.output_height.into(), self.file_bytes)?;
        let tiles = self.file.referenced_items(item, b"dimg");
        let (columns, rows) = (u32::from(grid.columns), u32::from(grid.rows));
        let misfit = || damaged("its tiles do not fit it");
        if tiles.len() != (columns * rows) as usize {
            return Err(misfit());
        }
        // The last tile of a row or a column may jut out, but must not lie outside.
        let spans = |count: u32, side: u32, whole: u32| whole.div_ceil(side) == count;
        let mut image = RgbaImage::new(grid.output_width, grid.output_height);
        for (at, &tile) in (0..).zip(tiles) {
            let tile = match meaning {
                Meaning::Opacity => self.coded(tile, meaning)?,
                _ => self.with_alpha(tile, self.coded(tile, meaning)?)?,
            };
            let (width, height) = tile.dimensions();
            if !(spans(columns, width, image.width()) && spans(rows, height, image.height())) {
                return Err(misfit());
            }
            let (x, y) = (at % columns * width, at / columns * height);
            imageops::replace(&mut image, &tile, x.into(), y.into());
        }
        Ok(image)
    }

    /// `image` with the opacity that is stored for `item`, if any is.
    fn with_alpha(&self, item: ItemId, mut image: RgbaImage) -> Result<RgbaImage, PictureProblem> {
        let is_alpha = |&other: &ItemId| {
            self.file.item_properties(other).is_ok_and(|mut properties| {
                properties.any(|one| matches!(one, Property::AuxiliaryType(kind) if kind == ALPHA))
            })
        };
        if let Some(alpha) = self.file.referencing_items(item, b"auxl").into_iter().find(is_alpha) {
            let alpha = self.stored(alpha, Meaning::Opacity)?;
            if alpha.dimensions() != image.dimensions() {
                return Err(Avif.lacks("transparency of another size"));
            }
            image.pixels_mut().zip(alpha.pixels()).for_each(|(pixel, gray)| pixel[3] = gray[0]);
        }
        Ok(image)
    }

    /// A grid's word on its colours goes before its tiles', and theirs before the coded frame's.
    fn meaning_of(&self, item: ItemId, outer: Meaning) -> Result<Meaning, PictureProblem> {
        let own = self.file.item_properties(item).map_err(problem)?.find_map(|one| match *one {
            Property::Color(ColorInfo::Nclx { matrix, full_range, .. }) => {
                Some(Meaning::Stated { matrix, full_range })
            }
            _ => None,
        });
        Ok(own.filter(|_| outer == Meaning::AsCoded).unwrap_or(outer))
    }
}

fn transformed(image: RgbaImage, property: &Property) -> Result<RgbaImage, PictureProblem> {
    Ok(match *property {
        Property::CleanAperture { width, height, horiz_offset, vert_offset } => {
            let (left, width) = kept_span(image.width(), width, horiz_offset)?;
            let (top, height) = kept_span(image.height(), height, vert_offset)?;
            imageops::crop_imm(&image, left, top, width, height).to_image()
        }
        // HEIF counts quarter turns anticlockwise.
        Property::Rotation(1) => imageops::rotate270(&image),
        Property::Rotation(2) => imageops::rotate180(&image),
        Property::Rotation(3) => imageops::rotate90(&image),
        Property::Mirror(true) => imageops::flip_vertical(&image),
        Property::Mirror(false) => imageops::flip_horizontal(&image),
        _ => image,
    })
}

/// The start and length of a crop along one side, from its length and its centre's shift as fractions.
fn kept_span(
    side: u32,
    length: (u32, u32),
    shift: (i32, u32),
) -> Result<(u32, u32), PictureProblem> {
    let length = (f64::from(length.0) / f64::from(length.1)).round();
    let start = (f64::from(side) - length) / 2.0 + f64::from(shift.0) / f64::from(shift.1);
    let is_inside = length >= 1.0 && start > -1.0 && start + length < f64::from(side) + 1.0;
    match is_inside {
        true => Ok((start as u32, length as u32)),
        false => Err(damaged("its crop is outside it")),
    }
}

fn problem(error: Error) -> PictureProblem {
    Avif.problem(error)
}

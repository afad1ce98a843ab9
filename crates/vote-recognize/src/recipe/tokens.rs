//! A picture as a recipe's tokens.

use std::f32::consts::FRAC_PI_2;

use vote_core::GrayImage;
use vote_features::{DESCRIPTOR_LEN, Frame, PATCH_LEN, Sift, SiftParams, patches, resize};

use super::choices::{Recipe, TokenKind};
use crate::error::Error;

/// The pixels that a reference is brought to, and a photo, of which the object fills about half.
const REFERENCE_PIXELS: f32 = 120_000.0;
const PHOTO_PIXELS: f32 = 240_000.0;

/// A picture as [`Recipe::describe`] reduces it.
#[derive(Debug, Clone)]
pub struct Described {
    pub(super) size: [u32; 2],
    /// In pixels of the picture as it was given.
    pub(super) frames: Vec<Frame>,
    /// A descriptor of `width` for each frame.
    pub(super) values: Vec<f32>,
    pub(super) width: usize,
}

impl Recipe {
    /// The tokens of a reference.
    pub fn describe(&self, reference: &GrayImage) -> Result<Described, Error> {
        let (zooms, turns): (&[f32], _) =
            if self.augmented { (&[0.7, 1.0, 1.4], 4) } else { (&[1.0], 1) };
        let mut described = self.nothing_of(reference);
        for zoom in zooms {
            self.add_views(reference, REFERENCE_PIXELS * zoom * zoom, turns, 32, &mut described)?;
        }
        Ok(described)
    }

    pub(super) fn describe_photo(&self, photo: &GrayImage) -> Result<Described, Error> {
        let mut described = self.nothing_of(photo);
        // A fine grid, so that some patch lines up with each of a reference's.
        self.add_views(photo, PHOTO_PIXELS, 1, 10, &mut described)?;
        Ok(described)
    }

    pub(super) fn width(&self) -> usize {
        if self.tokens == TokenKind::Patches { PATCH_LEN } else { DESCRIPTOR_LEN }
    }

    fn nothing_of(&self, image: &GrayImage) -> Described {
        Described {
            size: [image.width() as u32, image.height() as u32],
            frames: Vec::new(),
            values: Vec::new(),
            width: self.width(),
        }
    }

    /// Adds the tokens of `image` at `pixels`, under each of `turns` quarter turns.
    fn add_views(
        &self,
        image: &GrayImage,
        pixels: f32,
        turns: usize,
        patch_step: usize,
        described: &mut Described,
    ) -> Result<(), Error> {
        let zoom = (pixels / image.pixels().len() as f32).sqrt();
        let mut view = resize(
            image,
            (image.width() as f32 * zoom) as usize,
            (image.height() as f32 * zoom) as usize,
        );
        let size = [view.width() as f32, view.height() as f32];
        let pitch = [image.width() as f32 / size[0], image.height() as f32 / size[1]];
        let sift = Sift::new(SiftParams {
            max_features: pixels as usize / 240,
            max_pixels: 2 * pixels as usize,
            scale_bias: 0.5,
            ..SiftParams::default()
        })?;
        for turn in 0..turns {
            let (frames, values) = match self.tokens {
                TokenKind::Patches => patches(&view, patch_step)
                    .map(|(frame, patch)| (frame, patch.to_vec()))
                    .unzip::<_, _, Vec<_>, Vec<_>>(),
                kind => {
                    let features = if kind == TokenKind::Corners {
                        sift.corners(&view)
                    } else {
                        sift.extract(&view)
                    };
                    (
                        features.frames,
                        features.descriptors.iter().map(|descriptor| descriptor.to_vec()).collect(),
                    )
                }
            };
            described.values.extend(values.concat());
            described.frames.extend(frames.into_iter().map(|Frame { x, y, scale, angle }| {
                let [right, bottom] = size.map(|side| side - 1.0);
                let [x, y] =
                    [[x, y], [y, bottom - x], [right - x, bottom - y], [right - y, x]][turn];
                Frame {
                    x: (x + 0.5) * pitch[0] - 0.5,
                    y: (y + 0.5) * pitch[1] - 0.5,
                    scale: scale * pitch[0],
                    angle: angle - turn as f32 * FRAC_PI_2,
                }
            }));
            view = GrayImage::from_fn(view.height(), view.width(), |x, y| {
                view.row(view.height() - 1 - x)[y]
            });
        }
        Ok(())
    }
}

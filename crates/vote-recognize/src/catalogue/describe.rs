//! Reducing a picture to what an index keeps of it.

use std::cell::OnceCell;

use vote_core::{GrayImage, Picture};
use vote_features::{Frame, Homography, Sift};

use super::texture::{Feature, PLAIN_FEATURES, Texture};
use crate::code::{self, Code};
use crate::detection::Detection;
use crate::error::Error;
use crate::figure::{Figure, Sketch};
use crate::find::FindParams;
use crate::find::plain::finds_itself;
use crate::index::{Index, MIN_FEATURES};
use crate::label::Label;
use crate::portrait::Portrait;
use crate::pyramid::Pyramids;
use crate::reference::{CURRENT_DESCRIPTION, PackedFrame, Reference};
use crate::silhouette;

/// A figure of fewer pixels than this is not sought.
const MIN_FIGURE_PIXELS: f32 = 8.0;

impl Index {
    /// Reduces a picture to what the index keeps. This is the slow part of adding, and many threads
    /// can do it at once. A blank margin and transparency are left out of the object. Only a blank
    /// picture is refused.
    pub fn describe(&self, picture: &Picture) -> Result<Reference, Error> {
        let features = self.features_of(picture)?;
        let (outline, size) = (
            silhouette::outline(picture),
            [picture.gray.width(), picture.gray.height()].map(|side| side as u32),
        );
        let mut reference = Reference {
            size,
            frames: features.iter().map(|(_, (frame, _))| PackedFrame::new(frame, size)).collect(),
            codes: features.iter().map(|(_, (_, code))| *code).collect(),
            portrait: Box::new(Portrait::of(picture, &outline)),
            sketch: None,
            described_in: CURRENT_DESCRIPTION,
            described_by: self.fingerprint(),
            is_findable: true,
        };
        let has_points = features.len() >= MIN_FEATURES;
        let tried = OnceCell::new();
        let is_found_by_points = |reference: &Reference| -> Result<bool, Error> {
            if let Some(&is_found) = tried.get() {
                return Ok(is_found);
            }
            let is_found = has_points
                && (is_distinctive(&reference.codes) || self.finds_alone(reference, picture)?);
            Ok(*tried.get_or_init(|| is_found))
        };
        let texture = Texture::of(&features, &outline, self.params().features.max_features);
        let is_plain = match texture {
            Texture::Rich => false,
            Texture::Doubtful => !is_found_by_points(&reference)?,
            Texture::Sparse | Texture::Bare => true,
        };
        let is_found_both_ways = texture == Texture::Sparse && is_found_by_points(&reference)?;
        let sketch = is_plain.then(|| Box::new(Sketch::of(picture, &outline, is_found_both_ways)));
        let figure = sketch.iter().flat_map(|sketch| Figure::all_of(sketch, false)).next();
        match figure {
            None if !has_points => {
                Err(Error::TooPlain { found: features.len(), needed: MIN_FEATURES })
            }
            // A straight edge would be proposed all over every photo, and never named.
            Some(figure) if figure.finest >= MIN_FIGURE_PIXELS && finds_itself(&figure)? => {
                let kept = if has_points { PLAIN_FEATURES } else { 0 };
                reference.frames.truncate(kept);
                reference.codes.truncate(kept);
                Ok(Reference { sketch, ..reference })
            }
            _ => Ok(Reference { is_findable: is_found_by_points(&reference)?, ..reference }),
        }
    }

    /// Strongest first. A cut-out has those that it shows on white, and those that it shows on black.
    fn features_of(&self, picture: &Picture) -> Result<Vec<Feature>, Error> {
        let sift = Sift::new(self.params().features)?;
        let extract = |image: &GrayImage| {
            let features = sift.extract(image);
            let codes = self.projection.encode(&features.descriptors);
            features
                .strengths
                .into_iter()
                .zip(features.frames.into_iter().zip(codes))
                .collect::<Vec<_>>()
        };
        let mut features = extract(&picture.gray);
        if let Some(alpha) = picture
            .alpha
            .as_ref()
            .filter(|alpha| alpha.pixels().len() == picture.gray.pixels().len())
        {
            let shades = picture
                .gray
                .pixels()
                .iter()
                .zip(alpha.pixels())
                .map(|(shade, alpha)| shade.saturating_sub(255 - alpha));
            let mut on_black = extract(
                &GrayImage::new(picture.gray.width(), shades.collect())
                    .expect("it has the picture's size"),
            );
            on_black
                .retain(|(_, own)| !features.iter().any(|(_, other)| is_same_feature(own, other)));
            features.extend(on_black);
            features.sort_by(|a, b| b.0.total_cmp(&a.0));
            features.truncate(self.params().features.max_features);
        }
        Ok(features)
    }

    /// Whether an index of just `reference` finds it in a turned copy of its `picture`.
    fn finds_alone(&self, reference: &Reference, picture: &Picture) -> Result<bool, Error> {
        const SIDE: usize = 640;
        let [width, height] = reference.size.map(f64::from);
        let spacing = (1.1 * width.hypot(height) / SIDE as f64).max(0.4);
        let turned = Homography::similarity(
            [SIDE as f64 / 2.0; 2],
            [width / 2.0, height / 2.0],
            spacing,
            0.4,
        );
        // No camera sees the jagged pixels of a drawing.
        let softly = 1.8 * spacing;
        let shades = Pyramids::of(picture).gray.level(softly).rectify(&turned, SIDE, SIDE);
        // A cut-out is tried on white and on black.
        let mut photos = vec![GrayImage::from_fn(SIDE, SIDE, |x, y| shades[y * SIDE + x] as u8)];
        if let Some(alpha) = picture.alpha.clone().map(Picture::from) {
            let alphas = Pyramids::of(&alpha).gray.level(softly).rectify(&turned, SIDE, SIDE);
            photos.push(GrayImage::from_fn(SIDE, SIDE, |x, y| {
                (shades[y * SIDE + x] + alphas[y * SIDE + x] - 255.0) as u8
            }));
        }
        let mut alone = self.emptied();
        alone.add(vec![(Label::new(""), reference.clone())])?;
        // A pattern that repeats agrees in wrong poses too, by a few chance points.
        let is_right = |found: &Detection| {
            let [x, y] = turned.apply(found.corners[0]);
            found.inliers >= MIN_FEATURES && x.hypot(y) < 0.03 * width.hypot(height)
        };
        for photo in photos {
            if alone.find(&photo.into(), &FindParams::default())?.iter().any(is_right) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_same_feature((a, a_code): &(Frame, Code), (b, b_code): &(Frame, Code)) -> bool {
    (a.x - b.x).abs().max((a.y - b.y).abs()) < 0.5 * a.scale && code::distance(a_code, b_code) < 16
}

/// Whether plenty of the strongest `codes` are unlike the picture's others, as those of a bullseye or
/// a chequerboard are not. Such a picture needs no trial.
fn is_distinctive(codes: &[Code]) -> bool {
    const TRIED: usize = 80;
    const PLENTY: usize = 50;
    let tried = &codes[..codes.len().min(TRIED)];
    let is_unlike_others = |&(at, own): &(usize, &Code)| {
        codes.iter().enumerate().all(|(other, code)| other == at || code::distance(own, code) > 16)
    };
    tried.iter().enumerate().filter(is_unlike_others).take(PLENTY).count() == PLENTY
}

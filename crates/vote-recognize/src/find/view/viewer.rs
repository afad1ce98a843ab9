//! The ways of looking at a photo: whole, closely at some places, or at a slant.

use std::ops::Range;

use vote_core::progress::Stage;
use vote_core::{GrayImage, ParamError, Picture};
use vote_features::{Features, Frame, Homography, Sift, SiftParams};

use super::features::ViewFeatures;
use crate::error::Error;
use crate::find::limits::Limits;
use crate::index::Index;
use crate::polygon::Polygon;
use crate::pyramid::Pyramids;

const UNCHANGED: Homography = Homography([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
/// A photo is described in tiles of at most this many pixels, which bounds the memory.
const TILE_PIXELS: f64 = 2_600_000.0;
/// How far a tile reaches into its neighbours, in the pixels that it is described at.
const OVERLAP: f64 = 40.0;
/// A closer look keeps a feature for this many pixels, and this many more in each tile.
const PIXELS_A_FEATURE: f64 = 500.0;
const SPARE_FEATURES: usize = 200;
/// A picture is at most doubled, and is described at no fewer pixels than this.
pub(crate) const FINEST_PITCH: f64 = 0.5;
const MIN_PIXELS: usize = 1024;
/// A slanted view is squeezed this many times.
const TILT: f64 = 2.0;
/// A face-on view shows this share of the object's size around it.
const FACE_ON_MARGIN: f64 = 0.1;

/// Columns and rows of a picture.
pub(crate) type Region = [Range<usize>; 2];

/// The features of one way of looking.
pub(crate) struct View {
    features: Features,
    size: [usize; 2],
    /// Its own pixels for each pixel that the features were found at.
    pitch: f64,
    to_photo: Homography,
    limits: Limits,
}

impl View {
    /// Ready to vote.
    pub(crate) fn encoded(&self, index: &Index) -> ViewFeatures {
        let codes = index.projection.encode(&self.features.descriptors);
        let Self { size, pitch, to_photo, limits, .. } = *self;
        let mut encoded = ViewFeatures::new(&self.features.frames, &codes, size, pitch, to_photo);
        encoded.limits = Some(limits);
        encoded
    }

    /// The number of its features.
    pub(crate) fn count(&self) -> usize {
        self.features.frames.len()
    }

    /// As a mirror would show it.
    pub(crate) fn mirrored(&self) -> Self {
        let mirror =
            Homography([[-1.0, 0.0, self.size[0] as f64 - 1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
        Self {
            features: self.features.mirrored(self.size[0]),
            to_photo: mirror.then(&self.to_photo),
            ..*self
        }
    }

    /// With only the features within `place` in the photo.
    pub(crate) fn within(&self, place: &Polygon) -> Self {
        let all = self.features.frames.iter().zip(&self.features.descriptors);
        let is_within = |(frame, _): &(&Frame, _)| {
            place.contains(self.to_photo.apply([frame.x.into(), frame.y.into()]))
        };
        let mut features = Features::default();
        (features.frames, features.descriptors) = all.filter(is_within).unzip();
        Self { features, ..*self }
    }
}

pub(crate) struct Viewer<'a> {
    pub(crate) index: &'a Index,
    photo: &'a GrayImage,
    pub(crate) pyramids: Pyramids<'a>,
    pub(crate) limits: Limits,
}

/// Pixels of a picture of `size` for each pixel of a view of it that has `pixels` in all.
pub(crate) fn pitch_for([width, height]: [usize; 2], pixels: f64) -> f64 {
    (width as f64 * height as f64 / pixels).sqrt().max(FINEST_PITCH)
}

impl<'a> Viewer<'a> {
    /// It describes `photo` as `index` does its pictures.
    pub(crate) fn new(index: &'a Index, photo: &'a Picture, limits: Limits) -> Self {
        Self { index, photo: &photo.gray, pyramids: Pyramids::of(photo), limits }
    }

    pub(crate) fn pitch(&self, pixels: f64) -> f64 {
        pitch_for(self.size(), pixels)
    }

    /// All that is searched, as a view of the whole photo with `pixels` and `count` features has it.
    pub(crate) fn whole(&self, pixels: f64, count: usize) -> Result<View, Error> {
        let pitch = self.pitch(pixels);
        if self.limits.share() == 1.0 {
            return Ok(self.upright(self.describe(self.photo, pixels, count)?, pitch));
        }
        let (mut features, count) = (Features::default(), self.features_in_region(count));
        self.describe_tile(&self.limits.region(), pitch, |_| count, &mut features)?;
        Ok(self.upright(features, pitch))
    }

    /// The features around `places`, as a view of `pixels` in all would have them.
    pub(crate) fn closely(
        &self,
        pixels: f64,
        places: &[Region],
        stage: &Stage,
    ) -> Result<View, Error> {
        let pitch = self.pitch(pixels);
        let across = (self.limits.share() * self.pixels_at(pitch) / TILE_PIXELS).sqrt().ceil();
        let count = |share: f64| (share * pixels / PIXELS_A_FEATURE) as usize + SPARE_FEATURES;
        let mut features = Features::default();
        for tile in tiles(self.limits.region(), across as usize, places) {
            stage.check()?;
            self.describe_tile(&tile, pitch, count, &mut features)?;
        }
        Ok(self.upright(features, pitch))
    }

    /// The photo squeezed to half along the direction `angle`, as in ASIFT. That undoes the slant of
    /// an object that is seen from 60 degrees about this direction.
    pub(crate) fn slanted(&self, pixels: f64, features: usize, angle: f64) -> Result<View, Error> {
        let pitch = self.pitch(pixels);
        let step = pitch.max(1.0);
        let (sin, cos) = angle.sin_cos();
        // Turned so that the photo's rows stay level, which leaves the least of the view empty.
        let level = Homography::similarity([0.0; 2], [0.0; 2], step, (-sin).atan2(cos / TILT));
        let axes = level.then(&Homography([
            [TILT * cos, -sin, 0.0],
            [TILT * sin, cos, 0.0],
            [0.0, 0.0, 1.0],
        ]));
        let frame = self.limits.frame();
        let [low, high] = frame.mapped(&axes.inverse().expect("the axes are independent")).bounds();
        let size = [0, 1].map(|axis| ((high[axis] - low[axis]) as usize).max(1));
        let to_photo = Homography::similarity([-0.5; 2], low, 1.0, 0.0).then(&axes);

        // Two samples along the squeeze, and their mean, so that it does not alias.
        let [before, after] = [-0.25, 0.25].map(|share| {
            let shift = [cos, sin].map(|along| share * TILT * step * along);
            let shifted = to_photo.then(&Homography::similarity([0.0; 2], shift, 1.0, 0.0));
            self.pyramids.gray.level(step).rectify(&shifted, size[0], size[1])
        });
        let means: Vec<f32> = before.iter().zip(after).map(|(a, b)| (a + b) / 2.0).collect();
        let view = rounded(&means, size[0]);
        let pixels = view.pixels().len() as f64 * (step / pitch).powi(2);
        let features = self.describe(&view, pixels, self.features_in_region(features))?;
        Ok(View { features, size, pitch: pitch / step, to_photo, limits: self.limits })
    }

    /// The `object` of a reference and its surroundings, where `pose` puts it, as if seen face on.
    pub(crate) fn face_on(
        &self,
        object: &Polygon,
        pose: &Homography,
        pixels: f64,
        features: usize,
    ) -> Result<View, Error> {
        let sides = object.sizes().map(|side| (1.0 + 2.0 * FACE_ON_MARGIN) * side);
        let step = (sides[0] * sides[1] / pixels).sqrt();
        let size = sides.map(|side| ((side / step) as usize).max(1));
        let middle = size.map(|side| side as f64 / 2.0);
        let to_photo = Homography::similarity(middle, object.middle(), step, 0.0).then(pose);
        let spacing = step * (object.mapped(pose).area() / object.area()).sqrt();
        let shades = self.pyramids.gray.level(spacing).rectify(&to_photo, size[0], size[1]);
        let view = rounded(&shades, size[0]);
        let features = self.describe(&view, pixels, features)?;
        Ok(View { features, size, pitch: 1.0, to_photo, limits: self.limits })
    }

    pub(crate) fn size(&self) -> [usize; 2] {
        [self.photo.width(), self.photo.height()]
    }

    fn upright(&self, features: Features, pitch: f64) -> View {
        View { features, size: self.size(), pitch, to_photo: UNCHANGED, limits: self.limits }
    }

    /// How many to keep in the region that is searched, where the whole photo would keep `features`.
    fn features_in_region(&self, features: usize) -> usize {
        features.min((self.limits.share() * features as f64) as usize + SPARE_FEATURES)
    }

    /// Adds to `features` those of `tile`, at `pitch`. `count` says how many to keep in a share of the photo.
    fn describe_tile(
        &self,
        tile: &Region,
        pitch: f64,
        count: impl Fn(f64) -> usize,
        features: &mut Features,
    ) -> Result<(), Error> {
        let overlap = (OVERLAP * pitch) as usize;
        let [columns, rows] = [0, 1].map(|axis| {
            tile[axis].start.saturating_sub(overlap)
                ..(tile[axis].end + overlap).min(self.size()[axis])
        });
        let crop = self.photo.crop(columns.clone(), rows.clone());
        let share = crop.pixels().len() as f64 / self.photo.pixels().len() as f64;
        let own = self.describe(&crop, share * self.pixels_at(pitch), count(share))?;
        features.descriptors.reserve(own.descriptors.len());
        for (frame, descriptor) in own.frames.into_iter().zip(&own.descriptors) {
            let frame = Frame {
                x: frame.x + columns.start as f32,
                y: frame.y + rows.start as f32,
                ..frame
            };
            if tile[0].contains(&(frame.x as usize)) && tile[1].contains(&(frame.y as usize)) {
                features.frames.push(frame);
                features.descriptors.push(*descriptor);
            }
        }
        Ok(())
    }

    fn pixels_at(&self, pitch: f64) -> f64 {
        self.photo.pixels().len() as f64 / (pitch * pitch)
    }

    fn describe(
        &self,
        image: &GrayImage,
        pixels: f64,
        features: usize,
    ) -> Result<Features, ParamError> {
        let max_pixels = (pixels.ceil() as usize).max(MIN_PIXELS);
        let params =
            SiftParams { max_pixels, max_features: features, ..self.index.params().features };
        Ok(Sift::new(params)?.extract(image))
    }
}

fn rounded(shades: &[f32], width: usize) -> GrayImage {
    /// Added to a shade, it leaves the nearest whole number in the lowest bits. A cast is not vectorised.
    const ROUNDER: f32 = (1 << 23) as f32;
    let pixels = shades.iter().map(|shade| (shade + ROUNDER).to_bits() as u8);
    GrayImage::new(width, pixels.collect()).expect("it has whole rows")
}

/// `region` in `count` by `count` tiles, each cut down to the box around its `places` and their neighbours.
fn tiles(region: Region, count: usize, places: &[Region]) -> impl Iterator<Item = Region> {
    (0..count * count).filter_map(move |number| {
        let tile: Region = [(0, number % count), (1, number / count)].map(|(axis, at)| {
            let edge = |at: usize| region[axis].start + at * region[axis].len() / count;
            edge(at)..edge(at + 1)
        });
        let clipped = places.iter().map(|place| -> Region {
            [0, 1].map(|axis| {
                let (span, tile) = (&place[axis], &tile[axis]);
                span.start.saturating_sub(span.len()).max(tile.start)
                    ..(span.end + span.len()).min(tile.end)
            })
        });
        let joined = |a: Region, b: Region| {
            [0, 1].map(|axis| a[axis].start.min(b[axis].start)..a[axis].end.max(b[axis].end))
        };
        clipped.filter(|place| place.iter().all(|span| !span.is_empty())).reduce(joined)
    })
}

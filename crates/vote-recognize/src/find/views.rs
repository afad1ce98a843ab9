//! The ways of looking at a photo: whole, closely at some places, or at a slant.

use std::ops::Range;

use vote_core::progress::Stage;
use vote_core::{GrayImage, ParamError};
use vote_features::{Features, Frame, Sift, SiftParams};

use super::photo_features::PhotoFeatures;
use crate::polygon::Polygon;
use crate::pyramid::Pyramids;
use crate::{Error, Homography, Index, Point};

const UNCHANGED: Homography = Homography([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
/// A photo is described in tiles of at most this many pixels, which bounds the memory.
const TILE_PIXELS: f64 = 2_600_000.0;
/// How far a tile reaches into its neighbours, in the pixels that it is described at.
const OVERLAP: f64 = 40.0;
/// A closer look keeps a feature for this many pixels.
const PIXELS_A_FEATURE: f64 = 500.0;

/// Columns and rows of the photo.
pub(super) type Region = [Range<usize>; 2];

/// The features of one way of looking.
pub(super) struct View {
    features: Features,
    size: [usize; 2],
    /// Its own pixels for each pixel that the features were found at.
    pitch: f64,
    to_photo: Homography,
}

impl View {
    /// Ready to vote.
    pub(super) fn tokens(&self, index: &Index) -> PhotoFeatures {
        let codes = index.projection.encode(&self.features.descriptors);
        PhotoFeatures::new(&self.features.frames, &codes, self.size, self.pitch, self.to_photo)
    }

    /// As a mirror would show it.
    pub(super) fn mirrored(&self) -> Self {
        let mirror =
            Homography([[-1.0, 0.0, self.size[0] as f64 - 1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
        Self {
            features: self.features.mirrored(self.size[0]),
            to_photo: mirror.then(&self.to_photo),
            ..*self
        }
    }

    /// With only the `count` strongest features within each of `places` in the photo.
    pub(super) fn within(&self, places: &[&Polygon], count: usize) -> Self {
        let mut room = vec![count; places.len()];
        let mut features = Features::default();
        for (frame, descriptor) in self.features.frames.iter().zip(&self.features.descriptors) {
            let at = self.to_photo.apply([frame.x.into(), frame.y.into()]);
            let has_room =
                |(place, room): &(&&Polygon, &mut usize)| **room > 0 && place.contains(at);
            if let Some((_, room)) = places.iter().zip(&mut room).find(has_room) {
                *room -= 1;
                features.frames.push(*frame);
                features.descriptors.push(*descriptor);
            }
        }
        Self { features, ..*self }
    }
}

pub(super) struct Viewer<'a> {
    pub(super) index: &'a Index,
    pub(super) photo: &'a GrayImage,
    pub(super) pyramids: &'a Pyramids<'a>,
}

impl Viewer<'_> {
    /// Pixels of the photo for each pixel of a view that has `pixels` in all.
    pub(super) fn pitch(&self, pixels: f64) -> f64 {
        (self.photo.pixels().len() as f64 / pixels).sqrt().max(0.5)
    }

    pub(super) fn whole(&self, pixels: f64, features: usize) -> Result<View, Error> {
        let features = self.describe(self.photo, pixels, features)?;
        Ok(View { features, size: self.size(), pitch: self.pitch(pixels), to_photo: UNCHANGED })
    }

    /// The features around `places`, as a view of `pixels` in all would have them.
    pub(super) fn closely(
        &self,
        pixels: f64,
        places: &[Region],
        stage: &Stage,
    ) -> Result<View, Error> {
        let pitch = self.pitch(pixels);
        let whole_pixels = self.photo.pixels().len() as f64 / (pitch * pitch);
        let mut features = Features::default();
        for tile in tiles(self.size(), (whole_pixels / TILE_PIXELS).sqrt().ceil() as usize, places)
        {
            stage.check()?;
            let overlap = (OVERLAP * pitch) as usize;
            let [columns, rows] = [0, 1].map(|axis| {
                tile[axis].start.saturating_sub(overlap)
                    ..(tile[axis].end + overlap).min(self.size()[axis])
            });
            let crop = self.photo.crop(columns.clone(), rows.clone());
            let share = crop.pixels().len() as f64 / self.photo.pixels().len() as f64;
            let own = self.describe(
                &crop,
                share * whole_pixels,
                (share * pixels / PIXELS_A_FEATURE) as usize + 200,
            )?;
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
        }
        Ok(View { features, size: self.size(), pitch, to_photo: UNCHANGED })
    }

    /// The photo squeezed to half along the direction `angle`, as in ASIFT. That undoes the slant of
    /// an object that is seen from 60 degrees about this direction.
    pub(super) fn slanted(&self, pixels: f64, features: usize, angle: f64) -> Result<View, Error> {
        const TILT: f64 = 2.0;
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
        let frame = Polygon::around_pixels(self.size().map(|side| side as u32));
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
        let features =
            self.describe(&view, view.pixels().len() as f64 * (step / pitch).powi(2), features)?;
        Ok(View { features, size, pitch: pitch / step, to_photo })
    }

    /// The `object` of a reference and its surroundings, where `pose` puts it, as if seen face on.
    pub(super) fn face_on(
        &self,
        object: &Polygon,
        pose: &Homography,
        pixels: f64,
        features: usize,
    ) -> Result<View, Error> {
        const MARGIN: f64 = 0.1;
        let [low, high] = object.bounds();
        let sides = [0, 1].map(|axis| (1.0 + 2.0 * MARGIN) * (high[axis] - low[axis]));
        let step = (sides[0] * sides[1] / pixels).sqrt();
        let size = sides.map(|side| ((side / step) as usize).max(1));
        let middle = [0, 1].map(|axis| low[axis].midpoint(high[axis]));
        let to_photo =
            Homography::similarity(size.map(|side| side as f64 / 2.0), middle, step, 0.0)
                .then(pose);
        let spacing = step * (object.mapped(pose).area() / object.area()).sqrt();
        let shades = self.pyramids.gray.level(spacing).rectify(&to_photo, size[0], size[1]);
        let view = rounded(&shades, size[0]);
        Ok(View { features: self.describe(&view, pixels, features)?, size, pitch: 1.0, to_photo })
    }

    /// The whole photo, as a list of places.
    pub(super) fn everywhere(&self) -> Vec<Region> {
        vec![self.size().map(|side| 0..side)]
    }

    /// The places that have detail and no corner that `is_explained`.
    pub(super) fn unexplained(&self, is_explained: impl Fn(Point) -> bool) -> Vec<Region> {
        /// The side of a place, in pixels of a view of about half a million.
        const PLACE: usize = 24;
        /// A place has detail if its darkest and brightest pixels differ by this much.
        const CONTRAST: u8 = 24;
        let level = self.pyramids.gray.level(self.pitch(500_000.0));
        let (plane, size) = (level.plane, self.size());
        let mut places = Vec::new();
        for top in (0..plane.height()).step_by(PLACE) {
            for left in (0..plane.width()).step_by(PLACE) {
                let own = [
                    left..(left + PLACE).min(plane.width()),
                    top..(top + PLACE).min(plane.height()),
                ];
                let place: Region = [0, 1].map(|axis| {
                    let in_photo =
                        |at: usize| ((at as f32 / level.zoom[axis]) as usize).min(size[axis]);
                    in_photo(own[axis].start)..in_photo(own[axis].end)
                });
                // One that an outline passes through has that object's edge in it.
                let [across, down] =
                    place.each_ref().map(|span| [span.start as f64, span.end as f64]);
                let is_touched =
                    || across.iter().any(|&x| down.iter().any(|&y| is_explained([x, y])));
                let has_detail = || {
                    let steps =
                        own[1].clone().zip(own[1].clone().skip(2)).flat_map(|(y, below)| {
                            let (row, below) =
                                (&plane.row(y)[own[0].clone()], &plane.row(below)[own[0].clone()]);
                            row.iter()
                                .zip(row.iter().skip(2))
                                .zip(below)
                                .map(|((a, b), c)| a.abs_diff(*b).max(a.abs_diff(*c)))
                        });
                    steps.max().is_some_and(|step| step >= CONTRAST)
                };
                if has_detail() && !is_touched() {
                    places.push(place);
                }
            }
        }
        places
    }

    pub(super) fn size(&self) -> [usize; 2] {
        [self.photo.width(), self.photo.height()]
    }

    fn describe(
        &self,
        image: &GrayImage,
        pixels: f64,
        features: usize,
    ) -> Result<Features, ParamError> {
        let max_pixels = (pixels.ceil() as usize).max(1024);
        Ok(Sift::new(SiftParams {
            max_pixels,
            max_features: features,
            ..self.index.params().features
        })?
        .extract(image))
    }
}

fn rounded(shades: &[f32], width: usize) -> GrayImage {
    /// Added to a shade, it leaves the nearest whole number in the lowest bits. A cast is not vectorised.
    const ROUNDER: f32 = (1 << 23) as f32;
    let pixels = shades.iter().map(|shade| (shade + ROUNDER).to_bits() as u8);
    GrayImage::new(width, pixels.collect()).expect("it has whole rows")
}

/// The photo in `count` by `count` tiles, each cut down to the box around its `places` and their neighbours.
fn tiles(size: [usize; 2], count: usize, places: &[Region]) -> impl Iterator<Item = Region> {
    (0..count * count).filter_map(move |number| {
        let tile: Region = [(0, number % count), (1, number / count)]
            .map(|(axis, at)| at * size[axis] / count..(at + 1) * size[axis] / count);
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

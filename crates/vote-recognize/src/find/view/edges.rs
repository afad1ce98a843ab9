//! The photo as the search for plain objects sees it: its edges, at each half octave.

use vote_core::{GrayImage, Picture};

use crate::figure::{EdgeMap, FigurePose, Vector};

/// No level has a shorter side.
const LEAST_SIDE: usize = 16;
/// Nor a longer one than can vote.
const MAX_SIDE: f32 = 60_000.0;

pub(crate) struct EdgeView {
    /// The finest first.
    pub(crate) levels: Vec<EdgeMap>,
    /// Where in the photo the part that they show begins.
    origin: Vector,
}

impl EdgeView {
    /// Of `photo` from the corner `low` to `high`, with pixels of at least `pitch` of its own.
    pub(crate) fn of(photo: &Picture, [low, high]: [Vector; 2], pitch: f32) -> Self {
        let size = [photo.gray.width(), photo.gray.height()];
        // Even numbers keep half-size colour in place.
        let spans = [0, 1].map(|axis| {
            let start = (low[axis] as usize).min(size[axis] - 1) / 2 * 2;
            start
                ..(high[axis].min(size[axis] as f32) as usize + 1)
                    .next_multiple_of(2)
                    .clamp(start + 1, size[axis])
        });
        let (origin, sides) = (
            spans.each_ref().map(|span| span.start as f32),
            spans.each_ref().map(ExactSizeIterator::len),
        );
        let pitch = pitch.max(sides[0].max(sides[1]) as f32 / MAX_SIDE);
        let pixels = (sides[0] * sides[1]) as f64 / f64::from(pitch * pitch);
        let pyramid = |picture: &Picture| Self {
            levels: EdgeMap::pyramid(picture, pixels.ceil() as usize, LEAST_SIDE),
            origin,
        };
        if sides == size {
            return pyramid(photo);
        }
        let crop = |plane: &GrayImage| {
            let [columns, rows] = [(0, plane.width()), (1, plane.height())].map(|(axis, own)| {
                spans[axis].start * own / size[axis]..(spans[axis].end * own).div_ceil(size[axis])
            });
            plane.crop(columns, rows)
        };
        let chroma = photo.chroma.as_ref().map(|planes| planes.each_ref().map(crop));
        pyramid(&Picture { gray: crop(&photo.gray), chroma, alpha: None })
    }

    pub(crate) fn whole(picture: &Picture) -> Self {
        Self::of(picture, [[0.0; 2], [f32::INFINITY; 2]], 1.0)
    }

    /// The pixels of the photo for each of its finest.
    pub(crate) fn pitch(&self) -> f32 {
        self.levels[0].pitch[0]
    }

    /// The finest level at which `size` pixels of the photo are at most `most`, or else the coarsest.
    pub(crate) fn level_for(&self, size: f32, most: f32) -> &EdgeMap {
        let fits = |level: &&EdgeMap| size <= most * level.pitch[0];
        self.levels.iter().find(fits).unwrap_or(&self.levels[self.levels.len() - 1])
    }

    pub(crate) fn to_level(&self, pose: &FigurePose, level: &EdgeMap) -> FigurePose {
        let center = [0, 1].map(|axis| pose.center[axis] - self.origin[axis]);
        FigurePose { center, ..*pose }.zoomed(level.zoom())
    }

    pub(crate) fn to_photo(&self, pose: &FigurePose, level: &EdgeMap) -> FigurePose {
        FigurePose { center: self.place(pose.center, level), ..pose.zoomed(level.pitch) }
    }

    /// Where in the photo a `pixel` of `level` is.
    #[inline]
    pub(crate) fn place(&self, pixel: Vector, level: &EdgeMap) -> Vector {
        [0, 1].map(|axis| (pixel[axis] + 0.5) * level.pitch[axis] - 0.5 + self.origin[axis])
    }
}

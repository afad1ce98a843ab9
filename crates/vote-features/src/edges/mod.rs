//! Edge tokens for Hough transforms: Canny's edges, placed to a fraction of a pixel.

mod channels;
mod edge;
mod gradients;
mod smoothing;
mod strokes;
mod threshold;

use std::f64::consts::FRAC_1_SQRT_2;

use rayon::prelude::*;
use vote_core::hough::{Pyramid, Token, Tokens};
use vote_core::{GrayImage, ParamError, check_range};

use channels::Channel;
pub use channels::Channels;
pub use edge::Edge;
use gradients::Gradients;
use strokes::join_strokes;
use threshold::Sample;

/// The rows in one parallel task.
const BAND: usize = 256;
/// A pyramid has no level with a shorter side.
const LEAST_SIDE: usize = 48;

/// The settings of [`edges`]. The default is for circles and other closed outlines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EdgeParams {
    /// The sigma of the smoothing, in pixels.
    pub sigma: f32,
    /// The least gradient, in shades for each pixel. If not given, it is chosen from the picture.
    pub threshold: Option<f32>,
    /// The two sides of a stroke up to this many pixels wide give one token, in its middle.
    pub stroke: f32,
    /// A larger picture is shrunk to this many pixels first. Tokens are still in its own coordinates.
    pub max_pixels: usize,
}

impl Default for EdgeParams {
    fn default() -> Self {
        Self { sigma: 1.0, threshold: None, stroke: 3.0, max_pixels: 250_000_000 }
    }
}

impl EdgeParams {
    /// The settings for finding lines, which are drawn with wider strokes than the rims of circles, and
    /// are long enough to be found in a picture of 2.1 megapixels.
    pub fn for_lines() -> Self {
        Self { sigma: 1.2, stroke: 9.0, max_pixels: 2_100_000, ..Self::default() }
    }

    /// The settings for finding segments, which keep edges apart that are two pixels from each other.
    /// The search itself joins the sides of strokes.
    pub fn for_segments() -> Self {
        Self { sigma: 0.8, stroke: 0.0, ..Self::for_lines() }
    }

    fn check(&self) -> Result<(), ParamError> {
        check_range("sigma", self.sigma, 0.5..=3.3)?;
        check_range("stroke", self.stroke, 0.0..=100.0)?;
        check_range("max_pixels", self.max_pixels, 1024..=250_000_000)?;
        self.threshold.map_or(Ok(()), |threshold| check_range("threshold", threshold, 0.01..=255.0))
    }
}

/// The edges of `image`, about a pixel apart, each with its direction.
pub fn edges(image: &GrayImage, params: &EdgeParams) -> Result<Tokens<2>, ParamError> {
    color_edges(image, params)
}

/// [`edges`], with those between colours of equal brightness if `picture` has colour.
pub fn color_edges<'a>(
    picture: impl Into<Channels<'a>>,
    params: &EdgeParams,
) -> Result<Tokens<2>, ParamError> {
    params.check()?;
    Ok(Level::first(picture.into(), params).tokens(params))
}

/// [`color_edges`] of `picture`, and of it halved again and again. An edge weighs as much as those of
/// the first level that it stands for.
pub fn edge_pyramid<'a>(
    picture: impl Into<Channels<'a>>,
    params: &EdgeParams,
) -> Result<Pyramid<2>, ParamError> {
    params.check()?;
    let picture = picture.into();
    let mut level = Level::first(picture, params);
    let mut pyramid = Pyramid::from(level.tokens(params));
    pyramid.set_size([picture.gray.width(), picture.gray.height()]);
    while level.size().iter().all(|side| side / 2 >= LEAST_SIDE) {
        level = level.halved();
        pyramid.push(level.tokens(params));
    }
    Ok(pyramid)
}

/// The edges of a picture at one size, in the pixels of that, before strokes are joined.
#[doc(hidden)]
#[derive(Debug)]
pub struct Crests {
    pub edges: Vec<Edge>,
    pub size: [usize; 2],
    /// The width and height of its pixels, in those of the picture.
    pub pitch: [f64; 2],
}

/// The crests of `picture`, and of it at each half octave down to a shorter side of `least_side`.
#[doc(hidden)]
pub fn crest_pyramid<'a>(
    picture: impl Into<Channels<'a>>,
    params: &EdgeParams,
    least_side: usize,
) -> Result<Vec<Crests>, ParamError> {
    params.check()?;
    let first = Level::first(picture.into(), params);
    let is_large = |size: [usize; 2]| size[0].min(size[1]) >= least_side.max(2);
    let octaves = |mut level: Level| {
        let mut all = Vec::new();
        loop {
            all.push(Crests {
                edges: level.crests(params),
                size: level.size(),
                pitch: level.pitch,
            });
            if !is_large(level.size().map(|side| side / 2)) {
                return all;
            }
            level = level.halved();
        }
    };
    let size = first.size().map(|side| (side as f64 * FRAC_1_SQRT_2).round() as usize);
    let second = is_large(size).then(|| first.resized(size));
    let (mut all, between) = rayon::join(|| octaves(first), || second.map(octaves));
    all.extend(between.into_iter().flatten());
    all.sort_by(|a, b| a.pitch[0].total_cmp(&b.pitch[0]));
    Ok(all)
}

/// A picture at one size.
struct Level<'a> {
    channels: Vec<Channel<'a>>,
    /// The width and height of its pixels, in those of the picture.
    pitch: [f64; 2],
    weight: f64,
}

impl<'a> Level<'a> {
    fn first(picture: Channels<'a>, params: &EdgeParams) -> Self {
        let full_size = [picture.gray.width(), picture.gray.height()];
        let zoom = (params.max_pixels as f64 / picture.gray.pixels().len() as f64).sqrt().min(1.0);
        let size = full_size.map(|side| ((side as f64 * zoom) as usize).max(1));
        let pitch = [0, 1].map(|axis| full_size[axis] as f64 / size[axis] as f64);
        Self { channels: picture.at_size(size), pitch, weight: 1.0 }
    }

    fn size(&self) -> [usize; 2] {
        self.channels[0].size
    }

    fn halved(self) -> Self {
        Self {
            channels: self.channels.into_iter().map(Channel::halved).collect(),
            pitch: self.pitch.map(|pitch| 2.0 * pitch),
            weight: 2.0 * self.weight,
        }
    }

    fn resized(&self, size: [usize; 2]) -> Level<'static> {
        let shrink = [0, 1].map(|axis| self.size()[axis] as f64 / size[axis] as f64);
        Level {
            channels: self.channels.iter().map(|channel| channel.resized(size)).collect(),
            pitch: [0, 1].map(|axis| self.pitch[axis] * shrink[axis]),
            weight: self.weight * shrink[0],
        }
    }

    fn tokens(&self, params: &EdgeParams) -> Tokens<2> {
        let pitch = self.pitch;
        let place = |edge: Edge, axis: usize| (f64::from(edge.at[axis]) + 0.5) * pitch[axis] - 0.5;
        let token = |edge: Edge| Token {
            at: [place(edge, 0), place(edge, 1)],
            normal: Some([edge.normal[0].into(), edge.normal[1].into()]),
            weight: self.weight,
        };
        let crests = self.crests(params);
        let mut list = Vec::with_capacity(crests.len());
        if params.stroke > 0.0 {
            list.extend(join_strokes(&crests, self.size()[0], params.stroke).map(token));
        } else {
            list.extend(crests.into_iter().map(token));
        }
        Tokens { list, pixel: Some(pitch[0]) }
    }

    fn crests(&self, params: &EdgeParams) -> Vec<Edge> {
        let [width, height] = self.size();
        if width.min(height) < 5 {
            return Vec::new();
        }
        let gradients = || Gradients::new(&self.channels, params.sigma);
        let threshold = params.threshold.unwrap_or_else(|| Sample::of(gradients()).threshold());
        let band = |top: usize| gradients().crests(top..(top + BAND).min(height - 1), threshold);
        (1..height - 1).into_par_iter().step_by(BAND).map(band).collect::<Vec<_>>().concat()
    }
}

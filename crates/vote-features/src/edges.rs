//! Edge tokens for Hough transforms: Canny's edges, placed to a fraction of a pixel.

use fearless_simd::dispatch;
use vote_core::hough::{Token, Tokens};
use vote_core::{GrayImage, ParamError, check_range};

use crate::blur::blur;
use crate::float_image::FloatImage;
use crate::resize::resize;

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
        Self { sigma: 1.2, threshold: None, stroke: 4.0, max_pixels: 2_100_000 }
    }
}

impl EdgeParams {
    /// The settings for finding lines, which are drawn with wider strokes than the rims of circles.
    pub fn for_lines() -> Self {
        Self { stroke: 9.0, ..Self::default() }
    }
}

#[derive(Clone, Copy)]
struct Edge {
    at: [f32; 2],
    /// A unit vector towards the brighter side.
    normal: [f32; 2],
    strength: f32,
}

/// The edges of `image`, about a pixel apart, each with its direction.
pub fn edges(image: &GrayImage, params: &EdgeParams) -> Result<Tokens<2>, ParamError> {
    check_range("sigma", params.sigma, 0.5..=3.3)?;
    check_range("stroke", params.stroke, 0.0..=100.0)?;
    check_range("max_pixels", params.max_pixels, 1024..=250_000_000)?;
    params
        .threshold
        .map_or(Ok(()), |threshold| check_range("threshold", threshold, 0.01..=255.0))?;

    let zoom = (params.max_pixels as f64 / image.pixels().len() as f64).sqrt();
    let shrunk = (zoom < 1.0).then(|| {
        resize(
            image,
            (image.width() as f64 * zoom) as usize,
            (image.height() as f64 * zoom) as usize,
        )
    });
    let small = shrunk.as_ref().unwrap_or(image);
    let pitch = [
        image.width() as f64 / small.width() as f64,
        image.height() as f64 / small.height() as f64,
    ];
    if small.width().min(small.height()) < 5 {
        return Ok(Tokens { list: Vec::new(), pixel: Some(pitch[0]) });
    }
    let (smooth, strengths) = gradients(small, params.sigma);
    let found =
        crests(&smooth, &strengths, params.threshold.unwrap_or_else(|| threshold(&strengths)));
    let token = |edge: Edge| Token {
        at: [0, 1].map(|axis| (f64::from(edge.at[axis]) + 0.5) * pitch[axis] - 0.5),
        normal: Some(edge.normal.map(f64::from)),
        weight: 1.0,
    };
    Ok(Tokens {
        list: join_strokes(&found, small, params.stroke).map(token).collect(),
        pixel: Some(pitch[0]),
    })
}

/// The smoothed picture, and the length of its gradient.
fn gradients(image: &GrayImage, sigma: f32) -> (FloatImage, FloatImage) {
    let (mut plane, mut smooth) = (FloatImage::default(), FloatImage::default());
    let width = image.width();
    plane.reshape(width, image.height());
    let stride = plane.stride;
    plane.fill_bands(|top, rows| {
        for (y, row) in (top..).zip(rows.chunks_mut(stride)) {
            row.iter_mut().zip(image.row(y)).for_each(|(out, &shade)| *out = shade.into());
        }
    });
    blur(&plane, sigma, &mut smooth);
    plane.fill_bands(|top, rows| {
        for (y, row) in (top..).zip(rows.chunks_mut(stride)) {
            let [above, here, below] = [y.max(1) - 1, y, (y + 1).min(image.height() - 1)].map(|y| &smooth.row(y)[..width]);
            (row[0], row[width - 1]) = (0.0, 0.0);
            dispatch!(vote_core::simd::level(), _ => {
                for ((((out, left), right), up), down) in row[1..].iter_mut().zip(here).zip(&here[2..]).zip(&above[1..]).zip(&below[1..]) {
                    *out = 0.5 * ((right - left).powi(2) + (down - up).powi(2)).sqrt();
                }
            });
        }
    });
    (smooth, plane)
}

/// Well above the usual gradient, which is the picture's noise, and not far below its strongest.
fn threshold(strengths: &FloatImage) -> f32 {
    /// Gaussian noise passes this multiple of its lower quartile at 3 pixels in 1,000.
    const ABOVE_NOISE: f32 = 4.5;
    const BELOW_STRONGEST: f32 = 0.06;
    /// More than the gradient of a step of one shade.
    const FAINTEST: f32 = 0.7;
    let step = (strengths.width * strengths.height / 4000).isqrt().max(1);
    // Each row starts a column further on, so that stripes cannot fall between the samples.
    let row = |(number, y): (usize, usize)| {
        strengths.row(y)[..strengths.width].iter().skip(number % step).step_by(step).copied()
    };
    let mut sample: Vec<f32> =
        (0..strengths.height).step_by(step).enumerate().flat_map(row).collect();
    let mut quantile = |share: f32| {
        let place = (share * (sample.len() - 1) as f32) as usize;
        *sample.select_nth_unstable_by(place, f32::total_cmp).1
    };
    (ABOVE_NOISE * quantile(0.25)).max(BELOW_STRONGEST * quantile(0.999)).max(FAINTEST)
}

/// The pixels whose gradient is stronger than on either side across the edge, moved to its peak.
fn crests(smooth: &FloatImage, strengths: &FloatImage, threshold: f32) -> Vec<Edge> {
    let mut edges = Vec::new();
    for y in 1..smooth.height - 1 {
        let ([above, here, below], [up, row, down]) =
            ([y - 1, y, y + 1].map(|y| smooth.row(y)), [y - 1, y, y + 1].map(|y| strengths.row(y)));
        for x in (1..smooth.width - 1).filter(|&x| row[x] >= threshold) {
            let (dx, dy, strength) = (here[x + 1] - here[x - 1], below[x] - above[x], row[x]);
            // Along the nearer axis, which places the peak without interpolating between pixels.
            let sideways = dx.abs() > dy.abs();
            let (before, after) =
                if sideways { (row[x - 1], row[x + 1]) } else { (up[x], down[x]) };
            if strength > before && strength >= after {
                let shift = 0.5 * (before - after) / (before - 2.0 * strength + after);
                let at = if sideways {
                    [x as f32 + shift, y as f32]
                } else {
                    [x as f32, y as f32 + shift]
                };
                edges.push(Edge {
                    at,
                    normal: [dx, dy].map(|part| 0.5 * part / strength),
                    strength,
                });
            }
        }
    }
    edges
}

/// Replaces each two edges that face each other across a stroke by one between them.
fn join_strokes<'a>(
    edges: &'a [Edge],
    image: &GrayImage,
    stroke: f32,
) -> impl Iterator<Item = Edge> + use<'a> {
    let (width, height) = (image.width(), image.height());
    let pixel = |[x, y]: [f32; 2]| {
        ((y + 0.5) as u32 as usize).min(height - 1) * width
            + ((x + 0.5) as u32 as usize).min(width - 1)
    };
    let mut numbers = vec![0u32; width * height + 1];
    // Two pixels wide, so that a ray cannot slip between the pixels of a slanting edge.
    (1..).zip(edges).for_each(|(number, edge)| numbers[pixel(edge.at) + 1] = number);
    (1..).zip(edges).for_each(|(number, edge)| numbers[pixel(edge.at)] = number);

    // The nearest edge that faces the other way, and on which side it lies.
    let opposite = |edge: &Edge| {
        for distance in (2..=stroke.round() as u8).map(f32::from) {
            for along in [-distance, distance] {
                let number = numbers[pixel([
                    edge.at[0] + along * edge.normal[0],
                    edge.at[1] + along * edge.normal[1],
                ])] as usize;
                let Some(other) = edges.get(number.wrapping_sub(1)) else { continue };
                let faces =
                    edge.normal[0] * other.normal[0] + edge.normal[1] * other.normal[1] < -0.9;
                if faces && (0.4 * edge.strength..2.5 * edge.strength).contains(&other.strength) {
                    return Some((number - 1, along > 0.0));
                }
            }
        }
        None
    };
    let opposites: Vec<Option<(usize, bool)>> = edges.iter().map(opposite).collect();
    edges.iter().enumerate().filter_map(move |(number, edge)| {
        let Some((other, _)) = opposites[number]
            .filter(|&(other, side)| opposites[other].is_some_and(|back| back.1 == side))
        else {
            return Some(*edge);
        };
        let (other, [x, y]) = (&edges[other], edge.normal);
        let half = 0.5 * ((other.at[0] - edge.at[0]) * x + (other.at[1] - edge.at[1]) * y);
        let normal = [x - other.normal[0], y - other.normal[1]];
        let length = (normal[0] * normal[0] + normal[1] * normal[1]).sqrt();
        // Each side would give the same token, so only one does.
        (0.6 * x + 0.8 * y > 0.0).then(|| Edge {
            at: [edge.at[0] + half * x, edge.at[1] + half * y],
            normal: normal.map(|part| part / length),
            ..*edge
        })
    })
}

//! The gradient of a strip of a picture, and its crests.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::dispatch;
use vote_core::GrayImage;

use super::Edge;
use crate::blur::blur;
use crate::plane::FloatImage;

/// Rows beyond a strip that its smoothing and its crests depend on.
const MARGIN: usize = 12;

#[derive(Default)]
pub(super) struct Gradients {
    /// Each plane, smoothed.
    smooth: Vec<FloatImage>,
    /// The length of the gradient. In colour it is Di Zenzo's: the fastest change in any direction.
    pub(super) strengths: FloatImage,
    /// The row of the picture that is the first here.
    top: usize,
    /// The rows here that are the strip's own, and have a row on each side.
    pub(super) rows: Range<usize>,
}

impl Gradients {
    /// Makes these the gradients of the rows `strip` of `planes`.
    pub(super) fn compute(&mut self, planes: &[Cow<GrayImage>], strip: Range<usize>, sigma: f32) {
        let (width, top) = (planes[0].width(), strip.start.saturating_sub(MARGIN));
        let height = (strip.end + MARGIN).min(planes[0].height()) - top;
        self.top = top;
        self.rows = (strip.start - top).max(1)..(strip.end - top).min(height - 1);
        self.smooth.resize_with(planes.len(), FloatImage::default);
        self.strengths.reshape(width, height);
        let stride = self.strengths.stride;
        for (plane, smooth) in planes.iter().zip(&mut self.smooth) {
            self.strengths.fill_bands(|first, rows| {
                for (y, row) in (top + first..).zip(rows.chunks_mut(stride)) {
                    row.iter_mut().zip(plane.row(y)).for_each(|(out, &shade)| *out = shade.into());
                }
            });
            blur(&self.strengths, sigma, smooth);
        }
        let smooth = &self.smooth;
        self.strengths.fill_bands(|first, rows| {
            for (y, row) in (first..).zip(rows.chunks_mut(stride)) {
                (row[0], row[width - 1]) = (0.0, 0.0);
                fill_strengths(smooth, y, &mut row[1..width - 1]);
            }
        });
    }

    /// The structure tensor at a pixel that has one on each side: xx, xy and yy.
    pub(super) fn tensor_at(&self, x: usize, y: usize) -> [f32; 3] {
        self.smooth.iter().map(|plane| slope_at(plane, x, y)).fold([0.0; 3], add_slope)
    }

    /// The pixels whose gradient is stronger than on either side across the edge, moved to its peak.
    pub(super) fn crests(&self, threshold: f32, edges: &mut Vec<Edge>) {
        let width = self.strengths.width;
        let mut marks = vec![0u8; (width - 2).next_multiple_of(8)];
        for y in self.rows.clone() {
            let [up, row, down] = [y - 1, y, y + 1].map(|y| &self.strengths.row(y)[..width]);
            mark_maxima([up, row, down], threshold, &mut marks);
            for (eighth, marks) in marks.as_chunks::<8>().0.iter().enumerate() {
                let mut marks = u64::from_le_bytes(*marks);
                while marks != 0 {
                    let x = 1 + 8 * eighth + marks.trailing_zeros() as usize / 8;
                    marks &= marks - 1;
                    let (normal, strength) = (self.direction_at(x, y), row[x]);
                    // Along the nearer axis, which places the peak without interpolating between pixels.
                    let axis = usize::from(normal[0].abs() <= normal[1].abs());
                    let (before, after) = [(row[x - 1], row[x + 1]), (up[x], down[x])][axis];
                    if strength > before && strength >= after {
                        let mut at = [x as f32, (self.top + y) as f32];
                        at[axis] += 0.5 * (before - after) / (before - 2.0 * strength + after);
                        edges.push(Edge { at, normal, strength });
                    }
                }
            }
        }
    }

    /// The unit vector across an edge. It points opposite ways on the two sides of a stroke.
    #[inline]
    fn direction_at(&self, x: usize, y: usize) -> [f32; 2] {
        /// One mixture of brightness, Cb and Cr, so that the sign is the same all along an outline.
        const MIXTURE: [f32; 3] = [1.0, 0.3, -0.4];
        let [dx, dy] = match &self.smooth[..] {
            [gray] => slope_at(gray, x, y),
            planes => {
                let slope = |plane: usize| slope_at(&planes[plane], x, y);
                let slopes = [slope(0), slope(1), slope(2)];
                let tensor @ [xx, xy, yy] = slopes.into_iter().fold([0.0; 3], add_slope);
                let major = eigenvalues(tensor)[1];
                let [dx, dy] = if xx > yy { [major - yy, xy] } else { [xy, major - xx] };
                let rise: f32 =
                    (0..3).map(|i| MIXTURE[i] * (slopes[i][0] * dx + slopes[i][1] * dy)).sum();
                [dx * rise.signum(), dy * rise.signum()]
            }
        };
        let scale = (dx * dx + dy * dy).sqrt().recip();
        [dx * scale, dy * scale]
    }
}

#[inline(always)]
fn slope_at(plane: &FloatImage, x: usize, y: usize) -> [f32; 2] {
    let (pixels, at) = (plane.pixels(), y * plane.stride + x);
    let along = |step: usize| 0.5 * (pixels[at + step] - pixels[at - step]);
    [along(1), along(plane.stride)]
}

#[inline(always)]
fn add_slope([xx, xy, yy]: [f32; 3], [dx, dy]: [f32; 2]) -> [f32; 3] {
    [xx + dx * dx, xy + dx * dy, yy + dy * dy]
}

/// Of a structure tensor, the least first.
#[inline(always)]
pub(super) fn eigenvalues([xx, xy, yy]: [f32; 3]) -> [f32; 2] {
    let (mean, spread) = (0.5 * (xx + yy), (0.25 * (xx - yy) * (xx - yy) + xy * xy).sqrt());
    [mean - spread, mean + spread]
}

/// The strengths of row `y`, but for its first and last pixel.
fn fill_strengths(smooth: &[FloatImage], y: usize, out: &mut [f32]) {
    #[inline(always)]
    fn slopes(plane: &FloatImage, y: usize) -> impl Iterator<Item = [f32; 2]> {
        let [above, here, below] =
            [y.max(1) - 1, y, (y + 1).min(plane.height - 1)].map(|y| plane.row(y));
        let across = here.iter().zip(&here[2..]).map(|(left, right)| 0.5 * (right - left));
        across.zip(&above[1..]).zip(&below[1..]).map(|((dx, up), down)| [dx, 0.5 * (down - up)])
    }
    dispatch!(vote_core::simd::level(), _ => match smooth {
        [luma, cb, cr] => {
            let slopes = slopes(luma, y).zip(slopes(cb, y)).zip(slopes(cr, y));
            for (out, ((luma, cb), cr)) in out.iter_mut().zip(slopes) {
                *out = eigenvalues(add_slope(add_slope(add_slope([0.0; 3], luma), cb), cr))[1].sqrt();
            }
        }
        _ => {
            for (out, [dx, dy]) in out.iter_mut().zip(slopes(&smooth[0], y)) {
                *out = (dx * dx + dy * dy).sqrt();
            }
        }
    });
}

/// Marks with 1 the strong pixels of a row, from its second on, that are a maximum along either axis.
fn mark_maxima([up, row, down]: [&[f32]; 3], threshold: f32, marks: &mut [u8]) {
    dispatch!(vote_core::simd::level(), _ => {
        let beside = row.iter().zip(&row[2..]).zip(up[1..].iter().zip(&down[1..]));
        for ((mark, here), ((left, right), (up, down))) in marks.iter_mut().zip(&row[1..]).zip(beside) {
            let is_maximum = (here > left) & (here >= right) | (here > up) & (here >= down);
            *mark = u8::from(is_maximum & (*here >= threshold));
        }
    });
}

//! The least gradient of an edge, chosen from a sample of the picture.

use super::gradients::{Gradients, eigenvalues};

/// Gaussian noise passes this multiple of its lower quartile at 3 pixels in 1,000.
const ABOVE_NOISE: f32 = 4.5;
const BELOW_STRONGEST: f32 = 0.06;
/// More than the gradient of a step of one shade.
const FAINTEST: f32 = 0.7;
/// A pattern that fills the picture is told from noise by being the same along its edges. This multiple
/// of the lowest decile of the change along them is about twice the threshold for white noise.
const ABOVE_CHANGE_ALONG: f32 = 20.0;
/// So is plain shading, so a pattern must also reach this share of the strongest gradient.
const PATTERN_SHARE: f32 = 0.25;
/// The change along edges is measured this many pixels to each side.
const WINDOW: usize = 1;

pub(super) struct Sample {
    /// Pixels between its places.
    step: usize,
    strengths: Vec<f32>,
    /// The root of the lesser eigenvalue of the structure tensor.
    changes_along: Vec<f32>,
}

impl Sample {
    /// An empty one, for a picture of this many `pixels`.
    pub(super) fn new(pixels: usize) -> Self {
        Self {
            step: (pixels / 4000).isqrt().max(1),
            strengths: Vec::new(),
            changes_along: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, strip: &Gradients) {
        let width = strip.strengths.width;
        for (number, y) in strip.rows.clone().step_by(self.step).enumerate() {
            // Each row starts a column further on, so that stripes cannot fall between the samples.
            for x in (number % self.step..width).step_by(self.step) {
                self.strengths.push(strip.strengths.row(y)[x]);
                let is_inside = |at: usize, size: usize| at > WINDOW && at + WINDOW + 1 < size;
                let is_due = self.strengths.len().is_multiple_of(7);
                if is_due && is_inside(x, width) && is_inside(y, strip.strengths.height) {
                    self.changes_along.push(change_along(strip, x, y));
                }
            }
        }
    }

    /// Well above the usual gradient, which is the picture's noise, and not far below its strongest.
    pub(super) fn threshold(mut self) -> f32 {
        let strongest = quantile(&mut self.strengths, 0.999);
        let above_noise = ABOVE_NOISE * quantile(&mut self.strengths, 0.25);
        let in_pattern = ABOVE_CHANGE_ALONG * quantile(&mut self.changes_along, 0.1);
        let in_pattern = in_pattern.max(PATTERN_SHARE * strongest);
        let least = if self.is_gaussian() { above_noise } else { above_noise.min(in_pattern) };
        least.max(BELOW_STRONGEST * strongest).max(FAINTEST)
    }

    /// Whether the strengths have Rayleigh's distribution, as those of noise do however smooth it is.
    fn is_gaussian(&mut self) -> bool {
        let scales = [0.25, 0.5, 0.9, 0.99]
            .map(|share| quantile(&mut self.strengths, share) / (-(1.0 - share).ln()).sqrt());
        scales.iter().all(|scale| (scale / scales[1] - 1.0).abs() < 0.12)
    }
}

fn change_along(strip: &Gradients, x: usize, y: usize) -> f32 {
    let around = |at: usize| [at - WINDOW, at, at + WINDOW];
    let tensors = around(y).into_iter().flat_map(|y| around(x).map(|x| strip.tensor_at(x, y)));
    let mean = tensors.fold([0.0; 3], |sum, tensor| [0, 1, 2].map(|i| sum[i] + tensor[i] / 9.0));
    eigenvalues(mean)[0].max(0.0).sqrt()
}

/// Infinite if there are no `values`.
fn quantile(values: &mut [f32], share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return f32::INFINITY };
    *values.select_nth_unstable_by((share * last as f32) as usize, f32::total_cmp).1
}

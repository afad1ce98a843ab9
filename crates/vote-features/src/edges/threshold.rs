//! The least gradient of an edge, chosen from a sample of the picture.

use vote_core::quantile::quantile;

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

pub(super) struct Sample {
    strengths: Vec<f32>,
    /// The root of the lesser eigenvalue of the structure tensor.
    changes_along: Vec<f32>,
}

impl Sample {
    pub(super) fn of(mut gradients: Gradients) -> Self {
        const PLACES: usize = 4000;
        let [width, height] = gradients.size;
        let step = (width * height / PLACES).isqrt().max(1);
        let (mut strengths, mut changes_along) = (Vec::new(), Vec::new());
        let is_inside = |at: usize, size: usize, margin: usize| at >= margin && at + margin < size;
        for (number, y) in (1..height - 1).step_by(step).enumerate() {
            gradients.prepare(y, 1);
            // Each row starts a column further on, so that stripes cannot fall between the samples.
            for x in (number % step..width).step_by(step) {
                let tensor = is_inside(x, width, 1).then(|| gradients.tensor_at(x, y));
                strengths.push(eigenvalues(tensor.unwrap_or_default())[1].sqrt());
                let is_due = strengths.len().is_multiple_of(7);
                if is_due && is_inside(x, width, 2) && is_inside(y, height, 2) {
                    changes_along.push(change_along(&gradients, x, y));
                }
            }
        }
        Self { strengths, changes_along }
    }

    /// Well above the usual gradient, which is the picture's noise, and not far below its strongest.
    pub(super) fn threshold(mut self) -> f32 {
        let strongest = quantile(&mut self.strengths, 0.999).unwrap_or(f32::INFINITY);
        let above_noise =
            ABOVE_NOISE * quantile(&mut self.strengths, 0.25).unwrap_or(f32::INFINITY);
        let in_pattern =
            ABOVE_CHANGE_ALONG * quantile(&mut self.changes_along, 0.1).unwrap_or(f32::INFINITY);
        let in_pattern = in_pattern.max(PATTERN_SHARE * strongest);
        let least = if self.is_gaussian() { above_noise } else { above_noise.min(in_pattern) };
        least.max(BELOW_STRONGEST * strongest).max(FAINTEST)
    }

    /// Whether the strengths have Rayleigh's distribution, as those of noise do however smooth it is.
    fn is_gaussian(&mut self) -> bool {
        let scales = [0.25, 0.5, 0.9, 0.99].map(|share| {
            let strength = quantile(&mut self.strengths, share).unwrap_or(f32::INFINITY);
            strength / (-(1.0 - share).ln()).sqrt() as f32
        });
        scales.iter().all(|scale| (scale / scales[1] - 1.0).abs() < 0.12)
    }
}

fn change_along(gradients: &Gradients, x: usize, y: usize) -> f32 {
    let around = |at: usize| [at - 1, at, at + 1];
    let tensors = around(y).into_iter().flat_map(|y| around(x).map(|x| gradients.tensor_at(x, y)));
    let mean = tensors.fold([0.0; 3], |sum, tensor| [0, 1, 2].map(|i| sum[i] + tensor[i] / 9.0));
    eigenvalues(mean)[0].max(0.0).sqrt().abs()
}

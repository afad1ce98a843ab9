//! The least gradient of an edge, chosen from a sample of the picture.

use vote_core::quantile::{nth, sort_key};

use super::gradients::{Gradients, eigenvalues};

/// Gaussian noise passes this multiple of its lower quartile at 3 pixels in 1,000.
const ABOVE_NOISE: f32 = 4.5;
const BELOW_STRONGEST: f32 = 0.06;
/// More than the gradient of a step of one shade.
const FAINTEST: f32 = 0.7;
/// A pattern that fills the picture is told from noise by being the same along its edges. This multiple
/// of the lowest decile of the change along them is about twice the threshold for white noise.
const ABOVE_CHANGE_ALONG: f32 = 20.0;
/// So is plain shading, so a pattern must also reach the first of these shares of the strongest gradient.
/// A fine chequer has corners all along its edges, so it need not pass the second.
const PATTERN_SHARES: [f32; 2] = [0.25, 0.6];
/// The strongest gradient is this quantile, so that a few specks do not set it.
const STRONGEST: f32 = 0.999;
/// The gradients are noise if these quantiles all give its scale, to within this share.
const COMPARED: [f32; 4] = [0.25, 0.5, 0.9, 0.99];
const SAME_SCALE: f32 = 0.12;
/// The places that are sampled. The change along edges costs more, and is taken at one in so many.
const PLACES: usize = 4000;
const ALONG_EVERY: usize = 7;

/// Its values are kept as their [`sort_key`]s.
pub(super) struct Sample {
    strengths: Vec<u64>,
    /// The root of the lesser eigenvalue of the structure tensor.
    changes_along: Vec<u64>,
}

impl Sample {
    pub(super) fn of(mut gradients: Gradients) -> Self {
        let [width, height] = gradients.size;
        let step = (width * height / PLACES).isqrt().max(1);
        let (mut strengths, mut changes_along) = (Vec::new(), Vec::new());
        let is_inside = |at: usize, size: usize, margin: usize| at >= margin && at + margin < size;
        for (number, y) in (1..height - 1).step_by(step).enumerate() {
            gradients.prepare(y, 1);
            // Each row starts a column further on, so that stripes cannot fall between the samples.
            for x in (number % step..width).step_by(step) {
                let tensor = is_inside(x, width, 1).then(|| gradients.tensor_at(x, y));
                strengths.push(sort_key(eigenvalues(tensor.unwrap_or_default())[1].sqrt().into()));
                let is_due = strengths.len().is_multiple_of(ALONG_EVERY);
                if is_due && is_inside(x, width, 2) && is_inside(y, height, 2) {
                    changes_along.push(sort_key(change_along(&gradients, x, y).into()));
                }
            }
        }
        Self { strengths, changes_along }
    }

    /// Well above the usual gradient, which is the picture's noise, and not far below its strongest.
    pub(super) fn threshold(mut self) -> f32 {
        let strongest = at_share(&mut self.strengths, STRONGEST);
        let above_noise = ABOVE_NOISE * at_share(&mut self.strengths, 0.25);
        let in_pattern = ABOVE_CHANGE_ALONG * at_share(&mut self.changes_along, 0.1);
        let in_pattern =
            in_pattern.clamp(PATTERN_SHARES[0] * strongest, PATTERN_SHARES[1] * strongest);
        let least = if self.is_gaussian() { above_noise } else { above_noise.min(in_pattern) };
        least.max(BELOW_STRONGEST * strongest).max(FAINTEST)
    }

    /// Whether the strengths have Rayleigh's distribution, as those of noise do however smooth it is.
    fn is_gaussian(&mut self) -> bool {
        let scales = COMPARED
            .map(|share| at_share(&mut self.strengths, share) / (-(1.0 - share).ln()).sqrt());
        scales.iter().all(|scale| (scale / scales[1] - 1.0).abs() < SAME_SCALE)
    }
}

fn change_along(gradients: &Gradients, x: usize, y: usize) -> f32 {
    let around = |at: usize| [at - 1, at, at + 1];
    let tensors = around(y).into_iter().flat_map(|y| around(x).map(|x| gradients.tensor_at(x, y)));
    let mean = tensors.fold([0.0; 3], |sum, tensor| [0, 1, 2].map(|i| sum[i] + tensor[i] / 9.0));
    eigenvalues(mean)[0].max(0.0).sqrt().abs()
}

/// The one of `values` that is `share` of the way from the least to the greatest; infinite if there
/// is none.
fn at_share(values: &mut [u64], share: f32) -> f32 {
    let rank = (share * values.len().saturating_sub(1) as f32) as usize;
    nth(values, rank).map_or(f32::INFINITY, |key| f64::from_bits(key) as f32)
}

//! Gradient images, and the correlation between windows of two.

use fearless_simd::{f32x8, prelude::*};

use super::WINDOW;

/// Each pixel's gradient, squashed to below length 1 about the image's typical strength, so that
/// lighting drops out, a strong edge does not drown fine print, and noise counts for little.
pub(super) struct Gradients {
    width: usize,
    vectors: Vec<[f32; 2]>,
    /// The mean squared length in the window whose top left is each pixel.
    energies: Vec<f32>,
}

impl Gradients {
    /// Of `shades`, after smoothing them `blurs` times.
    #[inline(always)]
    pub(super) fn of(shades: &[f32], width: usize, blurs: usize) -> Self {
        let mut smooth = shades.to_vec();
        let mut scratch = smooth.clone();
        for _ in 0..blurs {
            binomial(&smooth, 1, &mut scratch);
            binomial(&scratch, width, &mut smooth);
        }
        let count = shades.len();
        let mut vectors = vec![[0.0; 2]; count];
        let neighbours = smooth[width - 1..]
            .iter()
            .zip(&smooth[width + 1..])
            .zip(smooth.iter().zip(&smooth[2 * width..]));
        for (out, ((left, right), (up, down))) in vectors[width..].iter_mut().zip(neighbours) {
            *out = [right - left, down - up];
        }
        // Rows were taken as one long line, so their ends are mixed with each other.
        for row in vectors.chunks_exact_mut(width) {
            (row[0], row[1], row[width - 2], row[width - 1]) =
                ([0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2]);
        }
        scratch
            .iter_mut()
            .zip(&vectors)
            .for_each(|(length, [x, y])| *length = (x * x + y * y).sqrt());
        let knee = 1.0 + 0.6 * scratch.iter().step_by(7).sum::<f32>() / count.div_ceil(7) as f32;
        for (vector, length) in vectors.iter_mut().zip(&mut scratch) {
            let scale = 1.0 / (*length + knee);
            *vector = vector.map(|part| part * scale);
            *length = (*length * scale).powi(2) / (WINDOW * WINDOW) as f32;
        }
        let mut energies = scratch;
        for step in [1, 2, 4, width, 2 * width, 4 * width] {
            smooth
                .iter_mut()
                .zip(&energies)
                .zip(&energies[step..])
                .for_each(|((sum, a), b)| *sum = a + b);
            std::mem::swap(&mut smooth, &mut energies);
        }
        Self { width, vectors, energies }
    }

    #[inline(always)]
    pub(super) fn energy(&self, [x, y]: [usize; 2]) -> f32 {
        self.energies[y * self.width + x]
    }

    /// From 0 for a window whose gradients are all parallel, to 1 for one with no main direction.
    pub(super) fn isotropy(&self, [x, y]: [usize; 2]) -> f32 {
        let [mut xx, mut xy, mut yy] = [1e-6f32; 3];
        for row in (y..y + WINDOW).step_by(2) {
            for [x, y] in &self.vectors[row * self.width + x..][..WINDOW] {
                (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
            }
        }
        1.0 - ((xx - yy).powi(2) + 4.0 * xy * xy).sqrt() / (xx + yy)
    }

    /// The normalised correlation of the window at `own` with that of `other` at `theirs`.
    #[inline(always)]
    pub(super) fn correlation<S: Simd>(
        &self,
        simd: S,
        own: [usize; 2],
        other: &Self,
        theirs: [usize; 2],
    ) -> f32 {
        /// Keeps the noise in two flat windows from agreeing by luck.
        const FAINT: f32 = 0.005;
        let mut sums = [f32x8::splat(simd, 0.0); 2];
        for row in 0..WINDOW {
            let (a, b) = (self.window_row(own, row), other.window_row(theirs, row));
            for (half, sum) in sums.iter_mut().enumerate() {
                let load = |values: &[f32]| f32x8::from_slice(simd, &values[8 * half..][..8]);
                *sum += load(a) * load(b);
            }
        }
        let mean = (sums[0] + sums[1]).reduce_sum() / (WINDOW * WINDOW) as f32;
        mean / ((self.energy(own) + FAINT) * (other.energy(theirs) + FAINT)).sqrt()
    }

    #[inline(always)]
    fn window_row(&self, [x, y]: [usize; 2], row: usize) -> &[f32] {
        self.vectors[(y + row) * self.width + x..][..WINDOW].as_flattened()
    }
}

/// The filter 1 2 1 between values `step` apart. Those at either end are copied.
#[inline(always)]
fn binomial(source: &[f32], step: usize, target: &mut [f32]) {
    target.copy_from_slice(source);
    let triples = source.iter().zip(&source[step..]).zip(&source[2 * step..]);
    for (out, ((before, here), after)) in target[step..].iter_mut().zip(triples) {
        *out = 0.25 * (before + after) + 0.5 * here;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use vote_core::Stream;

    use super::*;

    #[test]
    fn the_correlation_equals_the_plain_one() {
        let mut stream = Stream::new(0, 0);
        let shades: Vec<f32> = (0..600).map(|_| stream.uniform(0.0, 255.0) as f32).collect();
        let (a, b) = (Gradients::of(&shades, 30, 1), Gradients::of(&shades, 30, 2));
        let window = |image: &Gradients, at| {
            (0..WINDOW).flat_map(|row| image.window_row(at, row).to_vec()).collect::<Vec<_>>()
        };
        let mean = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>() / 64.0;
        for (own, theirs) in [([3, 4], [3, 4]), ([0, 0], [22, 12]), ([22, 12], [21, 12])] {
            let (p, q) = (window(&a, own), window(&b, theirs));
            let plain = mean(&p, &q) / ((mean(&p, &p) + 0.005) * (mean(&q, &q) + 0.005)).sqrt();
            let fast =
                dispatch!(vote_core::simd::level(), simd => a.correlation(simd, own, &b, theirs));
            assert!((fast - plain).abs() < 1e-5, "{fast} {plain}");
        }
    }
}

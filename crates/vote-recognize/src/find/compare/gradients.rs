//! Gradient images, and the correlation between windows of two.

use fearless_simd::{f32x8, i16x16, i32x8, prelude::*, u32x8};

use super::part::WINDOW;

/// Length 1 in fixed point. A row of a window then fills one vector.
const UNIT: f32 = 4096.0;
/// Keeps the noise in two flat windows from agreeing by luck.
const FAINT: f32 = 0.005;
/// A gradient is squashed to a half at this share of the mean length, which is taken from one pixel
/// in so many.
const KNEE: f32 = 0.6;
const KNEE_STEP: usize = 7;
/// A vector is multiplied by these to negate its y.
const PLUS_AND_MINUS: u32 = 0xFFFF_0001;

/// Each pixel's gradient, squashed to below length 1 about the image's typical strength, so that
/// lighting drops out, a strong edge does not drown fine print, and noise counts for little.
pub(super) struct GradientImage {
    width: usize,
    /// Each pixel's x in the low half, and y in the high.
    vectors: Vec<i32>,
    /// The mean squared length in the window whose top left is each pixel.
    energies: Vec<f32>,
}

impl GradientImage {
    /// Of `shades`, after smoothing them `blurs` times.
    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, shades: &[f32], width: usize, blurs: usize) -> Self {
        let mut smooth = shades.to_vec();
        let mut scratch = smooth.clone();
        for _ in 0..blurs {
            binomial(&smooth, 1, &mut scratch);
            binomial(&scratch, width, &mut smooth);
        }
        let count = shades.len();
        let padded = count.next_multiple_of(8);
        let (mut across, mut down) = (vec![0.0; padded], vec![0.0; padded]);
        let inner = width..count - width;
        for (slopes, step) in [(&mut across, 1), (&mut down, width)] {
            let pairs = smooth[width - step..].iter().zip(&smooth[width + step..]);
            slopes[inner.clone()].iter_mut().zip(pairs).for_each(|(out, (a, b))| *out = b - a);
            // Rows were taken as one long line, so their ends are mixed with each other.
            for row in slopes.chunks_exact_mut(width) {
                (row[0], row[1], row[width - 2], row[width - 1]) = (0.0, 0.0, 0.0, 0.0);
            }
        }
        let length_at = |at: usize| (across[at] * across[at] + down[at] * down[at]).sqrt();
        let lengths: f32 = (0..count).step_by(KNEE_STEP).map(length_at).sum();
        let knee = 1.0 + KNEE * lengths / count.div_ceil(KNEE_STEP) as f32;
        let mut vectors = vec![0; padded];
        scratch.resize(padded, 0.0);
        smooth.resize(padded, 0.0);
        let slopes = across.as_chunks().0.iter().zip(down.as_chunks().0);
        for ((vector, energy), (x, y)) in
            vectors.as_chunks_mut().0.iter_mut().zip(scratch.as_chunks_mut().0).zip(slopes)
        {
            let (x, y) = (f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y));
            let length = (x * x + y * y).sqrt();
            let scale = f32x8::splat(simd, UNIT) / (length + knee);
            let (x, y): (i32x8<S>, i32x8<S>) = ((x * scale).to_int(), (y * scale).to_int());
            ((x & 0xFFFF) | (y << 16)).store_array(vector);
            let share = length * scale * (1.0 / (UNIT * WINDOW as f32));
            (share * share).store_array(energy);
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
    #[inline(always)]
    pub(super) fn isotropy<S: Simd>(&self, simd: S, [x, y]: [usize; 2]) -> f32 {
        let signs: i16x16<S> = u32x8::splat(simd, PLUS_AND_MINUS).bitcast();
        // The sums of xx + yy, xx - yy and 2xy.
        let mut sums = [i32x8::splat(simd, 0); 3];
        for row in (0..WINDOW / 2).map(|row| y + 2 * row) {
            let vectors = load(simd, &self.vectors[row * self.width + x..]);
            let packed: u32x8<S> = vectors.bitcast();
            let y_then_x: i16x16<S> = ((packed << 16) | (packed >> 16)).bitcast();
            sums[0] += vectors.pairwise_dot_product(vectors);
            sums[1] += vectors.pairwise_dot_product(vectors * signs);
            sums[2] += vectors.pairwise_dot_product(y_then_x);
        }
        let (total, along, askew) =
            (sums[0].reduce_sum() as f32, sums[1].reduce_sum() as f32, sums[2].reduce_sum() as f32);
        1.0 - (along * along + askew * askew).sqrt() / (total + 1.0)
    }

    /// The normalised correlations of the window at `own` with those of `other` that are `steps` of at
    /// most a pixel from `theirs`.
    #[inline(always)]
    pub(super) fn correlations<S: Simd, const N: usize>(
        &self,
        simd: S,
        own: [usize; 2],
        other: &Self,
        theirs: [usize; 2],
        steps: [[i8; 2]; N],
    ) -> [f32; N] {
        let mut window = [i16x16::splat(simd, 0); WINDOW];
        for (y, row) in (own[1]..).zip(&mut window) {
            *row = load(simd, &self.vectors[y * self.width + own[0]..]);
        }
        let first = (theirs[1] - 1) * other.width + theirs[0] - 1;
        let mut sums = [i32x8::splat(simd, 0); N];
        for y in 0..WINDOW + 2 {
            let line = &other.vectors[first + y * other.width..][..WINDOW + 2];
            for (sum, [across, down]) in sums.iter_mut().zip(steps) {
                if let Some(row) = window.get(y.wrapping_sub((down + 1) as usize)) {
                    *sum += row.pairwise_dot_product(load(simd, &line[(across + 1) as usize..]));
                }
            }
        }
        let (mut products, mut energies) = ([0.0; N], [0.0; N]);
        for (i, [across, down]) in steps.into_iter().enumerate() {
            products[i] = sums[i].reduce_sum() as f32 / (UNIT * WINDOW as f32).powi(2);
            energies[i] =
                other.energies[first + (down + 1) as usize * other.width + (across + 1) as usize];
        }
        let own_energy = self.energy(own) + FAINT;
        for (product, energy) in products.iter_mut().zip(energies) {
            *product /= (own_energy * (energy + FAINT)).sqrt();
        }
        products
    }
}

/// The first row of a window in `vectors`.
#[inline(always)]
fn load<S: Simd>(simd: S, vectors: &[i32]) -> i16x16<S> {
    i32x8::from_slice(simd, &vectors[..WINDOW]).bitcast()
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

    const WIDTH: usize = 30;

    fn noise() -> Vec<f32> {
        let mut stream = Stream::new(0, 0);
        (0..WIDTH * 21).map(|_| stream.uniform(0.0, 255.0) as f32).collect()
    }

    fn gradients(shades: &[f32], blurs: usize) -> GradientImage {
        dispatch!(vote_core::simd::level(), simd => GradientImage::of(simd, shades, WIDTH, blurs))
    }

    fn unpacked(both: i32) -> [f32; 2] {
        [both as i16, (both >> 16) as i16].map(|part| f32::from(part) / UNIT)
    }

    fn window(image: &GradientImage, [x, y]: [usize; 2]) -> Vec<[f32; 2]> {
        let rows = (y..y + WINDOW).flat_map(|row| &image.vectors[row * WIDTH + x..][..WINDOW]);
        rows.copied().map(unpacked).collect()
    }

    fn mean_product(a: &[[f32; 2]], b: &[[f32; 2]]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a[0] * b[0] + a[1] * b[1]).sum::<f32>() / a.len() as f32
    }

    #[test]
    fn the_gradients_equal_plain_differences() {
        let shades = noise();
        let slope = |at: usize| {
            let is_inner =
                (2..WIDTH - 2).contains(&(at % WIDTH)) && (1..20).contains(&(at / WIDTH));
            [1, WIDTH]
                .map(|step| if is_inner { shades[at + step] - shades[at - step] } else { 0.0 })
        };
        let length = |at: usize| slope(at)[0].hypot(slope(at)[1]);
        let knee = 1.0 + 0.6 * (0..shades.len()).step_by(7).map(length).sum::<f32>() / 90.0;
        let fast = gradients(&shades, 0);
        for at in 0..shades.len() {
            for (fast, slope) in unpacked(fast.vectors[at]).into_iter().zip(slope(at)) {
                assert!((fast - slope / (length(at) + knee)).abs() < 1e-3, "at {at}");
            }
        }
    }

    #[test]
    fn energy_and_isotropy_equal_the_plain_ones() {
        let stripes = |(at, shade): (usize, f32)| shade + 90.0 * (at % WIDTH + at / WIDTH) as f32;
        let striped: Vec<f32> = noise().into_iter().enumerate().map(stripes).collect();
        for image in [gradients(&noise(), 1), gradients(&striped, 1)] {
            for corner in [[0, 0], [3, 4], [22, 13]] {
                let own = window(&image, corner);
                assert!((image.energy(corner) - mean_product(&own, &own)).abs() < 1e-3);
                let sum = |term: fn(f32, f32) -> f32| -> f32 {
                    own.chunks(WINDOW).step_by(2).flatten().map(|&[x, y]| term(x, y)).sum()
                };
                let direction = sum(|x, y| x * x - y * y).hypot(sum(|x, y| 2.0 * x * y));
                let plain = 1.0 - direction / sum(|x, y| x * x + y * y);
                let fast =
                    dispatch!(vote_core::simd::level(), simd => image.isotropy(simd, corner));
                assert!((fast - plain).abs() < 1e-3, "{fast} {plain}");
            }
        }
    }

    #[test]
    fn the_correlation_equals_the_plain_one() {
        let (a, b) = (gradients(&noise(), 1), gradients(&noise(), 2));
        for (own, theirs) in [([3, 4], [3, 4]), ([0, 0], [21, 11]), ([22, 12], [21, 11])] {
            let steps = [[0, 0], [1, 1], [-1, 0], [1, -1]];
            let fast = dispatch!(vote_core::simd::level(), simd => a.correlations(simd, own, &b, theirs, steps));
            for (step, fast) in steps.into_iter().zip(fast) {
                let moved = [0, 1].map(|axis| theirs[axis].wrapping_add_signed(step[axis].into()));
                let (p, q) = (window(&a, own), window(&b, moved));
                let energies = (mean_product(&p, &p) + FAINT) * (mean_product(&q, &q) + FAINT);
                let plain = mean_product(&p, &q) / energies.sqrt();
                assert!((fast - plain).abs() < 1e-3, "{fast} {plain}");
            }
        }
    }
}

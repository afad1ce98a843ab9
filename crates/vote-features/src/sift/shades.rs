//! Shades in 16-bit fixed point. Twice as many fit a vector and the cache as floats do, rounding is a
//! hundredth of a grey level, and every CPU gives the same bits.

use fearless_simd::{i16x16, prelude::*};

use crate::plane::{PaddedPlane, mirror};

pub(super) type Shades = PaddedPlane<i16>;

/// Shades in a vector.
pub(super) const WIDE: usize = 16;
/// One of a picture's 256 grey levels.
pub(super) const GREY_LEVEL: i16 = 128;
/// Mid grey is 0, so that two shades can be added.
pub(super) const BLACK: i16 = -255 * (GREY_LEVEL / 2);
/// From black to white.
pub(super) const RANGE: f32 = 255.0 * GREY_LEVEL as f32;
/// The factor that stands for 1 in [`scaled`].
pub(super) const ONE: i32 = 1 << 15;

/// Scratch shades that start where a vector loads fastest.
pub(super) struct Lines(Vec<i16>);

impl Lines {
    pub(super) fn new(shades: usize) -> Self {
        Self(vec![0; shades + WIDE])
    }

    #[inline(always)]
    pub(super) fn shades(&mut self) -> &mut [i16] {
        let (start, count) = (self.0.as_ptr().align_offset(2 * WIDE) % WIDE, self.0.len() - WIDE);
        &mut self.0[start..][..count]
    }
}

/// Continues the `width` shades that start one vector into `line`, by `reach` on either side.
#[inline(always)]
pub(super) fn mirror_edges(line: &mut [i16], width: usize, reach: usize) {
    for k in 1..reach + 1 {
        line[WIDE - k] = line[WIDE + mirror(k as isize, width)];
        line[WIDE + width - 1 + k] = line[WIDE + mirror((width - 1 + k) as isize, width)];
    }
}

/// The sixteen shades from `shades[at]` on.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, shades: &[i16], at: usize) -> i16x16<S> {
    i16x16::from_slice(simd, &shades[at..at + WIDE])
}

/// `shades` times `factor` over [`ONE`], rounded. Every CPU has an instruction for it, which the
/// vector library lacks.
#[inline(always)]
pub(super) fn scaled<S: Simd>(shades: i16x16<S>, factor: i16) -> i16x16<S> {
    let simd = shades.simd;
    let factors = i16x16::splat(simd, factor);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return native::scaled_wide(avx2, shades.into(), factors.into()).simd_into(simd);
    }
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
    if let Some(token) = native::token(simd.level()) {
        let ((low, high), (factors, _)) = (shades.split(), factors.split());
        let low = native::scaled(token, low.into(), factors.into());
        let high = native::scaled(token, high.into(), factors.into());
        return simd.combine_i16x8(low.simd_into(simd), high.simd_into(simd));
    }
    let (low, high) = shades.widening_mul(factors);
    ((low + ONE / 2) >> 15).narrow((high + ONE / 2) >> 15)
}

/// Half of `shades`, rounded.
#[inline(always)]
pub(super) fn halved<S: Simd>(shades: i16x16<S>) -> i16x16<S> {
    (shades + 1) >> 1
}

#[cfg(target_arch = "x86_64")]
mod native {
    use std::arch::x86_64::{__m128i, __m256i, _mm_mulhrs_epi16, _mm256_mulhrs_epi16};

    use fearless_simd::{Level, Sse4_2, kernel};

    #[inline(always)]
    pub(super) fn token(level: Level) -> Option<Sse4_2> {
        level.as_sse4_2()
    }

    kernel!(
        #[inline(always)]
        pub(super) fn scaled(token: Sse4_2, a: __m128i, b: __m128i) -> __m128i {
            _mm_mulhrs_epi16(a, b)
        }
    );

    kernel!(
        #[inline(always)]
        pub(super) fn scaled_wide(token: Avx2, a: __m256i, b: __m256i) -> __m256i {
            _mm256_mulhrs_epi16(a, b)
        }
    );
}

#[cfg(target_arch = "aarch64")]
mod native {
    use std::arch::aarch64::{int16x8_t, vqrdmulhq_s16};

    use fearless_simd::{Level, Neon, kernel};

    #[inline(always)]
    pub(super) fn token(level: Level) -> Option<Neon> {
        level.as_neon()
    }

    kernel!(
        #[inline(always)]
        pub(super) fn scaled(token: Neon, a: int16x8_t, b: int16x8_t) -> int16x8_t {
            vqrdmulhq_s16(a, b)
        }
    );
}

#[cfg(target_feature = "simd128")]
mod native {
    use std::arch::wasm32::{i16x8_q15mulr_sat, v128};

    use fearless_simd::{Level, WasmSimd128};

    #[inline(always)]
    pub(super) fn token(level: Level) -> Option<WasmSimd128> {
        level.as_wasm_simd128()
    }

    #[inline(always)]
    pub(super) fn scaled(_: WasmSimd128, a: v128, b: v128) -> v128 {
        i16x8_q15mulr_sat(a, b)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn scaling_rounds_as_plain_arithmetic_does() {
        let shades: [i16; WIDE] = std::array::from_fn(|i| (4351 * i as i32 - 32_640) as i16);
        for factor in [0, 1, -6400, 16_384, 21_001, i16::MAX] {
            let fast = dispatch!(vote_core::simd::level(), simd => {
                scaled(load(simd, &shades, 0), factor).to_array()
            });
            let exact = |shade| f64::from(shade) * f64::from(factor) / f64::from(ONE);
            assert_eq!(fast, shades.map(|shade| (exact(shade) + 0.5).floor() as i16));
        }
    }
}

//! Small vector helpers that the kernels share.

use fearless_simd::{f32x8, prelude::*};

pub(crate) const LANES: usize = 8;

/// The eight values from `values[at]` on.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[at..at + LANES])
}

/// `start`, `start + 1`, and so on.
#[inline(always)]
pub(crate) fn ramp<S: Simd>(simd: S, start: f32) -> f32x8<S> {
    f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + start
}

/// The direction of (x, y) in turns, from 0 to 1, within a tenth of a degree.
#[inline(always)]
pub(crate) fn direction<S: Simd>(x: f32x8<S>, y: f32x8<S>) -> f32x8<S> {
    let constant = |value: f32| f32x8::splat(x.simd, value);
    let (across, up) = (x.abs(), y.abs());
    let ratio = across.min(up) / across.max(up).max(f32::MIN_POSITIVE);
    let square = ratio * ratio;
    // A minimax fit of atan on 0..1, divided by a full turn.
    let octant = square.mul_add(0.012_627, -0.045_946).mul_add(square, 0.158_416) * ratio;
    let quadrant = up.simd_gt(across).select(constant(0.25) - octant, octant);
    let half = x.simd_lt(0.0).select(constant(0.5) - quadrant, quadrant);
    y.simd_lt(0.0).select(constant(1.0) - half, half)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn direction_follows_atan2() {
        for step in 0..3600 {
            let turns = step as f32 / 3600.0;
            let (y, x) = (turns * std::f32::consts::TAU).sin_cos();
            let found = dispatch!(vote_core::simd::level(), simd => {
                direction(f32x8::splat(simd, 3.0 * x), f32x8::splat(simd, 3.0 * y))[0]
            });
            assert!((found - turns).abs() < 0.1 / 360.0, "{turns} {found}");
        }
    }
}

//! Arithmetic on eight values at once.

use fearless_simd::{f32x8, i32x8, prelude::*};

pub(crate) const LANES: usize = 8;

pub(crate) type Vector<S> = [f32x8<S>; 3];

/// A symmetric 3 x 3 matrix.
pub(crate) struct Symmetric<S: Simd> {
    /// xx, yy and zz.
    pub(crate) diagonal: Vector<S>,
    /// For each axis, the entry between the other two: yz, xz and xy.
    pub(crate) opposite: Vector<S>,
}

impl<S: Simd> Symmetric<S> {
    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self { diagonal: splat(simd, [0.0; 3]), opposite: splat(simd, [0.0; 3]) }
    }

    #[inline(always)]
    pub(crate) fn plus_identity(self, times: f32x8<S>) -> Self {
        let [xx, yy, zz] = self.diagonal;
        Self { diagonal: [xx + times, yy + times, zz + times], ..self }
    }

    #[inline(always)]
    pub(crate) fn scaled(self, scale: f32x8<S>) -> Self {
        Self { diagonal: scaled(&self.diagonal, scale), opposite: scaled(&self.opposite, scale) }
    }
}

/// A `value` of each of up to eight `items`. With fewer, the last is repeated.
#[inline(always)]
pub(crate) fn each<S: Simd, T>(simd: S, items: &[T], value: impl Fn(&T) -> f32) -> f32x8<S> {
    let mut values = [0.0; LANES];
    for lane in 0..LANES {
        values[lane] = value(&items[lane.min(items.len() - 1)]);
    }
    f32x8::from_slice(simd, &values)
}

/// [`each`], for a vector.
#[inline(always)]
pub(crate) fn each_vector<S: Simd, T>(
    simd: S,
    items: &[T],
    value: impl Fn(&T) -> [f32; 3],
) -> Vector<S> {
    let (x, y) = (each(simd, items, |one| value(one)[0]), each(simd, items, |one| value(one)[1]));
    [x, y, each(simd, items, |one| value(one)[2])]
}

/// exp(-x) for x of at least 0, to within two parts in ten million.
#[inline(always)]
pub(crate) fn exp_minus<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    // Stopping well short of subnormal numbers, which are slow.
    let power = x.min(30.0) * -std::f32::consts::LOG2_E;
    let whole = power.round_ties_even();
    let rest = (power - whole) * std::f32::consts::LN_2;
    let mut series = rest.mul_add(1.0 / 720.0, 1.0 / 120.0);
    for term in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, term);
    }
    times_power_of_two(series, whole.to_int())
}

/// Adds `power` to the exponent, which lies above the stored digits.
#[inline(always)]
fn times_power_of_two<S: Simd>(value: f32x8<S>, power: i32x8<S>) -> f32x8<S> {
    (value.bitcast::<i32x8<S>>() + (power << (f32::MANTISSA_DIGITS - 1))).bitcast()
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> Vector<S> {
    [f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)]
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(a: &Vector<S>, b: &Vector<S>, scale: f32x8<S>) -> Vector<S> {
    [b[0].mul_add(scale, a[0]), b[1].mul_add(scale, a[1]), b[2].mul_add(scale, a[2])]
}

#[inline(always)]
pub(crate) fn add_outer<S: Simd>(sum: &mut Symmetric<S>, &[x, y, z]: &Vector<S>, weight: f32x8<S>) {
    let (wx, wy) = (x * weight, y * weight);
    let ([xx, yy, zz], [yz, xz, xy]) = (sum.diagonal, sum.opposite);
    sum.diagonal = [wx.mul_add(x, xx), wy.mul_add(y, yy), (z * weight).mul_add(z, zz)];
    sum.opposite = [wy.mul_add(z, yz), wx.mul_add(z, xz), wx.mul_add(y, xy)];
}

#[inline(always)]
pub(crate) fn scaled<S: Simd>(a: &Vector<S>, scale: f32x8<S>) -> Vector<S> {
    [a[0] * scale, a[1] * scale, a[2] * scale]
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn the_exponential_equals_the_plain_one() {
        for x in (0..900).map(|step| step as f32 / 100.0) {
            let fast =
                dispatch!(vote_core::simd::level(), simd => exp_minus(f32x8::splat(simd, x))[0]);
            assert!((fast / (-x).exp() - 1.0).abs() < 2e-6, "{x}");
        }
    }
}

//! How votes weaken. Lengths here are in sigmas.

/// Votes reach three sigma. The margin keeps a point at exactly that distance in, however it rounds.
pub(super) const REACH_SQUARED: f64 = 9.0 * (1.0 + 1e-5);

/// The cost of bending: a stick vote falls by exp(-BENDING x curvature squared).
pub(super) const BENDING: f64 = 0.6;

/// A vote's normal turns by length / (length + EASING) of what the osculating circle would turn it,
/// for a squared distance `length`. Between close points the offset is mostly noise, which a full
/// turn would double.
pub(super) const EASING: f64 = 0.6;

/// The squared length of an arc over that of its chord, as a series in the squared sine: within 1% up
/// to 45 degrees.
pub(super) const ARC: [f64; 2] = [1.0 / 3.0, 0.25];

/// Beyond 45 degrees a circle is no likely continuation. A vote fades out before that, at this slope in
/// the squared sine, so that rounding cannot switch it on and off.
pub(super) const FADING: f64 = 8.0;

/// The strength of a stick vote along the osculating circle, to a receiver at the squared distance
/// `length` that lies the squared distance `height` off the voter's tangent space.
pub(super) fn stick(length: f64, height: f64) -> f64 {
    let sine_squared = height / length;
    let arc = length * (1.0 + sine_squared * (ARC[0] + ARC[1] * sine_squared));
    let curvature_squared = 4.0 * sine_squared / length;
    (-arc - BENDING * curvature_squared).exp() * (FADING * (0.5 - sine_squared)).clamp(0.0, 1.0)
}

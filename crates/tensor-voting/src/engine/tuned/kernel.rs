//! The votes of `general.rs`, with a receiver in each lane.

use fearless_simd::{f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;

use super::cloud::{Bounds, Cloud, Point};
use super::eigen::{Symmetric, decompose};
use super::{Decomposed, LANES};
use crate::engine::decay::{BENDING, EASING, REACH_SQUARED};

type Vector<S> = [f32x8<S>; 3];

/// A tensor split into a stick, a plate and a ball.
#[derive(Debug, Clone, Copy)]
pub(super) struct Voter {
    pub(super) stick: f32,
    pub(super) normal: [f32; 3],
    pub(super) plate: f32,
    pub(super) tangent: [f32; 3],
    pub(super) ball: f32,
}

impl Voter {
    pub(super) fn new(tensor: &Decomposed, scale: f32, dimension: usize) -> Self {
        let ball = tensor[dimension - 1];
        Self {
            stick: (tensor[0] - tensor[1]) * scale,
            normal: [tensor[3], tensor[4], tensor[5]],
            plate: (tensor[1] - ball) * scale,
            tangent: [tensor[9], tensor[10], tensor[11]],
            ball: ball * scale,
        }
    }
}

/// Writes the sum of the votes of `cloud` at each of `receivers` into `out`.
#[simd]
pub(super) fn gather<S: Simd>(
    simd: S,
    cloud: &Cloud,
    voters: Option<&[Voter]>,
    receivers: &[Point],
    sigma: f64,
    out: &mut [Decomposed],
) {
    let (squared_reach, per_sigma) = (REACH_SQUARED * sigma * sigma, 1.0 / sigma);
    let (mut leaves, mut heard) = (Vec::new(), Vec::new());
    for (run, out) in receivers.chunks(LANES).zip(out.chunks_mut(LANES)) {
        // Scattered receivers share no voters, and no origin that is near enough for `f32`.
        let is_scattered = Bounds::of(run.iter().map(|point| point.at)).longest().1 > 30.0 * sigma;
        let group_size = if is_scattered { 1 } else { LANES };
        for (group, out) in run.chunks(group_size).zip(out.chunks_mut(group_size)) {
            let bounds = Bounds::of(group.iter().map(|point| point.at));
            let local = |point: &Point, axis: usize| {
                ((point.at[axis] - bounds.low[axis]) * per_sigma) as f32
            };
            let mut places = [f32x8::splat(simd, 0.0); 3];
            for (axis, place) in places.iter_mut().enumerate() {
                *place =
                    f32x8::from_fn(simd, |lane| local(&group[lane.min(group.len() - 1)], axis));
            }

            leaves.clear();
            cloud.leaves_near(&bounds, squared_reach, &mut leaves);
            heard.resize(heard.len().max(leaves.len() * LANES), ([0.0; 3], 0));
            let mut count = 0;
            for &leaf in &leaves {
                for voter in cloud.leaf(leaf).0 {
                    let point = &cloud.points[voter];
                    let at = [local(point, 0), local(point, 1), local(point, 2)];
                    let offset = offset_from(&places, at);
                    heard[count] = (at, voter as u32);
                    count +=
                        usize::from(dot(&offset, &offset).simd_le(REACH_SQUARED as f32).any_true());
                }
            }

            let sum = sum_votes(simd, &places, &heard[..count], voters);
            for (entry, lanes) in decompose(simd, sum, cloud.dimension == 2).into_iter().enumerate()
            {
                out.iter_mut()
                    .zip(lanes.to_array())
                    .for_each(|(tensor, value)| tensor[entry] = value);
            }
        }
    }
}

#[inline(always)]
fn sum_votes<S: Simd>(
    simd: S,
    places: &Vector<S>,
    heard: &[([f32; 3], u32)],
    voters: Option<&[Voter]>,
) -> Symmetric<S> {
    let zero = f32x8::splat(simd, 0.0);
    let (mut sum, mut identity) = ([zero; 6], zero);
    for &(at, voter) in heard {
        let offset = offset_from(places, at);
        let length = dot(&offset, &offset);
        let in_reach = length.simd_gt(1e-12) & length.simd_le(REACH_SQUARED as f32);
        let inverse = in_reach.select((zero + 1.0) / length, zero);
        let decayed = in_reach.select(exp_minus(length), zero);
        let Some(voter) = voters.map(|voters| &voters[voter as usize]) else {
            identity += decayed;
            add_outer(&mut sum, &offset, -decayed * inverse);
            continue;
        };

        identity = decayed.mul_add(voter.ball + voter.plate, identity);
        add_outer(&mut sum, &offset, decayed * inverse * -voter.ball);

        let turn = (zero - 2.0) / (length + EASING as f32);
        let normal = splat(simd, voter.normal);
        let height = dot(&normal, &offset);
        let turned = add_scaled(&normal, &offset, height * turn);
        let strength = stick_decay(length, height * height * inverse, inverse);
        add_outer(&mut sum, &turned, in_reach.select(strength * voter.stick, zero));

        // A plate's normals are all that is across its tangent. The one towards the receiver turns.
        let tangent = splat(simd, voter.tangent);
        let across = add_scaled(&offset, &tangent, -dot(&tangent, &offset));
        let height = dot(&across, &across);
        let weight = (zero + voter.plate) / height.max(1e-20);
        let turned = add_scaled(&across, &offset, height * turn);
        let strength = stick_decay(length, height * inverse, inverse);
        add_outer(&mut sum, &tangent, decayed * -voter.plate);
        add_outer(&mut sum, &across, -decayed * weight);
        add_outer(&mut sum, &turned, in_reach.select(strength * weight, zero));
    }
    for diagonal in &mut sum[..3] {
        *diagonal += identity;
    }
    sum
}

/// [`decay::stick`](crate::engine::decay::stick).
#[inline(always)]
fn stick_decay<S: Simd>(length: f32x8<S>, sine_squared: f32x8<S>, inverse: f32x8<S>) -> f32x8<S> {
    let arc = sine_squared.mul_add(sine_squared.mul_add(0.25, 1.0 / 3.0), 1.0) * length;
    exp_minus((sine_squared * inverse).mul_add(4.0 * BENDING as f32, arc))
        * sine_squared.mul_add(-8.0, 4.0).max(0.0).min(1.0)
}

/// exp(-x) for x of at least 0, to within two parts in ten million.
#[inline(always)]
fn exp_minus<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    // Stopping well short of subnormal numbers, which are slow.
    let power = x.min(30.0) * -std::f32::consts::LOG2_E;
    let whole = power.round_ties_even();
    let rest = (power - whole) * std::f32::consts::LN_2;
    let mut series = rest.mul_add(1.0 / 720.0, 1.0 / 120.0);
    for term in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, term);
    }
    (series.bitcast::<i32x8<S>>() + (whole.to_int::<i32x8<S>>() << 23)).bitcast()
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> Vector<S> {
    [f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)]
}

#[inline(always)]
fn offset_from<S: Simd>(places: &Vector<S>, voter: [f32; 3]) -> Vector<S> {
    [places[0] - voter[0], places[1] - voter[1], places[2] - voter[2]]
}

#[inline(always)]
fn dot<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn add_scaled<S: Simd>(a: &Vector<S>, b: &Vector<S>, scale: f32x8<S>) -> Vector<S> {
    [b[0].mul_add(scale, a[0]), b[1].mul_add(scale, a[1]), b[2].mul_add(scale, a[2])]
}

#[inline(always)]
fn add_outer<S: Simd>(sum: &mut Symmetric<S>, &[x, y, z]: &Vector<S>, weight: f32x8<S>) {
    let (wx, wy) = (x * weight, y * weight);
    *sum = [
        wx.mul_add(x, sum[0]),
        wy.mul_add(y, sum[1]),
        (z * weight).mul_add(z, sum[2]),
        wy.mul_add(z, sum[3]),
        wx.mul_add(z, sum[4]),
        wx.mul_add(y, sum[5]),
    ];
}

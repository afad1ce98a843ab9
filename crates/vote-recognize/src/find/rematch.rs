//! Matching a reference again once its pose is roughly known.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use rustc_hash::FxHashSet;
use vote_core::store::StoreError;
use vote_features::Frame;

use super::photo_features::{Fields, LANES, PhotoFeatures};
use super::pose::Pair;
use crate::index::Stored;
use crate::{Homography, code};

/// The features of a reference that are on its object.
pub(super) struct Rematcher<'a> {
    reference: &'a Stored<'a>,
    features: Vec<usize>,
    frames: Vec<Fields<[f32; LANES]>>,
}

impl<'a> Rematcher<'a> {
    pub(super) fn of(reference: &'a Stored<'a>) -> Self {
        let object = reference.portrait.has_background().then(|| reference.portrait.outline());
        let mut features = Vec::with_capacity(reference.frames.len());
        let mut frames =
            vec![Fields::<[f32; LANES]>::default(); reference.frames.len().div_ceil(LANES)];
        for (feature, packed) in reference.frames.iter().enumerate() {
            let (Frame { x, y, scale, .. }, (sin, cos)) =
                (packed.unpack(reference.size), packed.direction());
            if object.as_ref().is_none_or(|object| object.contains([x.into(), y.into()])) {
                for (field, value) in
                    frames[features.len() / LANES].iter_mut().zip([x, y, scale, cos, sin])
                {
                    field[features.len() % LANES] = value;
                }
                features.push(feature);
            }
        }
        Self { reference, features, frames }
    }

    /// Looks for each feature where `pose` puts it, at the scale and angle that it should have there.
    /// So few tokens qualify that a loose likeness of codes is enough. One to one.
    pub(super) fn pairs(
        &self,
        pose: &Homography,
        tolerance: f64,
        tokens: &PhotoFeatures,
    ) -> Result<Vec<Pair>, StoreError> {
        /// Unrelated codes differ in about 64 bits.
        const MAX_DISTANCE: u32 = 42;
        let reference = self.reference;
        let pose = pose.0.map(|row| row.map(|entry| entry as f32));
        let placed = dispatch!(vote_core::simd::level(), simd => place(simd, self, pose, tolerance as f32, tokens));
        // Codes lie all over the index. Fetching them together overlaps the waits.
        let codes = reference.codes(placed.iter().map(|&(feature, _)| feature))?;
        let rated = |(&(feature, token), known): (&(usize, usize), _)| {
            (code::distance(known, &tokens.codes[token]), feature, token)
        };
        let mut alike: Vec<_> = placed
            .iter()
            .zip(&codes)
            .map(rated)
            .filter(|&(distance, ..)| distance <= MAX_DISTANCE)
            .collect();
        alike.sort_by_key(|&(distance, ..)| distance);

        // By position, since a point with two directions is still one point.
        let position =
            |frame: &Frame| u64::from(frame.x.to_bits()) << 32 | u64::from(frame.y.to_bits());
        let mut known_taken = FxHashSet::with_capacity_and_hasher(alike.len(), Default::default());
        let mut seen_taken = known_taken.clone();
        let pairs = alike.into_iter().filter_map(|(distance, feature, token)| {
            let (known, seen) =
                (reference.frames[feature].unpack(reference.size), tokens.frames[token]);
            let weight = ((MAX_DISTANCE + 1 - distance) as f32 / 16.0).min(1.0);
            let is_free =
                !known_taken.contains(&position(&known)) && seen_taken.insert(position(&seen));
            (is_free && known_taken.insert(position(&known))).then_some(Pair {
                known,
                seen,
                weight,
            })
        });
        Ok(pairs.collect())
    }
}

/// Each feature, with each token that is as `pose` would show it.
#[simd]
fn place<S: Simd>(
    simd: S,
    known: &Rematcher,
    pose: [[f32; 3]; 3],
    tolerance: f32,
    tokens: &PhotoFeatures,
) -> Vec<(usize, usize)> {
    let mut placed = Vec::with_capacity(known.features.len());
    for (features, frames) in known.features.chunks(LANES).zip(&known.frames) {
        let field = |field: usize| f32x8::load_array_ref(simd, &frames[field]);
        let along = |[a, b, c]: [f32; 3]| field(0) * a + field(1) * b + c;
        let nearness = f32x8::splat(simd, 1.0) / along(pose[2]);
        let (x, y) = (along(pose[0]) * nearness, along(pose[1]) * nearness);
        let slope = |at: f32x8<S>, row: usize, column: usize| {
            (at * -pose[2][column] + pose[row][column]) * nearness
        };
        let (a, b, c, d) = (slope(x, 0, 0), slope(x, 0, 1), slope(y, 1, 0), slope(y, 1, 1));
        // A gradient is carried into the photo by the inverse transpose.
        let (cos, sin) = (d * field(3) - c * field(4), a * field(4) - b * field(3));
        let to_unit = f32x8::splat(simd, 1.0) / (cos * cos + sin * sin).sqrt();
        let scale = field(2) * (a * d - b * c).sqrt();
        let expected = [
            x.to_array(),
            y.to_array(),
            scale.to_array(),
            (cos * to_unit).to_array(),
            (sin * to_unit).to_array(),
        ];
        for (lane, &feature) in features.iter().enumerate() {
            let expected = std::array::from_fn(|field| expected[field][lane]);
            tokens.for_each_like(simd, expected, tolerance, |token| placed.push((feature, token)));
        }
    }
    placed
}

//! Guided matching: once a pose is roughly known, each feature is sought only where it should be.

use fearless_simd::{dispatch, f32x8, prelude::*};
use rustc_hash::FxHashSet;
use vote_core::store::StoreError;
use vote_features::{Frame, Homography};

use crate::code;
use crate::find::pair::Pair;
use crate::find::view::{Fields, LANES, ViewFeatures};
use crate::index::Stored;
use crate::polygon::Polygon;
use crate::reference::PackedFrame;

/// The most bits in which a pair's codes may differ. Unrelated ones differ in about 64.
const MAX_DISTANCE: u32 = 42;
/// The same where they are sought far around their places, and many more tokens qualify.
const MAX_LOOSE_DISTANCE: u32 = 32;
/// A pair that is this many bits closer than that counts in full.
const FULL_WEIGHT_BITS: f32 = 16.0;

/// The features of a reference that are on its object.
pub(super) struct GuidedMatcher<'a> {
    reference: &'a Stored<'a>,
    known: KnownFrames,
}

/// The close matches in a wide area around each feature's place.
pub(super) struct LoosePairs {
    /// Each weighs one over the number that its feature has.
    pub(super) all: Vec<Pair>,
    pub(super) one_to_one: Vec<Pair>,
}

/// A feature, and a token near its place whose code differs in `distance` bits.
struct Alike {
    distance: u32,
    feature: usize,
    token: usize,
}

/// Some of a reference's features: their numbers, and their frames a vector at a time.
struct KnownFrames {
    features: Vec<usize>,
    frames: Vec<Fields<[f32; LANES]>>,
}

impl KnownFrames {
    /// Of a reference of `size`, those that lie in `object` if there is one.
    fn new(all: &[PackedFrame], size: [u32; 2], object: Option<&Polygon>) -> Self {
        let mut features = Vec::with_capacity(all.len());
        let mut frames = vec![Fields::<[f32; LANES]>::default(); all.len().div_ceil(LANES)];
        for (feature, packed) in all.iter().enumerate() {
            let (Frame { x, y, scale, .. }, (sin, cos)) = (packed.unpack(size), packed.direction());
            if object.is_none_or(|object| object.contains([x.into(), y.into()])) {
                let (vector, lane) = (&mut frames[features.len() / LANES], features.len() % LANES);
                for (field, value) in vector.iter_mut().zip([x, y, scale, cos, sin]) {
                    field[lane] = value;
                }
                features.push(feature);
            }
        }
        Self { features, frames }
    }
}

impl<'a> GuidedMatcher<'a> {
    pub(super) fn new(reference: &'a Stored<'a>) -> Self {
        let object = reference.portrait.foreground();
        let known = KnownFrames::new(&reference.frames, reference.size, object.as_ref());
        Self { reference, known }
    }

    /// Looks for each feature where `pose` puts it, at the scale and angle that it should have there.
    /// So few tokens qualify that a loose likeness of codes is enough. One to one.
    pub(super) fn pairs(
        &self,
        pose: &Homography,
        tolerance: f64,
        tokens: &ViewFeatures,
    ) -> Result<Vec<Pair>, StoreError> {
        Ok(self.one_to_one(self.alike(pose, tolerance, MAX_DISTANCE, tokens)?, tokens))
    }

    /// The same for a wide `tolerance`, where only close codes count.
    pub(super) fn loose_pairs(
        &self,
        pose: &Homography,
        tolerance: f64,
        tokens: &ViewFeatures,
    ) -> Result<LoosePairs, StoreError> {
        let alike = self.alike(pose, tolerance, MAX_LOOSE_DISTANCE, tokens)?;
        let of_features = alike.chunk_by(|a, b| a.feature == b.feature);
        let all = of_features.flat_map(|own| {
            own.iter().map(|one| Pair { weight: 1.0 / own.len() as f32, ..self.pair(one, tokens) })
        });
        Ok(LoosePairs { all: all.collect(), one_to_one: self.one_to_one(alike, tokens) })
    }

    /// The x, y and scale of each feature.
    pub(super) fn frames(&self) -> impl Iterator<Item = [f32; 3]> {
        let lanes = |[x, y, scale, ..]: &Fields<[f32; LANES]>| -> [[f32; 3]; LANES] {
            std::array::from_fn(|lane| [x[lane], y[lane], scale[lane]])
        };
        self.known.frames.iter().flat_map(lanes).take(self.known.features.len())
    }

    /// In the order of the features.
    fn alike(
        &self,
        pose: &Homography,
        tolerance: f64,
        max_distance: u32,
        tokens: &ViewFeatures,
    ) -> Result<Vec<Alike>, StoreError> {
        let pose = pose.0.map(|row| row.map(|entry| entry as f32));
        let placed = dispatch!(vote_core::simd::level(), simd => place(simd, &self.known, pose, tolerance as f32, tokens));
        // Codes lie all over the index. Fetching them together overlaps the waits.
        let codes = self.reference.codes(placed.iter().map(|&(feature, _)| feature))?;
        let rated = placed.into_iter().zip(&codes).map(|((feature, token), known)| Alike {
            distance: code::distance(known, &tokens.codes[token]),
            feature,
            token,
        });
        Ok(rated.filter(|one| one.distance <= max_distance).collect())
    }

    fn one_to_one(&self, mut alike: Vec<Alike>, tokens: &ViewFeatures) -> Vec<Pair> {
        alike.sort_by_key(|one| one.distance);
        // By position, since a point with two directions is still one point.
        let position =
            |frame: &Frame| u64::from(frame.x.to_bits()) << 32 | u64::from(frame.y.to_bits());
        let mut known_taken = FxHashSet::with_capacity_and_hasher(alike.len(), Default::default());
        let mut seen_taken = known_taken.clone();
        let takes_its_points = |Pair { known, seen, .. }: &Pair| {
            let is_free =
                !known_taken.contains(&position(known)) && seen_taken.insert(position(seen));
            is_free && known_taken.insert(position(known))
        };
        alike.iter().map(|one| self.pair(one, tokens)).filter(takes_its_points).collect()
    }

    fn pair(&self, &Alike { distance, feature, token }: &Alike, tokens: &ViewFeatures) -> Pair {
        Pair {
            known: self.reference.frames[feature].unpack(self.reference.size),
            seen: tokens.frames[token],
            token,
            weight: ((MAX_DISTANCE + 1 - distance) as f32 / FULL_WEIGHT_BITS).min(1.0),
        }
    }
}

/// Each feature, with each token that is as `pose` would show it.
#[inline(always)]
fn place<S: Simd>(
    simd: S,
    known: &KnownFrames,
    pose: [[f32; 3]; 3],
    tolerance: f32,
    tokens: &ViewFeatures,
) -> Vec<(usize, usize)> {
    let mut placed = Vec::with_capacity(known.features.len());
    for (features, frames) in known.features.chunks(LANES).zip(&known.frames) {
        let [known_x, known_y, known_scale, known_cos, known_sin] = frames;
        let load = |field| f32x8::load_array_ref(simd, field);
        let along = |[a, b, c]: [f32; 3]| load(known_x) * a + load(known_y) * b + c;
        let nearness = f32x8::splat(simd, 1.0) / along(pose[2]);
        let (x, y) = (along(pose[0]) * nearness, along(pose[1]) * nearness);
        let slope = |at: f32x8<S>, row: usize, column: usize| {
            (at * -pose[2][column] + pose[row][column]) * nearness
        };
        let (a, b, c, d) = (slope(x, 0, 0), slope(x, 0, 1), slope(y, 1, 0), slope(y, 1, 1));
        // A gradient is carried into the photo by the inverse transpose.
        let (cos, sin) =
            (d * load(known_cos) - c * load(known_sin), a * load(known_sin) - b * load(known_cos));
        let to_unit = f32x8::splat(simd, 1.0) / (cos * cos + sin * sin).sqrt();
        let scale = load(known_scale) * (a * d - b * c).sqrt();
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

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use vote_core::Stream;

    use super::*;

    const SIZE: [u32; 2] = [300, 200];
    const TOLERANCE: f32 = 14.0;

    fn shown(pose: &Homography, frame: Frame) -> Frame {
        let at = [frame.x.into(), frame.y.into()];
        let ([x, y], [[a, b], [c, d]]) = (pose.apply(at), pose.jacobian(at));
        let (sin, cos) = f64::from(frame.angle).sin_cos();
        Frame {
            x: x as f32,
            y: y as f32,
            scale: frame.scale * (a * d - b * c).sqrt() as f32,
            angle: (a * sin - b * cos).atan2(d * cos - c * sin) as f32,
        }
    }

    fn is_like(expected: Frame, seen: Frame) -> bool {
        (seen.x - expected.x).hypot(seen.y - expected.y) <= TOLERANCE
            && (seen.scale / expected.scale).max(expected.scale / seen.scale) < 1.5
            && (seen.angle - expected.angle).cos() > 0.9
    }

    #[test]
    fn placing_equals_trying_each_feature_with_each_token() {
        let mut stream = Stream::new(0, 0);
        let mut random = |count: usize| -> Vec<Frame> {
            let frame = |_| {
                let [x, y, scale, angle] = [(0.0, 300.0), (0.0, 200.0), (1.0, 6.0), (0.0, TAU)]
                    .map(|(low, high)| stream.uniform(low, high) as f32);
                Frame { x, y, scale, angle }
            };
            (0..count).map(frame).collect()
        };
        let known: Vec<_> = random(403).iter().map(|frame| PackedFrame::new(frame, SIZE)).collect();
        let seen = random(3001);
        // It puts features beyond each side of the view.
        let pose = Homography([[1.5, 0.4, -70.0], [-0.3, 1.7, -10.0], [0.0008, -0.0005, 1.0]]);
        let tokens = ViewFeatures::new(&seen, &vec![[0; 2]; seen.len()], [300, 200], 1.0, pose);
        let object = Polygon::rectangle([20.0, 0.0], [300.0, 190.0]);

        let mut plain = Vec::new();
        for (feature, frame) in known.iter().map(|packed| packed.unpack(SIZE)).enumerate() {
            if object.contains([frame.x.into(), frame.y.into()]) {
                let is_like = |&token: &usize| is_like(shown(&pose, frame), tokens.frames[token]);
                plain.extend((0..seen.len()).filter(is_like).map(|token| (feature, token)));
            }
        }
        assert!(plain.len() > 200, "{}", plain.len());
        let known = KnownFrames::new(&known, SIZE, Some(&object));
        let pose = pose.0.map(|row| row.map(|entry| entry as f32));
        let fast = dispatch!(vote_core::simd::level(), simd => place(simd, &known, pose, TOLERANCE, &tokens));
        assert_eq!(fast, plain);
    }
}

//! Fitting a homography to matches of which many are wrong: RANSAC, with each new best refitted.

use std::array::from_fn;

use serde::{Deserialize, Serialize};
use vote_core::chance::{log_choices, log_rarity};
use vote_core::{ParamError, Stream, check_range};

use super::map::{Homography, Point};
use super::refit::Sighting;

/// The pairs that fix a homography.
const SAMPLE: usize = 4;
/// Enough for 99.9% of the inputs with one right pair in seven.
const MAX_DRAWS: usize = 20_000;
/// One false alarm in a hundred.
const MIN_SIGNIFICANCE: f64 = 2.0;

/// The settings of [`Homography::fit`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FitParams {
    /// How far from its place, in pixels of the second picture, an inlier may be.
    pub tolerance: f64,
    /// Decides the samples.
    pub seed: u64,
}

impl Default for FitParams {
    fn default() -> Self {
        Self { tolerance: 3.0, seed: 0 }
    }
}

/// A homography, and the pairs that bear it out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// From the first picture to the second.
    pub homography: Homography,
    /// The positions of the pairs that it explains, ascending.
    pub inliers: Vec<usize>,
    /// Minus the base-10 logarithm of how many fits this good random pairs would give. It is above 2.
    /// Matched features are not random, so ask for more of those.
    #[serde(default)]
    pub significance: f64,
}

impl Homography {
    /// The map that takes the most first points of `pairs` to their second points. `None` if chance
    /// would explain as many, as between unrelated pictures; or if there are fewer than five pairs.
    pub fn fit(pairs: &[[[f64; 2]; 2]], params: &FitParams) -> Result<Option<Fit>, ParamError> {
        check_range("tolerance", params.tolerance, 1e-100..=1e100)?;
        if pairs.len() <= SAMPLE {
            return Ok(None);
        }
        let mut stream = Stream::new(params.seed, 0);
        let mut best: Option<Fit> = None;
        for draw in 0..MAX_DRAWS {
            let most = best.as_ref().map_or(SAMPLE, |best| best.inliers.len());
            if best.is_some() && draw as f64 > draws_needed(most, pairs.len()) {
                break;
            }
            let sample = from_fn(|_| pairs[stream.below(pairs.len())]);
            let Some(rough) = through(sample) else { continue };
            let fit = Fit::of(rough, pairs, params.tolerance);
            if fit.inliers.len() > most {
                best = Some(fit.polished(pairs, params.tolerance));
            }
        }
        let best = best.map(|best| best.tested(pairs, params.tolerance));
        Ok(best.filter(|best| best.significance > MIN_SIGNIFICANCE))
    }
}

impl Fit {
    fn of(homography: Homography, pairs: &[[Point; 2]], tolerance: f64) -> Self {
        let is_inlier = |&pair: &usize| {
            let [from, to] = pairs[pair];
            let [x, y] = homography.apply(from);
            let is_near = (x - to[0]).powi(2) + (y - to[1]).powi(2) <= tolerance * tolerance;
            is_near && homography.depth(from) > 0.0
        };
        Self {
            homography,
            inliers: (0..pairs.len()).filter(is_inlier).collect(),
            significance: 0.0,
        }
    }

    /// Refitted to its inliers, for as long as that loses few of them.
    fn polished(mut self, pairs: &[[Point; 2]], tolerance: f64) -> Self {
        let [width, height] = spread(pairs.iter().map(|pair| pair[0]));
        // An inlier usually misses by a third of the tolerance.
        let weight = (3.0 / tolerance).powi(2);
        for _ in 0..6 {
            let sighting =
                |&pair: &usize| Sighting { from: pairs[pair][0], to: pairs[pair][1], weight };
            let sightings: Vec<_> = self.inliers.iter().map(sighting).collect();
            let refitted = self.homography.refit(&sightings, width.max(height));
            match refitted.map(|homography| Self::of(homography, pairs, tolerance)) {
                Some(next)
                    if next.inliers.len() >= self.inliers.len() - self.inliers.len() / 20 =>
                {
                    self = next
                }
                _ => break,
            }
        }
        self
    }

    /// With its significance, which only the best fit needs.
    fn tested(self, pairs: &[[Point; 2]], tolerance: f64) -> Self {
        // Matches that end in one place are one piece of evidence.
        let cell = |&pair: &usize| pairs[pair][1].map(|at| (at / tolerance).floor() as i64);
        let places = self.inliers.iter().map(cell).collect::<std::collections::HashSet<_>>().len();
        let confirming = places.saturating_sub(SAMPLE);
        let [width, height] = spread(pairs.iter().map(|pair| pair[1]));
        let chance = std::f64::consts::PI * tolerance * tolerance / (width * height);
        let others = pairs.len() - SAMPLE;
        let rarity = log_rarity(confirming as f64, others as f64, chance);
        Self { significance: rarity - log_choices(pairs.len(), SAMPLE), ..self }
    }
}

/// How many samples it takes to be 99.9% sure of one that holds only inliers.
fn draws_needed(inliers: usize, pairs: usize) -> f64 {
    1e-3f64.ln() / (-(inliers as f64 / pairs as f64).powi(SAMPLE as i32)).ln_1p()
}

/// The width and height of the box around `points`.
fn spread(points: impl Iterator<Item = Point> + Clone) -> [f64; 2] {
    [0, 1].map(|axis| {
        let values = points.clone().map(|point| point[axis]).filter(|value| value.is_finite());
        values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
    })
}

/// The map through four pairs, unless three points are in line or it folds the plane between them.
fn through(sample: [[Point; 2]; SAMPLE]) -> Option<Homography> {
    // The map that takes the three axes to three of the points, and (1, 1, 1) to the fourth.
    let from_basis = |side: usize| {
        let [a, b, c, fourth] = sample.map(|pair| pair[side]);
        let columns = Homography([[a[0], b[0], c[0]], [a[1], b[1], c[1]], [1.0; 3]]);
        let scales = columns.inverse()?.homogeneous(fourth);
        Some(Homography(columns.0.map(|row| from_fn(|column| row[column] * scales[column]))))
    };
    let homography = from_basis(0)?.inverse()?.then(&from_basis(1)?);
    let depths = sample.map(|[from, _]| homography.depth(from));
    depths.iter().all(|&depth| depth > 1e-6).then_some(homography)
}

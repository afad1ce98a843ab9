//! From a peak to a fitted shape, with the tolerance that suits it and its significance.

use super::chance::{log_choices, surprise};
use super::pool::{Near, Pool};
use super::{Scene, Shape, Token};

/// Edges agree with a shape within 18 degrees, which a fifth do by chance.
const EDGE_COSINE: f64 = 0.951;
const EDGE_CHANCE: f64 = 0.2;
/// Edge tokens this many pixels apart are about independent.
const EDGE_RUN: f64 = 3.0;
/// Normals estimated from points are rougher: 35 degrees.
const POINT_COSINE: f64 = 0.82;
/// The widest tolerance and the widest surroundings of points, as shares of the scene's radius.
const WIDEST: f64 = 0.06;
const SURROUNDINGS: f64 = 0.24;
/// Tolerances are tried in steps of the root of 2.
const STEPS: usize = 48;

#[derive(Clone)]
pub(super) struct Fitted<S> {
    pub(super) shape: S,
    pub(super) tolerance: f64,
    pub(super) significance: f64,
    /// What ranks it among the others.
    pub(super) merit: f64,
}

pub(super) struct Fitter<'a, const N: usize> {
    pub(super) pool: &'a Pool<N>,
    pub(super) scene: &'a Scene<N>,
    /// The caller's tolerance, if it gave one.
    pub(super) tolerance: Option<f64>,
}

impl<const N: usize> Fitter<'_, N> {
    pub(super) fn refit<S: Shape<N>>(&self, peak: S) -> Option<Fitted<S>> {
        match self.scene.pixel {
            Some(pixel) => self.refit_edges(peak, pixel),
            None => self.refit_points(peak),
        }
    }

    /// The free tokens within `reach` of `shape` whose normals do not contradict it.
    pub(super) fn support<S: Shape<N>>(&self, shape: &S, reach: f64) -> Vec<Near> {
        let min_cosine = if self.scene.pixel.is_some() { EDGE_COSINE } else { POINT_COSINE };
        let mut near = self.pool.near(shape, reach);
        near.retain(|near| near.agreement >= min_cosine);
        near
    }

    /// One robust step: tokens lose their say towards `reach`.
    pub(super) fn step<'n, S: Shape<N>>(
        &self,
        near: impl IntoIterator<Item = &'n Near>,
        reach: f64,
    ) -> Option<S> {
        let weighed = |near: &Near| {
            let token = self.pool.token(near.slot);
            Token { weight: token.weight * (1.0 - (near.offset / reach).powi(2)).powi(2), ..*token }
        };
        let near = near.into_iter();
        let mut tokens = Vec::with_capacity(near.size_hint().1.unwrap_or(0));
        tokens.extend(near.filter(|near| near.offset.abs() < reach).map(weighed));
        (tokens.len() > S::SAMPLE).then(|| S::fit(&tokens))?
    }

    /// Real edges are a little bent, so the tolerance is a pixel or two.
    fn refit_edges<S: Shape<N>>(&self, mut shape: S, pixel: f64) -> Option<Fitted<S>> {
        let tolerance =
            self.tolerance.unwrap_or((0.045 * shape.bend()).clamp(0.8 * pixel, 2.0 * pixel));
        shape = self.step(&self.support(&shape, 2.0 * tolerance), 2.0 * tolerance)?;
        // From here on it moves little, so one search of the pool is enough.
        let mut band = self.pool.near(&shape, 2.0 * tolerance);
        for reach in [1.6 * tolerance, 1.3 * tolerance] {
            shape = self.step(band.iter().filter(|near| near.agreement >= EDGE_COSINE), reach)?;
            band.iter_mut().for_each(|near| *near = self.pool.measure(&shape, near.slot));
        }
        band.retain(|near| near.offset.abs() <= tolerance);
        let agreeing = || band.iter().filter(|near| near.agreement >= EDGE_COSINE);
        let tests = S::SAMPLE as f64 * (self.scene.radius / pixel).max(100.0).log10();
        let significance = surprise(
            agreeing().count() as f64 / EDGE_RUN,
            band.len() as f64 / EDGE_RUN,
            EDGE_CHANCE,
        ) - tests;
        let votes: f64 = agreeing().map(|near| self.pool.token(near.slot).weight).sum();
        Some(Fitted { shape, tolerance, significance, merit: votes })
    }

    /// Alternates between the most surprising tolerance and a fit within it.
    fn refit_points<S: Shape<N>>(&self, mut shape: S) -> Option<Fitted<S>> {
        let tests = log_choices(self.pool.len(), S::SAMPLE) + 1.0;
        let mut best: Option<Fitted<S>> = None;
        for round in 0..12 {
            let own = (SURROUNDINGS * self.scene.radius).min(shape.bend());
            let reach = self.tolerance.map_or(own, |tolerance| own.max(4.0 * tolerance));
            let near = self.support(&shape, reach);
            let band = self.best_band(&near, reach, S::SAMPLE);
            let merit = band.map_or(0.0, |band| band.surprise);
            let has_settled = best.as_ref().is_some_and(|best| merit < 1.01 * best.merit);
            if let Some(band) =
                band.filter(|_| best.as_ref().is_none_or(|best| merit >= 0.99 * best.merit))
            {
                let significance = if band.stands_out { merit - tests } else { -tests };
                best = Some(Fitted {
                    shape: shape.clone(),
                    tolerance: band.tolerance,
                    significance,
                    merit,
                });
            }
            if round > 1 && has_settled || round > 0 && merit < tests / 3.0 {
                break;
            }
            let Some(next) =
                self.step(&near, 1.6 * band.map_or(reach / 4.0, |band| band.tolerance))
            else {
                break;
            };
            shape = next;
        }
        best
    }

    /// The band about the shape that holds the most tokens beyond what its surroundings would
    /// suggest. They are judged by their denser side, so that the rim of the data is no shape.
    fn best_band(&self, near: &[Near], reach: f64, sample: usize) -> Option<Band> {
        let widest = self.tolerance.unwrap_or(reach * WIDEST / SURROUNDINGS);
        // Step 4 is the widest tolerance, and step 0 is four times as far.
        let width = |step: usize| 4.0 * widest * 0.5f64.powf(step as f64 / 2.0);
        let mut within = [[0.0f64; 2]; STEPS];
        for near in near {
            let halvings =
                1023 - ((near.offset / (4.0 * widest)).powi(2).to_bits() >> 52) as i64 - 1;
            if let Ok(step) = usize::try_from(halvings) {
                within[step.min(STEPS - 1)][usize::from(near.offset > 0.0)] += 1.0;
            }
        }
        (1..STEPS)
            .rev()
            .for_each(|step| (0..2).for_each(|side| within[step - 1][side] += within[step][side]));

        let band = |step: usize| {
            let inside = within[step][0] + within[step][1];
            let flanks = |outer: usize| {
                2.0 * (within[outer][0] - within[step][0]).max(within[outer][1] - within[step][1])
            };
            let hits = inside - sample as f64;
            // Far surroundings would favour any narrow slice of a thick shape.
            let against =
                |outer: usize| surprise(hits, hits + flanks(outer), width(step) / width(outer));
            // Four steps out, the flanks are three times as wide as the band.
            let stands_out = inside >= flanks(step - 4) && 1.83 * inside >= 3.0 * flanks(step - 3);
            let furthest = if flanks(step - 4) == 0.0 { 0 } else { step.saturating_sub(6) };
            Band {
                tolerance: width(step),
                surprise: (furthest..=step - 4).map(against).fold(0.0, f64::max),
                stands_out,
            }
        };
        let steps = 4..if self.tolerance.is_some() { 5 } else { STEPS };
        steps
            .map(band)
            .filter(|band| band.surprise > 0.0)
            .max_by(|a, b| a.surprise.total_cmp(&b.surprise))
    }
}

#[derive(Clone, Copy)]
struct Band {
    tolerance: f64,
    surprise: f64,
    /// Whether it is three times as dense as its flanks. With enough tokens, any ripple is surprising.
    stands_out: bool,
}

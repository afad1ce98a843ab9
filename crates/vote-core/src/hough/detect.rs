//! The one detection loop: vote, take the peak, refit, test it against chance, subtract its tokens.

use super::pool::{Near, Pool};
use super::refit::{Fitted, Fitter};
use super::{Scene, Shape, Token, Tokens, sampled};
use crate::{ParamError, Stream, check_range};

/// Among more points than this, shapes are sought in a sample, and then fitted to all.
const MAX_SEARCHED: usize = 12_000;
/// How many peaks of each round of sampled voting are tried.
const PEAKS: usize = 32;

/// The settings of [`detect`]. None needs tuning.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HoughParams<Limits> {
    /// The most shapes to find.
    pub max: usize,
    /// How far a token may be from its shape. If not given, each shape gets its own.
    pub tolerance: Option<f64>,
    /// The least [`Found::significance`].
    pub min_significance: f64,
    /// Which shapes are wanted.
    pub limits: Limits,
    /// Decides the samples that vote.
    pub seed: u64,
}

impl<Limits: Default> Default for HoughParams<Limits> {
    fn default() -> Self {
        Self {
            max: 100,
            tolerance: None,
            min_significance: 1.0,
            limits: Limits::default(),
            seed: 0,
        }
    }
}

/// A shape, and the evidence for it.
#[derive(Debug, Clone, PartialEq)]
pub struct Found<S> {
    /// The shape, fitted to its inliers.
    pub shape: S,
    /// The positions of its tokens in the input, ascending. No token belongs to two shapes.
    pub inliers: Vec<usize>,
    /// Their total weight.
    pub votes: f64,
    /// How far from the shape they may be.
    pub tolerance: f64,
    /// Chance would give so good a shape in at most one input in 10 to this power.
    pub significance: f64,
}

/// The shapes that `tokens` trace, those with the most votes first.
pub fn detect<S: Shape<N>, const N: usize>(
    tokens: &Tokens<N>,
    params: &HoughParams<S::Limits>,
) -> Result<Vec<Found<S>>, ParamError> {
    check_range("max", params.max, 1..=100_000)?;
    check_range("min_significance", params.min_significance, -10.0..=1e9)?;
    params
        .tolerance
        .map_or(Ok(()), |tolerance| check_range("tolerance", tolerance, 1e-100..=1e100))?;
    tokens.pixel.map_or(Ok(()), |pixel| check_range("pixel", pixel, 1e-100..=1e100))?;
    S::check(&params.limits)?;

    let voters: Vec<usize> =
        (0..tokens.list.len()).filter(|&at| tokens.list[at].can_vote()).collect();
    let entry = |voter: usize| (tokens.list[voters[voter]], voters[voter]);
    let (all, mut stream) =
        (|| (0..voters.len()).map(entry).collect(), Stream::new(params.seed, 0));
    let pool = Pool::new(match tokens.pixel {
        Some(_) => all(),
        None => without_copies(
            stream.sample(voters.len(), MAX_SEARCHED).into_iter().map(entry).collect(),
        ),
    });
    let Some(scene) = Scene::of(&pool.free(), tokens.pixel) else { return Ok(Vec::new()) };

    let mut search = Search { pool, scene, params, taken: Vec::new(), found: Vec::new() };
    if let Some(peaks) = S::edge_peaks(tokens, &scene, &params.limits) {
        search.take_peaks(peaks);
    } else {
        // Each round votes without the tokens of the shapes so far, so smaller ones stand out.
        let mut idle_rounds = 0;
        while idle_rounds < 2 && search.found.len() < params.max {
            let before = search.taken.len();
            let peaks = sampled::peaks(&search.pool.free(), &scene, PEAKS, &mut stream);
            search.take_peaks(peaks.into_iter().map(|peak| (peak, f64::INFINITY)).collect());
            idle_rounds = if search.taken.len() > before { 0 } else { idle_rounds + 1 };
        }
    }
    if tokens.pixel.is_none() {
        let pool = if search.found.len() > 20 { Pool::new } else { Pool::in_given_order };
        search.settle_on(pool(all()));
    }
    search.found.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    Ok(search.found)
}

/// A point that is listed twice is no more evidence than once.
fn without_copies<const N: usize>(mut tokens: Vec<(Token<N>, usize)>) -> Vec<(Token<N>, usize)> {
    let mut seen = rustc_hash::FxHashSet::default();
    tokens.retain(|(token, _)| seen.insert(token.at.map(f64::to_bits)));
    tokens
}

struct Search<'a, S: Shape<N>, const N: usize> {
    pool: Pool<N>,
    scene: Scene<N>,
    params: &'a HoughParams<S::Limits>,
    /// Every shape that has claimed tokens, even one outside the limits.
    taken: Vec<Fitted<S>>,
    found: Vec<Found<S>>,
}

impl<S: Shape<N>, const N: usize> Search<'_, S, N> {
    fn fitter(&self) -> Fitter<'_, N> {
        Fitter { pool: &self.pool, scene: &self.scene, tolerance: self.params.tolerance }
    }

    /// Takes peaks best first. Each comes with a guess at its merit; one that has lost tokens to
    /// a better shape since goes back into the queue with what it has left.
    fn take_peaks(&mut self, mut queue: Vec<(S, f64)>) {
        queue.reverse();
        queue.sort_by(|a, b| a.1.total_cmp(&b.1));
        while let Some((peak, guess)) = queue.pop().filter(|_| self.found.len() < self.params.max) {
            let fitted = self
                .fitter()
                .refit(peak)
                .filter(|fitted| fitted.significance >= self.params.min_significance);
            let Some(fitted) = fitted else { continue };
            if queue.last().is_some_and(|next| fitted.merit < next.1 && fitted.merit < 0.95 * guess)
            {
                queue.insert(
                    queue.partition_point(|other| other.1 < fitted.merit),
                    (fitted.shape, fitted.merit),
                );
            } else {
                self.take(fitted);
            }
        }
    }

    fn take(&mut self, fitted: Fitted<S>) {
        let support = self.fitter().support(&fitted.shape, fitted.tolerance);
        let inliers: Vec<Token<N>> =
            support.iter().map(|near| *self.pool.token(near.slot)).collect();
        let is_traced = fitted.shape.is_traced_by(&inliers, &self.scene, &self.params.limits);
        if !is_traced || self.is_slab_of_clutter(&fitted, &support) {
            return;
        }
        // What is left along the sides of a shape that is rough or bent is no new one.
        let is_echo_of = |earlier: &Fitted<S>| {
            let together = earlier.tolerance + fitted.tolerance;
            let reach = match self.scene.pixel {
                // A rim or a shadow doubles an outline a few pixels away.
                Some(pixel) => together.max((0.2 * earlier.shape.bend()).min(7.0 * pixel)),
                None => 3.0 * together,
            };
            let is_beside = |token: &&Token<N>| {
                let ((offset, normal), (_, own)) =
                    (earlier.shape.offset(token.at), fitted.shape.offset(token.at));
                offset.abs() < reach && super::linear::dot(normal, own).abs() > 0.96
            };
            let sample = || inliers.iter().step_by(inliers.len() / 64 + 1);
            3 * sample().filter(is_beside).count() > 2 * sample().count()
        };
        if !self.taken.iter().any(is_echo_of) {
            let mut positions: Vec<usize> =
                support.iter().map(|near| self.pool.given_position(near.slot)).collect();
            positions.sort_unstable();
            let Fitted { tolerance, significance, .. } = fitted;
            let wanted =
                fitted.shape.clone().within(&self.params.limits, tolerance / 2.0, &inliers);
            let votes = inliers.iter().map(|token| token.weight).sum();
            self.found.extend(wanted.map(|shape| Found {
                shape,
                inliers: positions,
                votes,
                tolerance,
                significance,
            }));
            self.taken.push(fitted.clone());
        }
        let claimed = match self.scene.pixel {
            Some(_) => support,
            None => self.fitter().support(&fitted.shape, 1.5 * fitted.tolerance),
        };
        claimed.into_iter().for_each(|near| self.pool.claim(near.slot));
    }

    /// A thick band can catch several objects at once. Unless it is a large part of the scene, the
    /// normals must bear it out, if tokens have any.
    fn is_slab_of_clutter(&self, fitted: &Fitted<S>, support: &[Near]) -> bool {
        const THICK: f64 = 0.0075;
        const CLOSE: f64 = 0.966;
        let is_oriented = |slot: usize| self.pool.token(slot).normal.is_some();
        let confirming =
            support.iter().filter(|near| is_oriented(near.slot) && near.agreement > CLOSE);
        self.scene.pixel.is_none()
            && self.params.tolerance.is_none()
            && fitted.tolerance > THICK * self.scene.radius
            && 10 * support.len() < self.pool.len()
            && 5 * confirming.count() < 2 * support.len()
            && 2 * (0..self.pool.len()).filter(|&slot| is_oriented(slot)).count() > self.pool.len()
    }

    /// Fits the shapes to `all` the tokens, copies and those outside the sample included.
    fn settle_on(&mut self, all: Pool<N>) {
        self.pool = all;
        for mut found in std::mem::take(&mut self.found) {
            let reach = 1.6 * found.tolerance;
            let refitted =
                self.fitter().step::<S>(&self.fitter().support(&found.shape, reach), reach);
            let support =
                self.fitter().support(refitted.as_ref().unwrap_or(&found.shape), found.tolerance);
            let sample = support.iter().step_by(support.len() / MAX_SEARCHED + 1);
            let inliers: Vec<Token<N>> = sample.map(|near| *self.pool.token(near.slot)).collect();
            found.shape = refitted
                .and_then(|shape| shape.within(&self.params.limits, found.tolerance, &inliers))
                .unwrap_or(found.shape);
            found.votes = support.iter().map(|near| self.pool.token(near.slot).weight).sum();
            found.inliers =
                support.iter().map(|near| self.pool.given_position(near.slot)).collect();
            found.inliers.sort_unstable();
            support.into_iter().for_each(|near| self.pool.claim(near.slot));
            self.found.push(found);
        }
    }
}

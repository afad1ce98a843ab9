//! The one detection loop: take the best peak, refit it, test it against chance, subtract its tokens.

use super::fitter::{Fitted, Fitter};
use super::linear::{dot, share};
use super::pool::Pool;
use super::{Found, HoughParams, Scene, Shape, Token, sampled};
use crate::progress::Stage;
use crate::{Cancelled, Stream};

/// How many peaks of each round of sampled voting are tried.
const PEAKS: usize = 32;

pub(super) struct Search<'a, S: Shape<N>, F, const N: usize> {
    pool: Pool<N>,
    fitter: F,
    params: &'a HoughParams<S::Limits>,
    /// It has a step for each token that is claimed.
    stage: &'a Stage<'a>,
    /// Every shape that has claimed tokens, even one outside the limits.
    taken: Vec<Fitted<S>>,
    pub(super) found: Vec<Found<S>>,
}

impl<'a, S: Shape<N>, F: Fitter<N>, const N: usize> Search<'a, S, F, N> {
    pub(super) fn new(
        pool: Pool<N>,
        fitter: F,
        params: &'a HoughParams<S::Limits>,
        stage: &'a Stage,
    ) -> Self {
        Self { pool, fitter, params, stage, taken: Vec::new(), found: Vec::new() }
    }

    /// Each round votes without the tokens of the shapes so far, so smaller ones stand out.
    pub(super) fn vote_with_samples(
        &mut self,
        scene: &Scene<N>,
        stream: &mut Stream,
    ) -> Result<(), Cancelled> {
        let mut idle_rounds = 0;
        while idle_rounds < 2 && !self.is_full() {
            let before = self.taken.len();
            let peaks = sampled::peaks(&self.pool.free(), scene, PEAKS, stream);
            self.take_peaks(peaks.into_iter().map(|peak| (peak, f64::INFINITY)).collect())?;
            idle_rounds = if self.taken.len() > before { 0 } else { idle_rounds + 1 };
        }
        Ok(())
    }

    /// Takes peaks best first. Each comes with a guess at its merit; one that has lost tokens to
    /// a better shape since goes back into the queue with what it has left.
    pub(super) fn take_peaks(&mut self, mut queue: Vec<(S, f64)>) -> Result<(), Cancelled> {
        queue.reverse();
        queue.sort_by(|a, b| a.1.total_cmp(&b.1));
        while let Some((peak, guess)) = queue.pop().filter(|_| !self.is_full()) {
            self.stage.check()?;
            let is_significant =
                |fitted: &Fitted<S>| fitted.significance >= self.params.min_significance;
            let Some(fitted) = self.fitter.refit(&self.pool, peak).filter(is_significant) else {
                continue;
            };
            let has_lost_tokens = fitted.merit < 0.95 * guess;
            let is_overtaken = queue.last().is_some_and(|next| fitted.merit < next.1);
            if has_lost_tokens && is_overtaken {
                let place = queue.partition_point(|other| other.1 < fitted.merit);
                queue.insert(place, (fitted.shape, fitted.merit));
            } else {
                self.take(fitted)?;
            }
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.found.len() >= self.params.max
    }

    fn take(&mut self, fitted: Fitted<S>) -> Result<(), Cancelled> {
        let support = F::support(&self.pool, &fitted.shape, fitted.tolerance);
        let inliers: Vec<Token<N>> =
            support.iter().map(|near| *self.pool.token(near.slot)).collect();
        if !self.fitter.is_traced(&self.pool, &fitted, &support, &inliers) {
            return Ok(());
        }
        if !self.taken.iter().any(|earlier| self.is_echo(earlier, &fitted, &inliers)) {
            let Fitted { tolerance, significance, .. } = fitted;
            if let Some(shape) =
                fitted.shape.clone().within(&self.params.limits, tolerance / 2.0, &inliers)
            {
                let (inliers, votes) = self.pool.tally(&support);
                self.found.push(Found { shape, inliers, votes, tolerance, significance });
            }
            self.taken.push(fitted.clone());
        }
        let claimed = self.fitter.claimed(&self.pool, &fitted, support);
        claimed.iter().for_each(|near| self.pool.claim(near.slot));
        self.stage.advance(claimed.len())
    }

    /// What is left along the sides of a shape that is rough or bent is no new one.
    fn is_echo(&self, earlier: &Fitted<S>, later: &Fitted<S>, inliers: &[Token<N>]) -> bool {
        /// 16 degrees.
        const PARALLEL: f64 = 0.96;
        let reach = self.fitter.echo_reach(earlier, later);
        let is_beside = |token: &&Token<N>| {
            let (offset, normal) = earlier.shape.offset(token.at);
            offset.abs() < reach && dot(normal, later.shape.offset(token.at).1).abs() > PARALLEL
        };
        let sample = inliers.iter().step_by(inliers.len() / 64 + 1);
        share(sample.clone().filter(is_beside).count(), sample.len()) > 2.0 / 3.0
    }
}

//! The one detection loop: take the best peak, refit it, test it against chance, subtract its tokens.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::averages::{share, thinned};
use super::fitter::{Fitted, Fitter};
use super::pool::Pool;
use super::{Found, HoughParams, Scene, Shape, Token, sampled};
use crate::linear::dot;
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
    /// How many of them were found among earlier pools.
    found_before: usize,
}

impl<'a, S: Shape<N>, F: Fitter<N>, const N: usize> Search<'a, S, F, N> {
    pub(super) fn new(
        pool: Pool<N>,
        fitter: F,
        params: &'a HoughParams<S::Limits>,
        stage: &'a Stage,
    ) -> Self {
        Self { pool, fitter, params, stage, taken: Vec::new(), found: Vec::new(), found_before: 0 }
    }

    /// Goes on among other tokens of the same scene, less those of the shapes so far.
    pub(super) fn go_on_among(&mut self, pool: Pool<N>, fitter: F) {
        (self.pool, self.fitter, self.found_before) = (pool, fitter, self.found.len());
        for (number, fitted) in self.taken.iter().enumerate() {
            // In a smaller picture, close outlines merge into one that lies beside them.
            let reach = self.fitter.echo_reach(fitted, fitted);
            let claimed = F::support(&self.pool, &fitted.shape, reach);
            self.pool.claim(&claimed, number);
        }
    }

    pub(super) fn pool(&self) -> &Pool<N> {
        &self.pool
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
    pub(super) fn take_peaks(&mut self, peaks: Vec<(S, f64)>) -> Result<(), Cancelled> {
        // The bits of floats that are not negative are in the floats' order.
        let place =
            |(number, (_, guess)): (usize, &(S, f64))| (guess.max(0.0).to_bits(), Reverse(number));
        let mut queue: BinaryHeap<_> = peaks.iter().enumerate().map(place).collect();
        let mut fits: Vec<Option<Fitted<S>>> = vec![None; peaks.len()];
        while let Some((guess, Reverse(number))) = queue.pop().filter(|_| !self.is_full()) {
            self.stage.check()?;
            let is_significant =
                |fitted: &Fitted<S>| fitted.significance >= self.params.min_significance;
            let fitted = match fits[number].take() {
                Some(fitted) if self.fitter.is_intact(&self.pool, &fitted) => Some(fitted),
                Some(fitted) => self.fitter.refit(&self.pool, fitted.shape),
                None => self.fitter.refit(&self.pool, peaks[number].0.clone()),
            };
            let Some(fitted) = fitted.filter(is_significant) else { continue };
            let has_lost_tokens = fitted.merit < 0.95 * f64::from_bits(guess);
            let is_overtaken = queue.peek().is_some_and(|next| fitted.merit.to_bits() < next.0);
            if has_lost_tokens && is_overtaken {
                queue.push((fitted.merit.to_bits(), Reverse(number)));
                fits[number] = Some(fitted);
            } else {
                self.take(fitted)?;
            }
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.found.len() - self.found_before >= self.params.max
    }

    fn take(&mut self, fitted: Fitted<S>) -> Result<(), Cancelled> {
        let support = F::support_of(&self.pool, &fitted);
        if !self.fitter.is_traced(&self.pool, &fitted, &support, &self.params.limits) {
            return Ok(());
        }
        let inliers = self.pool.tokens(&support);
        let mut beside = self.fitter.beside(&self.pool, &fitted, self.taken.len()).into_iter();
        let original =
            beside.find(|&earlier| self.is_echo(&self.taken[earlier], &fitted, &inliers));
        if original.is_none() {
            let Fitted { tolerance, significance, .. } = fitted;
            if let Some(shape) =
                fitted.shape.clone().within(&self.params.limits, tolerance / 2.0, &inliers)
            {
                let (inliers, votes) = self.pool.tally(&support);
                self.found.push(Found { shape, inliers, votes, tolerance, significance });
            }
            self.taken.push(Fitted { shape: fitted.shape.clone(), slots: Vec::new(), ..fitted });
        }
        let claimed = self.fitter.claimed(&self.pool, &fitted, support);
        self.pool.claim(&claimed, original.unwrap_or(self.taken.len() - 1));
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
        let sample = thinned(inliers, 64);
        later.shape.is_part_of(&earlier.shape, inliers)
            || share(sample.clone().filter(is_beside).count(), sample.len()) > 2.0 / 3.0
    }
}

//! The one detection loop: take the best peak, refit it, test it against chance, subtract its tokens.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::fitter::{Fitted, Fitter};
use super::pool::Pool;
use super::sampled;
use super::tuned::Tuned;
use crate::hough::averages::{share, thinned};
use crate::hough::chart::Chart;
use crate::hough::{Found, HoughParams, Scene, Shape, Token};
use crate::progress::Stage;
use crate::quantile::sort_key;
use crate::{Cancelled, Stream};

/// How many peaks of each round of sampled voting are tried, and how many rounds in a row may take none.
const PEAKS: usize = 32;
const IDLE_ROUNDS: usize = 2;
/// A peak whose merit is below this share of its guess has lost tokens to a better shape.
const WHOLE: f64 = 0.95;
/// A shape is an echo if this share of a sample of its inliers run beside another, within 16 degrees.
const ECHO_SHARE: f64 = 2.0 / 3.0;
const ECHO_SAMPLE: usize = 64;
const ECHO_COSINE: f64 = 0.96;

pub(in crate::hough) struct PeakLoop<'a, S: Shape<N>, F, const N: usize> {
    pub(crate) pool: Pool<N>,
    pub(crate) fitter: F,
    params: &'a HoughParams<S::Limits>,
    /// It has a step for each token that is claimed.
    stage: &'a Stage<'a>,
    /// Every shape that has claimed tokens, even one outside the limits.
    taken: Vec<Fitted<S>>,
    pub(crate) found: Vec<Found<S>>,
    /// How many of them were found among earlier pools.
    found_before: usize,
}

impl<'a, S: Tuned<N>, F: Fitter<S, N>, const N: usize> PeakLoop<'a, S, F, N> {
    pub(crate) fn new(
        pool: Pool<N>,
        fitter: F,
        params: &'a HoughParams<S::Limits>,
        stage: &'a Stage,
    ) -> Self {
        Self { pool, fitter, params, stage, taken: Vec::new(), found: Vec::new(), found_before: 0 }
    }

    /// Goes on among other tokens of the same scene, less those of the shapes so far.
    pub(crate) fn go_on_among(&mut self, pool: Pool<N>, fitter: F) {
        (self.pool, self.fitter, self.found_before) = (pool, fitter, self.found.len());
        for (number, fitted) in self.taken.iter().enumerate() {
            // In a smaller picture, close outlines merge into one that lies beside them.
            let reach = self.fitter.echo_reach(fitted, fitted);
            let claimed = self.pool.agreeing(&fitted.shape, reach, F::MIN_COSINE);
            self.pool.claim(&claimed, number);
        }
    }

    /// Each round votes without the tokens of the shapes so far, so smaller ones stand out.
    pub(crate) fn vote_with_samples(
        &mut self,
        scene: &Scene<N>,
        stream: &mut Stream,
        chart: Option<&Chart<N>>,
    ) -> Result<(), Cancelled> {
        let mut idle_rounds = 0;
        while idle_rounds < IDLE_ROUNDS && !self.is_full() {
            let before = self.taken.len();
            let peaks = sampled::peaks(&self.pool.free(), scene, PEAKS, stream, chart);
            self.take_peaks(peaks.into_iter().map(|peak| (peak, f64::INFINITY)).collect())?;
            idle_rounds = if self.taken.len() > before { 0 } else { idle_rounds + 1 };
        }
        Ok(())
    }

    /// Takes peaks best first. Each comes with a guess at its merit; one that has lost tokens to
    /// a better shape since goes back into the queue with what it has left.
    pub(crate) fn take_peaks(&mut self, mut peaks: Vec<(S, f64)>) -> Result<(), Cancelled> {
        let place = |number: usize, guess: f64| (sort_key(guess), Reverse(number));
        let mut queue: BinaryHeap<_> =
            (0..).zip(&peaks).map(|(number, peak)| place(number, peak.1)).collect();
        let mut fits: Vec<Option<Fitted<S>>> = vec![None; peaks.len()];
        while let Some((_, Reverse(number))) = queue.pop().filter(|_| !self.is_full()) {
            self.stage.check()?;
            let fitted = match fits[number].take() {
                Some(fitted) if F::is_intact(&self.pool, &fitted) => Some(fitted),
                Some(fitted) => self.fitter.refit(&self.pool, fitted.shape),
                None => self.fitter.refit(&self.pool, peaks[number].0.clone()),
            };
            let Some(fitted) = fitted.filter(|fitted| self.is_significant(fitted)) else {
                continue;
            };
            let has_lost_tokens = fitted.merit < WHOLE * peaks[number].1;
            let is_overtaken = queue.peek().is_some_and(|next| sort_key(fitted.merit) < next.0);
            if has_lost_tokens && is_overtaken {
                queue.push(place(number, fitted.merit));
                peaks[number].1 = fitted.merit;
                fits[number] = Some(fitted);
            } else {
                self.take(&fitted)?;
            }
        }
        Ok(())
    }

    /// Refits one peak, and takes it at once if it holds. Gives the fit back if it does not.
    pub(crate) fn try_peak(&mut self, peak: S) -> Result<Option<Fitted<S>>, Cancelled> {
        self.stage.check()?;
        let Some(fitted) = self.fitter.refit(&self.pool, peak) else { return Ok(None) };
        let is_taken = self.is_significant(&fitted) && self.take(&fitted)?;
        Ok((!is_taken).then_some(fitted))
    }

    fn is_significant(&self, fitted: &Fitted<S>) -> bool {
        fitted.significance >= self.params.min_significance
    }

    pub(crate) fn is_full(&self) -> bool {
        self.found.len() - self.found_before >= self.params.max
    }

    /// Whether its tokens trace it, and so were claimed.
    fn take(&mut self, fitted: &Fitted<S>) -> Result<bool, Cancelled> {
        let support = F::support(&self.pool, fitted);
        if !self.fitter.is_traced(&self.pool, fitted, &support, &self.params.limits) {
            return Ok(false);
        }
        let inliers = self.pool.tokens(&support);
        let mut beside = self.fitter.beside(&self.pool, fitted, self.taken.len()).into_iter();
        let original = beside.find(|&earlier| self.is_echo(&self.taken[earlier], fitted, &inliers));
        if original.is_none() {
            let Fitted { tolerance, significance, .. } = *fitted;
            if let Some(shape) =
                fitted.shape.clone().within(&self.params.limits, tolerance / 2.0, &inliers)
            {
                let (inliers, votes) = self.pool.tally(&support);
                self.found.push(Found { shape, inliers, votes, tolerance, significance });
            }
            self.taken.push(Fitted { shape: fitted.shape.clone(), slots: Vec::new(), ..*fitted });
        }
        let claimed = F::claimed(&self.pool, fitted, support);
        self.pool.claim(&claimed, original.unwrap_or(self.taken.len() - 1));
        self.stage.advance(claimed.len()).map(|()| true)
    }

    /// What is left along the sides of a shape that is rough or bent is no new one.
    fn is_echo(&self, earlier: &Fitted<S>, later: &Fitted<S>, inliers: &[Token<N>]) -> bool {
        let reach = self.fitter.echo_reach(earlier, later);
        let is_beside = |token: &&Token<N>| {
            earlier.shape.offset(token.at).0.abs() < reach
                && later.shape.runs_along(&earlier.shape, token.at, ECHO_COSINE)
        };
        let sample = thinned(inliers, ECHO_SAMPLE);
        later.shape.is_part_of(&earlier.shape, inliers)
            || self.fitter.is_marking(earlier, later, inliers)
            || later.shape.adjoins(&earlier.shape, reach, inliers)
                && share(sample.clone().filter(is_beside).count(), sample.len()) > ECHO_SHARE
    }
}

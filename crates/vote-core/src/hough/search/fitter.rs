//! From a peak to a fitted shape. Edges and points differ in what makes a fit believable, so each
//! has a [`Fitter`] of its own.

use super::pool::{Near, Pool};
use crate::hough::averages::biweight;
use crate::hough::{Shape, Token};

#[derive(Clone)]
pub(crate) struct Fitted<S> {
    pub(crate) shape: S,
    pub(crate) tolerance: f64,
    pub(crate) significance: f64,
    /// What ranks it among the others.
    pub(crate) merit: f64,
    /// The slots of the tokens whose weight that is. Empty if the merit is of another kind.
    pub(crate) slots: Vec<usize>,
}

pub(crate) trait Fitter<S: Shape<N>, const N: usize> {
    /// A token supports a shape if the cosine between their normals is at least this.
    const MIN_COSINE: f64;

    /// The shape that the tokens near `peak` fit, with its tolerance and significance.
    fn refit(&self, pool: &Pool<N>, peak: S) -> Option<Fitted<S>>;

    /// Whether `fitted` is known to have lost no tokens since it was fitted.
    fn is_intact(_pool: &Pool<N>, _fitted: &Fitted<S>) -> bool {
        false
    }

    /// The free tokens that support `fitted`.
    fn support(pool: &Pool<N>, fitted: &Fitted<S>) -> Vec<Near> {
        pool.agreeing(&fitted.shape, fitted.tolerance, Self::MIN_COSINE)
    }

    /// Whether `support` traces the shape and does not just touch it.
    fn is_traced(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        support: &[Near],
        limits: &S::Limits,
    ) -> bool;

    /// The numbers of those of the `taken` shapes so far that `later` could be an echo of.
    fn beside(&self, _pool: &Pool<N>, _later: &Fitted<S>, taken: usize) -> Vec<usize> {
        (0..taken).collect()
    }

    /// How far from `earlier` a shape that runs along it is only its echo.
    fn echo_reach(&self, earlier: &Fitted<S>, later: &Fitted<S>) -> f64;

    /// Whether `later`, with its `inliers`, is only a marking on the thing that `earlier` was found on.
    fn is_marking(&self, _earlier: &Fitted<S>, _later: &Fitted<S>, _inliers: &[Token<N>]) -> bool {
        false
    }

    /// The tokens that a shape takes out of the pool: its `support`, and perhaps more.
    fn claimed(_pool: &Pool<N>, _fitted: &Fitted<S>, support: Vec<Near>) -> Vec<Near> {
        support
    }
}

/// One step of iteratively reweighted least squares, with Tukey's biweight: tokens lose their say
/// towards `reach`, and each has only its share `trust` of that.
pub(crate) fn reweighted_fit<'a, S: Shape<N>, const N: usize>(
    pool: &Pool<N>,
    near: impl IntoIterator<Item = &'a Near>,
    reach: f64,
    trust: impl Fn(&Near) -> f64,
) -> Option<S> {
    let near = near.into_iter();
    let mut tokens = Vec::with_capacity(near.size_hint().1.unwrap_or(0));
    for near in near.filter(|near| near.offset.abs() < reach) {
        let (token, say) = (pool.token(near.slot), biweight(near.offset, reach));
        tokens.push(Token { weight: token.weight * say * trust(near), ..*token });
    }
    if tokens.len() > S::SAMPLE { S::fit(&tokens) } else { None }
}

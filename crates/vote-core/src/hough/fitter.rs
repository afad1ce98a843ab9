//! From a peak to a fitted shape. Edges and points differ in what makes a fit believable, so each
//! has a [`Fitter`] of its own.

use super::pool::{Near, Pool};
use super::{Shape, Token};

#[derive(Clone)]
pub(super) struct Fitted<S> {
    pub(super) shape: S,
    pub(super) tolerance: f64,
    pub(super) significance: f64,
    /// What ranks it among the others.
    pub(super) merit: f64,
}

pub(super) trait Fitter<const N: usize> {
    /// A token supports a shape if the cosine between their normals is at least this.
    const MIN_COSINE: f64;

    /// The shape that the tokens near `peak` fit, with its tolerance and significance.
    fn refit<S: Shape<N>>(&self, pool: &Pool<N>, peak: S) -> Option<Fitted<S>>;

    /// Whether `support`, whose tokens are `inliers`, traces the shape and does not just touch it.
    fn is_traced<S: Shape<N>>(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        support: &[Near],
        inliers: &[Token<N>],
    ) -> bool;

    /// How far from `earlier` a shape that runs along it is only its echo.
    fn echo_reach<S: Shape<N>>(&self, earlier: &Fitted<S>, later: &Fitted<S>) -> f64;

    /// The tokens that a shape with this `support` takes out of the pool.
    fn claimed<S: Shape<N>>(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        support: Vec<Near>,
    ) -> Vec<Near>;

    /// The free tokens within `reach` of `shape` whose normals do not contradict it.
    fn support<S: Shape<N>>(pool: &Pool<N>, shape: &S, reach: f64) -> Vec<Near> {
        let mut near = pool.near(shape, reach);
        near.retain(|near| near.agreement >= Self::MIN_COSINE);
        near
    }
}

/// One step of iteratively reweighted least squares, with Tukey's biweight: tokens lose their say
/// towards `reach`.
pub(super) fn reweighted_fit<'a, S: Shape<N>, const N: usize>(
    pool: &Pool<N>,
    near: impl IntoIterator<Item = &'a Near>,
    reach: f64,
) -> Option<S> {
    let weighed = |near: &Near| {
        let token = pool.token(near.slot);
        Token { weight: token.weight * (1.0 - (near.offset / reach).powi(2)).powi(2), ..*token }
    };
    let near = near.into_iter();
    let mut tokens = Vec::with_capacity(near.size_hint().1.unwrap_or(0));
    tokens.extend(near.filter(|near| near.offset.abs() < reach).map(weighed));
    (tokens.len() > S::SAMPLE).then(|| S::fit(&tokens))?
}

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
    /// The slots of the tokens whose weight that is. Empty if the merit is of another kind.
    pub(super) slots: Vec<usize>,
}

pub(super) trait Fitter<const N: usize> {
    /// A token supports a shape if the cosine between their normals is at least this.
    const MIN_COSINE: f64;

    /// The shape that the tokens near `peak` fit, with its tolerance and significance.
    fn refit<S: Shape<N>>(&self, pool: &Pool<N>, peak: S) -> Option<Fitted<S>>;

    /// Whether `fitted` is known to have lost no tokens since it was fitted.
    fn is_intact<S: Shape<N>>(&self, _pool: &Pool<N>, _fitted: &Fitted<S>) -> bool {
        false
    }

    /// The free tokens that support `fitted`.
    fn support_of<S: Shape<N>>(pool: &Pool<N>, fitted: &Fitted<S>) -> Vec<Near> {
        Self::support(pool, &fitted.shape, fitted.tolerance)
    }

    /// Whether `support` traces the shape and does not just touch it.
    fn is_traced<S: Shape<N>>(
        &self,
        pool: &Pool<N>,
        fitted: &Fitted<S>,
        support: &[Near],
        limits: &S::Limits,
    ) -> bool;

    /// The numbers of those of the `taken` shapes so far that `later` could be an echo of.
    fn beside<S: Shape<N>>(&self, pool: &Pool<N>, later: &Fitted<S>, taken: usize) -> Vec<usize>;

    /// How far from `earlier` a shape that runs along it is only its echo.
    fn echo_reach<S: Shape<N>>(&self, earlier: &Fitted<S>, later: &Fitted<S>) -> f64;

    /// The tokens that a shape takes out of the pool: its `support`, and perhaps more.
    fn claimed<S: Shape<N>>(
        &self,
        _pool: &Pool<N>,
        _fitted: &Fitted<S>,
        support: Vec<Near>,
    ) -> Vec<Near> {
        support
    }

    /// The free tokens within `reach` of `shape` whose normals do not contradict it.
    fn support<S: Shape<N>>(pool: &Pool<N>, shape: &S, reach: f64) -> Vec<Near> {
        let mut near = pool.near(shape, reach);
        near.retain(|near| near.agreement >= Self::MIN_COSINE);
        near
    }
}

/// One step of iteratively reweighted least squares, with Tukey's biweight: tokens lose their say
/// towards `reach`, and each has only its share `trust` of that.
pub(super) fn reweighted_fit<'a, S: Shape<N>, const N: usize>(
    pool: &Pool<N>,
    near: impl IntoIterator<Item = &'a Near>,
    reach: f64,
    trust: impl Fn(&Near) -> f64,
) -> Option<S> {
    let near = near.into_iter();
    let mut tokens = Vec::with_capacity(near.size_hint().1.unwrap_or(0));
    for near in near.filter(|near| near.offset.abs() < reach) {
        let (token, biweight) =
            (pool.token(near.slot), (1.0 - (near.offset / reach).powi(2)).powi(2));
        tokens.push(Token { weight: token.weight * biweight * trust(near), ..*token });
    }
    (tokens.len() > S::SAMPLE).then(|| S::fit(&tokens))?
}

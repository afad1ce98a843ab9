use super::Token;
use super::averages::{centroid, thinned};
use crate::linear::{length, minus};
use crate::quantile::nth;

/// The most tokens that a scene is measured on, and the percentage of them that its radius holds.
const MAX_MEASURED: usize = 2000;
const HELD: usize = 98;

/// Where the tokens are.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scene<const N: usize> {
    /// Their middle.
    pub center: [f64; N],
    /// The distance from it that holds all but a few of them.
    pub radius: f64,
}

impl<const N: usize> Scene<N> {
    /// `None` if the tokens are all in one place.
    pub(super) fn of<'a>(tokens: impl ExactSizeIterator<Item = &'a Token<N>>) -> Option<Self> {
        let tokens: Vec<Token<N>> = thinned(tokens, MAX_MEASURED).copied().collect();
        let distances = |center| tokens.iter().map(move |token| length(minus(token.at, center)));
        let rank = tokens.len().saturating_sub(1) * HELD / 100;
        let radius_about = |center| nth(&mut distances(center).collect::<Vec<_>>(), rank);
        // Twice, the second time without the wild few that would drag the centre away.
        let rough = centroid(&tokens)?;
        let limit = radius_about(rough)?;
        let is_held = |token: &&Token<N>| length(minus(token.at, rough)) <= limit;
        let center = centroid(&tokens.iter().filter(is_held).copied().collect::<Vec<_>>())?;
        Some(Self { center, radius: radius_about(center)? }).filter(|scene| scene.radius > 1e-100)
    }
}

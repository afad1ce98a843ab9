use std::ops::Range;

use crate::linear::dot;

/// A token, and its position in the input.
pub(super) type Entry<const N: usize> = (Token<N>, usize);

/// A local measurement that votes for the shapes through it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Token<const N: usize> {
    /// Where it is.
    pub at: [f64; N],
    /// The direction across the shape there, either way, if that is known. NaN or zero is unknown.
    pub normal: Option<[f64; N]>,
    /// What its vote counts for.
    pub weight: f64,
}

/// The input of a transform. Tokens that are not finite, or have no weight, are passed over.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tokens<const N: usize> {
    /// The tokens.
    pub list: Vec<Token<N>>,
    /// For the edges of a picture, the spacing of its pixels. Such tokens come in chains even in
    /// noise, so they are judged by their directions rather than by how they crowd, as long
    /// as most of them have one and they are in two dimensions.
    pub pixel: Option<f64>,
}

impl<const N: usize> Tokens<N> {
    /// Tokens with no direction and equal weights.
    pub fn bare(points: &[[f64; N]]) -> Self {
        Self {
            list: points.iter().map(|&at| Token { at, normal: None, weight: 1.0 }).collect(),
            pixel: None,
        }
    }

    /// Those of `positions` whose tokens can vote.
    pub(super) fn voting(&self, positions: Range<usize>) -> Vec<usize> {
        let mut voting = Vec::with_capacity(positions.len());
        voting.extend(positions.filter(|&position| self.list[position].can_vote()));
        voting
    }

    /// The token at `position`, with a unit normal or none.
    #[inline]
    pub(super) fn voter(&self, position: usize) -> Token<N> {
        let token = self.list[position];
        Token { normal: token.normal.and_then(unit), ..token }
    }
}

impl<const N: usize> Token<N> {
    /// Whether it can vote, but has no direction.
    #[inline]
    pub(super) fn is_bare(&self) -> bool {
        self.normal.and_then(unit).is_none() && self.can_vote()
    }

    /// Its unit normal, if it has one and can vote.
    #[inline]
    pub(super) fn direction(&self) -> Option<[f64; N]> {
        self.normal.and_then(unit).filter(|_| self.can_vote())
    }

    fn can_vote(&self) -> bool {
        let is_placed = self.at.iter().all(|value| value.abs() < 1e100);
        is_placed && self.weight > 0.0 && self.weight.is_finite()
    }
}

fn unit<const N: usize>(vector: [f64; N]) -> Option<[f64; N]> {
    /// What single precision leaves of a unit vector's length.
    const ROUNDING: f64 = 1e-5;
    let squared = dot(vector, vector);
    if (squared - 1.0).abs() < ROUNDING {
        return Some(vector);
    }
    squared.is_normal().then(|| vector.map(|part| part / squared.sqrt()))
}

use std::ops::Range;

use crate::linear::dot;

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
    /// as most of them have one.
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

    /// The tokens that can vote, with unit normals, each with its position in the list.
    pub(super) fn voters(&self) -> Vec<(Token<N>, usize)> {
        let voter = |position: usize| (self.voter(position), position);
        self.voting(0..self.list.len()).into_iter().map(voter).collect()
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

/// The edges of one picture at several sizes, the largest first.
///
/// What is blurred or a little out of shape is sharp and true at a smaller size.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pyramid<const N: usize> {
    tokens: Tokens<N>,
    /// Where each level after the first begins among them, and its pixel.
    shrunk: Vec<(usize, Option<f64>)>,
}

impl<const N: usize> Pyramid<N> {
    /// Adds a smaller size, whose edges are in the coordinates of the first.
    pub fn push(&mut self, level: Tokens<N>) {
        self.shrunk.push((self.tokens.list.len(), level.pixel));
        self.tokens.list.extend(level.list);
    }

    /// The tokens of all levels, one level after another, with the pixel of the first.
    pub fn tokens(&self) -> &Tokens<N> {
        &self.tokens
    }

    pub(super) fn shrunk(&self) -> &[(usize, Option<f64>)] {
        &self.shrunk
    }
}

impl<const N: usize> From<Tokens<N>> for Pyramid<N> {
    /// A pyramid of one level.
    fn from(tokens: Tokens<N>) -> Self {
        Self { tokens, shrunk: Vec::new() }
    }
}

impl<const N: usize> Token<N> {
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

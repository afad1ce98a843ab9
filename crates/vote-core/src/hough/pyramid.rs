use std::ops::Range;

use super::tokens::{Entry, Tokens};
use crate::{ParamError, check_range};

/// The edges of one picture at several sizes, the largest first.
///
/// What is blurred or a little out of shape is sharp and true at a smaller size.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pyramid<const N: usize> {
    tokens: Tokens<N>,
    /// How many of them the first level has.
    first: usize,
    shrunk: Vec<Level>,
    size: Option<[f64; 2]>,
}

impl<const N: usize> Pyramid<N> {
    /// Adds a smaller size, whose edges are in the coordinates of the first.
    pub fn push(&mut self, level: Tokens<N>) {
        let positions = self.tokens.list.len()..self.tokens.list.len() + level.list.len();
        self.shrunk.extend(level.pixel.map(|pixel| Level { positions, pixel }));
        self.tokens.list.extend(level.list);
    }

    /// Tells the width and the height of the picture. A shape that its border cuts then counts by what
    /// is in view.
    pub fn set_size(&mut self, size: [usize; 2]) {
        self.size = Some(size.map(|side| side as f64));
    }

    /// The tokens of all levels, one level after another, with the pixel of the first.
    pub fn tokens(&self) -> &Tokens<N> {
        &self.tokens
    }

    pub(super) fn levels(&self) -> Levels<'_, N> {
        Levels { tokens: &self.tokens, first: self.first, shrunk: &self.shrunk, size: self.size }
    }
}

impl<const N: usize> From<Tokens<N>> for Pyramid<N> {
    /// A pyramid of one level.
    fn from(tokens: Tokens<N>) -> Self {
        Self { first: tokens.list.len(), tokens, shrunk: Vec::new(), size: None }
    }
}

/// The edges of a picture at one size.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Level {
    pub(super) positions: Range<usize>,
    pub(super) pixel: f64,
}

/// A view of a [`Pyramid`], or of [`Tokens`] as one of a single level.
#[derive(Clone, Copy)]
pub(super) struct Levels<'a, const N: usize> {
    pub(super) tokens: &'a Tokens<N>,
    first: usize,
    shrunk: &'a [Level],
    pub(super) size: Option<[f64; 2]>,
}

impl<'a, const N: usize> Levels<'a, N> {
    pub(super) fn one(tokens: &'a Tokens<N>) -> Self {
        Self { tokens, first: tokens.list.len(), shrunk: &[], size: None }
    }

    pub(super) fn check(self) -> Result<(), ParamError> {
        self.edges().try_for_each(|level| check_range("pixel", level.pixel, 1e-100..=1e100))
    }

    /// Edges are judged by their directions. If most have none, they are only points.
    pub(super) fn are_edges(self) -> bool {
        if N != 2 || self.tokens.pixel.is_none() {
            return false;
        }
        let bare = self.tokens.list[..self.first].iter().filter(|token| token.is_bare()).count();
        bare == 0 || 2 * bare < self.tokens.voting(0..self.first).len()
    }

    /// The sizes of the picture, the largest first.
    pub(super) fn edges(self) -> impl Iterator<Item = Level> {
        let first = self.tokens.pixel.map(|pixel| Level { positions: 0..self.first, pixel });
        first.into_iter().chain(self.shrunk.iter().cloned())
    }

    /// The tokens of the first level that can vote, with unit normals.
    pub(super) fn points(self) -> Vec<Entry<N>> {
        let entry = |position| (self.tokens.voter(position), position);
        self.tokens.voting(0..self.first).into_iter().map(entry).collect()
    }
}

//! The sketches of a segment's plain pictures, and the figures that are made of them when first needed.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use vote_core::store::{Array, Keep, StoreError, StoreProblem};

use crate::figure::{Figure, Sketch, cached};

/// Each with the number of its picture.
type Figures = Arc<[(u32, Figure)]>;

#[derive(Debug, Clone)]
pub(super) struct Sketches {
    /// The numbers of the pictures that have one, ascending.
    pub(super) pictures: Array<u32>,
    pub(super) list: Array<Sketch>,
    /// As they are, and as mirror images.
    figures: [OnceLock<Figures>; 2],
}

impl Sketches {
    pub(super) fn new(pictures: Array<u32>, list: Array<Sketch>) -> Self {
        Self { pictures, list, figures: Default::default() }
    }

    /// Where that of `picture` is in the list, if it has one.
    pub(super) fn position(&self, picture: u32) -> Result<Option<usize>, StoreError> {
        Ok(self.pictures.all()?.binary_search(&picture).ok())
    }

    pub(super) fn of(&self, picture: u32) -> Result<Option<Cow<'_, Sketch>>, StoreError> {
        self.position(picture)?.map(|position| self.at(position)).transpose()
    }

    /// Whether sound or half erased. There are none if `picture` has no sketch.
    pub(super) fn bytes_of(&self, picture: u32) -> Result<&[u8], StoreError> {
        let sketch = self.position(picture)?.map(|position| self.list.at(position)).transpose()?;
        Ok(sketch.map_or(&[], bytemuck::bytes_of))
    }

    fn at(&self, position: usize) -> Result<Cow<'_, Sketch>, StoreError> {
        let sketch = self.list.read_one(position, Keep::Never)?;
        if sketch.is_sound() { Ok(sketch) } else { Err(self.list.damaged("a sketch is malformed")) }
    }

    /// Of the pictures that were live when they were first asked for.
    pub(super) fn figures(
        &self,
        is_mirrored: bool,
        is_live: impl Fn(u32) -> bool + Sync,
    ) -> Result<&[(u32, Figure)], StoreError> {
        let cell = &self.figures[usize::from(is_mirrored)];
        if let Some(figures) = cell.get() {
            return Ok(figures);
        }
        let prepare = |(position, &picture): (usize, &u32)| match self.at(position) {
            Ok(sketch) => Ok(Vec::from_iter(
                Figure::all_of(&sketch, is_mirrored).into_iter().map(|figure| (picture, figure)),
            )),
            // A writer has removed it since this index was opened.
            Err(StoreError { problem: StoreProblem::Erased, .. }) => Ok(Vec::new()),
            Err(error) => Err(error),
        };
        let live =
            self.pictures.all()?.par_iter().enumerate().filter(|&(_, &picture)| is_live(picture));
        let figures: Vec<_> = live.map(prepare).collect::<Result<_, _>>()?;
        Ok(&cached(cell, || figures.into_iter().flatten().collect())[..])
    }
}

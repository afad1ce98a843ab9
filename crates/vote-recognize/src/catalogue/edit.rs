//! Adding, replacing and removing objects.

use std::collections::BTreeSet;

use vote_core::Progress;

use super::backgrounds::learn_backgrounds;
use crate::error::Error;
use crate::index::{Batch, Index, PictureId};

impl Index {
    /// Adds pictures of new objects. Those that share an id are several pictures of one object.
    pub fn add(&mut self, pictures: impl Into<Batch>) -> Result<(), Error> {
        self.add_with(pictures, Progress::default())
    }

    /// [`add`](Self::add), watched by `progress`.
    pub fn add_with(
        &mut self,
        pictures: impl Into<Batch>,
        progress: Progress,
    ) -> Result<(), Error> {
        let pictures: Batch = pictures.into();
        for id in pictures.ids() {
            if self.contains(id)? {
                return Err(Error::IdTaken { id: id.to_owned() });
            }
        }
        self.change(&BTreeSet::new(), pictures, progress)
    }

    /// Adds pictures, in place of all those that already have their ids.
    pub fn replace(&mut self, pictures: impl Into<Batch>) -> Result<(), Error> {
        self.replace_with(pictures, Progress::default())
    }

    /// [`replace`](Self::replace), watched by `progress`.
    pub fn replace_with(
        &mut self,
        pictures: impl Into<Batch>,
        progress: Progress,
    ) -> Result<(), Error> {
        let pictures: Batch = pictures.into();
        let old = self.locate(&pictures)?;
        self.change(&old, pictures, progress)
    }

    /// Removes every picture of the objects `ids`, or nothing if one of them is absent.
    pub fn remove(&mut self, ids: &[impl AsRef<str>]) -> Result<(), Error> {
        self.remove_with(ids, Progress::default())
    }

    /// [`remove`](Self::remove), watched by `progress`.
    pub fn remove_with(
        &mut self,
        ids: &[impl AsRef<str>],
        progress: Progress,
    ) -> Result<(), Error> {
        let mut old = BTreeSet::new();
        for id in ids.iter().map(AsRef::as_ref) {
            match self.pictures_of(id)? {
                own if own.is_empty() => return Err(Error::IdAbsent { id: id.to_owned() }),
                own => old.extend(own),
            }
        }
        self.change(&old, Batch::default(), progress)
    }

    /// Removes the pictures at `positions` among the [`entries`](Self::entries) and adds `pictures`,
    /// as one change. One whose id is taken becomes another view of that object.
    pub fn revise(
        &mut self,
        positions: &[usize],
        pictures: impl Into<Batch>,
        progress: Progress,
    ) -> Result<(), Error> {
        let mut pictures: Batch = pictures.into();
        let mut old = BTreeSet::from_iter(self.at_positions(positions)?);
        // An object's views go in together, so that they show each other what is background.
        for view in self.locate(&pictures)? {
            if old.insert(view) {
                pictures.push(self.label(view)?, self.reference(view)?);
            }
        }
        self.change(&old, pictures, progress)
    }

    /// The pictures that have the id of one of the `new`.
    fn locate(&self, new: &Batch) -> Result<BTreeSet<PictureId>, Error> {
        let mut pictures = BTreeSet::new();
        for id in BTreeSet::from_iter(new.ids()) {
            pictures.extend(self.pictures_of(id)?);
        }
        Ok(pictures)
    }

    fn change(
        &mut self,
        old: &BTreeSet<PictureId>,
        new: Batch,
        progress: Progress,
    ) -> Result<(), Error> {
        if old.is_empty() && new.is_empty() {
            return Ok(());
        }
        let ids: Vec<String> = new.ids().map(String::from).collect();
        let mut segment = self.segment_for(old, new, progress)?;
        learn_backgrounds(&mut segment, &ids, &self.memory, progress)?;
        self.exchange(old, segment, progress)
    }
}

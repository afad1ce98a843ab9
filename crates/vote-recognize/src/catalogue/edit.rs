//! Adding, replacing and removing objects.

use std::collections::HashSet;

use vote_core::{Progress, check_range};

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
        let ids = pictures.ids().collect();
        match self.locate(&ids)?.0.into_iter().next() {
            Some(id) => Err(Error::IdTaken { id }),
            None => self.change(&[], pictures, progress),
        }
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
        let (_, old) = self.locate(&pictures.ids().collect())?;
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
        let (present, old) = self.locate(&ids.iter().map(AsRef::as_ref).collect())?;
        let present: HashSet<&str> = present.iter().map(String::as_str).collect();
        match ids.iter().map(AsRef::as_ref).find(|id| !present.contains(id)) {
            Some(id) => Err(Error::IdAbsent { id: id.to_owned() }),
            None => self.change(&old, Batch::default(), progress),
        }
    }

    /// Removes the pictures at `positions` among the [`entries`](Self::entries) and adds `pictures`,
    /// as one change. One whose id is taken becomes another view of that object.
    pub fn revise(
        &mut self,
        positions: &[usize],
        pictures: impl Into<Batch>,
        progress: Progress,
    ) -> Result<(), Error> {
        let (mut pictures, entries): (Batch, _) = (pictures.into(), self.entries()?);
        let dropped: HashSet<usize> = positions.iter().copied().collect();
        check_range(
            "a picture's position",
            dropped.iter().max().map_or(0, |last| last.saturating_add(1)),
            0..=entries.len(),
        )?;
        // An object's views go in together, so that they show each other what is background.
        let ids: HashSet<&str> = pictures.ids().collect();
        let has_new_view = |position: &usize| {
            !dropped.contains(position) && ids.contains(entries[*position].label.id.as_str())
        };
        let moved: Vec<usize> = (0..entries.len()).filter(has_new_view).collect();
        for (&position, reference) in moved.iter().zip(self.references(&moved)?) {
            pictures.push(entries[position].label.clone(), reference);
        }
        let all: Vec<PictureId> = self.pictures().collect();
        let old: Vec<PictureId> = dropped.iter().chain(&moved).map(|&at| all[at]).collect();
        self.change(&old, pictures, progress)
    }

    /// The pictures that have one of `ids`: the id of each, and where each is.
    fn locate(&self, ids: &HashSet<&str>) -> Result<(Vec<String>, Vec<PictureId>), Error> {
        let (mut present, mut pictures) = (Vec::new(), Vec::new());
        for picture in self.pictures() {
            let id = self.label(picture)?.id;
            if ids.contains(id.as_str()) {
                present.push(id);
                pictures.push(picture);
            }
        }
        Ok((present, pictures))
    }

    fn change(&mut self, old: &[PictureId], new: Batch, progress: Progress) -> Result<(), Error> {
        if old.is_empty() && new.is_empty() {
            return Ok(());
        }
        let ids: Vec<String> = new.ids().map(String::from).collect();
        let mut segment = self.segment_for(old, new, progress)?;
        learn_backgrounds(&mut segment, &ids, progress)?;
        self.exchange(old, segment, progress)
    }
}

//! The drawings and crops that are written beside the answers.

use std::path::{Path, PathBuf};

use anyhow::Result;
use vote_jobs::picture::Picture;

use super::answer::Answer;
use super::drawing;
use crate::canvas::Canvas;
use crate::outputs::{Folder, frame_stem};

pub(super) struct Pictures {
    drawings: Option<Folder>,
    crops: Option<Folder>,
}

impl Pictures {
    pub(super) fn new(
        drawings: Option<&Path>,
        crops: Option<&Path>,
        read: &[PathBuf],
    ) -> Result<Self> {
        let folder = |path: Option<&Path>| path.map(|path| Folder::new(path, read)).transpose();
        Ok(Self { drawings: folder(drawings)?, crops: folder(crops)? })
    }

    /// Writes those that were asked for, and says where the drawing is.
    pub(super) fn write(
        &self,
        photo: &Picture,
        answer: &Answer,
        stem: &str,
    ) -> Result<Option<PathBuf>> {
        let stem = answer.frame.map_or_else(|| stem.to_owned(), |frame| frame_stem(stem, frame));
        if let Some(crops) = &self.crops {
            for (number, found) in (1..).zip(&answer.detections) {
                let name = format!("{stem}.{number}.{}.jpg", fit_for_a_file_name(&found.label.id));
                Canvas::over(&found.crop(photo))?.save(&crops.file(&name)?)?;
            }
        }
        let Some(drawings) = &self.drawings else { return Ok(None) };
        let path = drawings.file(&format!("{stem}.found.jpg"))?;
        drawing::draw(photo, answer)?.save(&path)?;
        Ok(Some(path))
    }
}

/// An id is any text, and must not lead out of the folder.
fn fit_for_a_file_name(id: &str) -> String {
    id.chars().take(40).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
}

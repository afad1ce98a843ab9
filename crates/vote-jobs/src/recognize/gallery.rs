//! From folders of pictures to labelled references.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vote_core::check_range;

use super::recipe::{Recipe, Recognizer};
use super::{Batch, Index, IndexError, IndexParams, Label, MAX_PICTURES, meta};
use crate::batch::{self, Failure};
use crate::picture::{self, GalleryFile, pictures_in};
use crate::table::Table;
use crate::{Error, Notice, Watch};

/// Picture files, each with its label.
#[derive(Debug, Clone)]
pub struct Gallery(Vec<(PathBuf, Label)>);

/// Why pictures could not be given their labels.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GalleryError {
    /// Two files get one id, and no table says that they show one object.
    #[error(
        "{} and {} would both get the id \"{id}\"; rename one, or give them ids in a table",
        paths[0].display(),
        paths[1].display()
    )]
    SharedId {
        /// The files.
        paths: [PathBuf; 2],
        /// The id.
        id: String,
    },
    /// A row of the table could be about either of two files.
    #[error("\"{file}\" could be {} or {}; write more of its path", paths[0].display(), paths[1].display())]
    AmbiguousFile {
        /// What the row says.
        file: String,
        /// The files.
        paths: [PathBuf; 2],
    },
    /// Two rows of the table are about one file.
    #[error("\"{file}\" has two rows; keep one")]
    RepeatedFile {
        /// What the second says.
        file: String,
    },
    /// No row of the table is about any of the pictures.
    #[error("its `file` column names none of the pictures, such as \"{example}\"")]
    NoFileNamed {
        /// What a row could say.
        example: String,
    },
    /// Every picture was passed over.
    #[error("no picture could be indexed")]
    NothingIndexed,
}

impl Gallery {
    /// The pictures in `roots`, which are folders or files. Each is labelled by its name, unless the
    /// table `meta` has a row for it: its `file` column names the picture, an `id` column gives the
    /// id, and the other columns are metadata.
    pub fn list(
        roots: &[impl AsRef<Path>],
        meta: Option<&Table>,
        watch: Watch,
    ) -> Result<Self, Error> {
        let mut files = Vec::new();
        for root in roots {
            files.extend(pictures_in(root.as_ref(), watch)?);
        }
        check_range("the number of pictures", files.len(), 1..=MAX_PICTURES)?;
        let mut rows = match meta {
            Some(table) => meta::rows_for(table, &files, watch)?,
            None => HashMap::new(),
        };

        let mut holders: HashMap<String, (PathBuf, bool)> = HashMap::new();
        let mut pictures = Vec::new();
        for (position, GalleryFile { path, id, .. }) in files.into_iter().enumerate() {
            let row = rows.remove(&position).unwrap_or_default();
            let on_purpose = row.id.is_some();
            let id = row.id.unwrap_or(id);
            match holders.insert(id.clone(), (path.clone(), on_purpose)) {
                Some((other, _)) if other == path => continue,
                Some((other, also_on_purpose)) if !(on_purpose && also_on_purpose) => {
                    return Err(GalleryError::SharedId { paths: [other, path], id }.into());
                }
                _ => pictures.push((path, Label { id, meta: row.meta, source: None })),
            }
        }
        Ok(Self(pictures))
    }

    /// The file of each picture.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|(path, _)| path)
    }

    /// The id of each picture.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, label)| label.id.as_str())
    }

    /// A new index of the pictures.
    pub fn index(&self, seed: u64, watch: Watch) -> Result<Index, Error> {
        let mut params = IndexParams::default();
        params.tree.seed = seed;
        let mut index = Index::new(params)?;
        let references = self.describe(&index, watch)?;
        index.add_with(references, watch.progress)?;
        Ok(index)
    }

    /// The pictures, arranged by one of the chapter's recipes.
    pub fn by_recipe(&self, recipe: Recipe, seed: u64, watch: Watch) -> Result<Recognizer, Error> {
        let mut described = Vec::new();
        batch::run(
            "describing",
            &self.0,
            watch,
            |(path, _), _| Ok(recipe.describe(&picture::read(path).map_err(Failure::input)?.gray)),
            |(_, label), tokens| {
                described.push((label.clone(), tokens?));
                Ok::<_, Error>(())
            },
        )?;
        Ok(Recognizer::build_with(recipe, described, seed, watch.progress)?)
    }

    /// The pictures, ready for `index`. Only one on each thread is in memory at a time.
    pub fn describe(&self, index: &Index, watch: Watch) -> Result<Batch, Error> {
        let mut references = Batch::default();
        batch::run(
            "describing",
            &self.0,
            watch,
            |(path, _), _| Ok(index.describe(&picture::read(path).map_err(Failure::input)?)),
            |(path, label), described| match described {
                Ok(reference) => {
                    references.push(label.clone(), reference);
                    Ok(())
                }
                Err(why @ (IndexError::TooPlain { .. } | IndexError::Unrecognisable)) => {
                    watch.tell(Notice::LeftOut { path: path.clone(), why: why.into() })
                }
                Err(error) => Err(error.into()),
            },
        )?;
        if references.is_empty() {
            return Err(GalleryError::NothingIndexed.into());
        }
        Ok(references)
    }
}

impl FromIterator<(PathBuf, Label)> for Gallery {
    fn from_iter<I: IntoIterator<Item = (PathBuf, Label)>>(pictures: I) -> Self {
        Self(pictures.into_iter().collect())
    }
}

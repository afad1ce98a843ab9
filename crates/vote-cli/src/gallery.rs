//! From folders of pictures to labelled references.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use vote_core::check_range;
use vote_io::picture::{self, GalleryFile};
use vote_io::table::Table;
use vote_recognize::recipe::{Recipe, Recognizer};
use vote_recognize::{Batch, Error, Index, IndexParams, Label, MAX_PICTURES};

use crate::batch::{self, Failure};
use crate::console::Console;
use crate::meta;

/// Picture files, each with its label.
pub(crate) struct Gallery(Vec<(PathBuf, Label)>);

impl Gallery {
    /// The pictures in `roots`, labelled by their names and by the table `meta`.
    pub(crate) fn list(console: &Console, roots: &[PathBuf], meta: Option<&Table>) -> Result<Self> {
        let mut files = Vec::new();
        for root in roots {
            files.extend(pictures_in(console, root)?);
        }
        check_range("the number of pictures", files.len(), 1..=MAX_PICTURES)?;
        let mut rows = match meta {
            Some(table) => meta::rows_for(console, table, &files)?,
            None => HashMap::new(),
        };

        let mut holders: HashMap<String, (PathBuf, bool)> = HashMap::new();
        let mut pictures = Vec::new();
        for (position, GalleryFile { path, id, .. }) in files.into_iter().enumerate() {
            let row = rows.remove(&position).unwrap_or_default();
            let (on_purpose, id) = (row.id.is_some(), row.id.unwrap_or(id));
            match holders.insert(id.clone(), (path.clone(), on_purpose)) {
                Some((other, _)) if other == path => continue,
                Some((other, also_on_purpose)) if !(on_purpose && also_on_purpose) => bail!(
                    "{} and {} would both get the id \"{id}\"; rename one, or give them ids with --meta",
                    other.display(),
                    path.display()
                ),
                _ => pictures.push((path, Label { id, meta: row.meta })),
            }
        }
        Ok(Self(pictures))
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|(path, _)| path)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, label)| label.id.as_str())
    }

    /// A new index of the pictures.
    pub(crate) fn index(&self, console: &Console, seed: u64) -> Result<Index> {
        let mut params = IndexParams::default();
        params.tree.seed = seed;
        let mut index = Index::new(params)?;
        let references = self.describe(console, &index)?;
        let _spinner = console.spinner("building the tree");
        index.add(references)?;
        Ok(index)
    }

    /// The pictures, arranged by one of the chapter's recipes.
    pub(crate) fn by_recipe(
        &self,
        console: &Console,
        recipe: Recipe,
        seed: u64,
    ) -> Result<Recognizer> {
        let mut described = Vec::new();
        let describe = |(path, _): &(PathBuf, Label)| {
            Ok(recipe.describe(&picture::read(path).map_err(Failure::input)?.gray)?)
        };
        batch::run(console, "describing", &self.0, describe, |(_, label), tokens| {
            described.push((label.clone(), tokens));
            Ok(())
        })?;
        let _spinner = console.spinner("building the trees");
        Ok(Recognizer::build(recipe, described, seed)?)
    }

    /// The pictures, ready for `index`. Those that cannot be are named and left out.
    pub(crate) fn describe(&self, console: &Console, index: &Index) -> Result<Batch> {
        let mut references = Batch::default();
        let describe = |(path, _): &(PathBuf, Label)| {
            Ok(index.describe(&picture::read(path).map_err(Failure::input)?))
        };
        batch::run(console, "describing", &self.0, describe, |(path, label), described| {
            match described {
                Ok(reference) => references.push(label.clone(), reference),
                Err(why @ Error::TooPlain { .. }) => {
                    console.warn(format_args!("{}: left out: {why}", path.display()))
                }
                Err(error) => return Err(error.into()),
            }
            Ok(())
        })?;
        if references.is_empty() {
            bail!("no picture could be indexed");
        }
        Ok(references)
    }
}

/// `inputs`, with each folder replaced by the pictures in it.
pub(crate) fn expand_folders(console: &Console, inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for input in inputs {
        match input.is_dir() {
            true => paths.extend(pictures_in(console, input)?.into_iter().map(|file| file.path)),
            false => paths.push(input.clone()),
        }
    }
    Ok(paths)
}

fn pictures_in(console: &Console, root: &Path) -> Result<Vec<GalleryFile>> {
    let mut files = Vec::new();
    for found in picture::list(root) {
        match found {
            Ok(file) => files.push(file),
            Err(error) if error.path == root => return Err(error.into()),
            Err(error) => console.skip(error),
        }
    }
    if files.is_empty() {
        bail!("{}: there are no pictures in this folder", root.display());
    }
    Ok(files)
}

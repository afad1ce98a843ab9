//! A labelled set on disk: `gallery/`, `photos/` and `truth.csv`.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vote_io::picture::GalleryFile;
use vote_io::table::{Table, TableOptions};

use crate::labelled::{LabelledSet, Place, on_disk, showing, shown_at};
use crate::{photos, rendered};

/// The sets that `roots` are, or hold.
pub(super) fn sets_in(roots: &[PathBuf], most: usize) -> Result<Vec<LabelledSet>> {
    let is_set = |folder: &Path| folder.join("gallery").is_dir();
    let mut sets: Vec<LabelledSet> = Vec::new();
    for root in roots {
        let mut folders = vec![root.clone()];
        if !is_set(root) {
            let entries = fs::read_dir(root).with_context(|| root.display().to_string())?;
            folders = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
            folders.retain(|folder| is_set(folder));
            folders.sort();
        }
        ensure!(
            !folders.is_empty(),
            "{}: neither it nor a folder in it has a gallery/",
            root.display()
        );
        for folder in folders {
            let set = read(&folder, most)?;
            let is_taken = set.name.starts_with(rendered::PREFIX)
                || sets.iter().any(|other| other.name == set.name);
            ensure!(!is_taken, "{}: another set has this name; rename it", folder.display());
            sets.push(set);
        }
    }
    Ok(sets)
}

/// The set in `root`, with at most `most` of its photos, evenly spread. With no `truth.csv`, its
/// gallery is taken for scans of one series, and a photo of each is rendered.
fn read(root: &Path, most: usize) -> Result<LabelledSet> {
    let name =
        std::path::absolute(root)?.file_name().context("a set needs a name")?.display().to_string();
    let files = photos::list(&root.join("gallery"))?;
    let is_series = !root.join("truth.csv").exists();
    let placed = if is_series { None } else { read_places(root)?.map(Vec::from_iter) };
    let photos: Vec<_> = if let Some(placed) = &placed {
        placed.iter().map(|(path, places)| (shown_at(places), on_disk(path))).collect()
    } else if is_series {
        let photo = |(file, number): (&GalleryFile, _)| {
            (showing([&file.id]), rendered::photographed(on_disk(&file.path), number))
        };
        files.iter().zip(0..).map(photo).collect()
    } else {
        photos::read_truth(root)?
            .into_iter()
            .map(|photo| (photo.shown, on_disk(&photo.path)))
            .collect()
    };

    // A folder that the truth names holds the views of one object.
    let ids: HashSet<&String> = photos.iter().flat_map(|(shown, _)| &shown.ids).collect();
    let reference = |file: &GalleryFile| {
        let folder = file.id.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        (
            folder.filter(|folder| ids.contains(folder)).unwrap_or(file.id.clone()),
            on_disk(&file.path),
        )
    };
    let references = files.iter().map(reference).collect();
    let count = photos.len().min(most);
    let kept = (0..count).map(|kept| kept * photos.len() / count);
    let places =
        placed.iter().flat_map(|placed| kept.clone().map(|at| placed[at].1.clone())).collect();
    let photos = kept.map(|at| photos[at].clone()).collect();
    Ok(LabelledSet { name, references, photos, is_series, places })
}

/// Each picture in `photos/` and its objects, if the truth has the columns `x`, `y`, `size` and `whole`.
fn read_places(root: &Path) -> Result<Option<BTreeMap<PathBuf, Vec<Place>>>> {
    let options = TableOptions { header: Some(true), ..TableOptions::default() };
    let table = Table::read(root.join("truth.csv"), &options)?;
    let columns = ["photo", "id", "x", "y", "size", "whole"].map(|name| table.column(name));
    let [Ok(photo), Ok(id), Ok(x), Ok(y), Ok(size), Ok(whole)] = columns else { return Ok(None) };
    let listed = photos::list(&root.join("photos"))?.into_iter();
    let mut placed: BTreeMap<PathBuf, Vec<Place>> =
        listed.map(|file| (file.path, Vec::new())).collect();
    for row in (0..table.rows()).filter(|&row| !table.cell(row, id).is_empty()) {
        let at = || format!("{}, row {}", root.join("truth.csv").display(), row + 1);
        let number = |column: usize| table.cell(row, column).parse::<f64>().with_context(at);
        let places = placed.get_mut(&root.join("photos").join(&*table.cell(row, photo)));
        places.with_context(|| format!("{}: there is no such photo", at()))?.push(Place {
            id: table.cell(row, id).into_owned(),
            center: [number(x)?, number(y)?],
            size: number(size)?,
            is_whole: number(whole)? != 0.0,
        });
    }
    Ok(Some(placed))
}

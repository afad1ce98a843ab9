//! A labelled set on disk: `gallery/`, `photos/` and `truth.csv`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vote_io::picture::GalleryFile;

use crate::labelled::{LabelledSet, on_disk, showing};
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
    let photos: Vec<_> = if is_series {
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
    let photos = (0..count).map(|kept| photos[kept * photos.len() / count].clone()).collect();
    Ok(LabelledSet { name, references, photos, is_series })
}

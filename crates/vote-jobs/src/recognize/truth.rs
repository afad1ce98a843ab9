//! The table that says what each of some photos shows.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Shown;
use crate::Error;
use crate::table::Table;

/// A photo, and what it is known to show.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelledPhoto {
    /// Its file, which may be absent.
    pub path: PathBuf,
    /// What it shows.
    pub shown: Shown,
    /// The line of the table that first names it.
    pub line: usize,
}

/// The photos of a table with the columns `photo`, `id` and maybe `also_visible`, in its order.
///
/// It has a row for each object in each photo, and no id for a photo of nothing known. The ids in
/// `also_visible` are separated by spaces. A path is absolute, or relative to the table or to `photos/`
/// beside it; for a table from a pipe, to the current folder.
pub fn read_truth(table: &Table) -> Result<Vec<LabelledPhoto>, Error> {
    let (photo_column, id_column) = (table.column("photo")?, table.column("id")?);
    // It is optional, so a heading such as "Also visible" would otherwise be passed over unnoticed.
    let is_others =
        |name: &str| name.replace([' ', '-', '_'], "").eq_ignore_ascii_case("alsovisible");
    let others_column = table.names().position(is_others);
    let folder = folder_of(table.path());
    let (mut photos, mut positions) = (Vec::new(), HashMap::new());
    for row in 0..table.rows() {
        let name = table.cell(row, photo_column);
        // As a path, a dash would be standard input.
        if name.is_empty() || name == "-" {
            let why = "is no photo; name one in every row, even if the row above has the same";
            return Err(table.bad_cell(row, photo_column, why).into());
        }
        let path = locate(&name, folder);
        let same_however_spelled = path.canonicalize().unwrap_or_else(|_| path.clone());
        let position = *positions.entry(same_however_spelled).or_insert_with(|| {
            photos.push(LabelledPhoto { path, shown: Shown::default(), line: table.line(row) });
            photos.len() - 1
        });
        let (shown, id) = (&mut photos[position].shown, table.cell(row, id_column));
        if !id.is_empty() {
            shown.ids.push(id.into_owned());
        }
        let others = others_column.map(|column| table.cell(row, column)).unwrap_or_default();
        shown.also_visible.extend(others.split_whitespace().map(String::from));
    }
    Ok(photos)
}

fn folder_of(table: &Path) -> &Path {
    let is_piped = !table.is_file() || table == "/dev/stdin" || table.starts_with("/dev/fd");
    table.parent().filter(|_| !is_piped).unwrap_or(Path::new(""))
}

/// The file that `name` means or, if there is none, where it should have been.
fn locate(name: &str, folder: &Path) -> PathBuf {
    let (photos, portable) = (folder.join("photos"), name.replace('\\', "/"));
    let places = [name, &portable].map(|name| [folder.join(name), photos.join(name)]);
    let expected = || if photos.is_dir() { photos.join(name) } else { folder.join(name) };
    places.into_iter().flatten().find(|path| path.is_file()).unwrap_or_else(expected)
}

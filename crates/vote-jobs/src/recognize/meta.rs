//! The table of ids and metadata for a gallery's files.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::GalleryError;
use crate::picture::GalleryFile;
use crate::table::Table;
use crate::{Error, Notice, Watch};

#[derive(Default)]
pub(super) struct Row {
    pub(super) id: Option<String>,
    pub(super) meta: BTreeMap<String, String>,
}

/// The table's row for each of `files` that has one, by the file's position.
pub(super) fn rows_for(
    table: &Table,
    files: &[GalleryFile],
    watch: Watch,
) -> Result<HashMap<usize, Row>, Error> {
    let refuse = |error: GalleryError| Err(Error::from(error).at(table.path()));
    let (file_column, id_column) = (table.column("file")?, table.column("id").ok());

    let names = Names::of(files);
    let mut rows = HashMap::new();
    let mut strangers = Vec::new();
    for row in 0..table.rows() {
        let cells: Vec<String> =
            (0..table.width()).map(|column| table.cell(row, column).into()).collect();
        let file = &cells[file_column];
        let position = match names.matching(file, table.path()) {
            [] => {
                strangers.push(file.clone());
                continue;
            }
            &[position] => position,
            &[a, b, ..] => {
                let paths = [a, b].map(|position| files[position].path.clone());
                return refuse(GalleryError::AmbiguousFile { file: file.clone(), paths });
            }
        };
        let mut row = Row::default();
        for (i, cell) in
            cells.iter().enumerate().filter(|&(i, cell)| i != file_column && !cell.is_empty())
        {
            match Some(i) == id_column {
                true => row.id = Some(cell.clone()),
                false => drop(row.meta.insert(table.name(i).to_owned(), cell.clone())),
            }
        }
        if rows.insert(position, row).is_some() {
            return refuse(GalleryError::RepeatedFile { file: file.clone() });
        }
    }

    if rows.is_empty() {
        return refuse(GalleryError::NoFileNamed { example: files[0].name.clone() });
    }
    if let Some(first) = strangers.first().cloned() {
        watch.tell(Notice::UnusedRows {
            table: table.path().into(),
            rows: strangers.len(),
            first,
        })?;
    }
    share_within_objects(&mut rows, files.len());
    Ok(rows)
}

/// People write an object's title once, not beside each of its pictures.
fn share_within_objects(rows: &mut HashMap<usize, Row>, files: usize) {
    let mut shared: HashMap<String, BTreeMap<String, String>> = HashMap::new();
    for row in (0..files).rev().filter_map(|position| rows.get(&position)) {
        if let Some(id) = &row.id {
            shared.entry(id.clone()).or_default().extend(row.meta.clone());
        }
    }
    for row in rows.values_mut() {
        for (key, value) in row.id.iter().flat_map(|id| &shared[id]) {
            row.meta.entry(key.clone()).or_insert_with(|| value.clone());
        }
    }
}

/// The positions of files under each way of naming them, from the most exact to the least.
struct Names([HashMap<String, Vec<usize>>; 4]);

impl Names {
    fn of(files: &[GalleryFile]) -> Self {
        let mut ways: [HashMap<_, Vec<_>>; 4] = Default::default();
        for (position, file) in files.iter().enumerate() {
            let bare = file.name.rsplit('/').next().unwrap_or_default().to_owned();
            for (way, name) in ways.iter_mut().zip([
                file.name.clone(),
                file.id.clone(),
                resolved(&file.path),
                bare,
            ]) {
                way.entry(name).or_default().push(position);
            }
        }
        Self(ways)
    }

    fn matching(&self, cell: &str, table: &Path) -> &[usize] {
        let [by_name, by_id, by_path, by_bare_name] = &self.0;
        let name = cell.replace('\\', "/");
        let found = by_path.get(&resolved(&table.with_file_name("").join(&name)));
        let found = found.or(by_name.get(&name)).or(by_id.get(&name));
        let found =
            found.or_else(|| by_path.get(&resolved(name.as_ref()))).or(by_bare_name.get(&name));
        found.map_or(&[], Vec::as_slice)
    }
}

fn resolved(path: &Path) -> String {
    path.canonicalize().as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

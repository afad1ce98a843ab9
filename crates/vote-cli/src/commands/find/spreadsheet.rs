//! Answers as CSV.

use std::io;
use std::path::Path;

use anyhow::Result;
use vote_jobs::recognize::{Detection, Known};

use super::answer::Answer;
use crate::console::Console;

const COLUMNS: [&str; 11] =
    ["image", "frame", "id", "score", "inliers", "x", "y", "scale", "angle", "reference", "twins"];

pub(super) struct Spreadsheet {
    meta_keys: Vec<String>,
}

impl Spreadsheet {
    /// Prints the header: the fixed columns, and one for each key of the metadata.
    pub(super) fn begin(known: &Known, console: &Console) -> Result<Self> {
        let keys = known.meta_keys()?;
        let mut header = COLUMNS.map(String::from).to_vec();
        for key in &keys {
            let mut name = key.clone();
            let is_another_key = |name: &String| name != key && keys.contains(name);
            while header.contains(&name) || is_another_key(&name) {
                name.insert_str(0, "meta_");
            }
            header.push(name);
        }
        console.csv(header)?;
        Ok(Self { meta_keys: keys.into_iter().collect() })
    }

    pub(super) fn print(&self, console: &Console, path: &Path, answer: &Answer) -> io::Result<()> {
        let print = |cells: Vec<String>| {
            let mut row = vec![
                path.display().to_string(),
                answer.frame.map(|frame| frame.to_string()).unwrap_or_default(),
            ];
            row.extend(cells);
            row.resize(COLUMNS.len() + self.meta_keys.len(), String::new());
            console.csv(row)
        };
        if answer.detections.is_empty() {
            return print(Vec::new());
        }
        answer.detections.iter().try_for_each(|found| print(self.cells(found)))
    }

    fn cells(&self, found: &Detection) -> Vec<String> {
        let numbers = [
            found.score,
            found.inliers as f64,
            found.center[0],
            found.center[1],
            found.scale,
            found.angle,
        ];
        let reference = found.label.source.as_ref().map(|source| source.name.clone());
        let meta =
            self.meta_keys.iter().map(|key| found.label.meta.get(key).cloned().unwrap_or_default());
        let cells =
            [found.label.id.clone()].into_iter().chain(numbers.map(|number| number.to_string()));
        cells.chain([reference.unwrap_or_default(), found.twins.join(" | ")]).chain(meta).collect()
    }
}

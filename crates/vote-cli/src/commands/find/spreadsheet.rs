//! Answers as CSV.

use std::io;
use std::path::Path;

use anyhow::Result;
use vote_jobs::recognize::{Detection, Known};

use super::answer::Answer;
use crate::console::Console;

const COLUMNS: [&str; 12] = [
    "image",
    "frame",
    "id",
    "score",
    "inliers",
    "x",
    "y",
    "scale",
    "angle",
    "reference",
    "twins",
    "alignment_error",
];
/// The rank of a row that is a candidate. It is empty for a detection.
const CANDIDATE: &str = "candidate";

pub(super) struct Spreadsheet {
    meta_keys: Vec<String>,
    has_candidates: bool,
}

impl Spreadsheet {
    /// Prints the header: the fixed columns, and one for each key of the metadata.
    pub(super) fn begin(known: &Known, has_candidates: bool, console: &Console) -> Result<Self> {
        let keys = known.meta_keys()?;
        let mut header = COLUMNS.map(String::from).to_vec();
        header.extend(has_candidates.then(|| CANDIDATE.to_owned()));
        for key in &keys {
            let mut name = key.clone();
            let is_another_key = |name: &String| name != key && keys.contains(name);
            while header.contains(&name) || is_another_key(&name) {
                name.insert_str(0, "meta_");
            }
            header.push(name);
        }
        console.csv(header)?;
        Ok(Self { meta_keys: keys.into_iter().collect(), has_candidates })
    }

    pub(super) fn print(&self, console: &Console, path: &Path, answer: &Answer) -> io::Result<()> {
        let print = |cells: Vec<String>, rank: Option<usize>| {
            let mut row = vec![
                path.display().to_string(),
                answer.frame.map(|frame| frame.to_string()).unwrap_or_default(),
            ];
            row.extend(cells);
            row.resize(COLUMNS.len() + self.meta_keys.len(), String::new());
            if self.has_candidates {
                row.insert(COLUMNS.len(), rank.map(|rank| rank.to_string()).unwrap_or_default());
            }
            console.csv(row)
        };
        if answer.detections.is_empty() {
            print(Vec::new(), None)?;
        }
        answer.detections.iter().try_for_each(|found| print(self.cells(found), None))?;
        let mut candidates = answer.candidates.iter().flatten().zip(1..);
        candidates.try_for_each(|(found, rank)| print(self.cells(found), Some(rank)))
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
        let rest = [
            reference.unwrap_or_default(),
            found.twins.join(" | "),
            found.alignment_error.to_string(),
        ];
        cells.chain(rest).chain(meta).collect()
    }
}

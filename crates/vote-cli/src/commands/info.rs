use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use vote_core::store::Reader;
use vote_recognize::Index;

use crate::console::Console;

/// Describe a saved index
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vote info covers.vote")]
pub(crate) struct Args {
    file: PathBuf,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<()> {
    let file = Reader::open(&args.file)?;
    let index = Index::open(&args.file)?;
    index.verify()?;
    let entries = index.entries()?;
    let facts = json!({
        "file": args.file.to_string_lossy(),
        "kind": file.kind().to_string(),
        "format": file.version(),
        "bytes": file.size(),
        "objects": entries.iter().map(|entry| &entry.label.id).collect::<HashSet<_>>().len(),
        "pictures": entries.len(),
        "features": entries.iter().map(|entry| entry.features).sum::<usize>(),
        "settings": index.params(),
    });
    if args.json {
        return Ok(console.json(&facts)?);
    }
    let mut rows = Vec::new();
    flatten("", &facts, &mut rows);
    Ok(console.table(rows)?)
}

/// A row for each value, under the names that lead to it.
fn flatten(name: &str, value: &Value, rows: &mut Vec<Vec<String>>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| {
                flatten(format!("{name}.{key}").trim_start_matches('.'), value, rows)
            });
        }
        Value::String(text) => rows.push(vec![name.to_owned(), text.clone()]),
        Value::Number(number) if number.is_f64() => {
            rows.push(vec![
                name.to_owned(),
                (number.as_f64().unwrap_or_default() as f32).to_string(),
            ]);
        }
        other => rows.push(vec![name.to_owned(), other.to_string()]),
    }
}

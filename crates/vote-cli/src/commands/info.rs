use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};
use vote_jobs::classify::{Model, Schema};
use vote_jobs::recognize::{self, Index};
use vote_jobs::saved::{Contents, Saved};

use crate::console::Console;
use crate::tables::saved_from;

/// Describe a saved index or model, and check that it is whole
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  vote info covers.vote\n  vote info tree.vote --rules")]
pub(crate) struct Args {
    file: PathBuf,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    /// Print a model of the method `tree` as rules
    #[arg(long, conflicts_with = "json")]
    rules: bool,
}

pub(super) fn run(args: &Args, console: &Console) -> Result<()> {
    if args.rules {
        return print_rules(&args.file, console);
    }
    let saved =
        console.spinning("checking", || saved_from(&args.file, Saved::open, Saved::from_bytes))?;
    let (kind, about_contents) = match &saved.contents {
        Contents::Index(index) => ("index", index_facts(index)?),
        Contents::Model(model) => ("model", model_facts(model)),
    };
    let about_file = json!({
        "file": args.file.to_string_lossy(), "kind": kind, "format": saved.format, "bytes": saved.bytes,
    });
    let facts = joined(about_file, about_contents);
    if args.json {
        return Ok(console.json(&facts)?);
    }
    let mut rows = Vec::new();
    flatten("", &facts, &mut rows);
    Ok(console.table(rows)?)
}

fn index_facts(index: &Index) -> Result<Value> {
    let objects = recognize::objects(index)?;
    Ok(json!({
        "objects": objects.len(),
        "pictures": index.len(),
        "features": objects.iter().map(|object| object.features).sum::<usize>(),
        "settings": index.params(),
    }))
}

fn model_facts(model: &Model) -> Value {
    let Schema { features, label, classes, .. } = model.schema();
    let columns: Vec<_> = features.iter().map(|feature| &feature.name).collect();
    let mut facts = joined(
        json!({"method": model.method().name(), "label": label, "regression": classes.is_empty(), "classes": classes, "columns": columns}),
        model.facts(),
    );
    if let Some(importances) = model.importances() {
        facts["importances"] =
            columns.into_iter().zip(importances).map(|(name, &share)| (name, share)).collect();
    }
    facts
}

fn print_rules(path: &Path, console: &Console) -> Result<()> {
    let Some(rules) = saved_from(path, Model::open, Model::from_bytes)?.rules() else {
        bail!(
            "{}: only a single tree can be read as rules; train one with --method tree",
            path.display()
        );
    };
    Ok(rules.into_iter().try_for_each(|rule| console.line(rule))?)
}

fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut first, second) {
        fields.extend(more);
    }
    first
}

/// A row for each value, under the names that lead to it.
fn flatten(name: &str, value: &Value, rows: &mut Vec<Vec<String>>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| {
                flatten(format!("{name}.{key}").trim_start_matches('.'), value, rows)
            });
        }
        Value::Array(items) => {
            let shown: Vec<String> = items
                .iter()
                .take(12)
                .map(|item| item.as_str().map_or(item.to_string(), str::to_owned))
                .collect();
            let more = if items.len() > 12 {
                format!(", ... ({} in all)", items.len())
            } else {
                String::new()
            };
            rows.push(vec![name.to_owned(), shown.join(", ") + &more]);
        }
        Value::String(text) => rows.push(vec![name.to_owned(), text.clone()]),
        Value::Number(number) if number.is_f64() => {
            rows.push(vec![
                name.to_owned(),
                (number.as_f64().unwrap_or_default() as f32).to_string(),
            ]);
        }
        Value::Null => rows.push(vec![name.to_owned(), "-".to_owned()]),
        other => rows.push(vec![name.to_owned(), other.to_string()]),
    }
}

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};
use vote_core::store::{Kind, Reader};
use vote_io::model::{Model, Schema};
use vote_recognize::Index;
use vote_trees::{Names, Tree};

use crate::console::Console;
use crate::methods::{Method, MethodName, with_method};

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
    let file = Reader::open(&args.file)?;
    let about_file = json!({
        "file": args.file.to_string_lossy(), "kind": file.kind().to_string(),
        "format": file.version(), "bytes": file.size(),
    });
    let facts = joined(
        about_file,
        match file.kind() {
            Kind::Index => index_facts(&args.file)?,
            Kind::Model => {
                with_method!(MethodName::saved_in(&args.file)?, C => model_facts(&Model::<C>::open(&args.file)?))
            }
        },
    );
    if args.json {
        return Ok(console.json(&facts)?);
    }
    let mut rows = Vec::new();
    flatten("", &facts, &mut rows);
    Ok(console.table(rows)?)
}

fn index_facts(path: &Path) -> Result<Value> {
    let index = Index::open(path)?;
    index.verify()?;
    let entries = index.entries()?;
    Ok(json!({
        "objects": entries.iter().map(|entry| &entry.label.id).collect::<HashSet<_>>().len(),
        "pictures": entries.len(),
        "features": entries.iter().map(|entry| entry.features).sum::<usize>(),
        "settings": index.params(),
    }))
}

fn model_facts<C: Method>(model: &Model<C>) -> Value {
    let Schema { features, label, classes, .. } = model.schema();
    let columns: Vec<_> = features.iter().map(|feature| &feature.name).collect();
    let mut facts = joined(
        json!({"method": C::NAME, "label": label, "classes": classes, "columns": columns}),
        model.classifier().facts(),
    );
    if let Some(importances) = model.classifier().importances() {
        facts["importances"] =
            columns.into_iter().zip(importances).map(|(name, &share)| (name, share)).collect();
    }
    facts
}

fn print_rules(path: &Path, console: &Console) -> Result<()> {
    if MethodName::saved_in(path)? != MethodName::Tree {
        bail!(
            "{}: only a single tree can be read as rules; train one with --method tree",
            path.display()
        );
    }
    let model = Model::<Tree>::open(path)?;
    let Schema { features, classes, .. } = model.schema();
    let names = Names {
        columns: features.iter().map(|feature| feature.name.as_str()).collect(),
        categories: features
            .iter()
            .map(|feature| feature.categories.iter().map(String::as_str).collect())
            .collect(),
        classes: classes.iter().map(String::as_str).collect(),
    };
    Ok(model.classifier().rules(&names).try_for_each(|rule| console.line(rule))?)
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
        other => rows.push(vec![name.to_owned(), other.to_string()]),
    }
}

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use vote_jobs::Watch;
use vote_jobs::recognize::{self, Change, Gallery, Index, Label, Object};
use vote_jobs::table::{Encoding, Table, TableOptions};

use crate::console::{Console, counted};
use crate::outputs::refuse_overwrite;
use crate::tables;

/// Make, change or list an index of known objects
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  vote index build covers/ -o covers.vote")]
pub(crate) enum Command {
    /// Index the pictures in folders, each cropped to its object
    #[command(after_help = "Example:\n  vote index build covers/ -o covers.vote --meta titles.csv")]
    Build {
        #[command(flatten)]
        pictures: Pictures,
        /// The index to write
        #[arg(short, long, value_name = "INDEX")]
        output: PathBuf,
    },
    /// Add pictures to an index
    #[command(after_help = "Example:\n  vote index add covers.vote new/scoop.jpg")]
    Add {
        index: PathBuf,
        #[command(flatten)]
        pictures: Pictures,
        /// Let them take the place of objects that have their ids
        #[arg(long)]
        replace: bool,
    },
    /// Remove objects from an index
    #[command(after_help = "Example:\n  vote index remove covers.vote books/003")]
    Remove {
        index: PathBuf,
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// List the objects in an index
    #[command(after_help = "Example:\n  vote index list covers.vote --json")]
    List {
        index: PathBuf,
        /// Print one JSON object for each object
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Pictures {
    /// Folders of pictures, or single pictures
    #[arg(required = true, value_name = "GALLERY")]
    paths: Vec<PathBuf>,
    /// A table with a `file` column. An `id` column names objects; the rest comes back as metadata
    #[arg(long, value_name = "TABLE")]
    meta: Option<PathBuf>,
    /// The encoding of that table, if it is not UTF-8 and has no byte-order mark
    #[arg(long, value_name = "NAME", value_parser = tables::encoding, requires = "meta")]
    encoding: Option<&'static Encoding>,
}

impl Pictures {
    fn list(&self, watch: Watch) -> Result<Gallery> {
        let options = TableOptions { encoding: self.encoding, header: Some(true), decimal: None };
        let meta = self.meta.as_ref().map(|path| Table::read(path, &options)).transpose()?;
        Ok(Gallery::list(&self.paths, meta.as_ref(), watch)?)
    }
}

impl Command {
    pub(super) fn run(self, console: &Console, watch: Watch, seed: u64) -> Result<()> {
        let report = |verb, Change { pictures, total, .. }, index: &Path| {
            console.note(format_args!(
                "{verb} {}; {} now has {total}",
                counted(pictures, "picture"),
                index.display()
            ));
        };
        match self {
            Self::Build { pictures, output } => {
                let gallery = pictures.list(watch)?;
                refuse_overwrite(&output, gallery.paths().chain(&pictures.meta))?;
                let indexed = recognize::build(&gallery, &output, seed, watch)?.len();
                console.note(format_args!(
                    "indexed {} in {}",
                    counted(indexed, "picture"),
                    output.display()
                ));
            }
            Self::Add { index, pictures, replace } => {
                report(
                    "added",
                    recognize::add(&pictures.list(watch)?, &index, replace, watch)?,
                    &index,
                );
            }
            Self::Remove { index, ids } => {
                report("removed", recognize::remove(&ids, &index, watch.progress)?, &index)
            }
            Self::List { index, json } => list(&index, json, console)?,
        }
        Ok(())
    }
}

fn list(path: &Path, json: bool, console: &Console) -> Result<()> {
    let mut rows = vec![["id", "pictures", "features"].map(String::from).to_vec()];
    for Object { label, pictures, features, .. } in recognize::objects(&Index::open(path)?)? {
        match json {
            true => console.json(&json!({"id": label.id, "pictures": pictures, "features": features, "meta": label.meta}))?,
            false => rows.push(vec![label.id.clone(), pictures.to_string(), features.to_string(), describe_meta(&label)]),
        }
    }
    if !json {
        console.table(rows)?;
    }
    Ok(())
}

pub(super) fn describe_meta(label: &Label) -> String {
    label.meta.iter().map(|(key, value)| format!("{key}: {value}")).collect::<Vec<_>>().join("; ")
}

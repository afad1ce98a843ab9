use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use vote_jobs::Watch;
use vote_jobs::recognize::{self, Change, Gallery, Index, Label, Object, Taken};
use vote_jobs::table::{Encoding, Table, TableOptions};

use crate::console::{Console, counted};
use crate::outputs::refuse_overwrite;
use crate::tables;

/// Make, change or list an index of known objects
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  vote index build covers/ -o covers.vote")]
pub(crate) enum Command {
    /// Index the pictures in folders
    #[command(after_help = "Example:\n  vote index build covers/ -o covers.vote --meta titles.csv")]
    Build {
        #[command(flatten)]
        pictures: Pictures,
        /// The index to write
        #[arg(short, long, value_name = "INDEX")]
        output: PathBuf,
    },
    /// Add pictures to an index
    #[command(
        after_help = "Examples:\n  vote index add covers.vote new/scoop.jpg\n  vote index add covers.vote back.jpg --to scoop"
    )]
    Add {
        index: PathBuf,
        #[command(flatten)]
        pictures: Pictures,
        /// Let them take the place of all pictures that have their ids; metadata stays
        #[arg(long)]
        replace: bool,
        /// Add them as more views of this object
        #[arg(long, value_name = "ID")]
        to: Option<String>,
    },
    /// Follow the added, changed, renamed and deleted files of folders
    #[command(after_help = "Example:\n  vote index sync covers.vote covers/ --meta titles.csv")]
    Sync {
        index: PathBuf,
        #[command(flatten)]
        pictures: Pictures,
    },
    /// List the objects that have the same picture, or nearly
    #[command(after_help = "Example:\n  vote index twins covers.vote")]
    Twins {
        index: PathBuf,
        /// Print one JSON object for each group
        #[arg(long)]
        json: bool,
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
    fn list(&self, object: Option<&str>, watch: Watch) -> Result<Gallery> {
        let options = TableOptions { encoding: self.encoding, header: Some(true), decimal: None };
        let meta = self.meta.as_ref().map(|path| Table::read(path, &options)).transpose()?;
        Ok(match object {
            Some(id) => Gallery::views_of(id, &self.paths, meta.as_ref(), watch)?,
            None => Gallery::list(&self.paths, meta.as_ref(), watch)?,
        })
    }
}

impl Command {
    pub(super) fn run(self, console: &Console, watch: Watch, seed: u64) -> Result<()> {
        match self {
            Self::Build { pictures, output } => {
                let gallery = pictures.list(None, watch)?;
                refuse_overwrite(&output, gallery.paths().chain(&pictures.meta))?;
                let indexed = recognize::build(&gallery, &output, seed, watch)?.len();
                console.note(format_args!(
                    "indexed {} in {}",
                    counted(indexed, "picture"),
                    output.display()
                ));
            }
            Self::Add { index, pictures, replace, to } => {
                let taken = Taken::chosen(replace, to.is_some());
                report(
                    recognize::add(&pictures.list(to.as_deref(), watch)?, &index, taken, watch)?,
                    &index,
                    console,
                );
            }
            Self::Sync { index, pictures } => {
                let gallery = pictures.list(None, watch)?;
                report(
                    Index::update_or(&index, |index| recognize::sync(&gallery, index, watch))?,
                    &index,
                    console,
                );
            }
            Self::Remove { index, ids } => {
                report(recognize::remove(&ids, &index, watch.progress)?, &index, console)
            }
            Self::Twins { index, json } => {
                let groups = Index::open(&index)?.twins(watch.progress)?;
                for ids in &groups {
                    if json {
                        console.json(&json!({"ids": ids}))?
                    } else {
                        console.line(ids.join("  =  "))?
                    }
                }
                console.note(format_args!("{} of twins", counted(groups.len(), "group")));
            }
            Self::List { index, json } => list(&index, json, console)?,
        }
        Ok(())
    }
}

fn report(change: Change, index: &Path, console: &Console) {
    let counts = [
        ("added", change.added),
        ("replaced", change.replaced),
        ("relabelled", change.relabelled),
        ("removed", change.removed),
    ];
    let done = counts
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .map(|(verb, count)| format!("{verb} {}", counted(count, "picture")));
    let done = done
        .reduce(|all, next| format!("{all}, {next}"))
        .unwrap_or_else(|| "nothing changed".into());
    console.note(format_args!("{done}; {} now has {}", index.display(), change.total));
    if change.unmatched > 0 {
        console.note(format_args!(
            "kept {} not known to be from these folders",
            counted(change.unmatched, "picture")
        ));
    }
}

fn list(path: &Path, json: bool, console: &Console) -> Result<()> {
    let mut rows = vec![["id", "pictures", "features"].map(String::from).to_vec()];
    for object in recognize::objects(&Index::open(path)?)? {
        let Object { label, pictures, features, .. } = &object;
        match json {
            true => console.json(&recognize::json::object(&object))?,
            false => rows.push(vec![
                label.id.clone(),
                pictures.to_string(),
                features.to_string(),
                describe_meta(label),
            ]),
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

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;
use vote_core::store::Lock;
use vote_io::table::{Encoding, Table, TableOptions};
use vote_recognize::{Error, Index, Label};

use crate::console::{Console, counted};
use crate::gallery::Gallery;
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
    fn list(&self, console: &Console) -> Result<Gallery> {
        let options = TableOptions { encoding: self.encoding, header: Some(true), decimal: None };
        let meta = self.meta.as_ref().map(|path| Table::read(path, &options)).transpose()?;
        Gallery::list(console, &self.paths, meta.as_ref())
    }
}

impl Command {
    pub(super) fn run(self, console: &Console, seed: u64) -> Result<()> {
        match self {
            Self::Build { pictures, output } => build(&pictures, &output, console, seed),
            Self::Add { index, pictures, replace } => add(&index, &pictures, replace, console),
            Self::Remove { index, ids } => remove(&index, &ids, console),
            Self::List { index, json } => list(&index, json, console),
        }
    }
}

fn build(pictures: &Pictures, output: &Path, console: &Console, seed: u64) -> Result<()> {
    let gallery = pictures.list(console)?;
    refuse_overwrite(output, gallery.paths().chain(&pictures.meta))?;
    // An output that cannot be written should fail now, not after every picture has been described.
    Lock::acquire(output)?;
    let index = gallery.index(console, seed)?;
    index.save(output)?;
    console.note(format_args!(
        "indexed {} in {}",
        counted(index.len(), "picture"),
        output.display()
    ));
    Ok(())
}

fn add(path: &Path, pictures: &Pictures, replace: bool, console: &Console) -> Result<()> {
    let gallery = pictures.list(console)?;
    // The slow part runs outside the lock, so other writers need not wait for it.
    let references = {
        let index = Index::open(path)?;
        let taken: HashSet<String> =
            index.entries()?.into_iter().map(|entry| entry.label.id).collect();
        if let Some(id) = gallery.ids().find(|&id| !replace && taken.contains(id)) {
            bail!(
                "{}: {}; pass --replace to replace it",
                path.display(),
                Error::IdTaken { id: id.into() }
            );
        }
        gallery.describe(console, &index)?
    };
    let added = counted(references.len(), "picture");
    let spinner = console.spinner("updating the index");
    let total = Index::update(path, |index| {
        if replace { index.replace(references) } else { index.add(references) }?;
        Ok(index.len())
    })?;
    drop(spinner);
    console.note(format_args!("added {added}; {} now has {total}", path.display()));
    Ok(())
}

fn remove(path: &Path, ids: &[String], console: &Console) -> Result<()> {
    let remove = |index: &mut Index| {
        let before = index.len();
        index.remove(ids).map(|()| (before - index.len(), index.len()))
    };
    let (removed, total) = match Index::update(path, remove) {
        Err(absent @ Error::IdAbsent { .. }) => {
            bail!(
                "{}: {absent}, so nothing was removed; `vote index list` shows the ids",
                path.display()
            )
        }
        outcome => outcome?,
    };
    console.note(format_args!(
        "removed {}; {} now has {total}",
        counted(removed, "picture"),
        path.display()
    ));
    Ok(())
}

fn list(path: &Path, json: bool, console: &Console) -> Result<()> {
    let mut entries = Index::open(path)?.entries()?;
    entries.sort_by(|a, b| a.label.id.cmp(&b.label.id));
    let mut rows = vec![["id", "pictures", "features"].map(String::from).to_vec()];
    for pictures in entries.chunk_by(|a, b| a.label.id == b.label.id) {
        let (label, features) =
            (&pictures[0].label, pictures.iter().map(|p| p.features).sum::<usize>());
        match json {
            true => console.json(&json!({"id": label.id, "pictures": pictures.len(), "features": features, "meta": label.meta}))?,
            false => rows.push(vec![label.id.clone(), pictures.len().to_string(), features.to_string(), describe_meta(label)]),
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

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use vote_jobs::Watch;
use vote_jobs::recognize::{
    self, Action, Change, Gallery, Index, Label, Memory, Object, Step, SyncParams, Taken,
};
use vote_jobs::table::{Encoding, Table, TableOptions};

use crate::console::{Console, counted};
use crate::memory::MemoryOption;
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
        /// List what would be done to each picture, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Take these folders for all there is: remove the pictures from elsewhere too
        #[arg(long)]
        prune: bool,
    },
    /// Join indexes, without their pictures
    #[command(after_help = "Example:\n  vote index merge books.vote films.vote -o all.vote")]
    Merge {
        #[arg(required = true, value_name = "INDEX")]
        indexes: Vec<PathBuf>,
        /// The index to write, which may be one of them
        #[arg(short, long, value_name = "INDEX")]
        output: PathBuf,
        #[command(flatten)]
        memory: MemoryOption,
    },
    /// List the objects that have the same picture, or nearly
    #[command(after_help = "Example:\n  vote index twins covers.vote")]
    Twins {
        index: PathBuf,
        /// Print one JSON object for each group
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        memory: MemoryOption,
    },
    /// Remove objects from an index
    #[command(after_help = "Example:\n  vote index remove covers.vote books/003")]
    Remove {
        index: PathBuf,
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        memory: MemoryOption,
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
    #[command(flatten)]
    memory: MemoryOption,
}

impl Pictures {
    fn list(&self, object: Option<&str>, watch: Watch) -> Result<Gallery> {
        let options = TableOptions { encoding: self.encoding, header: Some(true), decimal: None };
        let meta = self.meta.as_ref().map(|path| Table::read(path, &options)).transpose()?;
        let gallery = match object {
            Some(id) => Gallery::views_of(id, &self.paths, meta.as_ref(), watch)?,
            None => Gallery::list(&self.paths, meta.as_ref(), watch)?,
        };
        Ok(gallery.within(self.memory.bytes()))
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
            Self::Sync { index, pictures, dry_run, prune } => {
                let params = SyncParams { prune, dry_run };
                let memory = recognize::memory(pictures.memory.bytes(), Some(&index))?;
                sync(&pictures.list(None, watch)?, &index, &params, &memory, console, watch)?;
            }
            Self::Merge { indexes, output, memory } => {
                let merged = recognize::merge(&indexes, &output, memory.bytes(), watch.progress)?;
                let pictures = counted(merged.len(), "picture");
                console.note(format_args!("merged {pictures} into {}", output.display()));
            }
            Self::Remove { index, ids, memory } => {
                let change =
                    recognize::remove_within(&ids, &index, memory.bytes(), watch.progress)?;
                report(change, &index, console)
            }
            Self::Twins { index, json, memory } => {
                let groups = recognize::open(&index, memory.bytes())?.twins(watch.progress)?;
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

fn sync(
    gallery: &Gallery,
    path: &Path,
    params: &SyncParams,
    memory: &Memory,
    console: &Console,
    watch: Watch,
) -> Result<()> {
    let sync = |index: &mut Index| {
        index.set_memory(memory.clone());
        recognize::sync_with(gallery, index, params, watch)
    };
    let change = if params.dry_run {
        let synced = sync(&mut Index::open(path)?)?;
        console.table(synced.steps.iter().map(row_of))?;
        console
            .note(format_args!("a dry run; it would have said: {}", summary(synced.change, path)));
        synced.change
    } else {
        let change = Index::update_or(path, sync)?.change;
        report(change, path, console);
        change
    };
    if change.unmatched > 0 {
        let why = match params.prune {
            true => "since something in these folders could not be read",
            false => {
                "that may be in other folders; sync those too, or use --prune if these are all there is"
            }
        };
        console.note(format_args!("kept {} {why}", counted(change.unmatched, "picture")));
    }
    Ok(())
}

fn row_of(step: &Step) -> Vec<String> {
    let verb = match step.action {
        Action::Added => "add",
        Action::Replaced => "replace",
        Action::Relabelled => "relabel",
        Action::Removed => "remove",
        Action::Unmatched => "keep",
    };
    let from_to = |old: &Option<String>, new: &str| match old {
        Some(old) => format!("{old} -> {new}"),
        None => new.to_owned(),
    };
    let file = step.file.as_deref().unwrap_or_default();
    vec![verb.into(), from_to(&step.old_id, &step.id), from_to(&step.old_file, file)]
}

fn report(change: Change, index: &Path, console: &Console) {
    console.note(summary(change, index));
}

fn summary(change: Change, index: &Path) -> String {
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
    format!("{done}; {} now has {}", index.display(), change.total)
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

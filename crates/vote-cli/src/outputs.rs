//! Choosing the files to write, and keeping them off the files that are read.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use vote_jobs::clouds::CloudFormat;
use vote_jobs::saved::Draft;

/// Refuses an `output` that is one of `inputs`, by any spelling or link.
pub(crate) fn refuse_overwrite(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    // Only files are compared: opening a pipe to identify it would block.
    let is_output =
        |input: &Path| input.is_file() && same_file::is_same_file(output, input).unwrap_or(false);
    if output.is_file() && inputs.into_iter().any(|input| is_output(input.as_ref())) {
        bail!("{} is both an input and the output; choose another output", output.display());
    }
    Ok(())
}

/// The format that the name of a cloud's `output` asks for.
pub(crate) fn cloud_format(output: &Path) -> Result<CloudFormat> {
    CloudFormat::of(output).with_context(|| {
        format!("{}: the output must end in .csv, .ply, .pcd, .las or .laz", output.display())
    })
}

/// Lets `write` fill a new file, which takes the place of `path` only once it is whole.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let save = || {
        let mut draft = Draft::new(path)?;
        write(draft.file())?;
        draft.commit()?;
        anyhow::Ok(())
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}

/// A folder to write pictures to.
pub(crate) struct Folder {
    path: PathBuf,
    read: HashSet<PathBuf>,
}

impl Folder {
    /// Makes it. None of the files that are `read` will be overwritten.
    pub(crate) fn new<'a>(
        path: &Path,
        read: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self> {
        std::fs::create_dir_all(path)
            .with_context(|| format!("cannot make the folder {}", path.display()))?;
        let read = read.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
        Ok(Self { path: path.to_owned(), read })
    }

    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        let file = self.path.join(name);
        refuse_overwrite(&file, file.canonicalize().ok().and_then(|path| self.read.get(&path)))?;
        Ok(file)
    }
}

/// What each of `inputs` is called in its outputs: `a` for `a.png`, and `a-2` for a second `a`.
pub(crate) fn distinct_stems(inputs: &[PathBuf]) -> Vec<String> {
    let mut taken = HashSet::new();
    let stem = |input: &PathBuf| {
        let stem = if input == Path::new("-") {
            "stdin".into()
        } else {
            input.file_stem().unwrap_or_default().to_string_lossy()
        };
        let mut names =
            [stem.to_string()].into_iter().chain((2..).map(|copy| format!("{stem}-{copy}")));
        // Some file systems ignore case.
        names.find(|name| taken.insert(name.to_lowercase())).expect("there are endless names")
    };
    inputs.iter().map(stem).collect()
}

/// Each of `inputs` with the file in `folder` that it is to be drawn to, `STEM.SUFFIX`, if there is a folder.
pub(crate) fn with_drawings(
    inputs: &[PathBuf],
    folder: Option<&Path>,
    suffix: &str,
) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
    let folder = folder.map(|folder| Folder::new(folder, inputs)).transpose()?;
    let pair = |(input, stem): (&PathBuf, String)| {
        Ok((
            input.clone(),
            folder.as_ref().map(|folder| folder.file(&format!("{stem}.{suffix}"))).transpose()?,
        ))
    };
    inputs.iter().zip(distinct_stems(inputs)).map(pair).collect()
}

//! Choosing the files to write, and keeping them off the files that are read.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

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

/// Lets `write` fill a new file, which takes the place of `path` only once it is whole.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let save = || {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        let mut draft =
            tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        if let Ok(old) = target.metadata() {
            anyhow::ensure!(old.is_file(), "it is not an ordinary file");
            draft.as_file().set_permissions(old.permissions())?;
        }
        write(&mut draft)?;
        draft.persist(target)?;
        anyhow::Ok(())
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}

/// Each of `inputs` with the file in `folder` that it is to be drawn to, if there is a folder:
/// `a.png` goes to `a.SUFFIX`, and a second `a` to `a-2.SUFFIX`.
pub(crate) fn with_drawings(
    inputs: &[PathBuf],
    folder: Option<&Path>,
    suffix: &str,
    also_read: &[PathBuf],
) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
    let Some(folder) = folder else {
        return Ok(inputs.iter().map(|input| (input.clone(), None)).collect());
    };
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let read: HashSet<_> =
        inputs.iter().chain(also_read).filter_map(|path| path.canonicalize().ok()).collect();
    let mut taken = HashSet::new();
    let mut pair = |input: &PathBuf| {
        let stem = input.file_stem().unwrap_or_default().to_string_lossy();
        let mut name = format!("{stem}.{suffix}");
        // Some file systems ignore case.
        for copy in 2.. {
            if taken.insert(name.to_lowercase()) {
                break;
            }
            name = format!("{stem}-{copy}.{suffix}");
        }
        let drawing = folder.join(name);
        refuse_overwrite(&drawing, drawing.canonicalize().ok().and_then(|path| read.get(&path)))?;
        Ok((input.clone(), Some(drawing)))
    };
    inputs.iter().map(&mut pair).collect()
}

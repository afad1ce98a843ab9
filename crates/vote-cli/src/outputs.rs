//! Choosing the files to write, and keeping them off the files that are read.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;
use unicode_normalization::UnicodeNormalization;
use vote_jobs::clouds::CloudFormat;
use vote_jobs::saved::{Draft, fitting_name};

const STANDARD_INPUT: &str = "-";
/// A frame's number is padded to so many digits in the names of its outputs.
const FRAME_DIGITS: usize = 6;

/// Refuses an `output` that is one of `inputs`, by any spelling, link or redirection.
pub(crate) fn refuse_overwrite(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let is_output = |input: &Path| {
        // Only files are compared: opening a pipe to identify it would block.
        let input = match input == Path::new(STANDARD_INPUT) {
            true => Handle::stdin().ok(),
            false => input.is_file().then(|| Handle::from_path(input).ok()).flatten(),
        };
        input.is_some() && input == Handle::from_path(output).ok()
    };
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
        let resolved = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let read = read.into_iter().map(resolved).collect();
        Ok(Self { path: path.to_owned(), read })
    }

    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        let file = self.path.join(fitting_name(name.into()));
        let suspects = file.canonicalize().into_iter().chain([STANDARD_INPUT.into()]);
        refuse_overwrite(&file, suspects.filter(|path| self.read.contains(path)))?;
        Ok(file)
    }
}

/// What each of `inputs` is called in its outputs: `a` for `a.png`, and `a-2` for a second `a`.
pub(crate) fn distinct_stems(inputs: &[PathBuf]) -> Vec<String> {
    let own_stem = |input: &PathBuf| match input == Path::new(STANDARD_INPUT) {
        true => "stdin".to_owned(),
        false => input.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let (mut taken, mut copies) = (HashSet::new(), HashMap::new());
    let distinct = |stem: String| {
        let copy = copies.entry(folded(&stem)).or_insert(0);
        loop {
            *copy += 1;
            let name = if *copy == 1 { stem.clone() } else { format!("{stem}-{copy}") };
            if taken.insert(folded(&name)) {
                return name;
            }
        }
    };
    let mut stems: Vec<String> = inputs.iter().map(own_stem).map(distinct).collect();
    // `a.000001.jpg` must not be drawn over the first frame of `a.gif`.
    for stem in &mut stems {
        if video_of(stem).is_some_and(|video| taken.contains(&folded(video))) {
            let mut others = (2..).map(|copy| format!("{stem}-{copy}"));
            *stem =
                others.find(|name| taken.insert(folded(name))).expect("there are endless names");
        }
    }
    stems
}

/// What a `frame` of the input that is called `stem` is called in its outputs.
pub(crate) fn frame_stem(stem: &str, frame: usize) -> String {
    format!("{stem}.{frame:0FRAME_DIGITS$}")
}

/// The stem that [`frame_stem`] would have made `stem` from.
fn video_of(stem: &str) -> Option<&str> {
    let (video, frame) = stem.rsplit_once('.')?;
    (frame.len() >= FRAME_DIGITS && frame.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(video)
}

/// Some file systems ignore case, and how an accent is encoded.
fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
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

//! Writing the points back, each with its shape.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use vote_jobs::picture::is_picture;
use vote_jobs::shapes::Cloud;

use crate::outputs::{refuse_overwrite, write_whole};

/// The file that `-o` names.
pub(super) struct Output<'a> {
    path: &'a Path,
    is_ply: bool,
}

impl<'a> Output<'a> {
    pub(super) fn new(path: &'a Path, inputs: &[PathBuf]) -> Result<Self> {
        let [input] = inputs else {
            bail!("-o writes the points of one input, but there are {}", inputs.len())
        };
        if is_picture(input) {
            bail!("{}: -o is for points; for a picture, use --csv or --draw", input.display());
        }
        refuse_overwrite(path, inputs)?;
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some(extension @ ("ply" | "csv")) => Ok(Self { path, is_ply: extension == "ply" }),
            _ => bail!("{}: the output must end in .csv or .ply", path.display()),
        }
    }

    /// Refuses a cloud that it could not hold, which is worth doing before the search.
    pub(super) fn check(&self, cloud: &Cloud) -> Result<()> {
        Ok(if self.is_ply { cloud.check_ply() } else { Ok(()) }?)
    }

    pub(super) fn write(&self, cloud: &Cloud) -> Result<()> {
        let rows: Vec<usize> = (0..cloud.points().len()).collect();
        write_whole(self.path, |out| {
            Ok(if self.is_ply { cloud.write_ply(&rows, out) } else { cloud.write_csv(&rows, out) }?)
        })
    }
}

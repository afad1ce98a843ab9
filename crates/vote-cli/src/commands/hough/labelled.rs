//! Writing the points back, each with its shape.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use vote_jobs::clouds::{CloudFormat, rows_to_write};
use vote_jobs::picture::is_picture;
use vote_jobs::shapes::Cloud;

use crate::outputs::{cloud_format, refuse_overwrite, write_whole};

/// The file that `-o` names.
pub(super) struct Output<'a> {
    path: &'a Path,
    format: CloudFormat,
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
        Ok(Self { path, format: cloud_format(path)? })
    }

    /// Refuses a cloud that it could not hold, which is worth doing before the search.
    pub(super) fn check(&self, cloud: &Cloud) -> Result<()> {
        Ok(cloud.check(self.format)?)
    }

    pub(super) fn write(&self, cloud: &Cloud) -> Result<()> {
        let rows = rows_to_write(cloud, self.format, None);
        write_whole(self.path, |out| Ok(cloud.write(self.format, &rows, out)?))
    }
}

//! The options for searching photos, and opening what is sought in them.

use std::path::Path;

use anyhow::Result;
use vote_jobs::picture;
use vote_jobs::recognize::FindParams;

use crate::lists::numbers;
use crate::memory::MemoryOption;

#[derive(clap::Args)]
#[command(next_help_heading = "Searching photos")]
pub(crate) struct Searching {
    /// The least score to report, from 0 to 1
    #[arg(long, value_name = "SCORE", default_value_t = FindParams::default().min_score)]
    min_score: f64,
    /// Also find mirror images, as front cameras take them
    #[arg(long)]
    mirrored: bool,
    /// Look closely everywhere, and at a slant, whatever has been found (slower)
    #[arg(long)]
    thorough: bool,
    /// Search only this box of each photo, in pixels from its top left
    #[arg(long, value_name = "X,Y,WIDTH,HEIGHT", value_parser = numbers::<4>, allow_hyphen_values = true)]
    within: Option<[f64; 4]>,
    /// Only objects of these sizes, in pixels of the photo for each of the reference; 1,1 for a screenshot
    #[arg(long, value_name = "MIN,MAX", value_parser = numbers::<2>, allow_hyphen_values = true)]
    scale: Option<[f64; 2]>,
    /// Only objects that are turned this far, in degrees clockwise; -10,10 for nearly upright
    #[arg(long, value_name = "FROM,TO", value_parser = numbers::<2>, allow_hyphen_values = true)]
    angle: Option<[f64; 2]>,
    #[command(flatten)]
    pub(crate) memory: MemoryOption,
}

impl Searching {
    pub(crate) fn params(&self) -> Result<FindParams> {
        let Self { min_score, mirrored, thorough, within, scale, angle, .. } = *self;
        let params = FindParams { min_score, thorough, mirrored, within, scale, angle };
        params.check()?;
        Ok(params)
    }
}

/// Whether `known` is pictures to index on the spot, rather than a saved file.
pub(crate) fn is_gallery(known: &Path) -> bool {
    known.is_dir() || picture::is_picture(known)
}

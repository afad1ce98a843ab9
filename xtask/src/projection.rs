//! `cargo xtask projection`. Saved indexes keep their own projection, so a new one breaks none.

use vote_features::Sift;
use vote_recognize::{IndexParams, Projection};

use crate::datasets;

pub(crate) fn run() -> anyhow::Result<()> {
    let sift = Sift::new(IndexParams::default().features)?;
    let gallery = datasets::gallery()?;
    let descriptors: Vec<_> =
        gallery.iter().flat_map(|(_, picture)| sift.extract(&picture.gray).descriptors).collect();
    let path = datasets::in_repository("crates/vote-recognize/src/projection.bin");
    std::fs::write(&path, Projection::learn(&descriptors, 0).as_bytes())?;
    println!("learned {} from {} descriptors", path.display(), descriptors.len());
    Ok(())
}

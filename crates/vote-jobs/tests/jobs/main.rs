//! The jobs, as a caller of this crate alone sees them.

mod cancelling;
mod one_call;
mod sync_model;

use std::path::{Path, PathBuf};

fn dataset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets").join(name)
}

/// A folder with copies of these pictures of the demo gallery.
fn gallery_of(ids: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ids.iter().map(|id| format!("{id}.jpg")) {
        std::fs::copy(dataset("gallery").join(&name), folder.path().join(name)).unwrap();
    }
    folder
}

/// A grid on the plane z = x / 2.
fn slope() -> Vec<[f64; 3]> {
    (0..2500).map(|i| [f64::from(i % 50), f64::from(i / 50), f64::from(i % 50) / 2.0]).collect()
}

/// The points of [`slope`], labelled by which side of a diagonal they are on.
fn halves() -> (Vec<[f64; 3]>, Vec<u32>) {
    slope().into_iter().step_by(7).map(|point| (point, u32::from(point[0] > point[1]))).unzip()
}

//! Bundled and seeded inputs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use vote_core::hough::Tokens;
use vote_core::{GrayImage, Picture, Stream};
use vote_features::{EdgeParams, resize};

pub(crate) fn dataset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("datasets").join(name)
}

/// A bundled picture, brought to `width`.
pub(crate) fn picture(name: &str, width: usize) -> Result<Picture> {
    let Picture { gray, chroma, .. } = vote_io::picture::read(dataset(name))?;
    let shrink = |plane: GrayImage| resize(&plane, width, plane.height() * width / plane.width());
    Ok(Picture { gray: shrink(gray), chroma: chroma.map(|planes| planes.map(shrink)), alpha: None })
}

pub(crate) fn edges(name: &str) -> Result<Tokens<2>> {
    Ok(vote_features::edges(&picture(name, 384)?.gray, &EdgeParams::default())?)
}

/// Noisy points: two fifths on a floor, two fifths on a ball above it, and the rest astray.
pub(crate) fn ball_on_floor(count: usize) -> Vec<[f64; 3]> {
    let mut stream = Stream::new(0, 0);
    let point = |number: usize| {
        let [x, y, z] = [(); 3].map(|()| stream.uniform(-2.0, 2.0));
        let exact = match number % 5 {
            0 | 1 => [x, y, -1.5],
            2 | 3 => [x, y, z].map(|part| part / (x * x + y * y + z * z).sqrt()),
            _ => [x, y, z],
        };
        exact.map(|part| part + 0.005 * stream.normal())
    };
    (0..count).map(point).collect()
}

/// Points of a curved surface in N dimensions.
pub(crate) fn sheet<const N: usize>(count: usize) -> Vec<[f64; N]> {
    let mut stream = Stream::new(0, 0);
    let point = |_| {
        let [u, v] = [(); 2].map(|()| stream.uniform(0.0, 1.0));
        std::array::from_fn(|axis| (u * (axis % 3) as f64 + v * (axis / 3) as f64).sin())
    };
    (0..count).map(point).collect()
}

/// Rows of noise, whose class follows a few of the columns.
pub(crate) fn labelled(count: usize, seed: u64) -> (Vec<[f64; 12]>, Vec<u32>) {
    let mut stream = Stream::new(seed, 0);
    let row = |_| {
        let row = [(); 12].map(|()| stream.normal());
        (row, u32::from(row[0] + row[1] + row[2] * row[3] > 0.3 * stream.normal()))
    };
    (0..count).map(row).unzip()
}

pub(crate) fn ply(points: &[[f64; 3]]) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\n\
         property double x\nproperty double y\nproperty double z\nend_header\n",
        points.len()
    );
    header.bytes().chain(points.as_flattened().iter().flat_map(|part| part.to_le_bytes())).collect()
}

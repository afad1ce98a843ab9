//! HEIC, as iPhones save it.

use vote_core::Picture;

use super::error::{PictureProblem, unsupported};

#[cfg(feature = "heic")]
pub(super) fn decode(bytes: &[u8]) -> Result<Picture, PictureProblem> {
    use super::error::{damaged, most_pixels};
    let options = heifer::Options {
        max_threads: rayon::current_num_threads(),
        max_pixels: most_pixels(bytes.len() as u64),
    };
    let image = heifer::decode_srgb_rgba8(bytes, &options).map_err(|error| match error {
        heifer::Error::Unsupported(what) => unsupported(format!("this kind of HEIC ({what})")),
        other => damaged(other),
    })?;
    Picture::from_rgba(image.width as usize, &image.data).map_err(damaged)
}

#[cfg(not(feature = "heic"))]
pub(super) fn decode(_: &[u8]) -> Result<Picture, PictureProblem> {
    Err(unsupported("HEIC"))
}

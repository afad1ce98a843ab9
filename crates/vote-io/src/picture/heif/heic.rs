//! HEIC, as phones and cameras save it.

use heifer::{Error, Options, heifer_hevc_dec};
use heifer_isobmff::{HeifFile, ItemId};
use image::RgbaImage;

use super::Coding::Heic;
use crate::picture::error::{PictureProblem, most_pixels, undecodable};

pub(super) fn decode(
    file: &HeifFile,
    item: ItemId,
    bytes: &[u8],
) -> Result<RgbaImage, PictureProblem> {
    let (width, height, rgba) = if item == file.primary_id {
        let image = main_picture(bytes).map_err(problem)?;
        (image.width, image.height, image.data)
    } else {
        // The call that converts them all would hold a whole burst in memory.
        let image = heifer::decode_item(file, item, 0).map_err(problem)?;
        (image.width, image.height, image.to_rgba8())
    };
    RgbaImage::from_raw(width, height, rgba).ok_or_else(|| undecodable("HEIC"))
}

fn main_picture(bytes: &[u8]) -> Result<heifer::Image<u8>, Error> {
    let options = Options {
        max_threads: rayon::current_num_threads(),
        max_pixels: most_pixels(bytes.len() as u64),
    };
    match heifer::decode_srgb_rgba8(bytes, &options) {
        // HLG, PQ and grey profiles have no conversion, and their shades serve as they are stored.
        Err(Error::Unsupported(_)) => heifer::decode_rgba8(bytes, &options),
        converted => converted,
    }
}

fn problem(error: Error) -> PictureProblem {
    match error {
        Error::Container(error) => Heic.problem(error),
        Error::Unsupported(what) => Heic.lacks(&what),
        Error::Hevc(heifer_hevc_dec::Error::Unimplemented(what)) => Heic.lacks(what),
        _ => undecodable("HEIC"),
    }
}

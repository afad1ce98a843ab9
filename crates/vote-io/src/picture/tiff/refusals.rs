//! Naming the sound TIFFs that are not read.

use tiff::tags::{CompressionMethod, PhotometricInterpretation, Tag};
use tiff::{TiffError, TiffUnsupportedError};

use super::Decoder;
use crate::picture::error::{PictureProblem, undecodable, unsupported};

/// Refuses what the decoder would misread, or take for damage.
pub(super) fn check(decoder: &mut Decoder) -> Result<(), PictureProblem> {
    const LOWEST_BIT_FIRST: u16 = 2;
    /// The limit of the JPEG decoder inside, which cannot be raised from here.
    const LONGEST_JPEG_SIDE: u32 = 16_384;
    let mut value_of = |tag| decoder.find_tag_unsigned::<u16>(tag).map_err(problem);
    let is_jpeg = value_of(Tag::Compression)? == Some(CompressionMethod::ModernJPEG.to_u16());
    // JPEG has its own order of bits, whatever the tag says.
    if !is_jpeg && value_of(Tag::FillOrder)? == Some(LOWEST_BIT_FIRST) {
        return Err(unsupported("a TIFF with a reversed fill order"));
    }
    let (width, height) = decoder.chunk_dimensions();
    let height = height.min(decoder.dimensions().map_err(problem)?.1);
    if is_jpeg && width.max(height) > LONGEST_JPEG_SIDE {
        let what = format!("a TIFF with JPEG strips over {LONGEST_JPEG_SIDE} pixels long");
        return Err(unsupported(what));
    }
    Ok(())
}

pub(super) fn problem(error: TiffError) -> PictureProblem {
    match error {
        TiffError::UnsupportedError(what) => unsupported(format!("a TIFF {}", described(what))),
        _ => undecodable("TIFF"),
    }
}

fn described(what: TiffUnsupportedError) -> String {
    use PhotometricInterpretation::{CIELab, IccLab, ItuLab};
    use TiffUnsupportedError::*;
    match what {
        UnsupportedCompressionMethod(method) => match compression_name(method.to_u16()) {
            Some(name) => format!("with {name} compression"),
            None => format!("with compression number {}", method.to_u16()),
        },
        InterpretationWithBits(CIELab | IccLab | ItuLab, _) => "in Lab".into(),
        ChromaSubsampling => "in subsampled YCbCr".into(),
        UnsupportedColorType(color) => format!("of {}-bit samples", color.bit_depth()),
        UnsupportedBitsPerChannel(bits) => format!("of {bits}-bit samples"),
        FloatingPointPredictor(_) | HorizontalPredictor(_) => "with this predictor".into(),
        _ => "with this layout of samples".into(),
    }
}

fn compression_name(number: u16) -> Option<&'static str> {
    Some(match number {
        2 | 3 | 32771 => "Group 3 fax",
        6 => "old-style JPEG",
        33003 | 33005 | 34712 => "JPEG 2000",
        34887 => "LERC",
        34925 => "LZMA",
        34933 => "PNG",
        50000 => "zstd",
        50001 => "WebP",
        50002 | 52546 => "JPEG XL",
        _ => return None,
    })
}

//! The signatures of BMP, PNM and ICO are so short that the middle of a JPEG often spells one.

use image::ImageFormat;

/// Whether `start` has the signature of `format`, but not the header that must follow it.
pub(super) fn is_chance(format: ImageFormat, start: &[u8]) -> bool {
    match format {
        ImageFormat::Bmp => !is_bmp_header(start),
        ImageFormat::Ico => !is_ico_header(start),
        ImageFormat::Pnm => !is_pnm_header(start),
        _ => false,
    }
}

fn is_bmp_header(start: &[u8]) -> bool {
    const INFO_LENGTH_AT: usize = 14;
    matches!(word_at(start, INFO_LENGTH_AT), Some(12 | 16 | 40 | 52 | 56 | 64 | 108 | 124))
}

/// The first icon comes straight after the directory.
fn is_ico_header(start: &[u8]) -> bool {
    const HEADER_BYTES: u32 = 6;
    const ENTRY_BYTES: u32 = 16;
    const FIRST_OFFSET_AT: usize = 18;
    let &[_, _, _, _, count @ 1..=255, 0, ..] = start else { return false };
    word_at(start, FIRST_OFFSET_AT) == Some(HEADER_BYTES + ENTRY_BYTES * u32::from(count))
}

/// A width and a height follow the signature. In PAM, a field's name and its value do.
fn is_pnm_header(start: &[u8]) -> bool {
    let is_pam = start.starts_with(b"P7");
    let lines = start.split(|byte| b"\r\n".contains(byte));
    let uncommented = lines.filter_map(|line| line.split(|&byte| byte == b'#').next());
    let words = uncommented.flat_map(|line| line.split(u8::is_ascii_whitespace));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).skip(1).take(2).collect();
    let fits = |byte: &u8| byte.is_ascii_digit() || is_pam && byte.is_ascii_graphic();
    // A comment may fill the rest of `start`, and be cut in the middle of a character.
    let is_text = str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none());
    words.iter().copied().flatten().all(fits) && (words.len() == 2 || is_text)
}

fn word_at(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn real_headers_are_told_from_what_the_splitter_should_have() {
        let headers: [(_, &[u8]); 6] = [
            (ImageFormat::Bmp, b"BM\x46\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0"),
            (ImageFormat::Ico, b"\0\0\x01\0\x01\0\x10\x10\0\0\x01\0\x20\0\x68\x04\0\0\x16\0\0\0"),
            (ImageFormat::Pnm, b"P5 2 2 255\n\xFF\x00\x80\x01"),
            (ImageFormat::Pnm, b"P4\n8 1\n\xFF"),
            (ImageFormat::Pnm, b"P6\n# Created by a program, caf\xC3"),
            (ImageFormat::Pnm, b"P7\nWIDTH 640\nHEIGHT 480\nDEPTH 3\n"),
        ];
        for (format, header) in headers {
            assert!(!is_chance(format, header), "{header:?}");
            assert!(is_chance(format, &[&header[..4], &[0x9C; 28]].concat()), "{header:?}");
        }
    }
}

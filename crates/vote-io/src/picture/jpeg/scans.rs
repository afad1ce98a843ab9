//! What a JPEG's headers tell that the decoder does not: its kind, and where its last scan ends.

use crate::picture::splitter::segments::{
    END_OF_IMAGE, START_OF_SCAN, Segment, is_frame_header, is_in_scans, segments,
};
use crate::picture::splitter::without_padding;

const LOSSLESS: u8 = 0xC3;
const PROGRESSIVE: u8 = 0xC2;

/// The file up to the end of its last scan, if it has every scan and no end marker follows.
pub(super) fn before_missing_end(bytes: &[u8]) -> Option<&[u8]> {
    let frame = frame_header(bytes)?;
    // For each component, a bit for each of the 64 coefficients that has not had its last scan.
    let components = frame.contents.get(6..)?.chunks_exact(3);
    let mut due: Vec<(u8, u64)> = components.map(|component| (component[0], u64::MAX)).collect();
    let mut at = 2;
    while due.iter().any(|&(_, coefficients)| coefficients != 0) {
        let scan = segments(&bytes[at..]).find(|segment| segment.marker == START_OF_SCAN)?;
        let &[_, ref components @ .., first, last, precision] = scan.contents else { return None };
        let has_lowest_bit = precision & 0x0F == 0;
        let finished = match frame.marker {
            PROGRESSIVE if has_lowest_bit => (first..=last.min(63)).map(|bit| 1 << bit).sum(),
            PROGRESSIVE => 0,
            _ => u64::MAX,
        };
        for (id, coefficients) in &mut due {
            if components.iter().step_by(2).any(|scanned| scanned == id) {
                *coefficients &= !finished;
            }
        }
        at += scan.offset + 4 + scan.contents.len();
        at += coded_length(&bytes[at..]);
    }
    match bytes[at..].iter().find(|&&byte| byte != 0xFF) {
        Some(&END_OF_IMAGE) => None,
        Some(_) => Some(&bytes[..at]),
        None => Some(without_padding(&bytes[..at])),
    }
}

/// The name of the file's kind, if it is one that is not read.
pub(super) fn rare_kind(bytes: &[u8]) -> Option<&'static str> {
    const JPEG_LS: [u8; 2] = [0xFF, 0xF7];
    let Some(frame) = frame_header(bytes) else {
        let last = segments(bytes.get(2..)?).last();
        let after = last.map_or(2, |segment| 2 + segment.offset + 4 + segment.contents.len());
        return bytes[after..].starts_with(&JPEG_LS).then_some("JPEG-LS");
    };
    match (frame.marker, frame.contents) {
        (0xC9.., _) => Some("a JPEG with arithmetic coding"),
        (0xC5..=0xC7, _) => Some("a hierarchical JPEG"),
        (LOSSLESS, [bits, ..]) if *bits != 8 => Some("a lossless JPEG of other than 8 bits"),
        (_, [12, ..]) => Some("a 12-bit JPEG"),
        (_, [_, 0, 0, ..]) => Some("a JPEG that gives its height after its pixels"),
        (_, [_, _, _, _, _, 2, ..]) => Some("a JPEG of two channels"),
        _ => None,
    }
}

fn frame_header(bytes: &[u8]) -> Option<Segment<'_>> {
    segments(bytes.get(2..)?).find(|segment| is_frame_header(segment.marker))
}

/// How many of `bytes` come before the first marker that cannot be among coded pixels.
fn coded_length(bytes: &[u8]) -> usize {
    let ends_scan = |&at: &usize| {
        // Fill may come before a restart, but not before a stuffed zero.
        let fill = bytes[at + 1..].iter().take_while(|&&byte| byte == 0xFF).take(16).count();
        let marker = bytes.get(at + 1 + fill);
        !marker.is_some_and(|&marker| is_in_scans(marker) && (fill == 0 || marker != 0))
    };
    memchr::memchr_iter(0xFF, bytes).find(ends_scan).unwrap_or(bytes.len())
}

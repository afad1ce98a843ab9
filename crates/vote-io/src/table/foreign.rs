//! Files that are no table of ours, refused by name.

use super::TableProblem;
use crate::share;

const PACKED: &str = "compressed; unpack it first";

/// How each kind begins, and what it is.
const SIGNATURES: [(&[u8], &str); 16] = [
    (b"\x1f\x8b", PACKED),
    (b"\xfd7zXZ\0", PACKED),
    (b"\x28\xb5\x2f\xfd", PACKED),
    (b"BZh91AY", PACKED),
    (b"7z\xbc\xaf", PACKED),
    (b"PAR1\x15", "a Parquet file; save it as CSV"),
    (b"ARROW1\0", "an Arrow or Feather file; save it as CSV"),
    (b"\x89HDF", "an HDF5 file; save the table in it as CSV"),
    (b"MATLAB 5.0 MAT", "a MATLAB file; save the table in it as CSV"),
    (b"SQLite format 3\0", "an SQLite database; save a table of it as CSV"),
    (b"\x80\x04\x95", "a Python pickle; save the table in it as CSV"),
    (b"\x80\x05\x95", "a Python pickle; save the table in it as CSV"),
    (b"%PDF-", "a PDF document"),
    (b"\x89PNG", "a picture"),
    (b"\xff\xd8\xff", "a picture"),
    (b"\x89VOTE", "a saved index or model"),
];

pub(super) fn check(bytes: &[u8]) -> Result<(), TableProblem> {
    let known = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature));
    known.map_or(Ok(()), |&(_, what)| Err(TableProblem::Foreign { what }))
}

pub(super) fn is_json(text: &str) -> bool {
    let mut opening = text.chars().filter(|c| !c.is_ascii_whitespace());
    matches!(
        (opening.next(), opening.next()),
        (Some('['), Some('{' | '[')) | (Some('{'), Some('"'))
    )
}

/// Why a file with zeros in it is refused. An encoding is asked for only where one would help.
pub(super) fn binary(bytes: &[u8], has_encoding: bool) -> TableProblem {
    let zeros = memchr::memchr_iter(0, bytes).count();
    let is_mostly_text = share(zeros, bytes.len()) < 0.1 && str::from_utf8(bytes).is_ok();
    match bytes {
        [1..=255, 0, 1..=255, 0, 1..=255, 0, ..] if !has_encoding => TableProblem::NotText,
        [0, 1..=255, 0, 1..=255, 0, 1..=255, ..] if !has_encoding => TableProblem::Foreign {
            what: "UTF-16 without a byte-order mark; name its encoding, utf-16be",
        },
        _ if is_mostly_text => {
            let before = bytes.iter().take_while(|&&byte| byte != 0);
            let line = 1 + before.filter(|&&byte| byte == b'\n').count();
            TableProblem::Line { line, why: "it holds a zero byte, which text never does" }
        }
        _ => TableProblem::Foreign { what: "binary, and of no format that can be read" },
    }
}

//! Files that are packed with gzip.

use std::io::Read;

use flate2::read::MultiGzDecoder;

use super::TableProblem;

/// A file may unpack to this many times its size, or to this many bytes.
const MAX_RATIO: u64 = 200;
const ALWAYS_ALLOWED: u64 = 1 << 28;

/// What `bytes` unpack to, if they are gzip.
pub(crate) fn unpacked(bytes: &[u8]) -> Result<Option<Vec<u8>>, TableProblem> {
    if !bytes.starts_with(b"\x1f\x8b") {
        return Ok(None);
    }
    let (mut contents, limit) = (Vec::new(), ALWAYS_ALLOWED.max(MAX_RATIO * bytes.len() as u64));
    match MultiGzDecoder::new(bytes).take(limit + 1).read_to_end(&mut contents) {
        Ok(length) if length as u64 <= limit => Ok(Some(contents)),
        Ok(_) => {
            let cause = format!("it holds over {MAX_RATIO} times its size; unpack it first");
            Err(TableProblem::format("gzip", cause))
        }
        Err(_) => Err(TableProblem::format("gzip", "it is cut short or damaged")),
    }
}

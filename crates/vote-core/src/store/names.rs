//! The names of files that are made from other names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The most bytes that common file systems take in one name.
const LONGEST: usize = 255;
/// So many bytes at the end of a name say what kind of file it is.
const KEPT_END: usize = 60;

/// `name` or, if that is too long for a file, its start and its end around a checksum of it.
pub fn fitting_name(name: OsString) -> OsString {
    if name.len() <= LONGEST {
        return name;
    }
    let checksum = format!("~{:08x}~", crc32fast::hash(name.as_encoded_bytes()));
    let text = name.to_string_lossy();
    let start = &text[..text.floor_char_boundary(LONGEST - KEPT_END - checksum.len())];
    let end = &text[text.ceil_char_boundary(text.len() - KEPT_END)..];
    [start, &checksum, end].concat().into()
}

/// `.name.extension`, in the folder of `path`.
pub(super) fn beside(path: &Path, extension: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), ".".as_ref(), extension.as_ref()]);
    path.with_file_name(fitting_name(name))
}

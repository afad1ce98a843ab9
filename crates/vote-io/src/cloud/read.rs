//! Telling the formats apart: by their contents, and by the extension where those cannot.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use super::field::Field;
use super::parsed::Extras;
use super::{grid, kitti, obj, xyz};
#[cfg(feature = "gzip")]
use crate::table::gzip;
use crate::table::{Table, TableError, TableOptions, TableProblem};

pub(super) enum Contents {
    Packed(Vec<Field>, Box<Extras>),
    Table(Box<Table>),
}

pub(super) fn contents(
    bytes: Cow<[u8]>,
    path: &Path,
    extension: Option<&str>,
    options: &TableOptions,
) -> Result<Contents, TableError> {
    let name = match extension {
        Some(extension) => format!(".{extension}").to_lowercase(),
        None => path.to_string_lossy().to_lowercase(),
    };
    #[cfg(feature = "gzip")]
    let (bytes, name) = match gzip::unpacked(&bytes).map_err(|problem| problem.at(path))? {
        Some(unpacked) => (unpacked.into(), name.trim_end_matches(".gz")),
        None => (bytes, name.as_str()),
    };
    let is = |extensions: &[&str]| extensions.iter().any(|extension| name.ends_with(extension));
    let unread = |format, advice: &str| {
        Err(TableProblem::format("points", format!("it is {format}, which is not read; {advice}")))
    };
    let parsed = match &bytes[..] {
        #[cfg(feature = "ply")]
        start if super::ply::is_ply(start) => super::ply::parse(bytes.into_owned()),
        #[cfg(feature = "las")]
        [b'L', b'A', b'S', b'F', ..] => super::las::parse(bytes.into_owned()),
        #[cfg(feature = "pcd")]
        start
            if start.starts_with(b"# .PCD") || start.starts_with(b"VERSION ") || is(&[".pcd"]) =>
        {
            super::pcd::parse(bytes.into_owned())
        }
        start if start.starts_with(b"ASTM-E57") => unread("E57", "export it as LAS or PLY"),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => {
            unread("a TIFF raster", "export it as XYZ or as an Esri ASCII grid")
        }
        start if is(&[".ptx"]) || xyz::is_ptx(start) => {
            unread("PTX", "export it as PTS, LAS or PLY")
        }
        start if grid::is_grid(start) => grid::parse(start),
        start if is(&[".obj"]) || obj::is_obj(start) => obj::parse(start),
        start if is(&[".bin"]) && kitti::is_raw(start) => {
            kitti::parse(bytes.into_owned(), is(&[".pcd.bin"]))
        }
        _ => {
            let is_xyz = is(&[".xyz", ".xyzn", ".xyzrgb", ".asc"]);
            let table = xyz::parse(bytes, path, is_xyz, is(&[".pts"]), options)?;
            return Ok(Contents::Table(table.into()));
        }
    };
    parsed.and_then(checked).map_err(|problem| problem.at(path))
}

fn checked((mut fields, extras): (Vec<Field>, Extras)) -> Result<Contents, TableProblem> {
    if fields.first().and_then(|field| field.packed.as_ref()).is_none_or(|first| first.len() == 0) {
        return Err(TableProblem::Empty);
    }
    let mut taken = HashSet::new();
    for field in &mut fields {
        // Nobody can rename a field of a binary file by hand, so a twin is no error.
        while field.name.is_empty() || !taken.insert(field.name.clone()) {
            field.name = format!("{}_{}", field.name, taken.len() + 1);
        }
    }
    Ok(Contents::Packed(fields, extras.into()))
}

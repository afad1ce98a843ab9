//! Points as lines of text: XYZ, Leica's PTS and CloudCompare's ASC. They are tables, but for a line
//! with the number of points, and a header that starts with `//`.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::table::{Table, TableError, TableOptions};

pub(super) fn parse(
    mut bytes: Cow<[u8]>,
    path: &Path,
    is_xyz: bool,
    is_pts: bool,
    options: &TableOptions,
) -> Result<Table, TableError> {
    let counts = count_lines(&bytes, is_xyz || is_pts);
    let has_count = !counts.is_empty();
    let slashes =
        bytes.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"//x")).then_some(0..2);
    // Blanking keeps the numbers of the other lines, for messages.
    counts.into_iter().chain(slashes).for_each(|span| bytes.to_mut()[span].fill(b' '));

    // A depth picture often starts with a row of NaN, which is no header.
    let starts_with_nan =
        bytes.trim_ascii_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"nan"));
    let header = options.header.or((starts_with_nan && (is_xyz || is_pts)).then_some(false));
    let mut table = Table::parse(&bytes, path, &TableOptions { header, ..*options })?;
    let is_like_pts = is_pts || (has_count && !is_xyz);
    let names: &[&str] = match table.width() {
        _ if table.has_header() || !(is_xyz || is_pts || has_count) => &[],
        4 | 7 if is_like_pts => &["x", "y", "z", "intensity", "red", "green", "blue"],
        6 if is_like_pts => &["x", "y", "z", "red", "green", "blue"],
        _ => &["x", "y", "z"],
    };
    table
        .columns
        .iter_mut()
        .zip(names)
        .for_each(|(column, &name)| name.clone_into(&mut column.name));
    Ok(table)
}

/// PTX starts with the size of its grid, on two lines, and then the scanner's place.
pub(super) fn is_ptx(bytes: &[u8]) -> bool {
    let start: Vec<&[u8]> = bytes.split(|&byte| byte == b'\n').take(3).collect();
    matches!(start[..], [columns, rows, place] if count(columns).is_some() && count(rows).is_some() && cells(place) == 3)
}

/// The lines that only count the points below them. Each scan of a file has its own. Unless the file
/// `is_cloud` by its name, the first must be right, since a table may have a year for a title.
fn count_lines(bytes: &[u8], is_cloud: bool) -> Vec<Range<usize>> {
    let lines = || {
        let mut end = 0;
        bytes.split_inclusive(|&byte| byte == b'\n').map(move |line| {
            end += line.len();
            (end - line.len()..end - line.len() + line.trim_ascii_end().len(), line)
        })
    };
    let start: Vec<&[u8]> = lines().take(3).map(|(_, line)| line).collect();
    let Some(first) =
        start.windows(2).position(|pair| count(pair[0]).is_some() && cells(pair[1]) >= 3)
    else {
        return Vec::new();
    };
    let is_point = |line: &[u8]| !line.trim_ascii().is_empty() && count(line).is_none();
    let below = || lines().skip(first + 1).take_while(|(_, line)| is_point(line)).count();
    if !is_cloud && count(start[first]) != Some(below()) {
        return Vec::new();
    }
    lines().filter(|(_, line)| count(line).is_some()).map(|(span, _)| span).collect()
}

fn count(line: &[u8]) -> Option<usize> {
    str::from_utf8(line.trim_ascii()).ok()?.parse().ok()
}

fn cells(line: &[u8]) -> usize {
    line.split(|byte| b" \t\r\n,;".contains(byte)).filter(|cell| !cell.is_empty()).count()
}

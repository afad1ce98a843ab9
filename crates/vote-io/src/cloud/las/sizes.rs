//! The LAS and LAZ readers allocate by counts in the file, so those are checked against its size first.

use las::Header;

/// Whether the table of chunks and the first extended record could be as long as they claim.
pub(super) fn tables_fit(bytes: &[u8]) -> bool {
    let chunks = || number::<4>(bytes, chunk_table(bytes)?.checked_add(4)?);
    let extended_record = || {
        let has_records = *bytes.get(25)? >= 4 && number::<4>(bytes, 243)? > 0;
        number::<8>(bytes, number::<8>(bytes, 235).filter(|_| has_records)?.checked_add(20)?)
    };
    chunks().max(extended_record()) <= Some(bytes.len())
}

/// Whether the extended record that starts `at` could be as long as it claims.
pub(super) fn extended_record_fits(bytes: &[u8], at: usize) -> bool {
    number::<8>(bytes, at.saturating_add(20)).is_some_and(|length| length <= bytes.len())
}

/// Whether the file could hold its points and, if it is LAZ 1.4, the layers of each chunk.
pub(super) fn points_fit(bytes: &[u8], header: &Header) -> bool {
    /// More than even a regular grid compresses by.
    const EXPANSION: usize = 2000;
    let points = header.number_of_points() as usize;
    let unpacked = points.saturating_mul(header.point_format().len().into());
    unpacked <= bytes.len().saturating_mul(EXPANSION).max(1 << 24)
        && last_chunk_end(bytes, header, points) <= Some(bytes.len())
}

/// A chunk is one plain point, a count, the length of each layer, and the layers.
fn last_chunk_end(bytes: &[u8], header: &Header, points: usize) -> Option<usize> {
    let (format, table) = (header.laz_vlr().ok()?, chunk_table(bytes));
    let layers = format.items().iter().map(|item| match u16::from(item.item_type()) {
        10 => Some(9),
        11 | 13 => Some(1),
        12 => Some(2),
        14 => Some(usize::from(item.size())),
        _ => None,
    });
    let (layers, mut at) = (layers.sum::<Option<usize>>()?, number::<4>(bytes, 96)? + 8);
    let mut chunks = points.div_ceil(format.chunk_size().max(1) as usize);
    let is_variable = format.uses_variable_size_chunks();
    while at <= bytes.len() && if is_variable { Some(at) < table } else { chunks > 0 } {
        let lengths = at + format.items_size() as usize + 4;
        let length = |layer| number::<4>(bytes, lengths + 4 * layer).unwrap_or(0);
        at = lengths + (0..layers).map(|layer| 4 + length(layer)).sum::<usize>();
        chunks = chunks.saturating_sub(1);
    }
    Some(at)
}

fn chunk_table(bytes: &[u8]) -> Option<usize> {
    let start = number::<4>(bytes, 96).filter(|_| bytes.get(104) >= Some(&128))?;
    // A writer that cannot go back puts the table's place at the end of the file.
    number::<8>(bytes, start)
        .filter(|&table| table > start && table <= isize::MAX as usize)
        .or(number::<8>(bytes, bytes.len() - 8))
}

fn number<const SIZE: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let digits = bytes.get(at..)?.first_chunk::<SIZE>()?;
    Some(digits.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
}

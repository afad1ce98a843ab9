//! How large a table may be.

use super::TableProblem;

/// The most cells that a table may have, counting those that a sparse format leaves out.
pub const MAX_CELLS: usize = 1_000_000_000;

/// Refuses a table that is too large, or that a small file would blow up into, before making it.
pub(super) fn check_cells(
    rows: usize,
    columns: usize,
    file_bytes: usize,
) -> Result<(), TableProblem> {
    let limit = file_bytes.saturating_mul(100).clamp(20_000_000, MAX_CELLS);
    match rows.max(16).checked_mul(columns) {
        Some(cells) if cells <= limit => Ok(()),
        _ => Err(TableProblem::TooLarge { rows, columns, limit }),
    }
}

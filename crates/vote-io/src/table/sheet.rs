//! Spreadsheets: xlsx, xls and ods.

use calamine::{Data, Reader, SheetVisible};

use super::layout::{Body, Layout, SAMPLE_ROWS};
use super::{Table, TableOptions, TableProblem};

pub(super) fn parse(bytes: &[u8], options: &TableOptions) -> Result<Table, TableProblem> {
    let bad = |error| TableProblem::format("a spreadsheet", error);
    let mut workbook =
        calamine::open_workbook_auto_from_rs(std::io::Cursor::new(bytes)).map_err(bad)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible);
    for sheet in sheets {
        let range = workbook.worksheet_range(&sheet.name).map_err(bad)?;
        let first_line = range.start().map_or(0, |(row, _)| row as usize) + 1;
        let rows = (first_line..)
            .zip(range.rows())
            .filter(|(_, row)| row.iter().any(|cell| *cell != Data::Empty));
        let rows = rows.map(|(line, row)| (line, row.iter().map(text).collect::<Vec<_>>()));
        let sample: Vec<_> = rows.clone().take(SAMPLE_ROWS).map(|(_, row)| row).collect();
        if sample.is_empty() {
            continue;
        }
        let layout = Layout::of(&sample, options.header)?;
        let mut body = Body::new(layout.names.len());
        for (line, row) in rows.skip(layout.data_start) {
            body.push(line, row.iter().map(String::as_str))?;
        }
        return Ok(layout.into_table(body));
    }
    Err(TableProblem::Empty)
}

/// A cell as the sheet would save it in CSV.
fn text(cell: &Data) -> String {
    match cell {
        Data::Bool(value) => value.to_string().to_uppercase(),
        Data::DateTime(date) if date.is_datetime() => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, h, m, s, _) => {
                format!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}")
            }
        },
        other => other.to_string().trim().to_owned(),
    }
}

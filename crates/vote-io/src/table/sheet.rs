//! Spreadsheets: xlsx, xls and ods.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader, SheetVisible, Sheets};

use super::layout::{Body, Layout, SAMPLE_ROWS};
use super::{Table, TableOptions, TableProblem, check_cells};

/// The cells that hold anything, by line and then with their columns.
type Filled = BTreeMap<usize, Vec<(usize, String)>>;

pub(super) fn parse(bytes: &[u8], options: &TableOptions) -> Result<Table, TableProblem> {
    let filled = crate::guarded(|| first_sheet(bytes))
        .map_err(|cause| TableProblem::format("a spreadsheet", cause))?;
    let columns = || filled.values().flatten().map(|&(column, _)| column);
    let (first, last) = columns().min().zip(columns().max()).ok_or(TableProblem::Empty)?;
    let width = last - first + 1;
    check_cells(filled.len(), width, bytes.len())?;

    let rows = filled.iter().map(|(&line, cells)| {
        let mut row = vec![""; width];
        cells.iter().for_each(|(column, text)| row[column - first] = text);
        (line, row)
    });
    let owned = |(_, row): (_, Vec<&str>)| row.into_iter().map(str::to_owned).collect();
    let sample: Vec<_> = rows.clone().take(SAMPLE_ROWS).map(owned).collect();
    let layout = Layout::of(&sample, options.header)?;
    let mut body = Body::new(layout.names.len());
    for (line, row) in rows.skip(layout.data_start) {
        body.push(line, row.into_iter())?;
    }
    Ok(layout.into_table(body))
}

/// The first visible sheet that holds anything.
fn first_sheet(bytes: &[u8]) -> Result<Filled, calamine::Error> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let mut filled = Filled::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible || !filled.is_empty() {
            continue;
        }
        let mut keep = |row: usize, column: usize, cell: &Data| {
            if let Some(text) = Some(text(cell)).filter(|text| !text.is_empty()) {
                filled.entry(row + 1).or_default().push((column, text));
            }
        };
        if let Sheets::Xlsx(workbook) = &mut workbook {
            // Cell by cell: as a grid, one stray cell far from the others would take gigabytes.
            let mut cells = match workbook.worksheet_cells_reader(&sheet.name) {
                Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
                cells => cells?,
            };
            while let Some(cell) = cells.next_cell()? {
                let (row, column) = cell.get_position();
                keep(row as usize, column as usize, &cell.get_value().clone().into());
            }
        } else {
            let grid = workbook.worksheet_range(&sheet.name)?;
            let top = grid.start().map_or(0, |(row, _)| row as usize);
            grid.used_cells().for_each(|(row, column, cell)| keep(top + row, column, cell));
        }
    }
    Ok(filled)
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

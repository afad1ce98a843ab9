//! Spreadsheets: xlsx, xls and ods.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetVisible, Sheets};

use super::layout::{Body, Layout, SAMPLE_ROWS};
use super::limits::check_cells;
use super::{Table, TableOptions, TableProblem};

#[derive(Default)]
struct Sheet {
    /// The cells that hold anything, by line.
    lines: BTreeMap<usize, Vec<Cell>>,
    /// The line and column of each formula that was never calculated.
    uncalculated: Vec<(usize, usize)>,
}

struct Cell {
    column: usize,
    text: String,
    /// NaN unless it is a number cell.
    number: f64,
}

pub(super) fn parse(bytes: &[u8], options: &TableOptions) -> Result<Table, TableProblem> {
    let cause = match bytes {
        [b'P', b'K', ..] => {
            "it is damaged, or is another kind of zip file; unpack an archive first"
        }
        _ => "it is damaged, has a password, or is another kind of document",
    };
    let Sheet { lines, uncalculated } = crate::guarded(|| first_sheet(bytes))
        .map_err(|_| TableProblem::format("a spreadsheet", cause))?;
    let columns = || lines.values().flatten().map(|cell| cell.column);
    let Some((first, last)) = columns().min().zip(columns().max()) else {
        return Err(uncalculated.first().map_or(TableProblem::Empty, no_saved_value));
    };
    let width = last - first + 1;
    check_cells(lines.len(), width, bytes.len())?;

    let rows = lines.iter().map(|(&line, cells)| {
        let mut row = vec![""; width];
        cells.iter().for_each(|cell| row[cell.column - first] = &cell.text);
        (line, row)
    });
    let owned = |(_, row): (_, Vec<&str>)| row.into_iter().map(str::to_owned).collect();
    let sample: Vec<_> = rows.clone().take(SAMPLE_ROWS).map(owned).collect();
    let layout = Layout::of(&sample, options.header)?;
    // A formula in a title, such as the day's date, does no harm.
    let top = lines.keys().nth(layout.data_start.saturating_sub(1)).copied().unwrap_or(0);
    if let Some(place) = uncalculated.iter().find(|&&(line, _)| line >= top) {
        return Err(no_saved_value(place));
    }

    let mut body = Body::new(width);
    for (line, row) in rows.skip(layout.data_start) {
        body.push(line, row.into_iter())?;
    }
    body.columns.iter_mut().for_each(|column| column.typed = vec![f64::NAN; body.lines.len()]);
    for (row, line) in body.lines.iter().enumerate() {
        for cell in lines.get(&(*line as usize)).into_iter().flatten() {
            body.columns[cell.column - first].typed[row] = cell.number;
        }
    }
    Ok(Table { is_sheet: true, ..layout.into_table(body) })
}

fn no_saved_value(&(line, column): &(usize, usize)) -> TableProblem {
    let places = std::iter::successors(Some(column), |place| (place / 26).checked_sub(1));
    let letters: Vec<char> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
    TableProblem::Formula { cell: format!("{}{line}", String::from_iter(letters.iter().rev())) }
}

/// The first visible sheet that holds anything.
fn first_sheet(bytes: &[u8]) -> Result<Sheet, calamine::Error> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let mut sheet = Sheet::default();
    for about in workbook.sheets_metadata().to_vec() {
        if about.visible != SheetVisible::Visible || !sheet.lines.is_empty() {
            continue;
        }
        let Sheets::Xlsx(workbook) = &mut workbook else {
            let grid = workbook.worksheet_range(&about.name)?;
            let top = grid.start().map_or(0, |(row, _)| row as usize);
            grid.used_cells()
                .for_each(|(row, column, cell)| sheet.keep(top + row + 1, column, cell));
            continue;
        };
        // Cell by cell: as a grid, one stray cell far from the others would take gigabytes.
        let mut cells = match workbook.worksheet_cells_reader(&about.name) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            cells => cells?,
        };
        let (mut placeholders, mut any_result) = (Vec::new(), false);
        while let Some(cell) = cells.next_cell_with_formula_metadata()? {
            let (line, column) = (cell.pos.0 as usize + 1, cell.pos.1 as usize);
            let value = cell.value.into();
            match (&cell.formula, &value) {
                (None, _) => {}
                (_, Data::Empty) => sheet.uncalculated.push((line, column)),
                (_, Data::Float(0.0)) => placeholders.push((line, column)),
                (_, Data::String(text)) if text.is_empty() => placeholders.push((line, column)),
                _ => any_result = true,
            }
            sheet.keep(line, column, &value);
        }
        // XlsxWriter, and so pandas, saves 0 or nothing for every formula.
        if !placeholders.is_empty() && !any_result && asks_for_calculation(bytes) == Some(true) {
            sheet.uncalculated.append(&mut placeholders);
        }
    }
    Ok(sheet)
}

fn asks_for_calculation(xlsx: &[u8]) -> Option<bool> {
    let mut archive = zip::ZipArchive::new(Cursor::new(xlsx)).ok()?;
    let mut settings = String::new();
    archive.by_name("xl/workbook.xml").ok()?.take(1 << 20).read_to_string(&mut settings).ok()?;
    Some(settings.contains("fullCalcOnLoad=\"1\""))
}

impl Sheet {
    fn keep(&mut self, line: usize, column: usize, value: &Data) {
        let text = text(value);
        let number = match *value {
            Data::Float(number) => number,
            Data::Int(number) => number as f64,
            Data::DateTime(days) if days.is_duration() => days.as_f64(),
            _ => f64::NAN,
        };
        if !text.is_empty() {
            self.lines.entry(line).or_default().push(Cell { column, text, number });
        }
    }
}

/// A cell as the sheet would save it in CSV.
fn text(cell: &Data) -> String {
    match cell {
        Data::Bool(value) => value.to_string().to_uppercase(),
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
            let time = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
            match time.as_str() {
                _ if (0.0..1.0).contains(&moment.as_f64()) => time,
                "00:00:00" => date,
                _ => format!("{date} {time}"),
            }
        }
        other => other.to_string().trim().to_owned(),
    }
}

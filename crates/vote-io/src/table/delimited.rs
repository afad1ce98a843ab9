//! Text with a row on each line, and cells between separators or aligned with spaces.

use std::ops::Range;

use csv::StringRecord;
use rayon::prelude::*;

use super::layout::{Body, Layout, SAMPLE_ROWS, usual};
use super::limits::check_cells;
use super::{MAX_CELLS, Table, TableOptions, TableProblem};

/// The bytes that one task parses.
const CHUNK: usize = 1 << 15;
/// Past this many bytes, a few rows are enough to tell the separator.
const SAMPLE_BYTES: usize = 1 << 18;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Separator {
    Byte(u8),
    /// Any run of spaces.
    Spaces,
    /// Two spaces or more, so that a cell can hold single ones.
    WideSpaces,
}

impl Separator {
    fn byte(self) -> u8 {
        if let Self::Byte(byte) = self { byte } else { b' ' }
    }
}

/// In order of preference. Commas come late because they are also decimal marks.
const SEPARATORS: [Separator; 6] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Spaces,
    Separator::WideSpaces,
];

pub(super) fn parse(text: &str, options: &TableOptions) -> Result<Table, TableProblem> {
    let (separator, sample) = sniff(text);
    let layout = Layout::of(&sample.rows, options.header)?;
    let &(start, first_line) = sample.places.get(layout.data_start).ok_or(TableProblem::Empty)?;
    let (data, width) = (&text[start..], layout.names.len());
    // Each cell takes a byte at least, so few files need their lines counted.
    if data.len() > MAX_CELLS {
        check_cells(memchr::memchr_iter(b'\n', data.as_bytes()).count(), width, data.len())?;
    }

    let parse_chunk = |chunk: &Chunk| {
        let mut body = Body::new(width);
        let mut rows = Rows::new(&data[chunk.bytes.clone()], separator, chunk.first_line);
        while let Some((_, line)) = rows.advance() {
            rows.check_quotes(line, width)?;
            body.push(line, rows.cells())?;
        }
        Ok::<_, TableProblem>((body, rows.may_be_cut))
    };
    let (mut whole, mut doubted) = (Body::new(width), None);
    // A few chunks at a time, so that the pieces never amount to a second copy of the table.
    for wave in chunks(data, first_line, width).chunks(16 * rayon::current_num_threads()) {
        let if_whole = |chunk| match parse_chunk(chunk) {
            Ok((body, may_be_cut)) if !may_be_cut => Some(body),
            _ => None,
        };
        let parsed: Vec<Option<Body>> = wave.par_iter().map(if_whole).collect();
        let bodies: Vec<Body> = parsed.into_iter().map_while(|body| body).collect();
        doubted = wave
            .get(bodies.len())
            .map(|chunk| Chunk { bytes: chunk.bytes.start..data.len(), ..*chunk });
        whole.append(bodies);
        if doubted.is_some() {
            break;
        }
    }
    // A chunk that ends inside a quoted cell misleads those after it, so the rest is parsed in one.
    if let Some(rest) = doubted {
        whole.append(vec![parse_chunk(&rest)?.0]);
    }
    Ok(Table { separator: (width > 1).then_some(separator.byte()), ..layout.into_table(whole) })
}

/// The first rows that are not blank, with the byte and the line at which each starts.
#[derive(Default)]
struct Sample {
    rows: Vec<Vec<String>>,
    places: Vec<(usize, usize)>,
}

/// The separator under which the most rows have one length.
fn sniff(text: &str) -> (Separator, Sample) {
    let sample_with = |separator| {
        let (mut sample, mut rows) = (Sample::default(), Rows::new(text, separator, 1));
        while let Some(place) = rows.advance() {
            if rows.cells().any(|cell| !cell.is_empty()) {
                sample.rows.push(rows.cells().map(str::to_owned).collect());
                sample.places.push(place);
            }
            let has_enough_text = place.0 > SAMPLE_BYTES && sample.rows.len() > 20;
            if sample.rows.len() == SAMPLE_ROWS || has_enough_text {
                break;
            }
        }
        sample
    };
    let agreement = |(separator, sample): &(Separator, Sample)| {
        let (width, rows) = usual(sample.rows.iter().map(Vec::len)).unwrap_or_default();
        // Spaces after commas, or in a column of names, line up by accident.
        let is_accident = !matches!(separator, Separator::Byte(_))
            && sample
                .rows
                .iter()
                .flatten()
                .filter(|cell| {
                    cell.ends_with([',', ';', '|']) || cell.matches([',', ';', '|']).count() > 1
                })
                .count()
                * 2
                > rows;
        if width > 1 && !is_accident { 1000 * rows / sample.rows.len() } else { 0 }
    };
    let occurs = |separator: &Separator| match *separator {
        Separator::Byte(byte) => memchr::memchr(byte, text.as_bytes()).is_some(),
        _ => memchr::memchr2(b' ', b'\t', text.as_bytes()).is_some(),
    };
    let candidates = SEPARATORS.into_iter().rev().filter(occurs).map(|one| (one, sample_with(one)));
    let best = candidates.max_by_key(agreement).filter(|best| agreement(best) > 0);
    best.unwrap_or_else(|| (Separator::Byte(b','), sample_with(Separator::Byte(b','))))
}

/// Whole lines of a text.
struct Chunk {
    bytes: Range<usize>,
    first_line: usize,
}

fn chunks(data: &str, mut first_line: usize, width: usize) -> Vec<Chunk> {
    let (data, size) = (data.as_bytes(), CHUNK.max(width * 1024));
    let (mut chunks, mut start) = (Vec::new(), 0);
    // The parser would drop a byte-order mark from the start of a chunk.
    let cut_in = |rest: &[u8]| {
        memchr::memchr_iter(b'\n', rest)
            .find(|&end| !rest[end + 1..].starts_with("\u{feff}".as_bytes()))
    };
    while let Some(more) = data.get(start + size..).and_then(cut_in) {
        let bytes = start..start + size + more + 1;
        let lines = memchr::memchr_iter(b'\n', &data[bytes.clone()]).count();
        start = bytes.end;
        chunks.push(Chunk { bytes, first_line });
        first_line += lines;
    }
    chunks.push(Chunk { bytes: start..data.len(), first_line });
    chunks
}

/// A cursor over the rows of a text.
struct Rows<'a> {
    text: &'a str,
    separator: Separator,
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    /// The current row's bytes.
    span: Range<usize>,
    line: usize,
    line_end: u8,
    /// Whether the text may end inside a quoted cell.
    may_be_cut: bool,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, separator: Separator, line: usize) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder
            .delimiter(separator.byte())
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let line_end = if memchr::memchr(b'\n', text.as_bytes()).is_some() { b'\n' } else { b'\r' };
        Self {
            text,
            separator,
            reader,
            record: StringRecord::new(),
            span: 0..0,
            line,
            line_end,
            may_be_cut: false,
        }
    }

    /// Moves to the next row, and returns the byte and the line at which it starts.
    fn advance(&mut self) -> Option<(usize, usize)> {
        if !self.reader.read_record(&mut self.record).ok()? {
            return None;
        }
        let bytes = self.text.as_bytes();
        let start = self.span.end
            + bytes[self.span.end..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.line += memchr::memchr_iter(self.line_end, &bytes[self.span.start..start]).count();
        self.span = start..self.reader.position().byte() as usize;
        // A chunk ends with a line end, which is a part of a cell only inside quotes.
        if self.span.end == bytes.len() {
            self.may_be_cut = self.record.as_slice().ends_with('\n');
        }
        match self.separator {
            Separator::Byte(_) => {}
            Separator::Spaces if !self.text[self.span.clone()].contains('\t') => {
                self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            Separator::Spaces => {
                self.record = self.text[self.span.clone()].split_whitespace().collect()
            }
            Separator::WideSpaces => {
                self.record = self.text[self.span.clone()]
                    .split("  ")
                    .filter(|cell| !cell.trim().is_empty())
                    .collect();
            }
        }
        Some((start, self.line))
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        self.record.iter().map(|cell| match cell.as_bytes() {
            [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => cell,
            // The parser takes a quote for one only directly after the separator.
            _ => cell
                .trim()
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'))
                .unwrap_or(cell)
                .trim(),
        })
    }

    /// A quote that is never closed would swallow the rest of the file into one cell, and two ditto
    /// marks the rows between them.
    fn check_quotes(&self, line: usize, width: usize) -> Result<(), TableProblem> {
        let raw = self.text[self.span.clone()].trim_end_matches(['\n', '\r']);
        if !raw.as_bytes().contains(&self.line_end) {
            return Ok(());
        }
        let is_last = self.span.end == self.text.len();
        if is_last && raw.matches('"').count() % 2 == 1 {
            return Err(TableProblem::Line { line, why: "a quote is opened and never closed" });
        }
        let is_row_with_ditto = |line: &str| {
            let cells = line.split(char::from(self.separator.byte())).map(str::trim);
            let cells = cells
                .filter(|cell| matches!(self.separator, Separator::Byte(_)) || !cell.is_empty());
            cells.clone().count() == width && cells.clone().any(|cell| cell == "\"")
        };
        let mut lines = raw.split(char::from(self.line_end));
        if [lines.next(), lines.next_back()].into_iter().flatten().all(is_row_with_ditto) {
            let why = "a quote mark stands alone in a cell, and would swallow the rows up to the next; write out what it stands for";
            return Err(TableProblem::Line { line, why });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_the_same_wherever_the_chunks_end() {
        for cell in ["a, b", "two\nlines", "ends\n\nin, \"quotes\"", "\u{feff}marked"] {
            let written = if cell.starts_with('\u{feff}') {
                cell.into()
            } else {
                format!("\"{}\"", cell.replace('"', "\"\""))
            };
            let rows = (0..20_000).map(|row| format!("{written},{row}\n"));
            let text = "name,number\nfirst,0\n".to_owned() + &String::from_iter(rows);
            let table = parse(&text, &TableOptions::default()).unwrap();
            assert_eq!(table.rows(), 20_001);
            assert!((1..table.rows()).all(|row| table.cell(row, 0) == cell), "{cell:?}");
        }
    }
}

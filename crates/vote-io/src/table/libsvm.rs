//! LIBSVM's sparse format: `label index:value index:value`. Index N becomes `columnN`, and the
//! label becomes the last column.

use super::column::Texts;
use super::limits::check_cells;
use super::{Cells, Table, TableProblem};

pub(super) fn is_libsvm(text: &str) -> bool {
    // A row of CSV that ends in a time of day also has a space before `12:30`.
    let is_label = |word: &str| {
        !word.contains([',', ';', '|']) || word.split(',').all(|one| one.parse::<i64>().is_ok())
    };
    if !rows(text).take(50).all(|(_, row)| row.split_whitespace().next().is_some_and(is_label)) {
        return false;
    }
    let mut words =
        rows(text).take(50).flat_map(|(_, row)| row.split_whitespace().skip(1)).take(20).peekable();
    words.peek().is_some() && words.all(|word| entry(word).is_some() || word.starts_with("qid:"))
}

pub(super) fn parse(text: &str) -> Result<Table, TableProblem> {
    let (mut labels, mut lines, mut entries) = (Texts::default(), Vec::new(), Vec::new());
    for (line, row) in rows(text) {
        let mut words = row.split_whitespace().filter(|word| !word.starts_with("qid:")).peekable();
        labels.push(words.next_if(|word| !word.contains(':')).unwrap_or_default());
        for word in words {
            let found = entry(word).ok_or(TableProblem::Line {
                line,
                why: "an entry is not of the form index:value",
            })?;
            entries.push((lines.len(), found));
        }
        lines.push(line as u32);
    }
    let indices = || entries.iter().map(|&(_, (index, _))| index);
    let (first, last) = (indices().min().unwrap_or(1).min(1), indices().max().unwrap_or(1));
    check_cells(lines.len(), last.saturating_add(1), text.len())?;

    let mut columns = vec![vec![0.0; lines.len()]; last + 1 - first];
    entries.into_iter().for_each(|(row, (index, value))| columns[index - first][row] = value);
    let columns = (first..)
        .zip(columns)
        .map(|(index, values)| (format!("column{index}"), Cells::Numbers(values)));
    Ok(Table {
        lines,
        is_sparse: true,
        ..Table::of(columns.chain([("label".to_owned(), Cells::Text(labels))]), false)
    })
}

/// The lines that hold anything, without their comments.
fn rows(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bare = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    (1..).zip(bare).filter(|(_, row)| !row.is_empty())
}

fn entry(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok()?))
}

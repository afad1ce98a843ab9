//! Finding a model's columns in another table: by name, by index in LIBSVM, or else by position.

use rustc_hash::FxHashMap;

use super::Schema;
use crate::table::{Table, TableError, TableProblem};

pub(super) struct Located {
    /// For each column that is read; `None` for one that a sparse file leaves out.
    pub(super) columns: Vec<Option<usize>>,
    pub(super) by_position: bool,
    /// The index that a sparse file counts from, if training did not.
    pub(super) counts_from: Option<usize>,
}

impl Schema {
    pub(super) fn locate(&self, table: &Table) -> Result<Located, TableError> {
        let own: FxHashMap<&str, usize> = table.names().zip(0..).collect();
        let wanted: Vec<&str> = self.by_column().map(|features| features[0].column()).collect();
        if table.has_header() && self.had_header {
            let find = |name: &&str| {
                own.get(name).map_or_else(|| table.column(name), |&column| Ok(column)).map(Some)
            };
            let columns = wanted.iter().map(find).collect::<Result<_, _>>()?;
            return Ok(Located { columns, by_position: false, counts_from: None });
        }
        let all: Vec<&str> = self.columns.iter().map(String::as_str).collect();
        let unlabelled: Vec<&str> =
            all.iter().copied().filter(|&name| name != self.label).collect();
        let positions = |order: &[&str]| {
            let order: FxHashMap<&str, usize> = order.iter().copied().zip(0..).collect();
            wanted.iter().map(|name| order.get(name).copied()).collect::<Vec<_>>()
        };
        if table.is_sparse() {
            let trained = usize::from(!all.contains(&"column0"));
            let shown = first_index(table, trained, unlabelled.len());
            let first = if self.fixed_indices { trained } else { shown };
            let column = |position: Option<usize>| {
                own.get(format!("column{}", position? + first).as_str()).copied()
            };
            return Ok(Located {
                columns: positions(&unlabelled).into_iter().map(column).collect(),
                by_position: self.had_header,
                counts_from: (shown != trained).then_some(shown),
            });
        }
        let orders = [&all, &unlabelled, &wanted];
        let order = orders.into_iter().find(|order| order.len() == table.width());
        let name = wanted.first().copied().unwrap_or_default();
        let order = order.ok_or_else(|| unmatched(table, name, unlabelled.len()))?;
        Ok(Located { columns: positions(order), by_position: true, counts_from: None })
    }

    pub(super) fn locate_label(&self, table: &Table) -> Result<usize, TableError> {
        if table.is_sparse() {
            return Ok(table.width() - 1);
        }
        if table.has_header() && self.had_header {
            return table.column(&self.label);
        }
        let position = self.columns.iter().position(|name| *name == self.label);
        position
            .filter(|_| self.columns.len() == table.width())
            .ok_or_else(|| unmatched(table, &self.label, self.columns.len()))
    }
}

/// The index of the first column in a LIBSVM file, for a model of `width` columns from index `trained`.
///
/// LIBSVM counts from 1 and scikit-learn from 0. A file with no index 0 may be of either kind, if its
/// first column is all zeros, so the last index has a say too.
fn first_index(table: &Table, trained: usize, width: usize) -> usize {
    let has_zero = table.name(0) == "column0";
    // One past its last index.
    let end = table.width() - usize::from(has_zero);
    match (trained, has_zero) {
        (1, true) if end <= width => 0,
        (0, false) if end == width + 1 => 1,
        _ => trained,
    }
}

fn unmatched(table: &Table, name: &str, expected: usize) -> TableError {
    let why = format!(
        "cannot be found: without a header on both tables, columns are matched by position, and there are {} here for the {expected} in training",
        table.width(),
    );
    TableProblem::Column { name: name.to_owned(), why }.at(table.path())
}

//! A table of columns that a program already has, as a data frame does.

use std::path::Path;

use super::column::Texts;
use super::{Cells, Table, TableError, TableProblem};

/// The cells of one column, for [`Table::from_columns`].
#[derive(Debug, Clone)]
pub struct CellList(Cells);

impl From<Vec<f64>> for CellList {
    /// NaN is a missing value.
    fn from(numbers: Vec<f64>) -> Self {
        Self(Cells::Numbers(numbers))
    }
}

impl<T: AsRef<str>> FromIterator<(T, Option<f64>)> for CellList {
    /// Each cell's text and, if it is stored as a number, its value.
    fn from_iter<I: IntoIterator<Item = (T, Option<f64>)>>(cells: I) -> Self {
        let mut texts = Texts::default();
        for (text, number) in cells {
            texts.push(text.as_ref().trim());
            texts.typed.push(number.unwrap_or(f64::NAN));
        }
        Self(Cells::Text(texts))
    }
}

impl Table {
    /// Says that the columns with these `names` hold categories, each of which counts as it is spelled.
    pub fn with_declared_categories(mut self, names: &[String]) -> Self {
        self.columns
            .iter_mut()
            .for_each(|column| column.is_nominal |= names.contains(&column.name));
        self
    }

    /// A table of `columns`. If none has a name, it has no header. `name` is for messages.
    pub fn from_columns(
        name: impl AsRef<Path>,
        columns: Vec<(String, CellList)>,
    ) -> Result<Self, TableError> {
        let name = name.as_ref();
        if let Some((other, _)) =
            columns.iter().find(|(_, cells)| cells.0.len() != columns[0].1.0.len())
        {
            let why = "has another length than the first".to_owned();
            return Err(TableProblem::Column { name: other.clone(), why }.at(name));
        }
        let has_header = columns.iter().any(|(name, _)| !name.is_empty());
        let named = columns.into_iter().zip(1..).map(|((name, cells), number)| {
            (if has_header { name } else { format!("column{number}") }, cells.0)
        });
        Self::of(named, has_header).finished(name).map_err(|problem| problem.at(name))
    }
}

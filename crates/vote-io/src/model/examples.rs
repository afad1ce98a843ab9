//! From a table to labelled rows.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use vote_core::classify::{ClassifyError, MAX_CATEGORIES, MAX_CLASSES, Training};

use super::schema::{category, number_categories};
use super::{Encoded, Feature, Schema};
use crate::table::{Table, TableError, TableProblem, is_missing, share};

/// A column with no more different values than this can always be categories.
const FEW_VALUES: usize = 20;

/// Which columns are what, by name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Roles {
    /// The column to predict; the last if not given.
    pub label: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to take as categories, whatever they look like.
    pub categorical: Vec<String>,
}

/// The labelled rows of a table, ready for training.
#[derive(Debug, Clone)]
pub struct Examples {
    schema: Schema,
    encoded: Encoded,
    labels: Vec<u32>,
    category_counts: Vec<usize>,
    identifiers: Vec<String>,
    unlabelled_lines: Vec<usize>,
}

impl Examples {
    /// Reads `table`. Rows without a label, and columns that only identify rows, are left out.
    pub fn new(table: &Table, roles: &Roles) -> Result<Self, TableError> {
        let positions = |names: &[String]| {
            names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()
        };
        let (ignored, categorical) = (positions(&roles.ignore)?, positions(&roles.categorical)?);
        let label = match &roles.label {
            Some(name) => table.column(name)?,
            None => (0..table.width()).rfind(|column| !ignored.contains(column)).unwrap_or(0),
        };
        let classes = distinct(table, label);
        let name = || table.name(label).to_owned();
        check_classes(&classes, table.rows())
            .map_err(|why| TableProblem::Label { name: name(), why }.at(table.path()))?;
        let (labels, _) = number_categories(table, label, &classes);
        let (kept, unlabelled): (Vec<usize>, Vec<usize>) =
            (0..table.rows()).partition(|&row| !labels[row].is_nan());

        let candidates: Vec<usize> = (0..table.width())
            .filter(|column| *column != label && !ignored.contains(column))
            .collect();
        let read: Vec<_> = candidates
            .par_iter()
            .map(|&column| read_feature(table, column, categorical.contains(&column)))
            .collect();
        let (mut features, mut columns, mut identifiers) = (Vec::new(), Vec::new(), Vec::new());
        for (column, read) in candidates.into_iter().zip(read) {
            let name = table.name(column).to_owned();
            match read? {
                Some((values, categories)) => {
                    features.push(Feature { name, categories });
                    columns.push(values);
                }
                None => identifiers.push(name),
            }
        }
        if features.is_empty() {
            let why = "is the label, and there is no other column to learn it from".to_owned();
            return Err(TableProblem::Column { name: name(), why }.at(table.path()));
        }
        Ok(Self {
            encoded: Encoded::from_columns(&columns, &kept),
            labels: kept.iter().map(|&row| labels[row] as u32).collect(),
            category_counts: features.iter().map(|feature| feature.categories.len()).collect(),
            identifiers,
            unlabelled_lines: unlabelled.into_iter().map(|row| table.line(row)).collect(),
            schema: Schema {
                features,
                label: name(),
                classes,
                columns: table.names().map(str::to_owned).collect(),
                had_header: table.has_header(),
            },
        })
    }

    /// The rows and their labels.
    pub fn training(&self) -> Result<Training<'_>, ClassifyError> {
        Training::new(self.encoded.rows(), &self.labels)?.with_categories(&self.category_counts)
    }

    /// The columns and the labels.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// How many values are missing.
    pub fn missing(&self) -> usize {
        self.encoded.missing()
    }

    /// The columns left out because they only name or number the rows. In a table that is sorted by
    /// label, such a column would give the answer away in training and be of no use later.
    pub fn identifiers(&self) -> &[String] {
        &self.identifiers
    }

    /// The lines of the rows left out for having no label.
    pub fn unlabelled_lines(&self) -> &[usize] {
        &self.unlabelled_lines
    }
}

/// A column's values, and its categories if it has any.
type Values = (Vec<f64>, Vec<String>);

/// `None` for a column that only identifies rows.
fn read_feature(
    table: &Table,
    column: usize,
    as_categories: bool,
) -> Result<Option<Values>, TableError> {
    if !as_categories && let Some(numbers) = table.numbers_if_any(column)? {
        return Ok((!table.numbers_its_rows(column, &numbers)).then_some((numbers, Vec::new())));
    }
    let categories = distinct(table, column);
    let nearly_all_differ =
        categories.len() > FEW_VALUES && share(categories.len(), table.rows()) > 0.9;
    if categories.len() > MAX_CATEGORIES || nearly_all_differ && !as_categories {
        return Ok(None);
    }
    Ok(Some((number_categories(table, column, &categories).0, categories)))
}

/// The different cells of a column, sorted: numbers by value, then words.
fn distinct(table: &Table, column: usize) -> Vec<String> {
    let cells: FxHashSet<_> = (0..table.rows()).map(|row| category(table, row, column)).collect();
    let valued = |cell: &str| (cell.parse().unwrap_or(f64::INFINITY), cell.to_owned());
    let mut cells: Vec<(f64, String)> =
        cells.iter().filter(|cell| !is_missing(cell)).map(|cell| valued(cell)).collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
    cells.into_iter().map(|(_, cell)| cell).collect()
}

fn check_classes(classes: &[String], rows: usize) -> Result<(), String> {
    let is_fraction = |class: &String| {
        class.replace(',', ".").parse().is_ok_and(|value: f64| value.fract() != 0.0)
    };
    let count = classes.len();
    if count == 0 {
        return Err("is the label, but it is empty".to_owned());
    }
    if count > MAX_CLASSES {
        return Err(format!("has {count} different labels, over the limit of {MAX_CLASSES}"));
    }
    let are_many = count > FEW_VALUES && share(count, rows) > 0.1;
    let are_mostly_fractions =
        share(classes.iter().filter(|class| is_fraction(class)).count(), count) > 0.5;
    if are_many && are_mostly_fractions {
        return Err(format!("holds measurements ({count} different values), not classes"));
    }
    Ok(())
}

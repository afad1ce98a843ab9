//! From a table to labelled rows.

use std::fmt;

use vote_core::classify::{ClassifyError, MAX_CLASSES, Training};

use super::categories::{Categories, Numbered};
use super::columns::Columns;
use super::measurements::Labelled;
use super::remark::{Finding, Remark};
use super::{Encoded, Schema};
use crate::table::{Table, TableError, TableProblem};

/// Which columns are what, by name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Roles {
    /// The column to predict; the last if not given.
    pub label: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to take as categories, whatever they look like. The label may be one of them.
    pub categorical: Vec<String>,
}

/// The labelled rows of a table, ready for training.
#[derive(Debug, Clone)]
pub struct Examples {
    schema: Schema,
    encoded: Encoded,
    labels: Vec<u32>,
    weights: Option<Vec<f64>>,
    category_counts: Vec<usize>,
    identifiers: Vec<String>,
    empty_columns: Vec<String>,
    remarks: Vec<Remark>,
    unlabelled_lines: Vec<usize>,
    respellings: Vec<Respelling>,
}

/// A cell that was taken for another spelling of a category or label.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Respelling {
    /// The column.
    pub column: String,
    /// What the cell holds.
    pub typed: String,
    /// What it was taken for.
    pub usual: String,
}

impl fmt::Display for Respelling {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { column, typed, usual } = self;
        write!(f, "column \"{column}\": took spellings such as \"{typed}\" and \"{usual}\" for one")
    }
}

impl Examples {
    /// Reads `table`. Rows without a label, and columns that only identify rows, are left out.
    /// Categories or labels that differ only in case or in a number's form are one.
    pub fn new(table: &Table, roles: &Roles) -> Result<Self, TableError> {
        Self::read(table, roles, false)
    }

    /// The same, but every spelling is a category or label of its own, as `a` and `A` are among letters.
    pub fn as_typed(table: &Table, roles: &Roles) -> Result<Self, TableError> {
        Self::read(table, roles, true)
    }

    fn read(table: &Table, roles: &Roles, as_typed: bool) -> Result<Self, TableError> {
        let positions = |names: &[String]| {
            names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()
        };
        let (ignored, categorical) = (positions(&roles.ignore)?, positions(&roles.categorical)?);
        let label = match &roles.label {
            Some(name) => table.column(name)?,
            None => (0..table.width()).rfind(|column| !ignored.contains(column)).unwrap_or(0),
        };
        let name = || table.name(label).to_owned();
        let no_classes = |why| TableProblem::Label { name: name(), why }.at(table.path());
        let Categories { names: classes, merged } = Categories::of(table, label, as_typed);
        check_count(classes.len()).map_err(no_classes)?;
        let labels = Numbered::of(table, label, &classes, as_typed).values;
        let (kept, unlabelled): (Vec<usize>, Vec<usize>) =
            (0..table.rows()).partition(|&row| !labels[row].is_nan());

        let used: Vec<usize> = (0..table.width())
            .filter(|column| *column != label && !ignored.contains(column))
            .collect();
        let read = Columns { table, used: &used, categorical: &categorical, as_typed }.read()?;
        let respelling = |column: usize, merged: Option<[String; 2]>| {
            let column = table.name(column).to_owned();
            merged.map(|[typed, usual]| Respelling { column, typed, usual })
        };
        let mut respellings = Vec::from_iter(respelling(label, merged));
        let (mut remarks, mut features, mut columns) = (Vec::new(), Vec::new(), Vec::new());
        for (column, read) in used.into_iter().zip(read) {
            remarks
                .extend(read.findings.into_iter().map(|found| Remark::new(table, column, found)));
            respellings.extend(respelling(column, read.merged));
            for (feature, values) in read.features {
                features.push(feature);
                columns.push(values);
            }
        }
        let columns_with = |finding: Finding| {
            let found = remarks.iter().filter(|remark| remark.finding == finding);
            found.map(|remark| remark.column.clone()).collect()
        };
        if features.is_empty() {
            let why = "is the label, and there is no other column to learn it from".to_owned();
            let why = remarks.iter().take(3).fold(why, |why, remark| format!("{why}; {remark}"));
            return Err(TableProblem::Column { name: name(), why }.at(table.path()));
        }

        let is_said_to_be_classes = categorical.contains(&label)
            || table.columns[label].is_nominal
            || table.is_called_id(label);
        let kinds = features.iter().map(|feature| !feature.categories.is_empty());
        let others = columns.iter().map(Vec::as_slice).zip(kinds).collect();
        let labelled = Labelled { classes: &classes, labels: &labels, columns: others };
        if !is_said_to_be_classes && labelled.are_measurements() {
            let problem = TableProblem::Measurements { name: name(), values: classes.len() };
            return Err(problem.at(table.path()));
        }
        Ok(Self {
            encoded: Encoded::from_columns(&columns, &kept),
            labels: kept.iter().map(|&row| labels[row] as u32).collect(),
            weights: table.weights().map(|all| kept.iter().map(|&row| all[row]).collect()),
            category_counts: features.iter().map(|feature| feature.categories.len()).collect(),
            identifiers: columns_with(Finding::Identifier),
            empty_columns: columns_with(Finding::Empty),
            remarks,
            unlabelled_lines: unlabelled.into_iter().map(|row| table.line(row)).collect(),
            respellings,
            schema: Schema {
                features,
                label: name(),
                classes,
                columns: table.names().map(str::to_owned).collect(),
                had_header: table.has_header(),
                as_typed,
                fixed_indices: false,
            },
        })
    }

    /// The rows and their labels, with any weights that the table gives them.
    pub fn training(&self) -> Result<Training<'_>, ClassifyError> {
        let training = Training::new(self.encoded.rows(), &self.labels)?
            .with_categories(&self.category_counts)?;
        self.weights.as_ref().map_or(Ok(training), |weights| training.with_weights(weights))
    }

    /// The columns and the labels.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// How many values are missing.
    pub fn missing(&self) -> usize {
        self.encoded.missing()
    }

    /// Each column that was left out, or that may not have been read as it was meant.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The columns left out because they only name or number the rows. In a table that is sorted by
    /// label, such a column would give the answer away in training and be of no use later.
    pub fn identifiers(&self) -> &[String] {
        &self.identifiers
    }

    /// The columns left out because they hold nothing.
    pub fn empty_columns(&self) -> &[String] {
        &self.empty_columns
    }

    /// The lines of the rows left out for having no label.
    pub fn unlabelled_lines(&self) -> &[usize] {
        &self.unlabelled_lines
    }

    /// An example from each column in which spellings were merged.
    pub fn respellings(&self) -> &[Respelling] {
        &self.respellings
    }
}

fn check_count(classes: usize) -> Result<(), String> {
    match classes {
        0 => Err("is the label, but it is empty".to_owned()),
        1..=MAX_CLASSES => Ok(()),
        _ => Err(format!(
            "has {classes} different labels, over the limit of {MAX_CLASSES}; measurements and ids are no classes"
        )),
    }
}

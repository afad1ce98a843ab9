//! From a table to labelled rows.

use std::fmt;

use vote_core::classify::{ClassifyError, MAX_CLASSES, Training};

use super::categories::{Categories, Numbered};
use super::columns::Columns;
use super::measurements::Labelled;
use super::notation::Notation;
use super::remark::{Finding, Remark};
use super::{Encoded, Feature, Schema};
use crate::table::{Decimal, Readings, Table, TableError, TableProblem};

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

/// What a label is taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Classes. One that measures something is refused, unless it is said to be categorical.
    Classes,
    /// Measurements, which are regressed.
    Measurements,
    /// Whichever it seems to be.
    Either,
}

/// A label for each row.
#[derive(Debug, Clone, PartialEq)]
pub enum Labels {
    /// Positions among the names of the classes.
    Classes(Vec<u32>),
    /// What is regressed.
    Measurements(Vec<f64>),
}

/// The labelled rows of a table, ready for training.
#[derive(Debug, Clone)]
pub struct Examples {
    schema: Schema,
    encoded: Encoded,
    labels: Labels,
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

impl Respelling {
    fn of(table: &Table, column: usize, merged: Option<[String; 2]>) -> Option<Self> {
        merged.map(|[typed, usual]| Self { column: table.name(column).to_owned(), typed, usual })
    }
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
        Self::read(table, roles, Goal::Classes, false)
    }

    /// The same, but every spelling is a category or label of its own, as `a` and `A` are among letters.
    pub fn as_typed(table: &Table, roles: &Roles) -> Result<Self, TableError> {
        Self::read(table, roles, Goal::Classes, true)
    }

    /// Either of those, with the label taken for what `goal` says.
    pub fn read(
        table: &Table,
        roles: &Roles,
        goal: Goal,
        as_typed: bool,
    ) -> Result<Self, TableError> {
        let (ignored, categorical) =
            (positions(table, &roles.ignore)?, positions(table, &roles.categorical)?);
        let label = match &roles.label {
            Some(name) => table.column(name)?,
            None => (0..table.width()).rfind(|column| !ignored.contains(column)).unwrap_or(0),
        };
        let name = || table.name(label).to_owned();
        let used =
            Vec::from_iter((0..table.width()).filter(|at| *at != label && !ignored.contains(at)));
        if goal == Goal::Measurements && categorical.contains(&label) {
            let why = "cannot be both regressed and categorical".to_owned();
            return Err(TableProblem::Column { name: name(), why }.at(table.path()));
        }
        let numbers = table.readings(label);
        let columns = Columns { table, used: &used, categorical: &categorical, as_typed };
        let mut inputs = Inputs::read(&columns, numbers.as_ref().ok(), &name())?;

        if goal != Goal::Measurements {
            let Categories { names: classes, merged } = Categories::of(table, label, as_typed);
            let labels = Numbered::of(table, label, &classes, as_typed).values;
            let is_said_to_be_classes = categorical.contains(&label)
                || table.columns[label].is_nominal
                || table.is_called_id(label);
            if is_said_to_be_classes || !inputs.are_measurements(&classes, &labels) {
                check_count(classes.len())
                    .map_err(|why| TableProblem::Label { name: name(), why }.at(table.path()))?;
                inputs.respellings.splice(..0, Respelling::of(table, label, merged));
                let kept = labelled_rows(&labels);
                let labels = Labels::Classes(kept.iter().map(|&row| labels[row] as u32).collect());
                return Ok(inputs.labelled(name(), classes, labels, &kept));
            }
            if goal == Goal::Classes {
                return Err(TableProblem::Measurements { name: name(), values: classes.len() }
                    .at(table.path()));
            }
        }
        let (labels, notation) = Notation::learn(table, label, numbers?, inputs.decimal)?;
        let kept = labelled_rows(&labels);
        if kept.is_empty() {
            return Err(
                TableProblem::Column { name: name(), why: EMPTY_LABEL.into() }.at(table.path())
            );
        }
        let labels = Labels::Measurements(kept.iter().map(|&row| labels[row]).collect());
        let mut examples = inputs.labelled(name(), Vec::new(), labels, &kept);
        examples.schema.label_notation = notation;
        Ok(examples)
    }

    /// Learns from every column of `table`, with `labels` that are not in it. `label` names those, and
    /// `classes` their classes, if they have any.
    pub fn with_labels(
        table: &Table,
        categorical: &[String],
        label: &str,
        classes: Vec<String>,
        labels: Labels,
    ) -> Result<Self, TableError> {
        let (used, categorical) =
            (Vec::from_iter(0..table.width()), positions(table, categorical)?);
        let columns = Columns { table, used: &used, categorical: &categorical, as_typed: false };
        let all = Vec::from_iter(0..table.rows());
        let mut examples =
            Inputs::read(&columns, None, label)?.labelled(label.to_owned(), classes, labels, &all);
        examples.schema.columns.push(label.to_owned());
        Ok(examples)
    }

    /// The same rows, each of which counts for its weight.
    pub fn with_weights(self, weights: Vec<f64>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// The rows and their classes, with any weights that the table gives them.
    pub fn training(&self) -> Result<Training<'_>, ClassifyError> {
        let Labels::Classes(labels) = &self.labels else { return Err(ClassifyError::NoClasses) };
        self.completed(Training::new(self.encoded.rows(), labels)?)
    }

    /// The same, if the labels are measurements.
    pub fn measured(&self) -> Option<Result<Training<'_, f64>, ClassifyError>> {
        let Labels::Measurements(labels) = &self.labels else { return None };
        Some(
            Training::measured(self.encoded.rows(), labels).and_then(|plain| self.completed(plain)),
        )
    }

    fn completed<'a, L: Copy>(
        &'a self,
        training: Training<'a, L>,
    ) -> Result<Training<'a, L>, ClassifyError> {
        let training = training.with_categories(&self.category_counts)?;
        self.weights.as_ref().map_or(Ok(training), |weights| training.with_weights(weights))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.encoded.rows().len()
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

/// What the columns other than the label give.
struct Inputs<'a> {
    table: &'a Table,
    as_typed: bool,
    decimal: Option<Decimal>,
    features: Vec<Feature>,
    /// Of each feature, in every row.
    values: Vec<Vec<f64>>,
    remarks: Vec<Remark>,
    respellings: Vec<Respelling>,
}

impl<'a> Inputs<'a> {
    fn read(
        columns: &Columns<'a>,
        numbers: Option<&Readings>,
        label: &str,
    ) -> Result<Self, TableError> {
        let (&Columns { table, used, as_typed, .. }, (read, decimal)) =
            (columns, columns.read(numbers)?);
        let (mut features, mut values, mut remarks, mut respellings) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (&column, read) in used.iter().zip(read) {
            remarks
                .extend(read.findings.into_iter().map(|found| Remark::new(table, column, found)));
            respellings.extend(Respelling::of(table, column, read.merged));
            for (feature, own) in read.features {
                features.push(feature);
                values.push(own);
            }
        }
        if features.is_empty() {
            let why = "is the label, and there is no other column to learn it from".to_owned();
            let why = remarks.iter().take(3).fold(why, |why, remark| format!("{why}; {remark}"));
            return Err(TableProblem::Column { name: label.to_owned(), why }.at(table.path()));
        }
        Ok(Self { table, as_typed, decimal, features, values, remarks, respellings })
    }

    fn are_measurements(&self, classes: &[String], labels: &[f64]) -> bool {
        let kinds = self.features.iter().map(|feature| !feature.categories.is_empty());
        let columns = self.values.iter().map(Vec::as_slice).zip(kinds).collect();
        Labelled { classes, labels, columns }.are_measurements()
    }

    /// The rows that are `kept`, which have `labels`.
    fn labelled(
        self,
        label: String,
        classes: Vec<String>,
        labels: Labels,
        kept: &[usize],
    ) -> Examples {
        let Self { table, as_typed, features, values, remarks, respellings, .. } = self;
        let columns_with = |finding: Finding| {
            let found = remarks.iter().filter(|remark| remark.finding == finding);
            found.map(|remark| remark.column.clone()).collect()
        };
        let unlabelled = (0..table.rows())
            .filter(|row| kept.len() < table.rows() && kept.binary_search(row).is_err());
        Examples {
            encoded: Encoded::from_columns(&values, kept),
            labels,
            weights: table.weights().map(|all| kept.iter().map(|&row| all[row]).collect()),
            category_counts: features.iter().map(|feature| feature.categories.len()).collect(),
            identifiers: columns_with(Finding::Identifier),
            empty_columns: columns_with(Finding::Empty),
            remarks,
            unlabelled_lines: unlabelled.map(|row| table.line(row)).collect(),
            respellings,
            schema: Schema {
                features,
                label,
                classes,
                label_notation: Notation::Unknown,
                columns: table.names().map(str::to_owned).collect(),
                had_header: table.has_header(),
                as_typed,
                fixed_indices: false,
            },
        }
    }
}

fn positions(table: &Table, names: &[String]) -> Result<Vec<usize>, TableError> {
    names.iter().map(|name| table.column(name)).collect()
}

fn labelled_rows(labels: &[f64]) -> Vec<usize> {
    (0..labels.len()).filter(|&row| !labels[row].is_nan()).collect()
}

const EMPTY_LABEL: &str = "is the label, but it is empty";

fn check_count(classes: usize) -> Result<(), String> {
    match classes {
        0 => Err(EMPTY_LABEL.to_owned()),
        1..=MAX_CLASSES => Ok(()),
        _ => Err(format!(
            "has {classes} different labels, over the limit of {MAX_CLASSES}; measurements and ids are no classes"
        )),
    }
}

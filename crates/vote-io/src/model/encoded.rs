//! Reading another table as a model read its own.

use std::fmt;

use rayon::prelude::*;
use vote_core::Rows;

use super::categories::{Numbered, truth_value};
use super::dates::Dates;
use super::notation::Marks;
use super::remark::{Finding, Remark};
use super::{Feature, Schema};
use crate::table::{Readings, Table, TableError, is_missing};

/// A table as a classifier takes it.
#[derive(Debug, Clone)]
pub struct Encoded {
    values: Vec<f64>,
    width: usize,
    /// How many cells hold a category that training never saw. They count as missing.
    pub unseen_categories: usize,
    /// Where those are.
    pub unseen: Vec<Unseen>,
    /// The columns that may not be meant as those of training were.
    pub remarks: Vec<Remark>,
    /// The index that a LIBSVM file counts its columns from, if that seems to differ from training.
    pub counts_from: Option<usize>,
    /// Whether columns were matched by their order, because one of the tables has no header.
    pub by_position: bool,
}

impl Encoded {
    /// The rows `kept` of `columns`.
    pub(super) fn from_columns(columns: &[Vec<f64>], kept: &[usize]) -> Self {
        let width = columns.len().max(1);
        let mut values = vec![0.0; kept.len() * width];
        values.par_chunks_mut(256 * width).zip(kept.par_chunks(256)).for_each(|(block, kept)| {
            for (position, column) in columns.iter().enumerate() {
                block
                    .chunks_mut(width)
                    .zip(kept)
                    .for_each(|(out, &row)| out[position] = column[row]);
            }
        });
        Self {
            values,
            width,
            unseen_categories: 0,
            unseen: Vec::new(),
            remarks: Vec::new(),
            counts_from: None,
            by_position: false,
        }
    }

    /// The rows, with NaN for missing values and a number for each category.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.values, self.width).expect("whole rows were made")
    }

    /// How many values are missing.
    pub fn missing(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count()
    }
}

/// The cells of one column that hold a category which training never saw.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unseen {
    /// The column.
    pub column: String,
    /// What the first of them holds.
    pub value: String,
    /// Its line.
    pub line: usize,
    /// How many there are.
    pub cells: usize,
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self { column, value, line, cells }, plural) =
            (self, if self.cells == 1 { "" } else { "s" });
        write!(
            f,
            "column \"{column}\": {cells} cell{plural} held a category not seen in training, such as \"{value}\" in row {line}, which counts as missing"
        )
    }
}

/// The features that come from one column, and where that is; nowhere, if a sparse file leaves it out.
type Group<'a> = (&'a [Feature], Option<usize>);

/// What one column gives.
#[derive(Default)]
struct Read {
    /// For each of its features.
    values: Vec<Vec<f64>>,
    unseen: Option<Unseen>,
    remarks: Vec<Remark>,
}

impl Schema {
    /// Reads the features from `table`. Columns are matched by name, and others are passed over.
    pub fn encode(&self, table: &Table) -> Result<Encoded, TableError> {
        let located = self.locate(table)?;
        let groups: Vec<Group> = self.by_column().zip(located.columns.iter().copied()).collect();
        let used: Vec<usize> = located.columns.into_iter().flatten().collect();
        let readings = |&(features, column): &Group| {
            let holds_numbers = features[0].categories.is_empty() && features[0].date.is_none();
            column
                .filter(|&column| holds_numbers && truths(table, column).is_none())
                .map(|column| table.readings(column))
                .transpose()
        };
        let readings: Vec<_> = groups.par_iter().map(readings).collect();
        let readings: Vec<Option<Readings>> = readings.into_iter().collect::<Result<_, _>>()?;
        let notations = groups.iter().map(|(features, _)| &features[0].notation);
        let of_numbers = notations.zip(&readings).filter_map(|(own, it)| Some((own, it.as_ref()?)));
        let marks = Marks::of(table, &Vec::from_iter(of_numbers));

        let read = |(group, readings)| self.read(table, group, readings, &marks, &used);
        let read: Vec<_> = groups.into_par_iter().zip(readings).map(read).collect();
        let (mut columns, mut unseen, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
        for read in read {
            let read = read?;
            columns.extend(read.values);
            unseen.extend(read.unseen);
            remarks.extend(read.remarks);
        }
        Ok(Encoded {
            unseen_categories: unseen.iter().map(|unseen| unseen.cells).sum(),
            unseen,
            remarks,
            counts_from: located.counts_from,
            by_position: located.by_position,
            ..Encoded::from_columns(&columns, &(0..table.rows()).collect::<Vec<_>>())
        })
    }

    fn read(
        &self,
        table: &Table,
        (features, column): Group,
        readings: Option<Readings>,
        marks: &Marks,
        used: &[usize],
    ) -> Result<Read, TableError> {
        let Some(column) = column else {
            return Ok(Read {
                values: vec![vec![0.0; table.rows()]; features.len()],
                ..Read::default()
            });
        };
        let Feature { categories, date, notation, .. } = &features[0];
        let (mut read, mut findings) = (Read::default(), Vec::new());
        if let Some(readings) = readings {
            let (values, finding) = marks.read(table, column, readings, notation)?;
            read.values.push(values);
            findings.extend(finding);
        } else if let Some(date) = date {
            let dates = Dates::as_trained(table, column, date, notation.first_year(), used)?;
            let parts = features.iter().flat_map(|feature| &feature.date);
            read.values.extend(parts.map(|date| dates.values(date.part)));
        } else if categories.is_empty() {
            read.values.extend(truths(table, column));
        } else {
            let Numbered { values, unseen } =
                Numbered::of(table, column, categories, self.as_typed);
            read.values.push(values);
            read.unseen = unseen.first().map(|&row| {
                let (line, column, value) = table.cite(row, column);
                Unseen { column, value, line, cells: unseen.len() }
            });
        }
        findings.extend(Finding::sheet_errors(table, column, &read.values[0]));
        let is_empty = read.unseen.is_none() && read.values[0].iter().all(|value| value.is_nan());
        findings.extend((is_empty && table.rows() > 1).then_some(Finding::AllMissing));
        read.remarks =
            findings.into_iter().map(|found| Remark::new(table, column, found)).collect();
        Ok(read)
    }
}

/// The values of a column of `true` and `false`, for a model that learned it as 1 and 0.
fn truths(table: &Table, column: usize) -> Option<Vec<f64>> {
    let value = |row| match table.cell(row, column) {
        cell if is_missing(&cell) => Some(f64::NAN),
        cell => truth_value(&cell),
    };
    (0..table.rows()).map(value).collect()
}

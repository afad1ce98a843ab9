//! What a user should be told about a column.

use std::fmt;

use crate::table::{Table, is_sheet_error};

/// Something that was made of a column, or noticed in it. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The column.
    pub column: String,
    /// What there is to say.
    pub finding: Finding,
}

/// What can be said of a column.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// It was left out, since it only names or numbers the rows.
    Identifier,
    /// It was left out, since it holds sentences.
    FreeText,
    /// It was left out, since it has more categories than the limit.
    TooManyCategories,
    /// It was left out, since it holds nothing.
    Empty,
    /// It has one value throughout.
    Constant,
    /// Not all of its numbers have one unit, so it is not read as numbers.
    MixedUnits {
        /// The one that most have.
        usual: String,
        /// The first cell without it.
        text: String,
        /// Its line.
        line: usize,
    },
    /// It is read as numbers, though a cell such as this looks like a code.
    LeadingZeros(String),
    /// Some cells hold a spreadsheet's errors, and count as missing.
    SheetErrors {
        /// What the first holds.
        text: String,
        /// Its line.
        line: usize,
        /// How many there are.
        cells: usize,
    },
    /// Its numbers have lost or gained a unit since training. One of the two is empty.
    OtherUnit {
        /// That of training.
        trained: String,
        /// That of this table.
        found: String,
    },
    /// It holds nothing, though a model reads it.
    AllMissing,
}

impl Remark {
    pub(super) fn new(table: &Table, column: usize, finding: Finding) -> Self {
        Self { column: table.name(column).to_owned(), finding }
    }

    /// Whether it may point to a mistake, and is not just for the record.
    pub fn is_warning(&self) -> bool {
        !matches!(self.finding, Finding::Empty | Finding::Constant)
    }
}

impl Finding {
    /// Of the cells of `column` that were read as missing `values`.
    pub(super) fn sheet_errors(table: &Table, column: usize, values: &[f64]) -> Option<Self> {
        let is_error =
            |&row: &usize| values[row].is_nan() && is_sheet_error(&table.cell(row, column));
        let mut rows = (0..values.len()).filter(is_error);
        let (line, _, text) = table.cite(rows.next()?, column);
        Some(Self::SheetErrors { text, line, cells: 1 + rows.count() })
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let column = &self.column;
        let mut left_out = |why| write!(f, "left out the column \"{column}\", which {why}");
        let said = match &self.finding {
            Finding::Identifier => return left_out("only identifies rows"),
            Finding::FreeText => return left_out("holds free text"),
            Finding::TooManyCategories => return left_out("has too many categories"),
            Finding::Empty => return left_out("is empty"),
            Finding::Constant => "has one value throughout, so nothing is learned from it".into(),
            Finding::MixedUnits { usual, text, line } => {
                format!(
                    "is not read as numbers, since most are in \"{usual}\" but row {line} has \"{text}\"; use one unit throughout"
                )
            }
            Finding::LeadingZeros(example) => {
                format!(
                    "is read as numbers, though it has leading zeros, as in \"{example}\"; if those are codes, make it categorical"
                )
            }
            Finding::SheetErrors { text, line, cells } => {
                let plural = if *cells == 1 { "" } else { "s" };
                format!(
                    "has a spreadsheet's error in {cells} cell{plural}, such as \"{text}\" in row {line}, which counts as missing"
                )
            }
            Finding::OtherUnit { trained, .. } if trained == "%" => {
                "has lost the percent sign that it had in training, so 0.12 is taken for 12%".into()
            }
            Finding::OtherUnit { trained, found } if found.is_empty() => {
                format!(
                    "has lost the unit \"{trained}\" that it had in training, and is taken to be in that"
                )
            }
            Finding::OtherUnit { found, .. } => {
                format!("has the unit \"{found}\", but had none in training")
            }
            Finding::AllMissing => "is empty, so it counts as missing in every row".into(),
        };
        write!(f, "column \"{column}\" {said}")
    }
}

//! A model's header in each format. Nothing that has been released may change.

use serde::{Deserialize, Serialize};
use vote_core::store::{Kind, Reader, Section, StoreError};

use super::dates::DatePart;
use super::notation::Notation;
use super::{Feature, Schema};

/// Each format adds to the end of the one before.
#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV3 {
    start: HeaderV2,
    /// One for each feature.
    notations: Vec<Notation>,
}

/// [`DatePart`] is saved as it is.
#[derive(Serialize, Deserialize)]
struct HeaderV2 {
    start: HeaderV1,
    /// One for each feature.
    dates: Vec<Option<DatePart>>,
    as_typed: bool,
    fixed_indices: bool,
}

#[derive(Serialize, Deserialize)]
struct HeaderV1 {
    method: String,
    /// Each one's name and categories.
    features: Vec<(String, Vec<String>)>,
    label: String,
    classes: Vec<String>,
    columns: Vec<String>,
    had_header: bool,
    classifier: Section,
}

impl HeaderV3 {
    pub(super) fn new(method: &str, schema: Schema, classifier: Section) -> Self {
        let Schema { features, label, classes, columns, had_header, as_typed, fixed_indices } =
            schema;
        let (features, dates, notations) = features
            .into_iter()
            .map(|Feature { name, categories, date, notation }| {
                ((name, categories), date, notation)
            })
            .collect();
        let method = method.to_owned();
        let start = HeaderV1 { method, features, label, classes, columns, had_header, classifier };
        Self { start: HeaderV2 { start, dates, as_typed, fixed_indices }, notations }
    }

    /// The header of a file in any format.
    pub(super) fn read(file: &Reader) -> Result<Self, StoreError> {
        let start = match file.version() {
            1 => {
                let start: HeaderV1 = file.header(Kind::Model)?;
                let dates = vec![None; start.features.len()];
                HeaderV2 { start, dates, as_typed: true, fixed_indices: true }
            }
            2 => file.header(Kind::Model)?,
            _ => return file.header(Kind::Model),
        };
        Ok(Self { notations: vec![Notation::Unknown; start.dates.len()], start })
    }

    /// The method, the schema and the classifier.
    pub(super) fn into_parts(self) -> (String, Schema, Section) {
        let Self { start: HeaderV2 { start, dates, as_typed, fixed_indices }, notations } = self;
        let HeaderV1 { method, features, label, classes, columns, had_header, classifier } = start;
        let feature =
            |(((name, categories), date), notation)| Feature { name, categories, date, notation };
        let features = features.into_iter().zip(dates).zip(notations).map(feature).collect();
        let schema =
            Schema { features, label, classes, columns, had_header, as_typed, fixed_indices };
        (method, schema, classifier)
    }
}

//! A model's header in each format. Nothing that has been released may change.

use serde::{Deserialize, Serialize};
use vote_core::store::{Kind, Reader, Section, StoreError};

use super::dates::DatePart;
use super::{Feature, Schema};

/// Format 2 adds to the end of format 1. [`DatePart`] is saved as it is.
#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV2 {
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

impl HeaderV2 {
    pub(super) fn new(method: &str, schema: Schema, classifier: Section) -> Self {
        let Schema { features, label, classes, columns, had_header, as_typed, fixed_indices } =
            schema;
        let (features, dates) = features
            .into_iter()
            .map(|Feature { name, categories, date }| ((name, categories), date))
            .unzip();
        let method = method.to_owned();
        let start = HeaderV1 { method, features, label, classes, columns, had_header, classifier };
        Self { start, dates, as_typed, fixed_indices }
    }

    /// The header of a file in either format.
    pub(super) fn read(file: &Reader) -> Result<Self, StoreError> {
        if file.version() > 1 {
            return file.header(Kind::Model);
        }
        let start: HeaderV1 = file.header(Kind::Model)?;
        let dates = vec![None; start.features.len()];
        Ok(Self { start, dates, as_typed: true, fixed_indices: true })
    }

    /// The method, the schema and the classifier.
    pub(super) fn into_parts(self) -> (String, Schema, Section) {
        let Self { start, dates, as_typed, fixed_indices } = self;
        let HeaderV1 { method, features, label, classes, columns, had_header, classifier } = start;
        let feature = |((name, categories), date)| Feature { name, categories, date };
        let features = features.into_iter().zip(dates).map(feature).collect();
        let schema =
            Schema { features, label, classes, columns, had_header, as_typed, fixed_indices };
        (method, schema, classifier)
    }
}

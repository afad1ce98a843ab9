//! A model's header as format 1 has it. Nothing here may change.

use serde::{Deserialize, Serialize};
use vote_core::store::Section;

use super::{Feature, Schema};

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV1 {
    pub(super) method: String,
    pub(super) schema: SchemaV1,
    pub(super) classifier: Section,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SchemaV1 {
    /// Each one's name and categories.
    features: Vec<(String, Vec<String>)>,
    label: String,
    classes: Vec<String>,
    columns: Vec<String>,
    had_header: bool,
}

impl From<Schema> for SchemaV1 {
    fn from(Schema { features, label, classes, columns, had_header }: Schema) -> Self {
        let features =
            features.into_iter().map(|Feature { name, categories }| (name, categories)).collect();
        Self { features, label, classes, columns, had_header }
    }
}

impl From<SchemaV1> for Schema {
    fn from(SchemaV1 { features, label, classes, columns, had_header }: SchemaV1) -> Self {
        let features =
            features.into_iter().map(|(name, categories)| Feature { name, categories }).collect();
        Self { features, label, classes, columns, had_header }
    }
}

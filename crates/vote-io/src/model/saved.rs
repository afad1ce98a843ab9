//! A model's file, and its header in each format. Nothing that has been released may change.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vote_core::store::{self, Kind, Lock, Reader, Section, StoreError, Writer};

use super::dates::DatePart;
use super::notation::Notation;
use super::{Feature, Schema};

/// The name of the method of the model in `file`. `vote-jobs` opens a model of any method.
pub fn saved_method(file: &Reader) -> Result<String, StoreError> {
    Ok(HeaderV3::read(file)?.into_parts().0)
}

impl Schema {
    /// Writes a model of `method` to `path`, in place of any model there. A failure leaves that whole.
    pub fn save(
        &self,
        method: &str,
        predictor: &impl Serialize,
        path: &Path,
    ) -> Result<(), StoreError> {
        Lock::acquire(path)?.replace(Kind::Model, |writer| self.write(method, predictor, writer))
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(
        &self,
        method: &str,
        predictor: &impl Serialize,
    ) -> Result<Vec<u8>, StoreError> {
        store::to_bytes(Kind::Model, |writer| self.write(method, predictor, writer))
    }

    /// The schema and the predictor that were saved in `file`.
    pub fn open<T: DeserializeOwned>(file: &Reader) -> Result<(Self, T), StoreError> {
        let (_, schema, predictor) = HeaderV3::read(file)?.into_parts();
        let predictor = store::decode(file.array(predictor)?.all()?);
        Ok((schema, predictor.map_err(|problem| problem.at(file.path()))?))
    }

    fn write(
        &self,
        method: &str,
        predictor: &impl Serialize,
        writer: &mut Writer,
    ) -> Result<HeaderV3, StoreError> {
        Ok(HeaderV3::new(method, self.clone(), writer.encoded(predictor)?))
    }
}

/// Each format adds to the end of the one before.
#[derive(Serialize, Deserialize)]
struct HeaderV3 {
    start: HeaderV2,
    /// One for each feature.
    notations: Vec<Notation>,
    label_notation: Notation,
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
    fn new(method: &str, schema: Schema, classifier: Section) -> Self {
        let Schema {
            features,
            label,
            classes,
            label_notation,
            columns,
            had_header,
            as_typed,
            fixed_indices,
        } = schema;
        let (features, dates, notations) = features
            .into_iter()
            .map(|Feature { name, categories, date, notation }| {
                ((name, categories), date, notation)
            })
            .collect();
        let method = method.to_owned();
        let start = HeaderV1 { method, features, label, classes, columns, had_header, classifier };
        Self {
            start: HeaderV2 { start, dates, as_typed, fixed_indices },
            notations,
            label_notation,
        }
    }

    /// The header of a file in any format.
    fn read(file: &Reader) -> Result<Self, StoreError> {
        let start = match file.version() {
            1 => {
                let start: HeaderV1 = file.header(Kind::Model)?;
                let dates = vec![None; start.features.len()];
                HeaderV2 { start, dates, as_typed: true, fixed_indices: true }
            }
            2 => file.header(Kind::Model)?,
            _ => return file.header(Kind::Model),
        };
        Ok(Self {
            notations: vec![Notation::Unknown; start.dates.len()],
            label_notation: Notation::Unknown,
            start,
        })
    }

    /// The method, the schema and the classifier.
    fn into_parts(self) -> (String, Schema, Section) {
        let Self {
            start: HeaderV2 { start, dates, as_typed, fixed_indices },
            notations,
            label_notation,
        } = self;
        let HeaderV1 { method, features, label, classes, columns, had_header, classifier } = start;
        let feature =
            |(((name, categories), date), notation)| Feature { name, categories, date, notation };
        let features = features.into_iter().zip(dates).zip(notations).map(feature).collect();
        let schema = Schema {
            features,
            label,
            classes,
            label_notation,
            columns,
            had_header,
            as_typed,
            fixed_indices,
        };
        (method, schema, classifier)
    }
}

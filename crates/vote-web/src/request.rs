//! What can be asked of the index.

use std::collections::BTreeMap;
use std::error::Error;

use serde::Deserialize;
use serde_json::{Value, json};
use vote_jobs::picture::Picture;
use vote_jobs::recognize::{self, FindParams, Index, Label, Taken};

/// A picture's bytes are its red, green, blue and opacity, in rows of `width`.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Request {
    Open,
    Save,
    List,
    Add { width: usize, id: String, meta: Option<BTreeMap<String, String>>, replace: Option<bool> },
    Remove { id: String },
    Find { width: usize, options: FindOptions },
    Search { width: usize, top: usize, options: FindOptions },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FindOptions {
    min_score: Option<f64>,
    mirrored: Option<bool>,
    within: Option<[f64; 4]>,
    scale: Option<[f64; 2]>,
    angle: Option<[f64; 2]>,
}

impl From<FindOptions> for FindParams {
    fn from(FindOptions { min_score, mirrored, within, scale, angle }: FindOptions) -> Self {
        let usual = Self::default();
        let min_score = min_score.unwrap_or(usual.min_score);
        let mirrored = mirrored.unwrap_or(usual.mirrored);
        Self { min_score, mirrored, within, scale, angle, ..usual }
    }
}

impl Request {
    pub(crate) fn answer(self, index: &mut Index, bytes: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
        let answer: Value = match self {
            Self::Open => {
                let opened =
                    Index::from_bytes(bytes).and_then(|opened| opened.verify().map(|()| opened));
                // The problem alone, since the caller knows the file's name.
                *index = opened.map_err(|error| match error {
                    recognize::IndexError::Store(error) => error.problem.to_string(),
                    other => other.to_string(),
                })?;
                Value::Null
            }
            Self::Save => return Ok(index.to_bytes()?),
            Self::List => recognize::objects(index)?.iter().map(recognize::json::object).collect(),
            Self::Add { width, id, meta, replace } => {
                let label = Label { meta: meta.unwrap_or_default(), ..Label::new(id) };
                let taken = if replace == Some(true) { Taken::Replace } else { Taken::Refuse };
                json!(recognize::add_picture(
                    index,
                    label,
                    &Picture::from_rgba(width, bytes)?,
                    taken,
                    Default::default()
                )?)
            }
            Self::Remove { id } => index.remove(&[id]).map(|()| Value::Null)?,
            Self::Find { width, options } => {
                let photo = Picture::from_rgba(width, bytes)?;
                recognize::json::detections(&index.find(&photo, &options.into())?)
            }
            Self::Search { width, top, options } => {
                let photo = Picture::from_rgba(width, bytes)?;
                let results = index.search(&photo, &options.into(), top, Default::default())?;
                recognize::json::search_results(&results)
            }
        };
        Ok(serde_json::to_vec(&answer)?)
    }
}

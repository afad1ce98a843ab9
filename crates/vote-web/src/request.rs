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
    Find { width: usize, min_score: Option<f64>, mirrored: Option<bool> },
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
            Self::Find { width, min_score, mirrored } => {
                let usual = FindParams::default();
                let params = FindParams {
                    min_score: min_score.unwrap_or(usual.min_score),
                    mirrored: mirrored.unwrap_or(usual.mirrored),
                    ..usual
                };
                index
                    .find(&Picture::from_rgba(width, bytes)?, &params)?
                    .iter()
                    .map(recognize::json::detection)
                    .collect()
            }
        };
        Ok(serde_json::to_vec(&answer)?)
    }
}

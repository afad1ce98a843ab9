//! The only module that names bincode.

use bincode::config::{Config, standard};
use serde::{Serialize, de::DeserializeOwned};

use super::Problem;

/// Bounds what a damaged length can make the decoder allocate. Bulk data belongs in sections.
const LIMIT: usize = 1 << 28;

fn config() -> impl Config {
    standard().with_limit::<LIMIT>()
}

/// The bytes of a small record, as headers are stored.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, Problem> {
    let bytes = bincode::serde::encode_to_vec(value, config())
        .map_err(|error| Problem::Io(std::io::Error::other(error)))?;
    // The decoder charges up to 8 bytes against its limit for each byte that it reads.
    if bytes.len() > LIMIT / 8 {
        return Err(Problem::TooLarge { bytes: bytes.len(), limit: LIMIT / 8 });
    }
    Ok(bytes)
}

/// The record that [`encode`] made `bytes` from.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        _ => Err(Problem::Damaged { what: "a record cannot be decoded" }),
    }
}

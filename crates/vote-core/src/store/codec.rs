//! The only module that names bincode.

use bincode::config::standard;
use serde::{Serialize, de::DeserializeOwned};

use super::StoreProblem;

/// The bytes of `value`, as headers are stored. Bulk arrays in it should use `vote_core::raw`.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, StoreProblem> {
    bincode::serde::encode_to_vec(value, standard())
        .map_err(|error| std::io::Error::other(error).into())
}

/// The value that [`encode`] made `bytes` from.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreProblem> {
    // The limit bounds what a damaged length can allocate. It must be a constant, and the decoder
    // charges up to 8 against it for each byte that it reads.
    let decoded = match bytes.len().saturating_mul(8) {
        ..0x100_0000 => within::<T, 0x100_0000>(bytes),
        0x100_0000..0x4000_0000 => within::<T, 0x4000_0000>(bytes),
        _ => within::<T, { usize::MAX / 2 }>(bytes),
    };
    decoded.ok_or(StoreProblem::Damaged { what: "a record cannot be decoded" })
}

/// The text that an encoded value begins with. The rest is not looked at.
pub fn leading_text(bytes: &[u8]) -> Option<&str> {
    bincode::serde::borrow_decode_from_slice(bytes, standard()).ok().map(|(text, _)| text)
}

fn within<T: DeserializeOwned, const LIMIT: usize>(bytes: &[u8]) -> Option<T> {
    let (value, used) =
        bincode::serde::borrow_decode_from_slice(bytes, standard().with_limit::<LIMIT>()).ok()?;
    (used == bytes.len()).then_some(value)
}

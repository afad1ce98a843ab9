//! For `#[serde(with = "crate::array")]`: serde has no impl for an array of generic length.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<T: Serialize, S: Serializer>(
    items: &[T],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    items.serialize(serializer)
}

pub(crate) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
) -> Result<[T; N], D::Error> {
    let wrong_length = |items: Vec<T>| Error::invalid_length(items.len(), &&*N.to_string());
    Vec::deserialize(deserializer)?.try_into().map_err(wrong_length)
}

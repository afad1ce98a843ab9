//! What goes wrong in the LAS library, in words for the user.

pub(super) const DAMAGED: &str = "it is damaged or cut short";

pub(super) type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Some of the library's messages show its own types.
pub(super) fn plainly(error: las::Error) -> String {
    Some(error.to_string()).filter(|text| !text.contains(['{', '['])).unwrap_or(DAMAGED.to_owned())
}

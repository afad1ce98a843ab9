//! What a file says that it is.

/// The format that this release writes. It reads all earlier ones too.
pub const FORMAT_VERSION: u32 = 3;

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A gallery index.
    Index = 1,
    /// A trained classifier.
    Model = 2,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Index => "index",
            Self::Model => "model",
        })
    }
}

//! How pictures and features are numbered.

/// The most pictures that an index can hold.
pub const MAX_PICTURES: usize = 2_000_000;

/// A picture of an index, until the index next changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PictureId {
    pub(crate) segment: usize,
    pub(crate) number: u32,
}

/// A picture's number and that of one of its features, in one word.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FeatureId(pub(crate) u32);

impl FeatureId {
    pub(super) const PER_PICTURE: usize = 2048;

    pub(super) fn new(picture: u32, feature: usize) -> Self {
        Self(picture * Self::PER_PICTURE as u32 + feature as u32)
    }

    pub(crate) fn picture(self) -> u32 {
        self.0 / Self::PER_PICTURE as u32
    }

    pub(crate) fn feature(self) -> usize {
        self.0 as usize % Self::PER_PICTURE
    }
}

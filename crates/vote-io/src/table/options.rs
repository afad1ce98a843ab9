//! How a table is spelled.

use encoding_rs::Encoding;

/// What a file cannot always say for itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct TableOptions {
    /// The encoding of text that has no byte-order mark; UTF-8 if not given.
    pub encoding: Option<&'static Encoding>,
    /// Whether the first row holds names; decided from the rows if not given.
    pub header: Option<bool>,
    /// The decimal mark; decided from the cells if not given.
    pub decimal: Option<Decimal>,
}

/// Which comes first in a date such as 01/02/2024.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// The mark between a number's whole part and its fraction. The other one may group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    pub(super) const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    /// Itself, and the other.
    pub(super) fn marks(self) -> [char; 2] {
        if self == Self::Point { ['.', ','] } else { [',', '.'] }
    }
}

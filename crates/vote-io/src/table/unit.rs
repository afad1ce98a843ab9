//! What stands beside a number: a currency, a percent sign, or a unit of measure.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// More characters than this are a phrase.
const LONGEST: usize = 16;

/// The text before and after a numeral. A bare number has none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Unit<'a> {
    pub(super) before: &'a str,
    pub(super) after: &'a str,
}

impl<'a> Unit<'a> {
    /// `None` if the text makes the cell a code, a range or a phrase. `is_spaced` and `has_mark` say
    /// whether a space comes before the numeral, and whether there is a point or a comma in it.
    pub(super) fn new(
        before: &'a str,
        after: &'a str,
        is_spaced: bool,
        has_mark: bool,
    ) -> Option<Self> {
        // `USD 12` and `kr 12,50` are amounts, where `A12`, `Ward 12` and `v1.2` are names.
        let is_currency_code = before.len() == 3 && before.bytes().all(|b| b.is_ascii_uppercase());
        let leads = before.is_empty()
            || before.contains(is_sign)
            || (is_currency_code && (is_spaced || has_mark))
            || (is_spaced && has_mark && before.starts_with(char::is_alphabetic));
        // A digit may be a power, as in `m2`.
        let has_digit = after.trim_end_matches(['2', '3']).contains(|c: char| c.is_ascii_digit());
        let starts_as_unit = |c: char| c.is_alphabetic() || is_sign(c) || "°'\"′″‰".contains(c);
        let follows = after.is_empty() || (after.starts_with(starts_as_unit) && !has_digit);
        let is_short = before.chars().chain(after.chars()).count() <= LONGEST;
        (leads && follows && is_short).then_some(Self { before, after })
    }

    pub(super) fn is_bare(self) -> bool {
        self == Self::default()
    }

    /// Whether it has nothing but signs. A spreadsheet puts those on some cells of a column only.
    pub(super) fn is_optional(self) -> bool {
        self.before.chars().chain(self.after.chars()).all(is_sign)
    }

    pub(super) fn is(self, other: Self) -> bool {
        self == other || is_same_unit(&self.name(), &other.name())
    }

    /// On whichever side it stands.
    pub(super) fn name(self) -> String {
        [self.before, self.after].concat()
    }
}

/// Whether two units differ only in case, or as `day` and `days` do. `m` and `ms` are two.
pub(crate) fn is_same_unit(a: &str, b: &str) -> bool {
    let singular = |unit: &str| {
        let unit = unit.to_lowercase();
        unit.strip_suffix('s')
            .filter(|word| word.len() > 1)
            .map_or_else(|| unit.clone(), String::from)
    };
    singular(a) == singular(b)
}

fn is_sign(c: char) -> bool {
    c == '%' || c.general_category() == GeneralCategory::CurrencySymbol
}

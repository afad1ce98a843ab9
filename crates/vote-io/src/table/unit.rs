//! What stands beside a number: a currency, a percent sign, or a unit of measure.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// More characters than this are a phrase.
const LONGEST: usize = 16;
/// The codes of ISO 4217 for the currencies that are most traded, and the usual abbreviations.
const CURRENCIES: &str = "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP ETB EUR GBP GHS HKD \
    HUF IDR ILS INR IQD IRR ISK JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NPR NZD OMR PEN PHP PKR PLN \
    QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU VND XAF XOF ZAR \
    Fr Ft Kč KSh RM RMB Rp Rs kr lei zł";

/// The text before and after a numeral. A bare number has none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Unit<'a> {
    pub(super) before: &'a str,
    pub(super) after: &'a str,
}

impl<'a> Unit<'a> {
    /// `None` if the text makes the cell a code, a range or a phrase.
    pub(super) fn new(before: &'a str, after: &'a str) -> Option<Self> {
        // `USD 12` and `kr 12` are amounts, where `SKU 12` and `Ward 12` are names.
        let is_currency = || CURRENCIES.split(' ').any(|code| code == before.trim_end_matches('.'));
        let leads = before.is_empty() || before.contains(is_sign) || is_currency();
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
    pub(super) fn is_only_signs(self) -> bool {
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
        // `mW` is not `MW`, nor `Mb` `MB`.
        let has_telling_case = unit.len() <= 4 && unit.contains(['m', 'M', 'b', 'B']);
        let unit = if has_telling_case { unit.to_owned() } else { unit.to_lowercase() };
        unit.strip_suffix('s')
            .filter(|word| word.len() > 1)
            .map_or_else(|| unit.clone(), String::from)
    };
    singular(a) == singular(b)
}

fn is_sign(c: char) -> bool {
    c == '%' || c.general_category() == GeneralCategory::CurrencySymbol
}

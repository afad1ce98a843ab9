use std::fmt::Display;
use std::ops::RangeInclusive;

/// A setting outside the values it can take.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{name} is {value}, but must be {allowed}")]
pub struct ParamError {
    /// The setting.
    pub name: &'static str,
    /// The value that it was given.
    pub value: String,
    /// The values that it can take.
    pub allowed: String,
}

impl ParamError {
    /// The error for the setting `name`, which is `value` and must be `allowed`.
    pub fn new(name: &'static str, value: impl Display, allowed: impl Display) -> Self {
        Self { name, value: value.to_string(), allowed: allowed.to_string() }
    }
}

/// Checks that the setting `name` lies in `range`. NaN lies in no range.
pub fn check_range<T: PartialOrd + std::fmt::Debug>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), ParamError> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("from {:?} to {:?}", range.start(), range.end());
    Err(ParamError::new(name, format!("{value:?}"), allowed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nan_is_refused_with_the_range() {
        let error = check_range("sigma", f64::NAN, 0.5..=4.0).unwrap_err();
        assert_eq!(error.to_string(), "sigma is NaN, but must be from 0.5 to 4.0");
        assert!(check_range("sigma", 4.0, 0.5..=4.0).is_ok());
    }
}

#![doc = include_str!("../README.md")]

#[cfg(feature = "clouds")]
pub mod cloud;
#[cfg(feature = "models")]
pub mod model;
#[cfg(feature = "pictures")]
pub mod picture;
pub mod source;
#[cfg(feature = "tables")]
pub mod table;

/// The share of `whole` that `part` is; NaN of nothing.
#[cfg(feature = "tables")]
fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// Runs another crate's decoder, some of which panic on a damaged file. An error is the cause.
#[cfg(any(feature = "las", feature = "xlsx", feature = "parquet", feature = "pictures"))]
fn guarded<T, E: ToString>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)) {
        Ok(decoded) => decoded.map_err(|error| error.to_string()),
        Err(_) => Err("it is damaged".to_owned()),
    }
}

//! Which vector instructions the kernels use.

use std::sync::LazyLock;

use fearless_simd::Level;

static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let cap = std::env::var("VOTE_SIMD").unwrap_or_default();
    capped(Level::new(), &cap).unwrap_or_else(Level::new)
});

/// The best that the CPU has, or less if `VOTE_SIMD` is `baseline`, `sse4.2` or `avx2`.
#[inline]
pub fn level() -> Level {
    *LEVEL
}

#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn capped(best: Level, cap: &str) -> Option<Level> {
    match cap {
        "baseline" => Some(Level::baseline()),
        #[cfg(target_arch = "x86_64")]
        "sse4.2" => best.as_sse4_2().map(Level::Sse4_2),
        #[cfg(target_arch = "x86_64")]
        "avx2" => best.as_avx2().map(Level::Avx2),
        _ => None,
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn a_cap_lowers_the_level_and_never_raises_it() {
        let lowest = capped(Level::new(), "baseline").unwrap();
        assert_eq!(lowest.as_avx2().is_some(), cfg!(target_feature = "avx2"));
        assert_eq!(capped(lowest, "avx2").is_some(), cfg!(target_feature = "avx2"));
        assert!(capped(Level::new(), "sse4.2").is_none_or(|level| level.as_avx2().is_none()));
    }
}

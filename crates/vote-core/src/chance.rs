//! The a-contrario test of LSD and EDCircles. A fit's number of false alarms (NFA) is the number of
//! fits that could have been tested, times the chance of support as good as its own. Its
//! significance is minus the logarithm of that: [`log_rarity`] less [`log_choices`].

/// Minus the base-10 logarithm of the chance that `trials` give at least `hits`, when each has the
/// chance `p`. It is Chernoff's bound, which never understates that chance.
pub fn log_rarity(hits: f64, trials: f64, p: f64) -> f64 {
    if hits <= 0.0 || hits <= p * trials {
        return 0.0;
    }
    let (share, misses) = (hits / trials, trials - hits);
    hits * (share / p).log10()
        + if misses > 0.0 { misses * ((1.0 - share) / (1.0 - p)).log10() } else { 0.0 }
}

/// The base-10 logarithm of the number of ways to choose `sample` of `tokens`.
pub fn log_choices(tokens: usize, sample: usize) -> f64 {
    (0..sample)
        .map(|taken| (tokens.saturating_sub(taken).max(1) as f64 / (taken + 1) as f64).log10())
        .sum::<f64>()
        .max(0.0)
}

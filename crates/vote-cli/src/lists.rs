//! Options that take several numbers.

/// Exactly `N` numbers with commas between.
pub(crate) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let parsed: Option<Vec<f64>> = text.split(',').map(|one| one.trim().parse().ok()).collect();
    parsed.and_then(|list| list.try_into().ok()).ok_or_else(|| match N {
        2 => "give two numbers with a comma between".to_owned(),
        _ => format!("give {N} numbers with commas between"),
    })
}

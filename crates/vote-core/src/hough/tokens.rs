/// A local measurement that votes for the shapes through it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Token<const N: usize> {
    /// Where it is.
    pub at: [f64; N],
    /// The unit direction across the shape there, either way, if that is known.
    pub normal: Option<[f64; N]>,
    /// What its vote counts for.
    pub weight: f64,
}

/// The input of a transform. Tokens that are not finite, or have no weight, are passed over.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tokens<const N: usize> {
    /// The tokens.
    pub list: Vec<Token<N>>,
    /// For the edges of a picture, the spacing of its pixels. Such tokens come in chains even in
    /// noise, so they are judged by their directions rather than by how they crowd.
    pub pixel: Option<f64>,
}

impl<const N: usize> Tokens<N> {
    /// Tokens with no direction and equal weights.
    pub fn bare(points: &[[f64; N]]) -> Self {
        Self {
            list: points.iter().map(|&at| Token { at, normal: None, weight: 1.0 }).collect(),
            pixel: None,
        }
    }
}

impl<const N: usize> Token<N> {
    pub(super) fn can_vote(&self) -> bool {
        self.at.iter().all(|value| value.abs() < 1e100)
            && self.weight > 0.0
            && self.weight.is_finite()
    }
}

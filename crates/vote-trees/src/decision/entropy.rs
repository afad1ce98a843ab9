//! Entropy and information gain (chapter 11.4.2).
//!
//! A pool of N rows with n_i in class i needs N H = N log N - sum of n_i log n_i bits in all, so
//! everything follows from n log n.

/// The bits that a split saves for each row, given how many rows of each class go each way.
///
/// ```
/// // Figure 11.9: the informative split, and the less informative one.
/// assert_eq!(format!("{:.3}", vote_trees::information_gain(&[10, 0], &[5, 10])), "0.420");
/// assert_eq!(format!("{:.3}", vote_trees::information_gain(&[10, 5], &[5, 5])), "0.020");
/// ```
pub fn information_gain(left: &[usize], right: &[usize]) -> f64 {
    let count = |pool: &[usize], class: usize| pool.get(class).copied().unwrap_or(0);
    let parent: Vec<usize> =
        (0..left.len().max(right.len())).map(|c| count(left, c) + count(right, c)).collect();
    let bits = |pool: &[usize]| {
        n_log_n(pool.iter().sum::<usize>() as f64)
            - pool.iter().map(|&n| n_log_n(n as f64)).sum::<f64>()
    };
    (bits(&parent) - bits(left) - bits(right)) / parent.iter().sum::<usize>().max(1) as f64
}

fn n_log_n(n: f64) -> f64 {
    if n > 0.0 { n * n.log2() } else { 0.0 }
}

/// Bits in fixed point. Sums are exact, so equal splits tie exactly and a pure one costs just 0.
pub(super) type Bits = i64;

/// A table of n log n.
pub(super) struct NLogN {
    large: Vec<Bits>,
    /// The first of those again, where any `u16` is a place that needs no checking.
    small: Box<[Bits; 1 << 16]>,
}

impl NLogN {
    pub(super) fn up_to(largest: usize) -> Self {
        let large: Vec<Bits> = (0..=largest.min(1 << 20) as u32).map(Self::compute).collect();
        let mut small = vec![0; 1 << 16];
        small.iter_mut().zip(&large).for_each(|(copy, &bits)| *copy = bits);
        Self { large, small: small.try_into().expect("it has that length") }
    }

    #[inline(always)]
    pub(super) fn of(&self, n: u32) -> Bits {
        self.large.get(n as usize).copied().unwrap_or_else(|| Self::compute(n))
    }

    /// A quicker [`of`](Self::of) for numbers up to `largest`, if that is small enough.
    #[inline(always)]
    pub(super) fn of_small(&self, largest: u32) -> Option<impl Fn(u32) -> Bits + Copy> {
        let small = &*self.small;
        let is_small = (largest as usize) < self.large.len().min(small.len());
        is_small.then_some(move |n: u32| small[usize::from(n as u16)])
    }

    #[cold]
    fn compute(n: u32) -> Bits {
        const ONE_BIT: f64 = (1 << 24) as f64;
        (n_log_n(n.into()) * ONE_BIT) as Bits
    }
}

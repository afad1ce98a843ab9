use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// A reproducible source of random numbers.
///
/// Give each task its own stream of one seed, and results will not depend on the thread that runs
/// it. Sampling is written out here so that no dependency's release can change a seed's results.
#[derive(Debug, Clone)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// Stream number `task` of `seed`.
    pub fn new(seed: u64, task: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(task);
        Self(generator)
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A whole number in `0..limit`, or 0 if that is empty.
    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.bits()) * limit as u128) >> 64) as usize
    }

    /// A number in `low..high`.
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// A draw from the standard normal distribution.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * (1.0 - self.uniform(0.0, 1.0)).ln()).sqrt();
        radius * self.uniform(0.0, std::f64::consts::TAU).cos()
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// `count` different numbers below `limit` (all of them, if there are fewer), ascending.
    pub fn sample(&mut self, limit: usize, count: usize) -> Vec<usize> {
        if count >= limit {
            return (0..limit).collect();
        }
        // Floyd's algorithm: the cost follows `count`, however large `limit` is.
        let mut chosen = rustc_hash::FxHashSet::default();
        for last in limit - count..limit {
            if !chosen.insert(self.below(last + 1)) {
                chosen.insert(last);
            }
        }
        let mut chosen: Vec<usize> = chosen.into_iter().collect();
        chosen.sort_unstable();
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_keep_their_meaning() {
        let draws = |task| {
            let mut stream = Stream::new(7, task);
            [(); 4].map(|()| stream.below(1000))
        };
        assert_eq!([draws(0), draws(1)], [[157, 167, 704, 726], [992, 9, 721, 528]]);
    }

    #[test]
    fn samples_are_distinct_and_even() {
        let mut stream = Stream::new(1, 0);
        let mut counts = [0; 10];
        for _ in 0..2000 {
            let sample = stream.sample(10, 3);
            assert!(sample.len() == 3 && sample.is_sorted_by(|a, b| a < b));
            sample.into_iter().for_each(|index| counts[index] += 1);
        }
        assert!(counts.iter().all(|count| (520..680).contains(count)), "{counts:?}");
    }
}

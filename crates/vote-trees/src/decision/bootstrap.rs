//! The rows that a tree is grown on, and what each counts for.
//!
//! A tree that is grown in full gives every row a leaf, whatever its weight, so weights alone hardly
//! change a forest. Light rows are therefore drawn less often, as in the balanced random forest of
//! Chen, Liaw and Breiman, and only rows that are heavier than a reference are weighted.

use vote_core::Stream;
use vote_core::classify::ClassifyError;

use super::ClassWeights;
use super::pool::Item;

/// Makes each tree's pool.
pub(super) struct Sampler<'a> {
    labels: &'a [u32],
    /// Of each row, with its class's; `None` if all count the same.
    weights: Option<Vec<f64>>,
    /// The weight at which a row is drawn as often as usual. Trees take these in turn: the heaviest
    /// alone would leave a few rows of each class, if one class has only a few.
    references: Vec<f64>,
}

impl<'a> Sampler<'a> {
    /// Rows that have no classes all have the `labels` 0.
    pub(super) fn new(
        labels: &'a [u32],
        classes: usize,
        weights: Option<&[f64]>,
        class_weights: &ClassWeights,
    ) -> Result<Self, ClassifyError> {
        if *class_weights == ClassWeights::Equal && weights.is_none() {
            return Ok(Self { labels, weights: None, references: Vec::new() });
        }
        let given = weights.map_or_else(|| vec![1.0; labels.len()], relative_to_mean);
        let (mut sizes, mut rows) = (vec![0.0; classes], vec![0.0; classes]);
        for (&class, &weight) in labels.iter().zip(&given) {
            sizes[class as usize] += weight;
            rows[class as usize] += f64::from(weight > 0.0);
        }
        let of_class = class_weights.of_classes(&sizes)?;

        // The mean of each class's rows, so that it is the same whether they or it were weighted.
        let present = (0..classes).filter(|&class| sizes[class] > 0.0);
        let mut references = Vec::from_iter(present.map(|at| of_class[at] * sizes[at] / rows[at]));
        references.sort_by(|a, b| b.total_cmp(a));
        // By the lightest class, every row would be drawn.
        references.truncate((references.len() - 1).max(1));
        let weights = labels.iter().zip(given).map(|(&class, own)| own * of_class[class as usize]);
        Ok(Self { labels, weights: Some(weights.collect()), references })
    }

    /// What `row` counts for, with its class.
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// What few pools will weigh more than.
    pub(super) fn ample_weight(&self) -> usize {
        let rows = self.labels.len();
        (rows + 4 * rows.isqrt()).saturating_mul(if self.weights.is_some() { 128 } else { 1 })
    }

    /// Every row, with its weight.
    pub(super) fn all(&self) -> Vec<Item> {
        let once = vec![1; self.labels.len()];
        match &self.weights {
            None => self.plain_pool(&once),
            Some(weights) => self.weighted_pool(&once, |row| weights[row]),
        }
    }

    /// The bootstrap sample of tree `number`, of `trees`. Each of `copies` is drawn with its first row.
    pub(super) fn sample(
        &self,
        number: usize,
        trees: usize,
        copies: &[[usize; 2]],
        stream: &mut Stream,
    ) -> Vec<Item> {
        let mut draws = draw_rows(self.labels.len(), stream);
        let tie =
            |draws: &mut [u8]| copies.iter().for_each(|&[copy, first]| draws[copy] = draws[first]);
        tie(&mut draws);
        let pool = match &self.weights {
            None => self.plain_pool(&draws),
            Some(weights) => {
                let reference = self.references[number * self.references.len() / trees];
                // A row keeps all its draws or none: it is the number of different rows that decides
                // how much room a class gets.
                for (draws, &weight) in draws.iter_mut().zip(weights) {
                    *draws *= u8::from(stream.uniform(0.0, reference) < weight);
                }
                tie(&mut draws);
                let weight =
                    |row: usize| if weights[row] > 0.0 { weights[row].max(reference) } else { 0.0 };
                self.weighted_pool(&draws, weight)
            }
        };
        if pool.is_empty() { self.all() } else { pool }
    }

    /// The rows that were drawn, each once, weighted by its draws.
    fn plain_pool(&self, draws: &[u8]) -> Vec<Item> {
        let mut pool = vec![Item::default(); draws.len()];
        let mut size = 0;
        for (row, (&draws, &class)) in (0..).zip(draws.iter().zip(self.labels)) {
            pool[size] = Item { row, class: class as u16, weight: draws.into() };
            size += usize::from(draws > 0);
        }
        pool.truncate(size);
        pool
    }

    /// Weights become whole numbers, so that entropies come from a table. Their total fits a `u32`.
    fn weighted_pool(&self, draws: &[u8], weight_of: impl Fn(usize) -> f64) -> Vec<Item> {
        /// Rounding changes this by under 2%.
        const LIGHTEST: f64 = 32.0;
        let drawn = || (0..draws.len()).filter(|&row| draws[row] > 0 && weight_of(row) > 0.0);
        let whole_weight = |row: usize| f64::from(draws[row]) * weight_of(row);
        let least = drawn().map(&weight_of).fold(f64::MAX, f64::min);
        let lightest = if drawn().all(|row| weight_of(row) == least) { 1.0 } else { LIGHTEST };
        let room = f64::from(u32::MAX) - 2.0 * draws.len() as f64;
        let unit = (least / lightest).max(drawn().map(whole_weight).sum::<f64>() / room);

        // A very heavy row takes several items.
        let items = drawn().flat_map(|row| {
            let weight = (whole_weight(row) / unit).round().max(1.0) as u32;
            let (row, class) = (row as u32, self.labels[row] as u16);
            let part = move |before: u32| (weight - before).min(u16::MAX.into()) as u16;
            let parts = (0..weight).step_by(u16::MAX.into()).map(part);
            parts.map(move |weight| Item { row, class, weight })
        });
        items.collect()
    }
}

/// `weights` over the mean of those above 0. One that is next to nothing becomes 0.
fn relative_to_mean(weights: &[f64]) -> Vec<f64> {
    let count = weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
    let total: f64 = weights.iter().sum();
    let relative = weights.iter().map(|weight| weight / total * count);
    relative.map(|weight| if weight < 1e-100 { 0.0 } else { weight }).collect()
}

/// How often each of `rows` rows is drawn: the Poisson bootstrap, which takes a random byte a row.
fn draw_rows(rows: usize, stream: &mut Stream) -> Vec<u8> {
    /// Poisson's cumulative distribution with a mean of 1, in 256ths.
    const AT_MOST: [u8; 5] = [94, 188, 235, 251, 255];
    let mut draws = vec![0; rows.next_multiple_of(8)];
    draws.as_chunks_mut().0.iter_mut().for_each(|eight| *eight = stream.bits().to_le_bytes());
    draws.truncate(rows);
    for byte in &mut draws {
        *byte = AT_MOST.iter().map(|&bound| u8::from(*byte >= bound)).sum();
    }
    draws
}

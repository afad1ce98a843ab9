//! From a query's offsets to the classes' votes.

use super::axes::MAX_RANK;
use crate::vector::dot;

/// The power of its distance that a class's vote falls with. It changes shares, and not the winner.
const STEEPNESS: i32 = 8;

/// How far a query is from one training point, along its directions.
pub(super) struct Offset {
    pub(super) class: usize,
    /// The eigenvalue of each kept direction, and the squared offset along it; 0 beyond the last.
    pub(super) values: [f32; MAX_RANK],
    pub(super) along: [f32; MAX_RANK],
    /// The same for all other directions together.
    pub(super) other: (f32, f32),
}

/// Each class's distances under one `rho`, ascending; and the largest of all.
pub(super) struct Distances<'a> {
    by_class: Vec<Vec<f64>>,
    largest: f64,
    class_sizes: &'a [usize],
}

impl<'a> Distances<'a> {
    pub(super) fn of(offsets: &[Offset], class_sizes: &'a [usize], rho: f64) -> Self {
        let (mut by_class, mut largest) = (vec![Vec::new(); class_sizes.len()], 0.0);
        for Offset { class, values, along, other } in offsets {
            let within = dot(along, &values.map(|value| 1.0 / (value + rho as f32)));
            let distance = f64::from(within + other.1 / (other.0 + rho as f32)).sqrt();
            by_class[*class].push(distance);
            largest = distance.max(largest);
        }
        by_class.iter_mut().for_each(|own| own.sort_unstable_by_key(|distance| distance.to_bits()));
        Self { by_class, largest, class_sizes }
    }

    /// Each class's vote, which falls steeply with the mean of its `k` least distances.
    pub(super) fn votes(&self, k: usize) -> Vec<f64> {
        let mean = |(distances, &size): (&Vec<f64>, &usize)| {
            // Points off the shortlist are taken to be as far as its furthest.
            let k = k.min(size);
            let total: f64 = distances.iter().chain(std::iter::repeat(&self.largest)).take(k).sum();
            if distances.is_empty() {
                f64::INFINITY
            } else {
                total / k as f64 + 1e-12 / distances.len() as f64
            }
        };
        let means: Vec<f64> = self.by_class.iter().zip(self.class_sizes).map(mean).collect();
        let least = means.iter().copied().fold(f64::MAX, f64::min);
        means.into_iter().map(|mean| (least / mean).powi(STEEPNESS)).collect()
    }
}

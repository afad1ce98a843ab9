//! The surfel, or piece of surface, that each point of a cloud lies on: its normal, and the noise
//! across it.

use crate::Stream;
use crate::hough::averages::biweight;
use crate::hough::tokens::Entry;
use crate::kd_tree::BlockTree;
use crate::linear::{add_outer, dot, eigen, minus, plus_scaled};
use crate::quantile::{median, sort_key};

const NEIGHBOURS: usize = 24;
/// The fewest and the most points that neighbours are drawn from.
const MIN_POINTS: usize = 4 * NEIGHBOURS;
const MAX_POINTS: usize = 48_000;
/// Where noise or scan lines hide the surface, neighbours are drawn from this many times fewer.
const THINNING: usize = 6;
/// The most noise at each of these scales, as a share of a surfel's deviation along its narrower side.
/// From far enough away even a pipe is a ribbon, so large surfels must be flatter.
const FLAT: [f64; 3] = [0.4, 0.3, 0.2];
/// No surface is taken to be smoother than this share.
const SMOOTHEST: f64 = 0.02;
/// The least ratio of the variances along a surfel's sides. Below it, the points are on a curve.
const WIDE: f64 = 0.05;
/// From the median residual to the deviation of Gaussian noise, of which the fit hides some.
const DEVIATIONS_A_MEDIAN: f64 = 1.7;
/// In deviations: a point that is further from a surfel is not on it.
const THICKNESS: f64 = 3.0;
const REWEIGHTINGS: usize = 3;

/// Whether points in so many `dimensions` are taken to lie on surfaces.
pub(super) const fn has_surfaces(dimensions: usize) -> bool {
    dimensions == 3
}

/// A point that is listed twice is no more evidence than once.
pub(super) fn without_copies<const N: usize>(
    points: impl Iterator<Item = Entry<N>>,
) -> impl Iterator<Item = Entry<N>> {
    let mut seen = rustc_hash::FxHashSet::default();
    points.filter(move |(token, _)| seen.insert(token.at.map(f64::to_bits)))
}

#[derive(Clone, Copy)]
pub(super) struct Surfel<const N: usize> {
    center: [f64; N],
    pub(super) normal: [f64; N],
    /// The standard deviation of the points across it.
    pub(super) noise: f64,
    /// How far it reaches along its longer side.
    pub(super) radius: f64,
}

impl<const N: usize> Surfel<N> {
    pub(super) fn holds(&self, point: [f64; N]) -> bool {
        dot(minus(point, self.center), self.normal).abs() <= THICKNESS * self.noise
    }

    /// Principal components, reweighted so that strays and the far side of an edge lose their say.
    /// `offsets` lead from `origin` to its neighbours.
    fn fit(origin: [f64; N], offsets: &[[f64; N]; NEIGHBOURS], flat: f64) -> Option<Self> {
        let mut weights = [1.0; NEIGHBOURS];
        let mut fitted = None;
        for _ in 0..REWEIGHTINGS {
            let total: f64 = weights.iter().sum();
            let (mut center, mut spread) = ([0.0; N], [[0.0; N]; N]);
            for (&offset, weight) in offsets.iter().zip(weights) {
                center = plus_scaled(center, offset, weight / total);
                add_outer(&mut spread, offset, weight / total);
            }
            add_outer(&mut spread, center, -1.0);
            let axes = eigen(spread);
            let (normal, narrow, long) = (axes[0].1, axes[1].0, axes[N - 1].0);
            let is_wide = narrow > WIDE * long;
            if !is_wide {
                return None;
            }
            let residuals = offsets.map(|offset| dot(minus(offset, center), normal).abs());
            let noise = DEVIATIONS_A_MEDIAN * median(&mut residuals.clone())?;
            let noise = noise.max(SMOOTHEST * narrow.sqrt());
            weights = residuals.map(|off| biweight(off, THICKNESS * noise));
            let center = plus_scaled(origin, center, 1.0);
            let surfel = Self { center, normal, noise, radius: 2.0 * long.sqrt() };
            fitted = (noise < flat * narrow.sqrt()).then_some(surfel);
        }
        fitted
    }
}

/// Samples of a cloud, each thinner than the last.
pub(super) struct Surfaces<const N: usize> {
    scales: Vec<(BlockTree<N>, Vec<[f64; N]>)>,
}

impl<const N: usize> Surfaces<N> {
    pub(super) fn of(points: &[Entry<N>], stream: &mut Stream) -> Self {
        let sample = stream.sample(points.len(), MAX_POINTS).into_iter().map(|point| points[point]);
        let mut places: Vec<_> = without_copies(sample).map(|(token, _)| token.at).collect();
        let mut scales = Vec::new();
        while scales.len() < FLAT.len() && places.len() >= MIN_POINTS {
            let tree = BlockTree::arranging(&mut places, |&at| at);
            let thinner = places.iter().step_by(THINNING).copied().collect();
            scales.push((tree, std::mem::replace(&mut places, thinner)));
        }
        Self { scales }
    }

    /// The smallest flat surfel around `point`, if the point lies on it.
    pub(super) fn surfel_at(&self, point: [f64; N]) -> Option<Surfel<N>> {
        let fit = |((tree, places), flat): (&(_, Vec<_>), f64)| {
            Surfel::fit(point, &neighbours(tree, places, point), flat)
        };
        self.scales.iter().zip(FLAT).find_map(fit).filter(|surfel| surfel.holds(point))
    }
}

/// The offsets from `point` to the nearest of `places`.
fn neighbours<const N: usize>(
    tree: &BlockTree<N>,
    places: &[[f64; N]],
    point: [f64; N],
) -> [[f64; N]; NEIGHBOURS] {
    let mut nearest: Vec<(f64, usize)> = Vec::with_capacity(3 * NEIGHBOURS);
    let mut bound = f64::INFINITY;
    tree.around(point, |block| {
        for place in block {
            let offset = minus(places[place], point);
            let squared = dot(offset, offset);
            if squared < bound {
                nearest.push((squared, place));
            }
        }
        if nearest.len() > NEIGHBOURS {
            bound = nearest.select_nth_unstable_by_key(NEIGHBOURS - 1, |one| sort_key(one.0)).1.0;
            nearest.truncate(NEIGHBOURS);
        }
        bound
    });
    std::array::from_fn(|rank| minus(places[nearest[rank].1], point))
}

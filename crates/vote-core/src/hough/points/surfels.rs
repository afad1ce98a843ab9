//! The surfel, or piece of surface, that each point of a cloud lies on: its normal, and the noise
//! across it.

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::neighbours::Neighbours;
use crate::hough::averages::biweight;
use crate::hough::search::Pool;
use crate::hough::tokens::Entry;
use crate::linear::{Eigen, add_outer, dot, eigen, minus, plus_scaled};
use crate::quantile::median;

pub(super) const NEIGHBOURS: usize = 24;
/// The fewest points that neighbours are drawn from.
const MIN_POINTS: usize = 4 * NEIGHBOURS;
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
/// The neighbours that show a curve: so few that they are not on the wire beside it.
const CURVE_NEIGHBOURS: usize = 8;
const REWEIGHTINGS: usize = 3;
/// Reweighting does not save points that start out so many times as rough as they may be.
const HOPELESS: f64 = 2.0;

/// A point that is listed twice is no more evidence than once.
pub(super) fn without_copies<const N: usize>(
    points: impl Iterator<Item = Entry<N>>,
) -> impl Iterator<Item = Entry<N>> {
    let mut seen = FxHashSet::with_capacity_and_hasher(points.size_hint().0, FxBuildHasher);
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

    /// The smallest that the tokens of `pool` can give at `point`. In the plane, it is a piece of a curve.
    pub(super) fn finest(pool: &Pool<N>, point: [f64; N]) -> Option<Self> {
        let offset = |at| minus(at, point);
        match N {
            2 => Self::of_curve(point, &pool.nearest(point)?.map(offset)),
            _ => Self::fit(point, &pool.nearest(point)?.map(offset), FLAT[0]),
        }
    }

    /// Principal components, reweighted so that strays and the far side of an edge lose their say.
    /// `offsets` lead from `origin` to its neighbours.
    fn fit(origin: [f64; N], offsets: &[[f64; N]; NEIGHBOURS], flat: f64) -> Option<Self> {
        let mut weights = [1.0; NEIGHBOURS];
        let mut fitted = None;
        for _ in 0..REWEIGHTINGS {
            let (center, axes) = principal_axes(offsets, weights);
            let (normal, narrow, long) = (axes[0].1, axes[1].0, axes[N - 1].0);
            let is_wide = narrow > WIDE * long;
            if !is_wide {
                return None;
            }
            let residuals = offsets.map(|offset| dot(minus(offset, center), normal).abs());
            let noise = DEVIATIONS_A_MEDIAN * median(&mut residuals.clone())?;
            let noise = noise.max(SMOOTHEST * narrow.sqrt());
            if noise > HOPELESS * flat * narrow.sqrt() {
                return None;
            }
            weights = residuals.map(|off| biweight(off, THICKNESS * noise));
            let center = plus_scaled(origin, center, 1.0);
            let surfel = Self { center, normal, noise, radius: 2.0 * long.sqrt() };
            fitted = (noise < flat * narrow.sqrt()).then_some(surfel);
        }
        fitted
    }

    /// The same for points on a curve. The noise is their distance from it, and in space the normal is any.
    fn of_curve(origin: [f64; N], offsets: &[[f64; N]; CURVE_NEIGHBOURS]) -> Option<Self> {
        let (center, axes) = principal_axes(offsets, [1.0; CURVE_NEIGHBOURS]);
        let long = axes[N - 1].0;
        let across: f64 = axes[..N - 1].iter().map(|axis| axis.0).sum();
        (across < WIDE * long).then(|| Self {
            center: plus_scaled(origin, center, 1.0),
            normal: axes[0].1,
            noise: across.sqrt().max(SMOOTHEST * long.sqrt()),
            radius: 2.0 * long.sqrt(),
        })
    }
}

/// The weighted mean of `offsets`, and the variances about it with their directions, the least first.
fn principal_axes<const N: usize, const K: usize>(
    offsets: &[[f64; N]; K],
    weights: [f64; K],
) -> ([f64; N], Eigen<N>) {
    let total: f64 = weights.iter().sum();
    let (mut center, mut spread) = ([0.0; N], [[0.0; N]; N]);
    for (&offset, weight) in offsets.iter().zip(weights) {
        center = plus_scaled(center, offset, weight / total);
        add_outer(&mut spread, offset, weight / total);
    }
    add_outer(&mut spread, center, -1.0);
    (center, eigen(spread))
}

/// Samples of a cloud, each thinner than the last.
pub(super) struct Surfaces<const N: usize> {
    pub(super) scales: Vec<Scale<N>>,
}

impl<const N: usize> Surfaces<N> {
    pub(super) fn of(points: impl Iterator<Item = Entry<N>>) -> Self {
        let places = without_copies(points).map(|(token, _)| (token.at, ()));
        Self::down_from(Neighbours::among(places.collect()))
    }

    /// The same for all of a `pool` that has no copies.
    pub(super) fn of_pool(pool: &Pool<N>) -> Self {
        Self::down_from(Neighbours::in_order(
            (0..pool.len()).map(|slot| (pool.place(slot), ())).collect(),
        ))
    }

    fn down_from(finest: Neighbours<(), N>) -> Self {
        let thinner = |finer: &Neighbours<(), N>| {
            Some(Neighbours::among(finer.items.iter().step_by(THINNING).copied().collect()))
        };
        let samples = std::iter::successors(Some(finest), thinner);
        let scales =
            FLAT.into_iter().zip(samples).map(|(flat, neighbours)| Scale { neighbours, flat });
        Self {
            scales: scales.take_while(|scale| scale.neighbours.items.len() >= MIN_POINTS).collect(),
        }
    }

    /// The smallest flat surfel around `point`, if the point lies on it.
    pub(super) fn surfel_at(&self, point: [f64; N]) -> Option<Surfel<N>> {
        let fit = |scale: &Scale<N>| scale.surfel(point, &scale.offsets(point));
        self.scales.iter().find_map(fit).filter(|surfel| surfel.holds(point))
    }

    /// The smallest straight piece of a curve around `point`.
    pub(super) fn curve_at(&self, point: [f64; N]) -> Option<Surfel<N>> {
        self.scales.iter().find_map(|scale| scale.curve(point))
    }
}

pub(super) struct Scale<const N: usize> {
    neighbours: Neighbours<(), N>,
    /// Its one of [`FLAT`].
    flat: f64,
}

impl<const N: usize> Scale<N> {
    /// From `point` to its neighbours, with the furthest last.
    pub(super) fn offsets<const K: usize>(&self, point: [f64; N]) -> [[f64; N]; K] {
        self.neighbours.nearest(point).map(|(at, ())| minus(at, point))
    }

    pub(super) fn surfel(
        &self,
        point: [f64; N],
        offsets: &[[f64; N]; NEIGHBOURS],
    ) -> Option<Surfel<N>> {
        Surfel::fit(point, offsets, self.flat)
    }

    pub(super) fn curve(&self, point: [f64; N]) -> Option<Surfel<N>> {
        Surfel::of_curve(point, &self.offsets(point))
    }
}

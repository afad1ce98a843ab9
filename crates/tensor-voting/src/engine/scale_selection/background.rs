//! Recognising a background of strays, so many that they are not far from each other.
//!
//! What gives them away is that they fill the scene evenly, as a Poisson process does. Foliage fills
//! space too, but in clumps. No sign of it is a switch: a doubtful background counts as a thinner one.

use std::f32::consts::PI;

use vote_core::linear::{add_outer, length, plus_scaled};
use vote_core::quantile::{median, quantile};
use vote_core::{Rows, Stream};

use super::enclosure::Enclosure;
use super::spacing::sample;
use crate::engine::vectorised::{Site, SiteTree, dot};
use crate::parallel;

/// How many points are probed, and the neighbours of each.
const PROBES: usize = 1024;
pub(super) const PROBED: usize = 64;
/// With fewer points, a probe takes in too much of the scene.
const MIN_POINTS: usize = 8 * PROBED;
/// An even background stays even when it is thinned out to this many points.
const ENOUGH: usize = 8000;
/// The spacing, in medians, beyond which few points of a surface lie.
const SPARSE: f32 = 1.4;

/// The least share of the probes that must be amid the background.
const MIN_SHARE: f32 = 0.02;
/// With this share, no background is hidden among surfaces. The sparse points are then the tails of
/// heavy noise, which would pass for one.
const UNHINDERED: f32 = 0.15;
/// How much its density varies, as a multiple of what chance does. Strays around meshes reach about 1.5.
const UNEVENNESS: Ramp = Ramp { none: 2.0, full: 1.6 };
/// The share of the scene's box that it fills. Strays around meshes fill over 0.2, and forests under 0.04.
const FILLED: Ramp = Ramp { none: 0.1, full: 0.2 };
/// The least that a side of that box counts for, in probes' radii. A thin wall fills its own box.
const MIN_SIDE: f32 = 3.0;
/// The credence under which a background is ignored.
const NEGLIGIBLE: f32 = 0.02;
/// How far the second moments and the mean of a filled ball may be off, in its radii.
const ROUND: f64 = 0.1;
const CENTRED: f64 = 0.15;

/// The values at which a sign gives no credence, and full credence.
pub(super) struct Ramp {
    pub(super) none: f32,
    pub(super) full: f32,
}

impl Ramp {
    pub(super) fn credence(&self, value: f32) -> f32 {
        ((value - self.none) / (self.full - self.none)).clamp(0.0, 1.0)
    }
}

/// Strays that fill a box evenly.
#[derive(Clone)]
pub(super) struct Background {
    /// The radius that holds [`PROBED`] of them.
    pub(super) radius: f32,
    /// How far it is believed, up to 1.
    pub(super) credence: f32,
    dimension: usize,
    pub(super) enclosure: Enclosure,
}

impl Background {
    pub(super) fn find(points: Rows, tree: &SiteTree, spacings: &[f32]) -> Option<Self> {
        let probes = Probes::of(tree);
        let dense = probes.background(tree);
        if probes.share() > UNHINDERED || dense.as_ref().is_some_and(|dense| dense.credence == 1.0)
        {
            return dense;
        }
        let thin = Self::among_sparse(points, tree, spacings);
        dense.into_iter().chain(thin).min_by(|a, b| a.reach().total_cmp(&b.reach()))
    }

    /// The radius that holds [`PROBED`] of its points, at as much of its density as is believed.
    pub(super) fn reach(&self) -> f32 {
        self.radius / self.credence.powf(1.0 / self.dimension as f32)
    }

    /// What is left of it after one more sign, which gives it that `credence`.
    pub(super) fn doubted(self, credence: f32) -> Option<Self> {
        let credence = self.credence * credence;
        (credence > NEGLIGIBLE).then_some(Self { credence, ..self })
    }

    /// Where strays are few, a ball that holds enough of them nearly always holds some surface too.
    fn among_sparse(points: Rows, tree: &SiteTree, spacings: &[f32]) -> Option<Self> {
        let least = SPARSE * median(&mut sample(spacings.len(), |point| Some(spacings[point])))?;
        let sparse: Vec<usize> =
            (0..spacings.len()).filter(|&point| spacings[point] > least).collect();
        let chosen = Stream::new(0, 1).sample(sparse.len(), ENOUGH).into_iter();
        let rows: Vec<u32> = chosen.map(|at| tree.given[sparse[at]]).collect();
        let tree = SiteTree::new(points, &rows, tree.centring);
        let thinned = Probes::of(&tree).background(&tree)?;
        let shrinking = (rows.len() as f32 / sparse.len() as f32).powf(1.0 / tree.dimension as f32);
        Some(Self { radius: thinned.radius * shrinking, ..thinned })
    }
}

/// A sample of the points.
struct Probes {
    points: Vec<usize>,
    /// The radius of the neighbours of each that is amid a filled ball.
    radii: Vec<f32>,
}

impl Probes {
    fn of(tree: &SiteTree) -> Self {
        let count = tree.sites.len();
        let points =
            if count < MIN_POINTS { Vec::new() } else { Stream::new(0, 0).sample(count, PROBES) };
        let radii = parallel::map(&points, |&probe| radius_if_filled(tree, &tree.sites[probe]));
        Self { points, radii: radii.into_iter().flatten().collect() }
    }

    /// The share of them that are amid a filled ball.
    fn share(&self) -> f32 {
        self.radii.len() as f32 / self.points.len().max(1) as f32
    }

    fn background(&self, tree: &SiteTree) -> Option<Background> {
        let (count, dimension, share) = (tree.sites.len(), tree.dimension, self.share());
        let mut radii = self.radii.clone();
        if share < MIN_SHARE {
            return None;
        }
        // A surface in a ball makes it denser, so only the sparser half shows how the background varies.
        let (radius, wide) = (median(&mut radii)?, quantile(&mut radii, 0.9)?);
        // By chance alone, those two densities are 1.28 deviations apart.
        let unevenness =
            (wide / radius).powi(dimension as i32).ln() / (1.28 / (PROBED as f32).sqrt());
        let credence = UNEVENNESS.credence(unevenness);
        if credence < NEGLIGIBLE {
            return None;
        }

        let enclosure = Enclosure::around(tree, &self.points);
        let sides = enclosure.sides().map(|side| (side / radius).max(MIN_SIDE));
        let ball = if dimension == 2 { PI } else { 4.0 / 3.0 * PI };
        let filled = share * count as f32 / PROBED as f32 * ball / sides.product::<f32>();
        Background { radius, credence, dimension, enclosure }.doubted(FILLED.credence(filled))
    }
}

/// The radius of the neighbours of `site`, if they fill the ball around it.
fn radius_if_filled(tree: &SiteTree, site: &Site) -> Option<f32> {
    let nearest = tree.nearest(site, PROBED + 1);
    let furthest = tree.sites[*nearest.last()?].minus(site);
    let radius = dot(furthest, furthest).sqrt();
    let (mut mean, mut moments) = ([0.0; 3], [[0.0; 3]; 3]);
    for &point in &nearest[1..] {
        let offset = tree.sites[point].minus(site).map(|part| f64::from(part / radius));
        mean = plus_scaled(mean, offset, 1.0 / PROBED as f64);
        add_outer(&mut moments, offset, 1.0 / PROBED as f64);
    }
    // In a filled ball, the second moments are these and the mean is at the centre.
    (0..tree.dimension).for_each(|axis| moments[axis][axis] -= 1.0 / (tree.dimension + 2) as f64);
    let (is_round, is_centred) = (length(moments.map(length)) < ROUND, length(mean) < CENTRED);
    (is_round && is_centred).then_some(radius)
}

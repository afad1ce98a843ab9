//! The steps of section 2 for one pair of classes, under one choice of settings or a whole grid.

use vote_core::classify::Scaling;
use vote_core::{Cancelled, Progress, Rows};

use super::params::{Tvbc1Params, Tvbc1Settings};
use super::planes::{LocalPlane, Surface, nearest_planes};
use crate::classify::points::Points;
use crate::vector::dot;

/// What a row loses for being only just right. It decides between settings that are equally accurate.
const NARROW: f64 = 1e-5;
/// The margin, in median distances, at which it loses half of that.
const HALF_NARROW: f64 = 0.05;

/// Two classes with their closest points paired: one problem of the one-against-one scheme.
pub(super) struct ClassPair<'a> {
    points: &'a Points,
    /// Positions among the points.
    pub(super) pairs: Vec<[usize; 2]>,
    midpoints: Vec<f64>,
    /// The points of both classes, the first class first.
    both: Vec<f64>,
    firsts: usize,
    /// The distance that settings are multiples of.
    unit: f64,
    eq3_as_printed: bool,
    progress: Progress<'a>,
}

/// The values to try, in the order of the steps that use them, so that each step is done once.
pub(super) struct Grid {
    pub(super) sigmas: Vec<f64>,
    pub(super) prunes: Vec<f64>,
    pub(super) tolerances: Vec<f64>,
    pub(super) fit_offsets: Vec<bool>,
}

impl Grid {
    /// In the order of [`ClassPair::score`].
    pub(super) fn settings(&self, scaling: Scaling) -> Vec<Tvbc1Settings> {
        let mut all = Vec::new();
        for &sigma in &self.sigmas {
            for &prune in &self.prunes {
                for &tolerance in &self.tolerances {
                    for &fit_offsets in &self.fit_offsets {
                        all.push(Tvbc1Settings { scaling, sigma, prune, tolerance, fit_offsets });
                    }
                }
            }
        }
        all
    }
}

/// Every two classes that have rows.
pub(super) fn class_pairs(members: &[Vec<usize>]) -> Vec<[usize; 2]> {
    let present = || (0..members.len()).filter(|&class| !members[class].is_empty());
    present().flat_map(|a| present().filter(move |&b| a < b).map(move |b| [a, b])).collect()
}

impl<'a> ClassPair<'a> {
    /// `sides` are the positions of each class's points; neither is empty.
    pub(super) fn new(
        points: &'a Points,
        sides: [&[usize]; 2],
        unit: f64,
        params: &Tvbc1Params,
        progress: Progress<'a>,
    ) -> Result<Self, Cancelled> {
        let rows = points.rows();
        let [first, second] = sides.map(|side| rows.gather(side.iter().copied()));
        let pairs = params.pairing.pairs(points.view(&first), points.view(&second), progress)?;
        let pairs: Vec<[usize; 2]> =
            pairs.into_iter().map(|[a, b]| [sides[0][a], sides[1][b]]).collect();
        let midpoint =
            |&[a, b]: &[usize; 2]| rows.row(a).iter().zip(rows.row(b)).map(|(a, b)| (a + b) / 2.0);
        let midpoints = pairs.iter().flat_map(midpoint).collect();
        let (both, firsts) = ([first, second].concat(), sides[0].len());
        let eq3_as_printed = params.eq3_as_printed;
        Ok(Self { points, pairs, midpoints, both, firsts, unit, eq3_as_printed, progress })
    }

    /// The pairs that stay, and the planes.
    pub(super) fn boundary(
        &self,
        settings: &Tvbc1Settings,
    ) -> Result<(Vec<u32>, Vec<LocalPlane>), Cancelled> {
        let whole = self.surface(settings.sigma)?;
        let surface = whole.pruned(settings.prune, self.progress)?.unwrap_or(whole);
        let planes = self.planes(&surface, settings.tolerance, &[settings.fit_offsets]).concat();
        Ok((surface.kept.iter().map(|&pair| pair as u32).collect(), planes))
    }

    /// How many of `unseen` each of the grid's settings puts on the right side.
    pub(super) fn score(
        &self,
        grid: &Grid,
        unseen: Rows,
        is_first: &[bool],
    ) -> Result<Vec<f64>, Cancelled> {
        let mut scores = Vec::new();
        for &sigma in &grid.sigmas {
            let whole = self.surface(sigma)?;
            for &share in &grid.prunes {
                let pruned = whole.pruned(share, self.progress)?;
                let surface = pruned.as_ref().unwrap_or(&whole);
                for &tolerance in &grid.tolerances {
                    let variants = self.planes(surface, tolerance, &grid.fit_offsets);
                    let nearest = nearest_planes(&variants[0], unseen);
                    for planes in &variants {
                        let credit = |row: usize| {
                            self.credit(&planes[nearest[row]], unseen.row(row), is_first[row])
                        };
                        scores.push((0..unseen.len()).map(credit).sum());
                    }
                }
            }
        }
        Ok(scores)
    }

    /// Nearly 1 if `plane` puts `point` on the right side, and otherwise 0.
    fn credit(&self, plane: &LocalPlane, point: &[f64], is_first: bool) -> f64 {
        let margin = (dot(&plane.normal, point) - plane.offset).abs() / self.unit;
        let is_right = plane.gives_first_class(point) == is_first;
        if is_right { 1.0 - NARROW / (1.0 + (margin / HALF_NARROW).powi(4)) } else { 0.0 }
    }

    fn surface(&self, sigma: f64) -> Result<Surface, Cancelled> {
        let all = (0..self.pairs.len()).collect();
        Surface::vote(self.points.view(&self.midpoints), all, sigma * self.unit, self.progress)
    }

    /// The oriented planes, for each of `fit_offsets`. A plane that no training point is nearest to
    /// cannot be oriented, and goes.
    fn planes(
        &self,
        surface: &Surface,
        tolerance: f64,
        fit_offsets: &[bool],
    ) -> Vec<Vec<LocalPlane>> {
        let planes = surface.planes(tolerance * self.unit, self.eq3_as_printed);
        let both = self.points.view(&self.both);
        let mut own = vec![Vec::new(); planes.len()];
        for (point, plane) in nearest_planes(&planes, both).into_iter().enumerate() {
            own[plane].push((both.row(point), point < self.firsts));
        }
        let in_use = || planes.iter().zip(&own).filter(|(_, own)| !own.is_empty());
        let oriented =
            |&fit: &bool| in_use().map(|(plane, own)| plane.oriented(own, fit)).collect();
        fit_offsets.iter().map(oriented).collect()
    }
}

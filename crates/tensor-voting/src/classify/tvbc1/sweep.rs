//! Trying every combination of the settings that were left open.

use vote_core::classify::{ClassifyError, Scaling, Subset, Training, winner};

use super::class_pair::{ClassPair, Grid, class_pairs};
use super::params::{Tvbc1Params, Tvbc1Settings};
use crate::classify::points::Points;
use crate::classify::tuning::{SCALINGS, Tuning, choices};
use crate::parallel;
use crate::vector::squared_distance;

/// How many pairs of classes, the closest, stand for all.
const CLASS_PAIRS: usize = 4;
const ROWS_A_CLASS: usize = 1000;
/// Settings are neighbours if their sigmas are within this many octaves: a step of the grid, not two.
const OCTAVES: f64 = 1.5;

pub(super) fn best_settings(
    training: &Training,
    params: &Tvbc1Params,
) -> Result<Tvbc1Settings, ClassifyError> {
    let candidates = candidates(params);
    let tuning = Tuning { max_rows: usize::MAX, answers: 1000, folds: 4 };
    let totals =
        tuning.totals(training, candidates.len(), |known, unseen| scores(known, unseen, params))?;
    // Among hundreds of candidates some are just lucky. A sound one has sound neighbours.
    let with_neighbours = |(own, total): (&Tvbc1Settings, &f64)| {
        let is_neighbour = |other: &Tvbc1Settings| {
            let same = Tvbc1Settings { sigma: own.sigma, prune: own.prune, ..*other } == *own;
            same && (other.sigma / own.sigma).log2().abs() < OCTAVES
        };
        let theirs = candidates.iter().zip(&totals).filter(|(other, _)| is_neighbour(other));
        let theirs: Vec<f64> = theirs.map(|(_, &total)| total).collect();
        total + theirs.iter().sum::<f64>() / theirs.len() as f64
    };
    let merits: Vec<f64> = candidates.iter().zip(&totals).map(with_neighbours).collect();
    Ok(candidates[winner(&merits) as usize])
}

fn grid(params: &Tvbc1Params) -> Grid {
    Grid {
        sigmas: choices(params.sigma, &[0.25, 0.5, 1.0, 2.0, 0.12]),
        prunes: choices(params.prune, &[0.0, 0.3, 0.6]),
        tolerances: choices(params.tolerance, &[0.06, 0.0, 0.2, 0.6]),
        fit_offsets: choices(params.fit_offsets, &[false, true]),
    }
}

pub(super) fn candidates(params: &Tvbc1Params) -> Vec<Tvbc1Settings> {
    let scalings = choices(params.scaling, &SCALINGS);
    scalings.into_iter().flat_map(|scaling| grid(params).settings(scaling)).collect()
}

/// In the order of [`candidates`].
pub(super) fn scores(
    known: &Training,
    unseen: &Subset,
    params: &Tvbc1Params,
) -> Result<Vec<f64>, ClassifyError> {
    let grid = grid(params);
    let closest = closest_classes(known)?;
    let score = |scaling: Scaling| {
        let points = Points::scaled(known, scaling)?;
        let members = points.by_class();
        let unit = points.median_distance();
        let asked = points.space.place(unseen.rows())?;
        let mut scores = vec![0.0; grid.settings(scaling).len()];
        for classes in &closest {
            // Both classes are cut alike, to keep their proportions.
            let fewer = members[classes[0]].len().min(members[classes[1]].len());
            let share = (ROWS_A_CLASS as f64 / fewer as f64).min(1.0);
            let sides = classes.map(|class| {
                &members[class][..(share * members[class].len() as f64).ceil() as usize]
            });
            let own = (0..unseen.labels().len())
                .filter(|&row| classes.contains(&(unseen.labels()[row] as usize)));
            let is_first: Vec<bool> =
                own.clone().map(|row| unseen.labels()[row] as usize == classes[0]).collect();
            let own = points.view(&asked).gather(own);
            let class_pair = ClassPair::new(&points, sides, unit, params, known.progress())?;
            let right = class_pair.score(&grid, points.view(&own), &is_first)?;
            scores.iter_mut().zip(right).for_each(|(total, right)| *total += right);
        }
        Ok(scores)
    };
    Ok(parallel::try_map::<_, _, ClassifyError>(choices(params.scaling, &SCALINGS), score)?
        .concat())
}

fn closest_classes(training: &Training) -> Result<Vec<[usize; 2]>, ClassifyError> {
    let points = Points::scaled(training, Scaling::Standard)?;
    let (members, rows) = (points.by_class(), points.rows());
    let mean = |members: &Vec<usize>| {
        let sum = |axis: usize| members.iter().map(|&point| rows.row(point)[axis]).sum::<f64>();
        (0..rows.width()).map(|axis| sum(axis) / members.len() as f64).collect()
    };
    let means: Vec<Vec<f64>> = members.iter().map(mean).collect();
    let mut closest = class_pairs(&members);
    closest.sort_by_key(|&[a, b]| squared_distance(&means[a], &means[b]).to_bits());
    closest.truncate(CLASS_PAIRS);
    Ok(closest)
}

//! Our versions of the paper's Figures 1 to 4.

use anyhow::{Context, Result};
use serde_json::json;
use tensor_voting::classify::*;
use vote_core::classify::{Confusion, Majority};
use vote_core::{Rows, Stream};

use super::report::Report;
use super::table1::{Task, accuracy};
use crate::plot::*;

const PANEL: f64 = 280.0;

pub(super) fn run(tasks: &[Task], report: &mut Report) -> Result<()> {
    let gaussians = |noise: [f64; 3], class: f64| [noise[0] + 9.0 * class, noise[1], noise[2]];
    let spheres = |[x, y, z]: [f64; 3], class: f64| {
        [x, y, z.abs()].map(|part| part * (1.0 + class) / (x * x + y * y + z * z).sqrt())
    };
    let first = steps("Figure 1: two Gaussians", gaussians, 0.3, report)?;
    let second = steps("Figure 2: nested half spheres", spheres, 0.06, report)?;
    report.accuracies.extend([("gaussians".into(), first), ("spheres".into(), second)]);
    report.record("synthetic", json!({"gaussians": first, "spheres": second}))?;
    let task = |name| tasks.iter().find(|task| task.name == name).context(name);
    ripley(task("Ripley")?, report)?;
    accuracy_against_sigma(task("svmguide3")?, report)
}

/// What TVBC1 made of its training rows, in their coordinates.
struct Steps {
    midpoints: Vec<Vec<f64>>,
    kept: Vec<Vec<f64>>,
    /// Each plane's point, and the tip of its normal.
    normals: Vec<[Vec<f64>; 2]>,
}

impl Steps {
    fn of(classifier: &Tvbc1, rows: Rows, normal_length: f64) -> Self {
        let (boundary, scaler) = (&classifier.boundaries()[0], classifier.scaler());
        let midpoint = |&[a, b]: &[u32; 2]| {
            rows.row(a as usize)
                .iter()
                .zip(rows.row(b as usize))
                .map(|(a, b)| a.midpoint(*b))
                .collect()
        };
        let midpoints: Vec<Vec<f64>> = boundary.pairs.iter().map(midpoint).collect();
        let normal = |plane: &LocalPlane| {
            let tip: Vec<f64> = plane
                .point
                .iter()
                .zip(&plane.normal)
                .map(|(at, part)| at + normal_length * part)
                .collect();
            [scaler.restore(&plane.point), scaler.restore(&tip)]
        };
        let kept = boundary.kept.iter().map(|&pair| midpoints[pair as usize].clone()).collect();
        Self { midpoints, kept, normals: boundary.planes.iter().map(normal).collect() }
    }

    fn draw_normals(&self, plot: &mut Plot, view: impl Fn(&[f64]) -> Point) {
        for [point, tip] in &self.normals {
            plot.line(&[view(point), view(tip)], 2.0, BLACK);
            plot.dots([view(point)], 3.0, BLACK);
        }
    }
}

fn draw_classes(plot: &mut Plot, points: &[Point], labels: &[u32], radius: f64) {
    for (class, color) in [(1, RED), (0, BLUE)] {
        plot.dots(
            points
                .iter()
                .zip(labels)
                .filter(|(_, label)| **label == class)
                .map(|(point, _)| *point),
            radius,
            color,
        );
    }
}

/// Draws the four steps on classes made by `place`, and returns the accuracy on new points.
fn steps(
    title: &str,
    place: impl Fn([f64; 3], f64) -> [f64; 3],
    tolerance: f64,
    report: &mut Report,
) -> Result<f64> {
    let draw = |seed| -> (Vec<[f64; 3]>, Vec<u32>) {
        let mut stream = Stream::new(seed, 0);
        (0..1000)
            .map(|row| (place([(); 3].map(|()| stream.normal()), f64::from(row % 2)), row % 2))
            .unzip()
    };
    let ((rows, labels), (unseen, truth)) = (draw(1), draw(2));
    let params = Tvbc1Params {
        scaling: Some(Scaling::Uniform),
        sigma: Some(0.25),
        prune: Some(0.3),
        tolerance: Some(tolerance),
        fit_offsets: Some(false),
        ..Default::default()
    };
    let classifier = Tvbc1::fit((&rows).into(), &labels, &params)?;
    let accuracy =
        100.0 * Confusion::of(&truth, &classifier.predict_all((&unseen).into())?).accuracy();
    report.section(
        title,
        &format!("TVBC1 step by step, in 3-D. It gets {accuracy:.1}% of 1,000 new points right."),
    );

    let view = |point: &[f64]| [point[0] + 0.15 * point[1], point[2] + 0.25 * point[1]];
    let (steps, seen) = (
        Steps::of(&classifier, (&rows).into(), 0.6),
        rows.iter().map(|row| view(row)).collect::<Vec<_>>(),
    );
    let captions = [
        "(a) The two classes.",
        "(b) Midpoints of closest pairs.",
        "(c) The salient ones, in green.",
        "(d) The normals of the local planes.",
    ];
    report.figures(captions.into_iter().enumerate().map(|(step, caption)| {
        let mut plot = Plot::around(PANEL, &seen);
        draw_classes(&mut plot, &seen, &labels, if step == 0 { 1.5 } else { 0.6 });
        if step == 1 || step == 2 {
            plot.dots(steps.midpoints.iter().map(|point| view(point)), 1.5, BLACK);
        }
        if step >= 2 {
            plot.dots(steps.kept.iter().map(|point| view(point)), 1.7, GREEN);
        }
        if step == 3 {
            steps.draw_normals(&mut plot, view);
        }
        plot.captioned(caption)
    }));
    Ok(accuracy)
}

fn ripley(task: &Task, report: &mut Report) -> Result<()> {
    const CELLS: usize = 110;
    let known = task.folds(1)?.remove(0).known;
    let classifier = Tvbc1::train(&known.training()?, &Tvbc1Params::default())?;
    let (view, steps) =
        (|point: &[f64]| [point[0], point[1]], Steps::of(&classifier, known.rows(), 0.5));
    let points: Vec<Point> = known.rows().iter().map(view).collect();
    let [mut candidates, mut boundary] =
        [(); 2].map(|()| Plot::new([560.0, 360.0], [-1.4, -0.4], [1.1, 1.2]));

    draw_classes(&mut candidates, &points, known.labels(), 2.5);
    candidates.dots(steps.midpoints.iter().map(|point| view(point)), 2.0, BLACK);
    candidates.dots(steps.kept.iter().map(|point| view(point)), 2.5, GREEN);

    let corner = |column: usize, row: usize| {
        [-1.4 + 2.5 * column as f64 / CELLS as f64, -0.4 + 1.6 * row as f64 / CELLS as f64]
    };
    for row in 0..CELLS {
        let places: Vec<Point> = (0..CELLS).map(|column| corner(column, row)).collect();
        let mut column = 0;
        for run in classifier.predict_all((&places).into())?.chunk_by(|a, b| a == b) {
            boundary.patch(
                corner(column, row),
                corner(column + run.len(), row + 1),
                ["#e2edfb", "#fbe5e4"][run[0] as usize],
            );
            column += run.len();
        }
    }
    draw_classes(&mut boundary, &points, known.labels(), 2.0);
    steps.draw_normals(&mut boundary, view);
    report.section("Figure 3: Ripley's data", "TVBC1 as it tunes itself on the 250 training rows.");
    report.figures([
        candidates.captioned("(a) The training rows, and the midpoints that are kept, in green."),
        boundary.captioned(format!(
            "(b) The normals of its {} local planes, and what they decide.",
            steps.normals.len()
        )),
    ]);
    Ok(())
}

fn accuracy_against_sigma(task: &Task, report: &mut Report) -> Result<()> {
    let (folds, sigmas) = (task.folds(1)?, [0.125, 0.25, 0.5, 1.0, 2.0, 4.0]);
    let ticks = [
        sigmas.map(|sigma: f64| (sigma.log2(), sigma.to_string())).to_vec(),
        [50, 60, 70, 80, 90].map(|y| (y.into(), y.to_string())).to_vec(),
    ];
    let names = ["sigma, in median distances between rows", "accuracy, %"];
    let mut plot = Plot::new([560.0, 320.0], [-3.2, 45.0], [2.2, 90.0])
        .with_axes(names, [&ticks[0], &ticks[1]]);
    let floor = accuracy::<Majority>(&folds, &())?;
    plot.line(&[[-3.2, floor], [2.2, floor]], 1.0, GREY);
    plot.label([1.5, floor - 3.0], "majority class", GREY);
    let mut curves = Vec::new();
    for (fit_offsets, name, color) in
        [(true, "planes slid to fit", BLUE), (false, "planes on their midpoints", RED)]
    {
        let at = |sigma: f64| -> Result<Point> {
            let params = Tvbc1Params {
                scaling: Some(Scaling::Standard),
                sigma: Some(sigma),
                prune: Some(0.0),
                tolerance: Some(0.2),
                fit_offsets: Some(fit_offsets),
                ..Default::default()
            };
            Ok([sigma.log2(), accuracy::<Tvbc1>(&folds, &params)?])
        };
        let curve: Vec<Point> = sigmas.into_iter().map(at).collect::<Result<_>>()?;
        plot.line(&curve, 2.0, color);
        plot.dots(curve.clone(), 3.0, color);
        plot.label([curve[2][0], curve[2][1] + 1.5], name, color);
        curves.push(json!({"fit_offsets": fit_offsets, "sigmas": sigmas, "accuracies": curve.iter().map(|point| point[1]).collect::<Vec<_>>()}));
    }
    report.section(
        "Figure 4: accuracy against sigma",
        "TVBC1 on svmguide3, by ten-fold cross-validation, with its other settings fixed.",
    );
    report.figures([plot.captioned("Standardised columns, no pruning, and a tolerance of 0.2.")]);
    Ok(report.record("accuracy_against_sigma", curves)?)
}

//! The chapter's Figure 11.1, and how often each transform finds the line or a phantom.

use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;
use vote_core::Stream;
use vote_core::accumulator::Accumulator;
use vote_core::hough::{HoughParams, Line, Shape, Tokens, detect, plain_lines};

use super::report::Report;
use crate::plot::*;

const ON_LINE: usize = 20;
const TRIALS: u64 = 100;
const CELLS: [usize; 2] = [200, 100];
/// The plain transform needs a threshold. This is a third of a perfect line's votes.
const PLAIN_VOTES: f32 = 7.0;

/// `on_line` tokens on a random line through the unit square, with `noise`, and `strays`; and the line's ends.
fn scene(on_line: usize, noise: f64, strays: usize, seed: u64) -> (Vec<Point>, [Point; 2]) {
    let mut stream = Stream::new(seed, 0);
    let (sin, cos) = stream.uniform(0.0, std::f64::consts::PI).sin_cos();
    let at = |along: f64| [0.5 + along * cos, 0.5 + along * sin];
    let mut tokens: Vec<Point> = (0..on_line)
        .map(|_| at(stream.uniform(-0.5, 0.5)).map(|part| part + noise * stream.normal()))
        .collect();
    tokens.extend((0..strays).map(|_| [(); 2].map(|()| stream.uniform(0.0, 1.0))));
    (tokens, [at(-0.4), at(0.4)])
}

fn plain(points: &[Point]) -> Result<Vec<Line>> {
    let votes = plain_lines(&Tokens::bare(points), CELLS)?;
    let line = |[theta, r]: Point| Line { normal: [theta.cos(), theta.sin()], offset: r };
    Ok(votes.peaks(PLAIN_VOTES).into_iter().map(|peak| line(votes.center(peak.cell))).collect())
}

fn ours(points: &[Point]) -> Result<Vec<Line>> {
    Ok(detect::<Line, 2>(&Tokens::bare(points), &HoughParams::default())?
        .into_iter()
        .map(|found| found.shape)
        .collect())
}

pub(super) fn run(report: &mut Report) -> Result<()> {
    figure(report)?;
    let header =
        ["on the line, noise, strays", "plain: found, %", "phantoms", "ours: found, %", "phantoms"];
    let (mut rows, mut results) = (vec![header.map(String::from).to_vec()], Vec::new());
    let cases = [
        (0.0, 0),
        (0.005, 0),
        (0.01, 0),
        (0.02, 0),
        (0.0, 100),
        (0.005, 20),
        (0.005, 50),
        (0.005, 100),
        (0.01, 20),
        (0.01, 50),
    ];
    for (on_line, noise, strays) in cases
        .map(|(noise, strays)| (ON_LINE, noise, strays))
        .into_iter()
        .chain([(0, 0.0, 40), (0, 0.0, 200)])
    {
        let mut row = vec![format!("{on_line}, {noise}, {strays}")];
        for (method, find) in [("plain", plain as fn(&[Point]) -> _), ("ours", ours)] {
            let trial = |seed| {
                let (points, ends) = scene(on_line, noise, strays, seed);
                let lines = find(&points)?;
                let found = on_line > 0
                    && lines
                        .iter()
                        .any(|line| ends.iter().all(|&end| line.offset(end).0.abs() < 0.03));
                anyhow::Ok([usize::from(found), lines.len() - usize::from(found)])
            };
            let trials: Vec<[usize; 2]> =
                (0..TRIALS).into_par_iter().map(trial).collect::<Result<_>>()?;
            let [found, phantoms] = [0, 1]
                .map(|i| trials.iter().map(|trial| trial[i]).sum::<usize>() as f64 / TRIALS as f64);
            row.extend([
                if on_line > 0 { format!("{:.0}", 100.0 * found) } else { "-".into() },
                format!("{phantoms:.2}"),
            ]);
            let exact =
                trials.iter().filter(|&&trial| trial == [usize::from(on_line > 0), 0]).count();
            report
                .accuracies
                .insert(format!("lines/{method}/{}", row[0]), 100.0 * exact as f64 / TRIALS as f64);
            results.push(json!({"method": method, "on_line": on_line, "noise": noise, "strays": strays, "found": 100.0 * found, "phantoms": phantoms}));
        }
        rows.push(row);
    }
    let text = format!(
        "Tokens in the unit square, {TRIALS} trials each. Phantoms are the other lines reported in a trial, duplicates included. \
         The plain transform has {} x {} cells and reports each peak of {PLAIN_VOTES} votes; ours has no settings.",
        CELLS[0], CELLS[1]
    );
    report.table("Lines against noise and clutter", &text, &rows);
    Ok(report.record("lines", results)?)
}

fn figure(report: &mut Report) -> Result<()> {
    report.section(
        "Figure 11.1: tokens and their accumulators",
        "Theta runs rightwards and r upwards. The lines that ours finds are in green.",
    );
    let (mut tokens, mut accumulators) = (Vec::new(), Vec::new());
    for (name, on_line, noise, strays) in [
        ("20 tokens on a line", ON_LINE, 0.0, 0),
        ("The same with noise", ON_LINE, 0.015, 0),
        ("40 random tokens", 0, 0.0, 40),
    ] {
        let (points, _) = scene(on_line, noise, strays, 3);
        let mut plot = Plot::new([360.0; 2], [0.0; 2], [1.0; 2]);
        ours(&points)?.iter().for_each(|line| plot.line(&line.ends(points.clone()), 1.5, GREEN));
        plot.dots(points.clone(), 2.5, BLACK);
        tokens.push(plot.captioned(name));

        let votes = plain_lines(&Tokens::bare(&points), CELLS)?;
        let (most, size) = (votes.peaks(1.0)[0].votes, CELLS.map(|cells| cells as f64));
        let mut plot = Plot::new([360.0, 220.0], [0.0; 2], size);
        plot.patch([0.0; 2], size, "#000");
        for count in 1..=most as u32 {
            let cells = votes
                .occupied()
                .filter(|&(_, votes)| votes == count as f32)
                .map(|(cell, _)| cell.map(|at| f64::from(at) + 0.5));
            plot.dots(
                cells,
                1.1,
                &format!("hsl(0 0% {:.0}%)", 100.0 * (count as f32 / most).sqrt()),
            );
        }
        accumulators.push(plot.captioned(format!("The fullest cell has {most} votes.")));
    }
    report.figures(tokens);
    report.figures(accumulators);
    Ok(())
}

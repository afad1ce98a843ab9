//! The proposer on edges: the generalised Hough transform, for every plain picture at once.

use rayon::prelude::*;
use vote_core::hough::Token;
use vote_core::hough::generalised::{Electorate, Placement, Template};
use vote_features::Edge;

use crate::error::Error;
use crate::figure::{EdgeMap, Figure, FigurePose, Vector, size_at};
use crate::find::limits::Limits;
use crate::find::view::EdgeView;

/// An edge votes if it has this share of the strongest in its block of pixels and the blocks around.
const PROMINENT: f32 = 0.15;
const BLOCK: usize = 4;

/// A rough pose of a figure.
pub(crate) struct EdgeProposal<'a> {
    /// Its position among those that are sought.
    pub(crate) figure: usize,
    /// The level that voted for it, and the pose there.
    pub(crate) level: &'a EdgeMap,
    pub(crate) pose: FigurePose,
}

/// What `keep` makes of each proposal of one of the `figures`. Edges at a place that `is_taken` do not vote.
pub(crate) fn propose_by_edges<'a, T: Send>(
    figures: &[&Figure],
    view: &'a EdgeView,
    limits: &Limits,
    is_taken: Option<&(dyn Fn(Vector) -> bool + Sync)>,
    check: &(dyn Fn() -> Result<(), Error> + Sync),
    keep: impl Fn(EdgeProposal<'a>) -> Option<T> + Sync,
) -> Result<Vec<T>, Error> {
    let electorate = Electorate::new(view.levels.iter().map(|level| {
        voters(level, move |pixel| {
            is_taken.is_some_and(|is_taken| is_taken(view.place(pixel, level)))
        })
    }))?;
    let templates: Vec<&Template> = figures.iter().map(|figure| &figure.template).collect();
    let is_sought = |&Placement { template, size, level, angle, .. }: &Placement| {
        let (figure, pitch) = (figures[template], view.levels[level].pitch[0]);
        let is_at_its_level = size >= figure.first_step(level == 0);
        let scale = || f64::from(size_at(size) * pitch) / figure.size_in_reference();
        // One angle of a symmetrical figure stands for several.
        let angle = (figure.symmetry == 1).then(|| angle.to_degrees());
        is_at_its_level && (!limits.restrict_pose() || limits.admit_placement(scale(), angle))
    };
    let in_part = |part: usize| {
        check()?;
        let mut kept = Vec::new();
        electorate.vote_in_part(part, &templates, &is_sought, &mut |placements| {
            kept.extend(placements.iter().filter_map(|placement| {
                let center = placement.center.map(|at| at as f32);
                keep(EdgeProposal {
                    figure: placement.template,
                    level: &view.levels[placement.level],
                    pose: FigurePose::new(center, size_at(placement.size), placement.angle as f32),
                })
            }));
        });
        Ok(kept)
    };
    let parts: Vec<Vec<T>> =
        (0..electorate.parts()).into_par_iter().map(in_part).collect::<Result<_, Error>>()?;
    Ok(parts.into_iter().flatten().collect())
}

/// The edges of `level` that stand out from those around, and are not at a pixel that `is_taken`.
fn voters(level: &EdgeMap, is_taken: impl Fn(Vector) -> bool) -> impl Iterator<Item = Token<2>> {
    // With a block to spare on each side.
    let [columns, rows] = level.size.map(|side| side / BLOCK + 3);
    let block_of = move |edge: &Edge| {
        let [column, row] = edge.at.map(|at| at as u32 as usize / BLOCK + 1);
        row * columns + column
    };
    let mut bars = vec![0.0f32; columns * rows];
    for edge in &level.edges {
        let bar = &mut bars[block_of(edge)];
        *bar = bar.max(PROMINENT * edge.strength);
    }
    for step in [1, columns] {
        let before = bars.clone();
        let sides = before.iter().zip(&before[2 * step..]);
        bars[step..].iter_mut().zip(sides).for_each(|(bar, (a, b))| *bar = bar.max(*a).max(*b));
    }
    for (block, bar) in bars.iter_mut().enumerate().filter(|(_, bar)| **bar > 0.0) {
        let middle = [block % columns, block / columns].map(|at| (at as f32 - 0.5) * BLOCK as f32);
        if is_taken(middle) {
            *bar = f32::INFINITY;
        }
    }
    let prominent = level.edges.iter().filter(move |edge| edge.strength >= bars[block_of(edge)]);
    prominent.map(|edge| Token {
        at: edge.at.map(f64::from),
        normal: Some(edge.normal.map(f64::from)),
        weight: 1.0,
    })
}

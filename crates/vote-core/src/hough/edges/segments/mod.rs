//! Line segments in pictures. Each edge votes for the straight piece that it lies in. The pieces are
//! then taken longest first: each is extended across its gaps, tested against chance, and claims its edges.
//!
//! A picture has hundreds of short segments, so their edges are looked up by the pixel and not in a pool.

mod raster;
mod run;
mod strokes;
mod trail;

use std::cmp::Reverse;
use std::ops::Range;

use raster::{Dot, Raster, State};
use run::{Fit, Run};
use trail::{Leeway, Trail, is_steep};

use crate::Cancelled;
use crate::hough::pyramid::Level;
use crate::hough::{Found, HoughParams, Tokens};
use crate::progress::Stage;

/// The direction and the turn of a piece with fewer edges are noise.
const MIN_EDGES: usize = 6;
/// Walks begin in one column or row in so many, which every piece crosses.
const SEED_EVERY: u32 = MIN_EDGES as u32;
/// In pixels: how far from its segment an edge may be.
const TOLERANCE: f64 = 0.8;
/// The same for a rough segment: one that is blurred and noisy, or drawn in steps without smoothing.
const ROUGH_TOLERANCE: f32 = 1.6;
/// In pixels: the gap that a step leaves.
const ROUGH_GAP: f32 = 4.0;
/// It is taken for rough if that gives it more than so many times the edges.
const ROUGH_GAIN: f64 = 1.3;
/// In cells. A caller's wider tolerance makes the cells larger than pixels.
const WIDEST_TOLERANCE: f64 = 32.0;
/// In pixels: the gap that a piece may have, and the one that is always bridged between pieces.
const PIECE_GAP: f32 = 2.5;
const NARROW_GAP: f32 = 5.0;
/// A wide crossing stroke leaves a gap of up to so many pixels. It is bridged if it is under this share
/// of the unbroken stretch before it, which leaves dashes apart.
const WIDE_GAP: f32 = 20.0;
const GAP_SHARE: f32 = 0.3;
/// A piece may turn so many times as much as a segment, since it is shorter and noisier.
const PIECE_TURN: f64 = 1.5;
/// In pixels: how much of each end smoothing rounds off.
const ROUNDED_OFF: f64 = 1.0;
/// The test against chance takes a picture to have at least so many edges, and each to begin so many
/// segments.
const LEAST_EDGES: usize = 1000;
const TESTS_AN_EDGE: f64 = 10.0;
/// The edges that are tried between two chances to cancel.
const BATCH: usize = 1 << 14;

/// The ends of the segments among the edges of one `level`. Their edges turn by at most `max_turn`.
pub(in crate::hough) fn find<Limits>(
    tokens: &Tokens<2>,
    Level { positions, pixel }: Level,
    params: &HoughParams<Limits>,
    max_turn: f64,
    stage: &Stage,
) -> Result<Vec<Found<[[f64; 2]; 2]>>, Cancelled> {
    let tolerance = params.tolerance.unwrap_or(TOLERANCE * pixel);
    let mut raster = Raster::of(tokens, positions, pixel.max(tolerance / WIDEST_TOLERANCE));
    let in_cells = (tolerance / raster.cell) as f32;
    let log_tests = (raster.dots.len().max(LEAST_EDGES) as f64 * TESTS_AN_EDGE).log10();

    let (in_pieces, mut pieces) = pieces(&mut raster, in_cells, stage)?;
    pieces.sort_by_key(|piece| Reverse(piece.len()));
    let leeway = Leeway {
        tolerance: in_cells,
        narrow_gap: NARROW_GAP,
        wide_gap: WIDE_GAP,
        gap_share: GAP_SHARE,
        keeps_facing: false,
        taken: State::Claimed,
    };
    let rough = Leeway {
        tolerance: ROUGH_TOLERANCE,
        narrow_gap: ROUGH_GAP,
        wide_gap: 0.0,
        keeps_facing: true,
        ..leeway
    };
    let rough = params.tolerance.is_none().then_some(rough);
    let (mut runs, mut numbers) = (Vec::new(), Vec::new());
    for piece in pieces {
        stage.advance(piece.len())?;
        let is_free = |&&number: &&u32| raster.dots[number as usize].state != State::Claimed;
        numbers.clear();
        numbers.extend(in_pieces[piece].iter().filter(is_free));
        if numbers.len() < MIN_EDGES {
            continue;
        }
        // A tangent to a row of round things is straight, but none of its pieces is.
        if Fit::to(&raster, &numbers, PIECE_TURN * max_turn).is_none() {
            continue;
        }
        let strict = extend(&raster, &mut numbers, &leeway, rough.as_ref());
        let is_significant = |run: &Run| run.rarity - log_tests >= params.min_significance;
        let run_through = |numbers: &[u32]| {
            let run = Run::through(&raster, numbers, max_turn).filter(is_significant)?;
            (!run.is_bowed(&raster)).then_some(run)
        };
        let may_be_rough = numbers.len() as f64 > ROUGH_GAIN * strict.len() as f64;
        let rough_run = may_be_rough.then(|| run_through(&numbers)).flatten();
        let rough_run = rough_run.filter(|run| run.keeps_to_its_line(&raster));
        if let Some(run) = rough_run.or_else(|| run_through(&numbers[strict])) {
            raster.mark(&run.numbers, State::Claimed);
            runs.push(run);
        }
    }

    let found = |(mut run, half_width): (Run, f64)| {
        run.prolong([if half_width > 0.0 { 0.0 } else { ROUNDED_OFF * pixel / raster.cell }; 2]);
        let position = |&number: &u32| raster.positions[number as usize];
        let mut inliers: Vec<usize> = run.numbers.iter().map(position).collect();
        inliers.sort_unstable();
        Found {
            shape: run.ends.map(|end| raster.to_input(end)),
            votes: inliers.iter().map(|&position| tokens.list[position].weight).sum(),
            inliers,
            tolerance: tolerance + half_width * raster.cell,
            significance: run.rarity - log_tests,
        }
    };
    Ok(strokes::joined(&raster, runs).into_iter().map(found).collect())
}

/// The straight pieces without gaps: the numbers of their edges, and where each piece is among those.
fn pieces(
    raster: &mut Raster,
    tolerance: f32,
    stage: &Stage,
) -> Result<(Vec<u32>, Vec<Range<usize>>), Cancelled> {
    let leeway = Leeway {
        tolerance,
        narrow_gap: PIECE_GAP,
        wide_gap: 0.0,
        gap_share: 0.0,
        keeps_facing: false,
        taken: State::InPiece,
    };
    let (mut in_pieces, mut pieces, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..raster.dots.len() {
        if seed % BATCH == 0 {
            stage.check()?;
        }
        let Dot { at, normal, state, .. } = raster.dots[seed];
        let is_due = (at[usize::from(is_steep(normal))] as u32).is_multiple_of(SEED_EVERY);
        if !(is_due & (state == State::Fresh)) {
            continue;
        }
        numbers.clear();
        numbers.push(seed as u32);
        extend(raster, &mut numbers, &leeway, None);
        if numbers.len() < MIN_EDGES {
            raster.mark(&numbers, State::Tried);
            continue;
        }
        raster.mark(&numbers, State::InPiece);
        pieces.push(in_pieces.len()..in_pieces.len() + numbers.len());
        in_pieces.extend(&numbers);
    }
    Ok((in_pieces, pieces))
}

fn extend(
    raster: &Raster,
    numbers: &mut Vec<u32>,
    leeway: &Leeway,
    looser: Option<&Leeway>,
) -> Range<usize> {
    if is_steep(raster.dots[numbers[numbers.len() / 2] as usize].normal) {
        Trail::<true>::extend(raster, numbers, leeway, looser)
    } else {
        Trail::<false>::extend(raster, numbers, leeway, looser)
    }
}

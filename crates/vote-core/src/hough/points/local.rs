//! Localised sampling, as in efficient RANSAC (Schnabel, Wahl and Klein, 2007). A few samples are drawn
//! around a point, and its neighbours vote for one. So no shape competes with others that are far off.

use std::iter::once;

use super::fitter::{MIN_COSINE, PointFitter, support};
use super::neighbours::Neighbours;
use super::placed::Placed;
use crate::hough::chart::Chart;
use crate::hough::search::{PeakLoop, Pool, Tuned, through_sample};
use crate::hough::{Scene, Shape, Token};
use crate::linear::{length, minus};
use crate::{Cancelled, Stream};

/// The points that vote in a neighbourhood, and how many of them must agree.
const VOTERS: usize = 32;
const QUORUM: usize = 12;
/// One point in so many has a neighbourhood, so that they overlap.
const ANCHOR_EVERY: usize = 16;
const DRAWS: usize = 8;
/// A point votes for a shape that passes within this share of the neighbourhood's radius.
const CLOSE: f64 = 0.1;
/// In radii of a neighbourhood. A wider bend is left to a larger one: any flat ground would vote for it.
const FLATTEST: f64 = 2.0;
/// Neighbourhoods are drawn from one point in so many, the largest first.
const THINNINGS: [usize; 3] = [16, 4, 1];

pub(super) type Search<'a, S, const N: usize> = PeakLoop<'a, Placed<S, N>, PointFitter<N>, N>;

pub(super) fn vote_locally<S: Tuned<N>, const N: usize>(
    search: &mut Search<S, N>,
    stream: &mut Stream,
    chart: Option<&Chart<N>>,
) -> Result<(), Cancelled> {
    for thinning in THINNINGS {
        let free = search.pool.free_slots().step_by(thinning);
        let voters: Vec<_> = free.map(|slot| (search.pool.place(slot), slot)).collect();
        if voters.len() < VOTERS || search.is_full() {
            continue;
        }
        let voters = Neighbours::among(voters);
        // What was fitted in vain would be fitted again from each of its points.
        let mut is_tried = vec![false; search.pool.len()];
        for group in voters.items.chunks(ANCHOR_EVERY) {
            if search.is_full() {
                return Ok(());
            }
            let pool = &search.pool;
            let can_anchor = |&slot: &usize| {
                let has_surfel = search.fitter.surfels.get(slot).is_none_or(Option::is_some);
                let is_on_shape = has_surfel || pool.token(slot).normal.is_some();
                is_on_shape && pool.is_free(slot) && !is_tried[slot]
            };
            let Some(anchor) = group.iter().map(|voter| voter.1).find(can_anchor) else { continue };
            let Some(peak) = elected::<S, N>(pool, &voters, anchor, stream) else { continue };
            chart.inspect(|chart| peak.show_vote(chart, 1.0));
            if let Some(refused) = search.try_peak(peak)? {
                let tried = support(&search.pool, &refused.shape, refused.tolerance);
                tried.into_iter().for_each(|near| is_tried[near.slot] = true);
            }
        }
    }
    Ok(())
}

/// The shape through `anchor` that most of its neighbours are on, if enough are.
fn elected<S: Tuned<N>, const N: usize>(
    pool: &Pool<N>,
    voters: &Neighbours<usize, N>,
    anchor: usize,
    stream: &mut Stream,
) -> Option<Placed<S, N>> {
    let center = pool.place(anchor);
    let nearest = voters.nearest::<VOTERS>(center);
    let radius = length(minus(nearest[VOTERS - 1].0, center));
    let is_voter = |&slot: &usize| slot != anchor && pool.is_free(slot);
    let slots: Vec<usize> = nearest.iter().map(|voter| voter.1).filter(is_voter).collect();
    if slots.len() < QUORUM.max(S::SAMPLE) {
        return None;
    }
    let mut tokens: Vec<Token<N>> =
        once(anchor).chain(slots.iter().copied()).map(|slot| *pool.token(slot)).collect();
    // Where the normals are poor, as on a thin pole, a fit to all does better than any sample.
    let to_all = S::fit(&tokens);
    let sampled = (0..DRAWS).filter_map(|draw| {
        for drawn in 1..S::SAMPLE {
            let other = drawn + stream.below(tokens.len() - drawn);
            tokens.swap(drawn, other);
        }
        through_sample::<S, N>(&tokens[..S::SAMPLE], draw)
    });
    let is_too_flat = |shape: &S| shape.bend().is_finite() && shape.bend() > FLATTEST * radius;
    let candidates = sampled.chain(to_all).filter(|shape| !is_too_flat(shape));
    let counted = candidates.map(|shape| (votes(pool, &shape, &slots, CLOSE * radius), shape));
    let (votes, shape) = counted.max_by_key(|(votes, _)| *votes)?;
    (votes >= QUORUM).then(|| Placed::around(shape, Scene { center, radius }))
}

fn votes<const N: usize>(
    pool: &Pool<N>,
    shape: &impl Shape<N>,
    voters: &[usize],
    reach: f64,
) -> usize {
    let measured = voters.iter().map(|&slot| pool.measure(shape, slot));
    measured.filter(|near| near.offset.abs() < reach && near.agreement >= MIN_COSINE).count()
}

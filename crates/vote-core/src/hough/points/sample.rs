//! Finding shapes among points. A sample is searched, and what it shows is fitted to all. Then the
//! points that are left give a denser sample, until one has had them all.

use super::fitter::PointFitter;
use super::local::{Search, vote_locally};
use super::rounding::grid_step;
use super::settle::{Sample, settle};
use super::surfels::{Surfaces, Surfel, without_copies};
use crate::hough::averages::share;
use crate::hough::chart::Chart;
use crate::hough::request::{Answer, Request};
use crate::hough::search::{Pool, Tuned};
use crate::hough::tokens::Entry;
use crate::hough::{Found, HoughParams};
use crate::kd_tree::BLOCK;
use crate::progress::Stage;
use crate::{Cancelled, Progress, Stream};

/// The most points in the first sample, and how many times as many each later one has.
pub(crate) const MAX_SEARCHED: usize = 12_000;
const DENSER: usize = 8;
/// Surfels are made of so many times as many points as a sample has.
const SURFEL_DENSITY: usize = 4;
/// In denser samples, so many points of a block are tried. If none has a surfel, the block is taken
/// for foliage or strays.
const PROBES: usize = 3;

/// Which shapes are sought.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sizes {
    /// Those that stand out from the whole cloud.
    Large,
    All,
}

/// The search of one sample.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Shapes are fixed by tokens from anywhere, and by neighbours.
    First,
    /// Only by tokens from anywhere.
    Large,
    /// Only by neighbours.
    Denser,
    /// By tokens from anywhere, with nothing left to wait for.
    Last,
}

pub(in crate::hough) fn among_points<S: Tuned<N>, const N: usize>(
    &Request { levels, params, progress, chart }: &Request<S::Limits, N>,
) -> Answer<S> {
    let points = match S::SIEVE {
        Some(sieve) => sieve(levels.points(), params.seed, progress)?,
        None => levels.points(),
    };
    let sizes = if S::IS_LOCAL { Sizes::All } else { Sizes::Large };
    among_entries(points, sizes, params, progress, chart)
}

pub(in crate::hough) fn among_entries<S: Tuned<N>, const N: usize>(
    points: Vec<Entry<N>>,
    sizes: Sizes,
    params: &HoughParams<S::Limits>,
    progress: Progress,
    chart: Option<&Chart<N>>,
) -> Answer<S> {
    let stage = &progress.stage("voting", points.len())?;
    let Some(fitter) = PointFitter::new(Pool::new(points), params.tolerance) else {
        return Ok(Vec::new());
    };
    let search = Search::new(Pool::new(Vec::new()), fitter, params, stage);
    let mut cloud = Cloud {
        stream: Stream::new(params.seed, 0),
        params,
        stage,
        chart,
        search,
        found: Vec::new(),
    };
    if sizes == Sizes::Large {
        cloud.search_sample(MAX_SEARCHED, Pass::Large)?;
        return Ok(cloud.found);
    }
    let mut size = MAX_SEARCHED;
    let mut has_more = cloud.search_sample(size, Pass::First)?;
    let has_doubts = cloud.search.fitter.has_doubts.get();
    while has_more {
        size = size.saturating_mul(DENSER);
        has_more = cloud.search_sample(size, Pass::Denser)?;
    }
    // What had no normals, and has none from close up either, is a shape among dense strays.
    if has_doubts && !cloud.search.is_full() && !cloud.search.pool.is_mostly_oriented() {
        cloud.search_sample(MAX_SEARCHED, Pass::Last)?;
    }
    Ok(cloud.found)
}

/// A cloud, and how far its search has come.
struct Cloud<'a, S: Tuned<N>, const N: usize> {
    stream: Stream,
    params: &'a HoughParams<S::Limits>,
    stage: &'a Stage<'a>,
    chart: Option<&'a Chart<N>>,
    /// That of the latest sample, which knows the shapes of all before it.
    search: Search<'a, S, N>,
    found: Vec<Found<S>>,
}

impl<S: Tuned<N>, const N: usize> Cloud<'_, S, N> {
    /// Searches at most `size` of the free points. Answers whether a denser sample could find more.
    fn search_sample(&mut self, size: usize, pass: Pass) -> Result<bool, Cancelled> {
        let free: Vec<usize> = self.search.fitter.all.free_slots().collect();
        let is_partial = free.len() > size;
        let mut pool = Pool::new(without_copies(self.drawn(&free, size)).collect());
        if matches!(pass, Pass::First | Pass::Large) {
            self.search.fitter.grid = grid_step(&pool.free());
        }
        let mut surfels = Vec::new();
        if N == 3 {
            let surfaces = match is_partial {
                true => Surfaces::of(self.drawn(&free, size.saturating_mul(SURFEL_DENSITY))),
                false => Surfaces::of_pool(&pool),
            };
            surfels = self.surfels_of(&pool, &surfaces, pass)?;
        }
        if S::IS_SURFACE {
            pool.lend_normals(surfels.iter().map(|surfel| surfel.map(|surfel| surfel.normal)));
        }
        let search = &mut self.search;
        let fitter = &mut search.fitter;
        fitter.surfels = surfels;
        fitter.whole = pool.len() as f64 * share(fitter.all.len(), free.len());
        // Only the first and the last pass are for surfaces that strays leave without normals.
        let needs_normals = S::IS_SURFACE && matches!(pass, Pass::Large | Pass::Denser);
        fitter.has_normals = needs_normals || pool.is_mostly_oriented();
        fitter.can_wait = S::IS_SURFACE && is_partial && pass != Pass::Last;
        let scene = fitter.scene;
        search.pool = pool;

        let known = search.found.len();
        // The large shapes go first, or one that is rough or warped would be taken in patches.
        if pass != Pass::Denser {
            search.vote_with_samples(&scene, &mut self.stream, self.chart)?;
        }
        if matches!(pass, Pass::First | Pass::Denser) {
            vote_locally(search, &mut self.stream, self.chart)?;
        }
        let surfels = if S::IS_SURFACE { &search.fitter.surfels[..] } else { &[] };
        let (new, sample) = (&search.found[known..], Sample { pool: &search.pool, surfels });
        self.found.extend(settle(
            new,
            &sample,
            &mut search.fitter.all,
            &self.params.limits,
            self.stage,
        )?);
        Ok(is_partial && !search.is_full())
    }

    /// At most `count` of the tokens at `slots`, each with its slot.
    fn drawn(&mut self, slots: &[usize], count: usize) -> impl Iterator<Item = Entry<N>> {
        let chosen = self.stream.sample(slots.len(), count);
        chosen
            .into_iter()
            .map(|chosen| (*self.search.fitter.all.token(slots[chosen]), slots[chosen]))
    }

    /// The surfel, or the piece of a curve, at each slot of `pool`.
    fn surfels_of(
        &self,
        pool: &Pool<N>,
        surfaces: &Surfaces<N>,
        pass: Pass,
    ) -> Result<Vec<Option<Surfel<N>>>, Cancelled> {
        let at = if S::IS_SURFACE { Surfaces::surfel_at } else { Surfaces::curve_at };
        let mut surfels = vec![None; pool.len()];
        for (block, surfels) in surfels.chunks_mut(BLOCK).enumerate() {
            self.stage.advance(surfels.len())?;
            let surfel_at = |lane: usize| at(surfaces, pool.place(block * BLOCK + lane));
            let mut probes = (0..surfels.len()).step_by(BLOCK.div_ceil(PROBES));
            if pass != Pass::Denser || probes.any(|lane| surfel_at(lane).is_some()) {
                surfels.iter_mut().enumerate().for_each(|(lane, surfel)| *surfel = surfel_at(lane));
            }
        }
        Ok(surfels)
    }
}

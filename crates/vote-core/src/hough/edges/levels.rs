//! The search of a picture, at each of its sizes in turn.

use super::fitter::EdgeFitter;
use super::shape::{EdgeShape, Edges};
use crate::Stream;
use crate::hough::points::among_points;
use crate::hough::pyramid::Level;
use crate::hough::request::{Answer, Request};
use crate::hough::search::{PeakLoop, Pool};

/// The search that suits the tokens.
pub(in crate::hough) fn among_edges_or_points<S: EdgeShape<N>, const N: usize>(
    request: &Request<S::Limits, N>,
) -> Answer<S> {
    if request.levels.are_edges() { among_edges(request) } else { among_points(request) }
}

fn among_edges<S: EdgeShape<N>, const N: usize>(
    &Request { levels, params, progress, chart }: &Request<S::Limits, N>,
) -> Answer<S> {
    let stage = progress.stage("voting", levels.tokens.list.len())?;
    let mut earlier: Option<PeakLoop<S, EdgeFitter<N>, N>> = None;
    for (number, Level { positions, pixel }) in levels.edges().enumerate() {
        let pool = Pool::among(levels.tokens, &levels.tokens.voting(positions));
        stage.check()?;
        let Some(scene) = pool.scene() else { continue };
        let fitter =
            EdgeFitter { scene, pixel, tolerance: params.tolerance, is_shrunk: number > 0 };
        let least_bend = fitter.least_bend();
        let search = match &mut earlier {
            Some(search) => {
                search.go_on_among(pool, fitter);
                search
            }
            None => earlier.insert(PeakLoop::new(pool, fitter, params, &stage)),
        };
        let peaks = S::peaks(
            &Edges { list: &search.pool.free(), scene, pixel, least_bend, chart },
            &params.limits,
        );
        match peaks {
            Some(peaks) => search.take_peaks(peaks)?,
            None => search.vote_with_samples(&scene, &mut Stream::new(params.seed, 0), chart)?,
        }
    }
    Ok(earlier.map_or(Vec::new(), |search| search.found))
}

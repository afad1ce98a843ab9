//! The search of a picture, at each of its sizes in turn.

use super::crowd::{Crowd, Member};
use super::fitter::EdgeFitter;
use super::shape::{EdgeShape, Edges};
use super::sight::Sight;
use crate::hough::chart::Chart;
use crate::hough::points::among_points;
use crate::hough::pyramid::Level;
use crate::hough::request::{Answer, Request};
use crate::hough::search::{PeakLoop, Pool};
use crate::hough::{Found, HoughParams};
use crate::{Cancelled, Stream};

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
        let sight = Sight { size: levels.size, ..Sight::bare(pixel) };
        let (tolerance, is_shrunk) = (params.tolerance, number > 0);
        let fitter = EdgeFitter { scene, sight, tolerance, is_shrunk, crowd: None };
        let search = match &mut earlier {
            Some(search) => {
                search.go_on_among(pool, fitter);
                search
            }
            None => earlier.insert(PeakLoop::new(pool, fitter, params, &stage)),
        };
        vote(search, params, chart)?;

        // What is left is searched again if the size of the shapes is known.
        let member = |found: &Found<S>| Member {
            radius: found.shape.bend(),
            seen: found.votes / found.shape.girth(),
        };
        let is_given = S::is_sized_by(&params.limits);
        let crowd = Crowd::among(search.found.iter().map(member))
            .map(|crowd| if is_given { crowd.of_any_size() } else { crowd });
        let least_expected = crowd.map_or(0.0, |crowd| crowd.least_expected);
        let sight = Sight { is_sized: true, least_expected, ..sight };
        search.fitter = EdgeFitter { sight, crowd, ..fitter };
        let [least, most] = search.fitter.bends();
        if (is_given || crowd.is_some()) && least < most {
            vote(search, params, None)?;
        }
    }
    Ok(earlier.map_or(Vec::new(), |search| search.found))
}

/// Has the free edges vote, and takes their peaks.
fn vote<S: EdgeShape<N>, const N: usize>(
    search: &mut PeakLoop<S, EdgeFitter<N>, N>,
    params: &HoughParams<S::Limits>,
    chart: Option<&Chart<N>>,
) -> Result<(), Cancelled> {
    let fitter @ EdgeFitter { scene, sight, .. } = search.fitter;
    let edges = Edges { list: &search.pool.free(), scene, sight, bends: fitter.bends(), chart };
    match S::peaks(&edges, &params.limits) {
        Some(peaks) => search.take_peaks(peaks),
        None => search.vote_with_samples(&scene, &mut Stream::new(params.seed, 0), chart),
    }
}

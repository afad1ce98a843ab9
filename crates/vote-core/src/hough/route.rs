use super::edges::{EdgeShape, among_edges};
use super::points::{PointShape, among_points};
use super::request::{Answer, Request};

/// The search that suits the tokens.
pub(super) fn among_edges_or_points<S: EdgeShape<N> + PointShape<N>, const N: usize>(
    request: &Request<S::Limits, N>,
) -> Answer<S> {
    if request.levels.are_edges() { among_edges(request) } else { among_points(request) }
}

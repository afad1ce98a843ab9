//! Hough transforms on points and edges.
#![cfg(feature = "hough")]

mod scans;
mod tokens;

use vote_core::hough::{Found, HoughParams, Shape, Tokens, detect};

fn find<S: Shape<N>, const N: usize>(points: &[[f64; N]]) -> Vec<Found<S>> {
    detect::<S, N>(&Tokens::bare(points), &HoughParams::default()).unwrap()
}

fn on_round<const N: usize>(point: [f64; N], radius: f64) -> [f64; N] {
    point.map(|part| radius * part / point.iter().map(|part| part * part).sum::<f64>().sqrt())
}

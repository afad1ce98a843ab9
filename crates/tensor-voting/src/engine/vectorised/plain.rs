//! What the kernels' plain twins share.

use vote_core::linear::{Matrix, add_outer, dot, length, minus};
use vote_core::{Rows, Stream};

use super::eigen::Decomposed;
use super::lanes::LANES;
use super::sites::Centring;
use super::tree::SiteTree;

/// A shaken grid with a spacing of 1, which is a wavy sheet in 3-D. No leaf of it is lumped at a sigma
/// of up to 2, except the last, which is a single point.
pub(crate) fn sheet(dimension: usize) -> SiteTree {
    shaken_grid(dimension, 625, 1.0, 0.2, 1)
}

/// A sheet with each point eight times over. Each leaf is then an exact lump, and nothing larger is
/// lumped at a sigma of up to 2.
pub(crate) fn lumped_sheet(dimension: usize) -> SiteTree {
    shaken_grid(dimension, 125, 1.7, 0.05, LANES)
}

/// Both sheets, in 2-D and in 3-D, each with how many copies of a point it has.
pub(crate) fn sheets() -> impl Iterator<Item = (SiteTree, usize)> {
    [2, 3].into_iter().flat_map(|size| [(sheet(size), 1), (lumped_sheet(size), LANES)])
}

fn shaken_grid(dimension: usize, count: u32, spacing: f64, shake: f64, copies: usize) -> SiteTree {
    let mut stream = Stream::new(0, 0);
    let point = |at: u32| {
        let shaken = |whole| spacing * f64::from(whole) + stream.uniform(-shake, shake);
        let [x, y] = [at % 25, at / 25].map(shaken);
        [x, y, (0.4 * x).sin() + 0.1 * stream.normal()][..dimension].repeat(copies)
    };
    let values: Vec<f64> = (0..count).flat_map(point).collect();
    let (rows, all) = (Rows::new(&values, dimension).unwrap(), 0..count * copies as u32);
    SiteTree::new(rows, &Vec::from_iter(all), Centring { origin: [0.0; 3], unit: 1.0 })
}

/// The offsets to `point` from every point, itself included.
pub(crate) fn offsets(tree: &SiteTree, point: usize) -> impl Iterator<Item = [f64; 3]> {
    tree.sites.iter().map(move |other| tree.sites[point].minus(other).map(f64::from))
}

/// It falls from 1 to 0 within the reach. Weights are its fourth power.
pub(crate) fn nearness(offset: [f64; 3], squared_reach: f32) -> f64 {
    (1.0 - dot(offset, offset) / f64::from(squared_reach)).max(0.0)
}

/// How far `tensor` is from `matrix`, as a share of that.
pub(crate) fn error(tensor: &Decomposed, matrix: Matrix<3>) -> f64 {
    let mut own = [[0.0; 3]; 3];
    for (value, vector) in tensor.values.into_iter().zip(tensor.vectors) {
        add_outer(&mut own, vector.map(f64::from), value.into());
    }
    length([0, 1, 2].map(|row| length(minus(own[row], matrix[row])))) / length(matrix.map(length))
}

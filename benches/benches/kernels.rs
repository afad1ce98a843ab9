//! Our own k-d tree and solvers, beside the libraries that could do the same.

use std::array::from_fn;
use std::hint::black_box;
use std::num::NonZero;

use criterion::Criterion;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use nalgebra::{Matrix2, Matrix3, SMatrix};
use vote_core::Stream;
use vote_core::kd_tree::{Bounds, KdTree, Key, arrange};
use vote_core::linear::{Matrix, add_outer, dot, eigen, minus, solve};
use vote_core::quantile::sort_key;

const POINTS: usize = 100_000;
const NEIGHBOURS: usize = 8;
const LEAF: usize = 32;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    trees(&mut criterion);
    let (two, three) = (spread::<2>(), spread::<3>());
    time(&mut criterion, "eigen-2/ours", || eigen(black_box(two)));
    time(&mut criterion, "eigen-2/nalgebra", || Matrix2::from(black_box(two)).symmetric_eigen());
    time(&mut criterion, "eigen-3/ours", || eigen(black_box(three)));
    time(&mut criterion, "eigen-3/nalgebra", || Matrix3::from(black_box(three)).symmetric_eigen());
    solvers::<3>(&mut criterion);
    solvers::<8>(&mut criterion);
    criterion.final_summary();
}

fn time<T>(criterion: &mut Criterion, name: &str, work: impl Fn() -> T) {
    criterion.bench_function(name, |bencher| bencher.iter(&work));
}

/// The second moments of some random vectors.
fn spread<const N: usize>() -> Matrix<N> {
    let (mut stream, mut sum) = (Stream::new(0, 0), [[0.0; N]; N]);
    (0..2 * N).for_each(|_| add_outer(&mut sum, from_fn(|_| stream.normal()), 1.0));
    sum
}

fn solvers<const N: usize>(criterion: &mut Criterion) {
    let (matrix, right) = (spread::<N>(), [1.0; N]);
    time(criterion, &format!("solve-{N}/ours"), || solve(black_box(matrix), black_box(right)));
    time(criterion, &format!("solve-{N}/nalgebra"), || {
        let factors = SMatrix::<f64, N, N>::from(black_box(matrix)).cholesky()?;
        Some(factors.solve(&SMatrix::<f64, N, 1>::from(black_box(right))))
    });
}

/// On a wavy sheet. Both trees are asked in the order of ours, which keeps neighbours together.
fn trees(criterion: &mut Criterion) {
    let mut stream = Stream::new(0, 0);
    let mut point = |_| {
        let [x, y] = from_fn(|_| stream.uniform(0.0, 300.0));
        [x, y, (0.1 * x).sin() + 0.05 * stream.normal()]
    };
    let places: Vec<[f64; 3]> = (0..POINTS).map(&mut point).collect();
    let grow_kiddo = || ImmutableKdTree::<f64, 3>::new_from_slice(&places).expect("finite points");
    time(criterion, "build/ours", || Tree::new(&places));
    time(criterion, "build/kiddo", grow_kiddo);

    let (ours, kiddo) = (Tree::new(&places), grow_kiddo());
    let count = NonZero::new(NEIGHBOURS).expect("some neighbours");
    let in_kiddo = |at: &Point| {
        let nearest = kiddo.query(&at.0).nearest_n::<SquaredEuclidean<f64>>(count).execute();
        nearest.iter().map(|point| point.distance).fold(0.0, f64::max)
    };
    let by_ours = || ours.points.iter().map(|at| ours.squared_reach(at.0)).sum::<f64>();
    let by_kiddo = || ours.points.iter().map(in_kiddo).sum::<f64>();
    assert!((by_ours() / by_kiddo() - 1.0).abs() < 1e-9);
    time(criterion, "neighbours/ours", by_ours);
    time(criterion, "neighbours/kiddo", by_kiddo);
}

struct Point([f64; 3]);

struct Tree {
    points: Vec<Point>,
    nodes: KdTree<Bounds<3>, LEAF>,
}

impl Tree {
    fn new(places: &[[f64; 3]]) -> Self {
        let mut points: Vec<Point> = places.iter().copied().map(Point).collect();
        arrange(&mut points);
        let nodes = KdTree::new(&points, Point::place, |bounds, _, _| Bounds { ..*bounds });
        Self { points, nodes }
    }

    /// The squared distance from `at` to the furthest of its neighbours.
    fn squared_reach(&self, at: [f64; 3]) -> f64 {
        let squared = |offset| dot(offset, offset);
        let gap = |Bounds { low, high }: &Bounds<3>| {
            squared(from_fn(|i| (low[i] - at[i]).max(at[i] - high[i]).max(0.0)))
        };
        let (mut nearest, mut bound) = (Vec::with_capacity(LEAF + NEIGHBOURS), f64::INFINITY);
        self.nodes.nearest_first(bound, gap, |leaf| {
            let distances = self.points[leaf].iter().map(|point| squared(minus(point.0, at)));
            nearest.extend(distances.filter(|&distance| distance < bound));
            if nearest.len() >= NEIGHBOURS {
                bound = *nearest.select_nth_unstable_by_key(NEIGHBOURS - 1, |&far| sort_key(far)).1;
                nearest.truncate(NEIGHBOURS);
            }
            bound
        });
        bound
    }
}

impl Key<3> for Point {
    type Coordinate = f64;
    const LEAF: usize = LEAF;

    fn sample_step(count: usize) -> usize {
        count / LEAF + 1
    }

    fn place(&self) -> [f64; 3] {
        self.0
    }

    fn along(&self, axis: usize) -> f64 {
        self.0[axis]
    }
}
